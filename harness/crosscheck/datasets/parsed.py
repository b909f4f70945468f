"""The values of a delimited file. They stay in memory or, if they are many, go to the private folder."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Block, Untidy, blocks, table_of
from crosscheck.datasets.conversions import Vector, is_valid
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import RUN, lengths
from crosscheck.datasets.workshop import Workshop

MOST_IN_MEMORY = 1 << 29  # bytes of a file
Readers = Mapping[Writing, Sequence[int]]  # the numbers of the columns that are written in each way


class Parsed:
    def __init__(self, parts: Iterable[tuple[Vector, dict[int, Values]]], stem: Path | None) -> None:
        self._stem, self._runs = stem, dict[int, list[Values]]()
        self._empty: list[Vector] = []  # which rows of each part
        for empty_rows, columns in (part for part in parts if len(part[0])):
            for number, values in columns.items():
                self._keep(number, values)
            self._empty.append(empty_rows)
        self.num_rows = sum(map(len, self._empty))
        self.empty_rows = sum(map(np.count_nonzero, self._empty))

    def runs(self, number: int, drops_empty: bool = False) -> Iterator[Values]:
        for empty, run in zip(self._empty, self._kept(number), strict=False):
            yield run[np.flatnonzero(~empty)] if drops_empty and empty.any() else run

    def _kept(self, number: int) -> Iterator[Values]:
        if not self._stem:
            yield from self._runs[number]
            return
        with self._stem.with_suffix(f".{number}").open("rb") as stream:
            yield from (pickle.load(stream) for _ in self._empty)

    def _keep(self, number: int, values: Values) -> None:
        if not self._stem:
            self._runs.setdefault(number, []).append(values)
            return
        if values.remainders is not None:  # a slice would be written with all that it is cut from
            values.remainders = pa.concat_arrays([values.remainders])
        with self._stem.with_suffix(f".{number}").open("ab" if self._empty else "wb") as stream:
            pickle.dump(values, stream, pickle.HIGHEST_PROTOCOL)


def parse(workshop: Workshop, file: Delimited, readers: Readers) -> Parsed:
    def read(block: Block) -> tuple[Vector, dict[int, Values]]:
        table = table_of(file, block)
        return _empty_rows(table), dict(_values(table, readers))

    try:
        parts = workshop.each(read, blocks(file))
        return Parsed(parts, file.spare if file.path.stat().st_size > MOST_IN_MEMORY else None)
    except Untidy:
        file.tidy_up()
        return parse(workshop, file, readers)


def _values(table: pa.Table, readers: Readers) -> Iterator[tuple[int, Values]]:
    """A wide file has few rows in a block, so columns that are read alike are read end to end."""
    rows = table.num_rows
    for writing, numbers in readers.items() if rows else ():
        at_once = 1 if writing.kind == "text" else max(1, 4 * RUN // rows)
        for start in range(0, len(numbers), at_once):
            some = numbers[start : start + at_once]
            values = writing.read([chunk for number in some for chunk in table.column(number).chunks])
            yield from ((number, values[n * rows : (n + 1) * rows]) for n, number in enumerate(some))


def _empty_rows(table: pa.Table) -> Vector:
    empty = np.ones(table.num_rows, bool)
    for number in range(table.num_columns):
        if not empty.any():
            break
        empty &= np.concatenate([(lengths(cells) == 0) & is_valid(cells) for cells in table[number].chunks])
    return empty
