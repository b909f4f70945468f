"""The values of a delimited file. They stay in memory or, if they are many, go to the private folder."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Block, Untidy, blocks, table_of
from crosscheck.datasets.conversions import Vector, is_valid
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import lengths
from crosscheck.datasets.workshop import Workshop

MOST_IN_MEMORY = 1 << 29  # bytes of a file
Readers = Mapping[Writing, Sequence[int]]  # the numbers of the columns that are written in each way


class Part(NamedTuple):
    """Some rows."""

    empty: Vector  # which of them
    columns: dict[int, Values]


class Parsed:
    def __init__(self, parts: Iterable[Part], stem: Path | None) -> None:
        self._stem, self._runs = stem, dict[int, list[Values]]()
        self._empty: list[Vector] = []  # which rows of each part
        for empty_rows, columns in (part for part in parts if len(part.empty)):
            for number, values in columns.items():
                self.keep(number, values)
            self._empty.append(empty_rows)
        self.num_rows = sum(map(len, self._empty))
        self.empty_rows = sum(map(np.count_nonzero, self._empty))

    def runs(self, number: int) -> Iterator[Values]:
        if not self._stem:
            yield from self._runs.get(number, [])
        elif self._empty:
            with self._stem.with_suffix(f".{number}").open("rb") as stream:
                yield from (pickle.load(stream) for _ in self._empty)

    def filled_runs(self, number: int) -> Iterator[Values]:
        for empty, run in zip(self._empty, self.runs(number), strict=True):
            yield run[np.flatnonzero(~empty)] if empty.any() else run

    def keep(self, number: int, values: Values) -> None:
        """At the end of their column."""
        if not self._stem:
            self._runs.setdefault(number, []).append(values)
            return
        if values.remainders is not None:  # a slice would be written with all that it is cut from
            values.remainders = pa.concat_arrays([values.remainders])
        with self._stem.with_suffix(f".{number}").open("ab" if self._empty else "wb") as stream:
            pickle.dump(values, stream, pickle.HIGHEST_PROTOCOL)


def fits_in_memory(file: Delimited) -> bool:
    return file.path.stat().st_size <= MOST_IN_MEMORY


def parse(workshop: Workshop, file: Delimited, readers: Readers) -> Parsed:
    coded, columns = coded_in(readers), range(len(file.names))

    def read(block: Block) -> Part:
        return part_of(table_of(file, block.checked(), coded, columns, block.marks.has_quotes), readers)

    try:
        return Parsed(workshop.each(read, blocks(file)), None if fits_in_memory(file) else file.spare)
    except Untidy:
        file.tidy_up()
        return parse(workshop, file, readers)


def coded_in(readers: Readers) -> list[int]:
    return [number for writing, numbers in readers.items() if writing.coded for number in numbers]


def part_of(table: pa.Table, readers: Readers) -> Part:
    """Columns that are read alike are read end to end, since each step has a cost of its own."""
    rows, columns = table.num_rows, dict[int, Values]()
    for writing, numbers in readers.items() if rows else ():
        for some in [[number] for number in numbers] if writing.kind == "text" else [numbers]:
            values = writing.read([chunk for number in some for chunk in table[str(number)].chunks])
            columns |= {number: values[n * rows : (n + 1) * rows] for n, number in enumerate(some)}
    return Part(_empty_rows(table), columns)


def _empty_rows(table: pa.Table) -> Vector:
    empty = np.ones(table.num_rows, bool)
    for number in range(table.num_columns):
        if not empty.any():
            break
        cells = table[number].cast(pa.string()).chunks
        empty &= np.concatenate([(lengths(chunk) == 0) & is_valid(chunk) for chunk in cells])
    return empty
