"""A key of any columns as one small number for each row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from math import prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.columns import Pair
from crosscheck.datasets.conversions import Vector, from_numpy, is_valid
from crosscheck.datasets.operands import Operand
from crosscheck.datasets.values import LONG, Values, in_even_runs
from crosscheck.datasets.vectors import PLAIN, TEXT, bytes_of, distinct, fullmatch, lengths, string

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


def key_of(pair: Pair, each: Callable[..., Iterable[list[Values]]] = map) -> Key:
    """`each` may read the two sides at the same time."""
    first, second = each(partial(_runs, pair), pair.operands)
    if not (runs := [*first, *second]):
        return Key(np.empty(0, np.int32), np.empty(0, bool), 0)
    codes, missing = _of_texts([run.data for run in runs]) if pair.kind == "text" else _of_values(runs)
    return Key(codes, missing, sum(map(len, first)))


def _runs(pair: Pair, own: Operand) -> list[Values]:
    runs = [run for _, run in in_even_runs(own.runs())]
    if pair.kind != "text":
        return [pair.exact(own, run) for run in runs]
    texts = [  # plain text with no null needs nothing done, and `texts` would copy its offsets
        run.data if run.data.type in PLAIN and not run.data.null_count else own.texts(run) for run in runs
    ]
    if any(operand.source.pads for operand in pair.operands):
        texts = [pc.ascii_rtrim(text, " ") for text in texts]
    if any(operand.source.blank_is_missing for operand in pair.operands):
        texts = [pc.fill_null(text, string("")) if text.null_count else text for text in texts]
    return list(map(Values, texts))


def _of_values(runs: Sequence[Values]) -> tuple[Vector, Vector]:
    codes = _dense(_as_integers([run.data for run in runs]))
    missing = np.concatenate([run.no_value for run in runs])
    if any(run.remainders is not None for run in runs):
        labels, rest = distinct(*(run.rest for run in runs))
        codes = _combined(codes, rest)
        missing &= (~is_valid(labels) | fullmatch(labels, r"\..*"))[rest]  # .A is missing, and a word is not
    return codes, missing


def _of_texts(texts: Sequence[pa.Array]) -> tuple[Vector, Vector]:
    if (number := _as_number(texts)) is not None:
        return _dense(number), np.zeros(len(number), bool)
    labels, codes = distinct(*(text.cast(TEXT) for text in texts))
    blank = (lengths(labels) == 0) | ~is_valid(labels)
    return codes, blank[codes] if blank.any() else np.zeros(len(codes), bool)


def _as_number(texts: Sequence[pa.Array]) -> Vector | None:
    """Ids such as 01-701-1015 have one length, and are one number if each place counts through what it holds.

    That takes a third of the time of hashing them. None for other texts.
    """
    size = len(texts[0][0].as_buffer() or b"")
    if not 0 < size <= _LONGEST_ID or any(text.null_count or (lengths(text) != size).any() for text in texts):
        return None
    ids = [data[offsets[0] :].reshape(-1, size) for offsets, data in map(bytes_of, texts)]
    extremes = np.concatenate([rows for run in ids for rows in _extremes(run)])
    least = extremes.min(axis=0)
    kinds = {place: int(span) + 1 for place, span in enumerate(extremes.max(axis=0) - least) if span}
    if (most := prod(kinds.values())) > LONG:
        return None
    number: Vector = np.zeros(sum(map(len, ids)), _width(most))
    for run, own in zip(ids, np.split(number, [*accumulate(map(len, ids[:-1]))]), strict=True):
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


def _as_integers(runs: Sequence[Vector]) -> Vector:
    if runs[0].dtype.kind != "f":
        return np.concatenate(runs).view(np.int64)
    if all((run.astype(np.int32) == run).all() for run in runs):
        return np.concatenate(runs, dtype=np.int32, casting="unsafe")
    data = np.concatenate(runs)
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
