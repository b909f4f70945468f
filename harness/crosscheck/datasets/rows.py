"""Pair the rows of two sources, by a key or else by their order. A repeated key pairs in order too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.columns import Pair
from crosscheck.datasets.operands import Operand
from crosscheck.datasets.values import LONG
from crosscheck.datasets.vectors import (
    RUN,
    Places,
    Vector,
    bytes_of,
    distinct,
    from_numpy,
    fullmatch,
    is_valid,
    lengths,
    string,
)

_LONGEST_ID = 40
_NONE: Vector = np.empty(0, np.intp)


@dataclass
class Key:
    """A number for each row of the first side and then of the second. Rows with the same key share it."""

    codes: Vector  # from 0, with few gaps
    missing: Vector
    first_rows: int

    def sides(self) -> tuple[Vector, Vector]:
        return self.codes[: self.first_rows], self.codes[self.first_rows :]

    def then(self, other: "Key") -> "Key":
        return Key(_combined(self.codes, other.codes), self.missing | other.missing, self.first_rows)

    def is_unique(self) -> bool:
        return all(np.count_nonzero(_seen(codes)) == len(codes) for codes in self.sides())


def key_of(pair: Pair) -> Key:
    both, sources = pair.values(), [operand.source for operand in pair.operands]
    if pair.kind == "text":
        texts = list(map(Operand.texts, pair.operands, both))
        if any(source.pads for source in sources):
            texts = [pc.ascii_rtrim(text, " ") for text in texts]
        if any(source.blank_is_missing for source in sources):
            texts = [pc.fill_null(text, string("")) if text.null_count else text for text in texts]
        if (number := _as_number(texts)) is not None:
            return Key(_dense(number), np.zeros(len(number), bool), len(both[0]))
        labels, codes = distinct(*texts)
        blank = (lengths(labels) == 0) | ~is_valid(labels)
        return Key(codes, blank[codes] if blank.any() else np.zeros(len(codes), bool), len(both[0]))
    data = np.concatenate([values.data for values in both])
    missing, codes = np.isnan(data), _dense(_as_integers(data))
    if any(values.remainders is not None for values in both):
        labels, rest = distinct(*(values.rest for values in both))
        codes, missing = (
            _combined(codes, rest),
            missing & (~is_valid(labels) | fullmatch(labels, r"\..*"))[rest],
        )
    return Key(codes, missing, len(both[0]))


def holds_the_same(pair: Pair) -> bool:
    """Whether both sides have the same values, in whatever order."""
    in_order = (np.sort(values.data) for values in pair.values()) if pair.kind != "text" else None
    if in_order and not np.array_equal(*in_order, equal_nan=True):  # far quicker than hashing
        return False
    return np.array_equal(*map(np.bincount, key_of(pair).sides()))


def _as_number(texts: Sequence[pa.Array]) -> Vector | None:
    """Ids such as 01-701-1015 have one length, and are one number if each place counts through what it holds.

    That takes a third of the time of hashing them. None for other texts.
    """
    size = len(texts[0][0].as_buffer() or b"") if len(texts[0]) else 0
    if not 0 < size <= _LONGEST_ID or any(text.null_count or (lengths(text) != size).any() for text in texts):
        return None
    ids = [data[offsets[0] :].reshape(-1, size) for offsets, data in map(bytes_of, texts)]
    number, most = np.zeros(sum(map(len, ids)), np.int32), 1
    for place in range(size):
        letters = np.concatenate([side[:, place] for side in ids])
        if (kinds := int(letters.max()) - int(least := letters.min()) + 1) > 1:
            if (most := most * kinds) > LONG:
                return None
            number = number.astype(_width(most), copy=False)
            number *= kinds
            number += letters - least
    return number


def _width(most: int) -> type:
    return np.int32 if most < 2**31 else np.int64


def _as_integers(data: Vector) -> Vector:
    if data.dtype.kind != "f":
        return data.view(np.int64)
    if ((integers := data.astype(np.int32)) == data).all():
        return integers
    return np.where(np.isnan(data), np.nan, data + 0.0).view(np.int64)  # one NaN, and one zero


def _dense(numbers: Vector) -> Vector:
    """In place, where that can be."""
    if not len(numbers) or int(numbers.max()) - int(least := numbers.min()) > 2 * len(numbers):
        return distinct(from_numpy(numbers))[1]
    numbers -= least
    return numbers.astype(np.int32, copy=False)


def _combined(first: Vector, second: Vector) -> Vector:
    kinds = [int(codes.max(initial=0)) + 1 for codes in (first, second)]
    codes: Vector = np.multiply(first, kinds[1], dtype=_width(kinds[0] * kinds[1]))
    codes += second
    return _dense(codes)


def _seen(codes: Vector) -> Vector:
    seen = np.zeros(codes.max(initial=0) + 1, bool)
    seen[codes] = True
    return seen


def _nth(codes: Vector) -> Vector:
    """Which of the rows with its key each row is, from 0."""
    order, counts = np.argsort(codes, kind="stable"), np.bincount(codes)
    nth = np.empty_like(codes)
    nth[order] = np.arange(len(codes)) - (np.cumsum(counts) - counts)[codes[order]]
    return nth


class Rows:
    """Each of `only`, `repeated` and `missing` holds, for each side, the places of such rows."""

    def __init__(self, counts: Sequence[int], key: Key | None) -> None:
        self.paired = min(counts)
        self.only = [np.arange(self.paired, count) for count in counts]
        self.repeated = self.missing = [_NONE, _NONE]  # a repeated key is listed once
        self.repeats = [0, 0]
        self._places: list[Vector | None] = [None, None]  # None where they count up from 0
        if key:
            self._pair(key)

    def _pair(self, key: Key) -> None:
        self.missing = [np.flatnonzero(side) for side in np.split(key.missing, [key.first_rows])]
        ours, theirs = key.sides()
        if not key.is_unique():
            nth = [_nth(ours), _nth(theirs)]
            self.repeated = [np.flatnonzero(side == 1) for side in nth]
            self.repeats = [int(np.count_nonzero(side)) for side in nth]
            ours, theirs = np.split(_combined(key.codes, np.concatenate(nth)), [key.first_rows])
        if np.array_equal(ours, theirs):
            return
        place = np.full(max(ours.max(initial=0), theirs.max(initial=0)) + 1, -1, np.int32)
        place[theirs] = np.arange(len(theirs), dtype=np.int32)
        partners = place.take(ours)
        found = partners >= 0
        self.paired = int(np.count_nonzero(found))
        self._places = [None, partners] if found.all() else [np.flatnonzero(found), partners[found]]
        alone = np.ones(len(theirs), bool)
        alone[self._places[1]] = False
        self.only = [np.flatnonzero(~found), np.flatnonzero(alone)]

    def runs(self, length: int = RUN) -> Iterator[list[Places]]:
        """Some of the paired rows at a time, in the first side's order: their places on each side."""
        for start in range(0, self.paired, length):
            run = slice(start, min(start + length, self.paired))
            yield [run if places is None else places[run] for places in self._places]
