"""A delimited file whose first columns are read at once, and whose rows can then be read in any order."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Block, Untidy, blocks, count_blocks, table_of
from crosscheck.datasets.conversions import Vector, from_bytes
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.parsed import Parsed, Part, Readers, part_of
from crosscheck.datasets.vectors import Places, bytes_of, take
from crosscheck.datasets.workshop import Workshop


class Lines:
    """Each row goes with the line end before it, since the last may have none after it."""

    def __init__(self, workshop: Workshop, file: Delimited, readers: Readers) -> None:
        width, starts = 1 + max(map(max, readers.values())), list[Vector]()

        def read(block: Block) -> tuple[Vector, Part]:
            own, table = _heads(file, block, width)
            return block.start + own - 1, part_of(table, readers)

        def parts() -> Iterator[Part]:
            for own, part in workshop.each(read, blocks(file)):
                starts.append(own)
                yield part

        self._file, self.heads = file, Parsed(parts(), None)
        if not self.heads.num_rows:
            raise Untidy
        self._offsets = np.concatenate([*starts, [file.path.stat().st_size]])
        self._offsets[0] = file.layout.start(file.path) - 1  # so that no line above the first row goes unread
        self._mapped: pa.Array | None = None

    def close(self) -> None:
        """Windows cannot delete a file that is mapped."""
        self._mapped = None

    def runs(self, places: Places) -> Iterator[slice]:
        """These rows, counted from 0, in as many runs of like size as the file has blocks."""
        before = np.append(0, np.diff(self._offsets)[places].cumsum())
        cuts = np.searchsorted(before, np.linspace(0, before[-1], count_blocks(self._file) + 1))
        return starmap(slice, pairwise(cuts.tolist()))

    def table(self, places: Places) -> pa.Table:
        if isinstance(places, slice):
            start, end = self._offsets[places.start], self._offsets[places.stop]
            count, rows = (
                len(self._offsets[places]),
                np.fromfile(self._file.path, "u1", end - start, offset=start),
            )
        else:
            count, rows = len(places), bytes_of(take(self._all(), places))[1]
        table = table_of(self._file, rows if count else np.frombuffer(b"\n", "u1"))
        if table.num_rows != count:  # a carriage return alone has ended a row
            raise Untidy
        return table

    def _all(self) -> pa.Array:
        if self._mapped is None:
            with pa.memory_map(str(self._file.path)) as file:
                data = np.frombuffer(file.read_buffer(), "u1")
            self._mapped = from_bytes(self._offsets, data, np.ones(self.heads.num_rows, bool))
        return self._mapped


def _heads(file: Delimited, block: Block, width: int) -> tuple[Vector, pa.Table]:
    """Where a block's rows start, and their first cells. A line with no separator joins the row above it."""
    data, ends = block.checked(), block.marks.line_ends()
    starts = np.append(0, ends[ends < block.end - 1] + 1)
    stops = np.append(starts[1:], block.end)
    cuts = block.marks.next_separators(starts, stops) + 1
    is_row = cuts <= stops
    starts, cuts, stops = starts[is_row], cuts[is_row], stops[is_row]
    for _ in range(width - 1):
        cuts = block.marks.next_separators(cuts, stops) + 1
    if not len(starts) or (cuts > stops).any():
        raise Untidy
    bounds = np.stack([np.maximum(starts - 1, 0), cuts], axis=1).ravel()
    pieces = from_bytes(bounds, data, np.ones(len(bounds) - 1, bool))
    table = table_of(file, bytes_of(take(pieces, np.arange(0, len(bounds), 2)))[1], width=width + 1)
    if table.num_rows != len(starts):
        raise Untidy
    return starts, table
