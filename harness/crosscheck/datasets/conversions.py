"""Between Arrow and NumPy. pyarrow's own conversions import pandas, which outlasts most comparisons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

Vector = np.ndarray[Any, np.dtype[Any]]


def from_numpy(values: Vector, valid: Vector | None = None) -> pa.Array:
    data = packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view("u1"))
    validity = None if valid is None else packed(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array, dtype: DTypeLike = bool, missing: float = 0) -> Vector:
    """Numbers, logicals or counts of time, with `missing` for null. It may share the array's memory."""
    if not len(array):
        return np.empty(0, dtype)
    if array.type == pa.bool_():
        values = _flags(array.buffers()[1], array).astype(dtype, copy=False)
    else:
        kind = "f" if pa.types.is_floating(array.type) else "u" if str(array.type)[0] == "u" else "i"
        stored = np.frombuffer(
            array.buffers()[1], f"{kind}{array.type.byte_width}", array.offset + len(array)
        )
        values = stored[array.offset :].astype(dtype, copy=False)
    return np.where(is_valid(array), values, values.dtype.type(missing)) if array.null_count else values


def is_valid(array: pa.Array) -> Vector:
    return _flags(array.buffers()[0], array) if array.null_count else np.ones(len(array), bool)


def packed(flags: Vector) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _flags(bits: pa.Buffer, array: pa.Array) -> Vector:
    start, skipped = divmod(array.offset, 8)
    unpacked = np.unpackbits(np.frombuffer(bits, "u1")[start:], count=skipped + len(array), bitorder="little")
    return unpacked[skipped:].view(bool)


def strings(texts: Sequence[str | None]) -> pa.Array:
    encoded = [(text or "").encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    offsets = offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets
    valid = np.array([text is not None for text in texts], bool)
    return from_bytes(offsets, np.frombuffer(b"".join(encoded), "u1"), valid)


def from_bytes(offsets: Vector, data: Vector, valid: Vector) -> pa.Array:
    buffers = [packed(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(
        pa.large_string() if offsets.itemsize == 8 else pa.string(), len(valid), buffers
    )
