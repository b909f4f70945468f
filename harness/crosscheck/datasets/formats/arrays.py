"""Statistical packages keep nearly everything in doubles. These give them their Arrow types."""

import numpy as np
import pyarrow as pa

from crosscheck.datasets.conversions import Vector, from_numpy, strings
from crosscheck.datasets.vectors import take

DAY = 86_400
_FARTHEST = 2e11  # seconds from 1970; past it a number is no date, whatever its format says
_CODES = [f".{chr(byte).upper()}" if chr(byte).isalpha() or chr(byte) == "_" else None for byte in range(128)]


def numbers(values: Vector, whole: bool = False) -> pa.Array:
    array = from_numpy(values, ~np.isnan(values))
    return array.cast(pa.int64()) if whole else array


def moments(seconds: Vector, kind: str, origin: int = 0) -> pa.Array:
    """`kind` is date, datetime or time; `origin` is where the count starts, in seconds from 1970."""
    missing = np.isnan(seconds)
    since_1970 = np.where(missing, 0, seconds + (0 if kind == "time" else origin))
    if (abs(since_1970) > _FARTHEST).any():
        return numbers(seconds / DAY if kind == "date" else seconds)
    if kind == "date" and not (since_1970 % DAY).any():
        return from_numpy((since_1970 // DAY).astype(np.int32), ~missing).view(pa.date32())
    # Counted from 1582, a double no longer holds each microsecond.
    step = 10 if origin < -1e10 else 1
    microseconds = np.rint(since_1970 * (1e6 / step)).astype(np.int64) * step
    return from_numpy(microseconds, ~missing).view(
        pa.duration("us") if kind == "time" else pa.timestamp("us")
    )


def special_codes(letters: Vector) -> "pa.Array | None":
    """From each row's letter as a byte, or zero. None if no row has one."""
    codes = take(strings(_CODES), letters % 128)
    return codes if codes.null_count < len(codes) else None
