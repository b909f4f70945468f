"""A column as it is compared. Each cell is a value, a remainder, both, or neither if it is missing.

The remainder is text for what the value cannot hold: a special missing value, a word among numbers, digits
past a double's, nanoseconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_numpy, is_valid, strings, to_numpy
from crosscheck.datasets.vectors import PLAIN, RUN, TEXT, VIEWS, Places, joined, spread, take

LONG = 2**53  # from here on a double no longer holds each integer
MOMENT = np.dtype("datetime64[us]")
SECOND, DAY = 10**6, 86_400 * 10**6
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}
_FARTHEST = 2.0**62  # microseconds from 1970


@dataclass
class Values:
    data: Any  # Arrow's text, plain or as views or codes, or NumPy's doubles or moments
    remainders: "pa.Array | None" = None

    def __post_init__(self) -> None:
        # Most columns have none, and are compared much faster for it.
        if self.remainders is not None and self.remainders.null_count == len(self.remainders):
            self.remainders = None

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, places: Places) -> "Values":
        data = take(self.data, places) if self.is_text else _picked(self.data, places)
        return Values(data, None if self.remainders is None else take(self.remainders, places))

    @staticmethod
    def of_runs(runs: Sequence["Values"]) -> "Values":
        if len(runs) == 1:
            return runs[0]
        data = (joined if runs[0].is_text else np.concatenate)([run.data for run in runs])
        if all(run.remainders is None for run in runs):
            return Values(data)
        return Values(data, joined([run.rest for run in runs]))

    @property
    def is_text(self) -> bool:
        return not isinstance(self.data, np.ndarray)

    @property
    def no_value(self) -> Vector:
        return ~is_valid(self.data) if self.is_text else np.isnan(self.data)

    @property
    def rest(self) -> pa.Array:
        return pa.nulls(len(self), TEXT) if self.remainders is None else self.remainders

    def keeping(self, texts: pa.Array, places: Vector) -> "Values":
        """With `texts` as the remainders at `places`, where there are none yet."""
        if texts.null_count == len(places):
            return self
        return replace(self, remainders=pc.coalesce(self.rest, spread(texts.cast(TEXT), places, len(self))))

    def texts(self) -> pa.Array:
        """The cells as people see them. A number has the fewest digits that name it."""
        if self.is_text:
            return self.data.cast(TEXT)
        texts = from_numpy(self.data, ~self.no_value).cast(TEXT)
        if self.data.dtype == MOMENT:
            texts = pc.replace_substring_regex(texts, r"(?: 00:00:00)?\.0+$|(\.\d*[1-9])0+$", r"\1")
        elif len(large := np.flatnonzero((abs(self.data) >= 1e10) & (abs(self.data) < 1e16))):
            in_full = strings([repr(number).removesuffix(".0") for number in self.data[large].tolist()])
            texts = pc.coalesce(spread(in_full, large, len(self)), texts)  # Arrow gives these an exponent
        return texts if self.remainders is None else pc.coalesce(self.remainders, texts)

    def with_long_digits(self) -> "Values":
        """A double needs its exact digits only to meet a long integer."""
        long = np.flatnonzero((abs(self.data) >= LONG) & np.isfinite(self.data))
        return self.keeping(strings([f"{number:.0f}" for number in self.data[long].tolist()]), long)


def in_even_runs(runs: Iterable[Values]) -> Iterator[tuple[int, Values]]:
    """The same values with short runs joined and long ones cut, and the row at which each starts."""
    start, rows, waiting = 0, 0, list[Values]()
    for run in chain(runs, [None]):
        if waiting and (run is None or rows + len(run) > RUN):
            values = Values.of_runs(waiting)
            yield from ((start + n, values[n : n + RUN]) for n in range(0, rows, RUN))
            start, rows, waiting = start + rows, 0, []
        if run:
            waiting.append(run)
            rows += len(run)


def _picked(data: Vector, places: Places) -> Vector:
    return data[places] if isinstance(places, slice) else data.take(places)  # twice as fast as an index


def stored(cells: pa.Array) -> Values:
    """Integers, floats, logicals, dates or times. A time is its seconds."""
    type = cells.type
    if not pa.types.is_temporal(type):
        values = Values(to_numpy(cells, np.float64, np.nan))
        if type in (pa.int64(), pa.uint64()) and len(long := np.flatnonzero(abs(values.data) >= LONG)):
            return values.keeping(take(cells, long).cast(TEXT), long)
        return values
    counts, valid = to_numpy(cells, np.int64), is_valid(cells)
    unit = DAY * 1000 if type == pa.date32() else _NANOSECONDS[getattr(type, "unit", "ms")]
    if pa.types.is_time(type) or pa.types.is_duration(type):
        # Whole microseconds are counted as such, so that the unit makes no difference.
        coarser = np.where((unit == 1) & (counts % 1000 == 0), 1000, 1)
        held = valid & (abs(counts // coarser) < LONG // 4)
        data = np.where(held, (counts // coarser) / (10**9 // unit // coarser), np.nan)
    else:
        held = valid & (counts % 1000 == 0 if unit == 1 else abs(counts * (unit / 1000)) < _FARTHEST)
        data = moments(counts // 1000 if unit == 1 else counts * (unit // 1000), held)
    if not len(lost := np.flatnonzero(valid & ~held)):
        return Values(data)
    if pa.types.is_timestamp(type) and unit == 1:
        return Values(data).keeping(from_numpy(counts[lost].view("datetime64[ns]")).cast(TEXT), lost)
    return Values(data).keeping(strings([f"{count * unit} ns" for count in counts[lost].tolist()]), lost)


def moments(microseconds: Vector, valid: Vector) -> Vector:
    return np.where(valid, microseconds, np.iinfo(np.int64).min).view(MOMENT)


def counted(numbers: Vector, origin: str, unit: int) -> Vector:
    """The moments that lie so many units of so many microseconds after `origin`."""
    valid = abs(microseconds := np.rint(numbers * unit)) < _FARTHEST
    return moments(microseconds.astype(np.int64) + np.datetime64(origin, "us").astype(np.int64), valid)


def spelt(cells: pa.Array) -> pa.Array:
    """Text of any of Arrow's types, decimals, and what is not compared in a way of its own, such as lists."""
    if cells.type in PLAIN:
        return cells
    if cells.type in (VIEWS, pa.null()) or pa.types.is_decimal(cells.type):
        return cells.cast(TEXT)
    return strings([_spelt(cell) for cell in cells.to_pylist()])


def _spelt(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return cell.replace(b"\\", b"\\\\").decode(errors="backslashreplace")
    return None if cell is None else str(cell)
