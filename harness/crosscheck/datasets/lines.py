"""A delimited file some of whose columns are left unparsed, and can then be fetched for any rows."""

import os
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Block, Untidy, blocks, table_of
from crosscheck.datasets.conversions import Vector, from_bytes
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.edges import edges_by_lengths, edges_by_marks, stretches
from crosscheck.datasets.parsed import Parsed, Part, Readers, coded_in, part_of
from crosscheck.datasets.vectors import bytes_of, take
from crosscheck.datasets.workshop import Workshop

_NEW_LINE = np.frombuffer(b"\n", "u1")


class Lines:
    """A cell goes with the separator or line end before it, since the last may have none after it."""

    def __init__(self, file: Delimited, left: Sequence[int]) -> None:
        self._file, self._left, self._left_stretches = file, left, stretches(left)
        with pa.memory_map(os.fsencode(file.path)) as mapped:
            self._data = np.frombuffer(mapped.read_buffer(), "u1")
        self.runs: list[slice] = []  # the rows of each block
        self._pieces: pa.Array = None

    def close(self) -> None:
        """Windows cannot delete a file that is mapped."""
        del self._data, self._pieces

    def parse(self, workshop: Workshop, readers: Readers, whole_rows: bool) -> Parsed:
        """The other columns. If they are most, splitting `whole_rows` is quicker than cutting them out."""
        columns, found = sorted(n for numbers in readers.values() for n in numbers), list[Vector]()
        width, own_stretches, coded = len(self._file.names), stretches(columns), coded_in(readers)

        def read(block: Block) -> tuple[Vector, Part]:
            if block.start + block.end > len(self._data):  # the file has grown
                raise Untidy
            data = block.checked()
            if whole_rows and not block.marks.has_quotes:
                table = table_of(self._file, data, (), range(width), has_quotes=False)
                if (edges := edges_by_lengths(block, table, self._left_stretches)) is not None:
                    return edges, part_of(table, readers)
            own, left = edges_by_marks(block, width, own_stretches, self._left_stretches)
            rows = _cut(self._between(own), np.arange(len(own)), own.shape[1])
            return left, part_of(self._table(rows, columns, coded), readers)

        def parts() -> Iterator[Part]:
            for edges, part in workshop.each(read, blocks(self._file)):
                found.append(edges)
                yield part

        parsed = Parsed(parts(), None)
        if not parsed.num_rows:
            raise Untidy
        self._pieces = self._between(np.concatenate(found))
        self.runs = list(starmap(slice, pairwise(accumulate(map(len, found), initial=0))))
        return parsed

    def unparsed(self, places: Vector) -> pa.Array:
        """For each of these rows, the line that a file of the unparsed columns alone would have."""
        return _cut(self._pieces, places, len(self._left_stretches))

    def is_laid_out_like(self, other: "Lines") -> bool:
        """Whether the same unparsed line means the same cells in both."""
        ways = {(file.layout.separator, file.na_may_be_text) for file in (self._file, other._file)}
        return len(ways) == 1 and np.array_equal(np.argsort(self._left), np.argsort(other._left))

    def cells(self, unparsed: pa.Array) -> list[pa.ChunkedArray]:
        table = self._table(unparsed, sorted(self._left), ())
        return [table[str(number)] for number in self._left]

    def _between(self, edges: Vector) -> pa.Array:
        return from_bytes(edges.ravel(), self._data, np.ones(edges.size - 1, bool))

    def _table(self, rows: pa.Array, columns: Sequence[int], coded: Sequence[int]) -> pa.Table:
        table = table_of(self._file, np.append(bytes_of(rows)[1][1:], _NEW_LINE), coded, columns)
        if table.num_rows != len(rows):
            raise Untidy
        return table


def _cut(pieces: pa.Array, rows: Vector, per_row: int) -> pa.Array:
    """Every other piece of each row, joined."""
    offsets, data = bytes_of(take(pieces, (rows[:, None] * per_row + np.arange(0, per_row, 2)).ravel()))
    offsets = offsets[:: per_row // 2].copy()
    data[offsets[:-1]] = _NEW_LINE
    return from_bytes(offsets, data, np.ones(len(rows), bool))
