"""For each row of a block, the places in its file of the separators or line ends before some cells."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Block, Untidy
from crosscheck.datasets.conversions import Vector, is_valid
from crosscheck.datasets.vectors import bytes_of

_PLACE = np.int32  # enough for a file that fits in memory


def stretches(columns: Sequence[int]) -> list[int]:
    """Where each stretch of neighbours starts and stops: 0, 2, 5, 6 for the columns 0, 1 and 5."""
    return sorted(set(columns) ^ {n + 1 for n in columns})


def edges_by_marks(block: Block, width: int, *wanted: Sequence[int]) -> list[Vector]:
    """Blank lines are passed over."""
    places, ends_line = block.marks.boundaries(block.end)
    lines = np.flatnonzero(ends_line)
    is_row = np.diff(lines) == width
    if not is_row.any() or not (is_row | (np.diff(places[lines]) == 1)).all():
        raise Untidy
    firsts = lines[:-1][is_row, None]
    return [(places.take(firsts + cells) + block.start).astype(_PLACE) for cells in wanted]


def edges_by_lengths(block: Block, table: pa.Table, wanted: Sequence[int]) -> Vector | None:
    """From the block's parsed cells. None unless they and one kind of line end account for every byte."""
    ending = b"\r\n" if block.data.endswith(b"\r\n", 0, block.end) else b"\n"
    width, asked = table.num_columns, {*wanted, table.num_columns}
    found = [_letters_before(batch, asked) for batch in table.to_batches()]
    if not found:
        return None
    before = {cell: np.concatenate([own[cell] for own in found]) + (cell - 1) for cell in asked}
    stops = np.cumsum(sizes := before[width] + len(ending), dtype=_PLACE)
    data = np.frombuffer(block.data, "u1")
    if stops[-1] != block.end or (data.take(stops - len(ending)) != ending[0]).any():
        return None
    return np.stack([stops - sizes + block.start + before[cell] for cell in wanted], axis=1)


def _letters_before(batch: pa.RecordBatch, cells: set[int]) -> dict[int, Vector]:
    """For each of these cells, the bytes that the earlier cells of each row hold."""
    offsets, found = np.zeros(len(batch) + 1, _PLACE), {0: np.zeros(len(batch), _PLACE)}
    for cell, column in enumerate(batch.columns, 1):
        offsets += bytes_of(column)[0]
        if column.null_count:
            offsets[1:] += len("NA") * np.cumsum(~is_valid(column), dtype=_PLACE)
        if cell in cells:
            found[cell] = offsets[1:] - offsets[:-1]
    return found
