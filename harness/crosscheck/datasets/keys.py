"""A key of any columns as one small number for each row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.columns import Pair
from crosscheck.datasets.conversions import Vector, from_numpy, is_valid
from crosscheck.datasets.operands import Operand
from crosscheck.datasets.values import LONG, in_even_runs
from crosscheck.datasets.vectors import TEXT, bytes_of, distinct, fullmatch, lengths, string

_LONGEST_ID = 40
_FOLD = 256  # rows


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

    def places_among_equals(self) -> "Key":
        """Which of its side's rows with its key each row is, from 0."""
        return replace(self, codes=np.concatenate([_nth(codes) for codes in self.sides()]))

    def is_unique(self) -> bool:
        return all(np.count_nonzero(_seen(codes)) == len(codes) for codes in self.sides())


def key_of(pair: Pair, each: Callable[..., Iterable[Any]] = map) -> Key:
    """`each` may read the two sides at the same time."""
    if pair.kind == "text":
        return _of_texts(*each(partial(_texts, pair), pair.operands))
    both = pair.alike(*each(Operand.values, pair.operands))
    data = np.concatenate([values.data for values in both])
    missing, codes = np.isnan(data), _dense(_as_integers(data))
    if any(values.remainders is not None for values in both):
        labels, rest = distinct(*(values.rest for values in both))
        codes = _combined(codes, rest)
        missing &= (~is_valid(labels) | fullmatch(labels, r"\..*"))[rest]  # .A is missing, and a word is not
    return Key(codes, missing, len(both[0]))


def _texts(pair: Pair, own: Operand) -> list[pa.Array]:
    texts = [own.texts(run) for _, run in in_even_runs(own.runs())]
    if any(operand.source.pads for operand in pair.operands):
        texts = [pc.ascii_rtrim(text, " ") for text in texts]
    if any(operand.source.blank_is_missing for operand in pair.operands):
        texts = [pc.fill_null(text, string("")) if text.null_count else text for text in texts]
    return texts


def _of_texts(first: Sequence[pa.Array], second: Sequence[pa.Array]) -> Key:
    texts, first_rows = [*first, *second] or [pa.nulls(0, TEXT)], sum(map(len, first))
    if (number := _as_number(texts)) is not None:
        return Key(_dense(number), np.zeros(len(number), bool), first_rows)
    labels, codes = distinct(*texts)
    blank = (lengths(labels) == 0) | ~is_valid(labels)
    return Key(codes, blank[codes] if blank.any() else np.zeros(len(codes), bool), first_rows)


def _as_number(texts: Sequence[pa.Array]) -> Vector | None:
    """Ids such as 01-701-1015 have one length, and are one number if each place counts through what it holds.

    That takes a third of the time of hashing them. None for other texts.
    """
    size = len(texts[0][0].as_buffer() or b"") if len(texts[0]) else 0
    if not 0 < size <= _LONGEST_ID or any(text.null_count or (lengths(text) != size).any() for text in texts):
        return None
    ids = [data[offsets[0] :].reshape(-1, size) for offsets, data in map(bytes_of, texts)]
    extremes = np.concatenate([rows for run in ids for rows in _extremes(run)])
    least = extremes.min(axis=0)
    kinds = {place: int(span) + 1 for place, span in enumerate(extremes.max(axis=0) - least) if span}
    if (most := prod(kinds.values())) > LONG:
        return None
    number, start = np.zeros(sum(map(len, ids)), _width(most)), 0
    for run in ids:
        own = number[start : (start := start + len(run))]
        for place, count in kinds.items():
            own *= count
            own += run[:, place] - least[place]
    return number


def _extremes(rows: Vector) -> list[Vector]:
    """A few rows with the same least and greatest in each place. NumPy is slow to go down short rows."""
    whole, width = len(rows) // _FOLD * _FOLD, rows.shape[1]
    folded = rows[:whole].reshape(-1, _FOLD * width)
    return [rows[whole:], *(end(folded, axis=0).reshape(-1, width) for end in (np.min, np.max) if whole)]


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
    order, counts = np.argsort(codes, kind="stable"), np.bincount(codes)
    nth = np.empty_like(codes)
    nth[order] = np.arange(len(codes)) - (np.cumsum(counts) - counts)[codes[order]]
    return nth
