"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.vectors import bytes_of, to_numpy

# Bytes for each column: in a block, where each call has to outweigh its cost, and in Arrow's own batches.
_BLOCK_BYTES, _BATCH_BYTES = 1 << 19, 1 << 15
_LARGEST_BLOCK = 1 << 24
_QUOTE = b'"'


class Untidy(Exception):
    """A block is no table. The file has a fault, a line of blanks, or a stray quotation mark."""


def block_size(file: Delimited) -> int:
    return min(max(_BLOCK_BYTES * len(file.names), 2 * LONGEST_LINE), _LARGEST_BLOCK)


def blocks(file: Delimited) -> Iterator[memoryview]:
    size = block_size(file)
    with file.path.open("rb") as stream:
        stream.seek(file.layout.start(file.path))
        while block := stream.read(size):
            end = _last_row_end(block) if len(block) == size else len(block)
            stream.seek(end - len(block), 1)
            yield memoryview(block)[:end]


def _last_row_end(block: bytes) -> int:
    """The last line end after an even number of quotation marks. `columns_of` notices if it is in a cell."""
    line_end = b"\n" if b"\n" in block else b"\r"
    if not (end := (last := block.rfind(line_end, 0, -1) + 1)):
        raise Untidy
    quotes = np.count_nonzero(np.frombuffer(block, "u1", end) == ord(_QUOTE)) if _QUOTE in block else 0
    while quotes % 2 and end > len(block) - LONGEST_LINE:
        start = block.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - block.count(_QUOTE, start, end), start
    return end if end and not quotes % 2 else last


def columns_of(file: Delimited, block: memoryview) -> list[pa.Array]:
    """As text, or none if the block has no row. Empty text stays, and only a bare NA can be null."""
    names = [str(n) for n in range(len(file.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=max(LONGEST_LINE, _BATCH_BYTES * len(names)), use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator, newlines_in_values=True, ignore_empty_lines=len(names) > 1
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=file.na_is_missing,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        raise Untidy from None
    if not table.num_rows:
        return []
    columns = [column.chunk(0) for column in table.combine_chunks().columns]
    if _ends_unclosed(block, columns[-1][-1].as_buffer(), file):
        raise Untidy
    if any(_is_suspect(cells, file) for cells in columns):
        file.check()
    return columns


def _ends_unclosed(block: memoryview, last_cell: "pa.Buffer | None", file: Delimited) -> bool:
    """Arrow closes a quotation mark at the end of its input."""
    opened = _QUOTE + bytes(last_cell or b"").replace(_QUOTE, 2 * _QUOTE)
    before, ending = block[-len(opened) - 1 : -len(opened)], block[-len(opened) :]
    return ending == opened and bytes(before) in f"{file.layout.separator}\r\n".encode()


def _is_suspect(cells: pa.Array, file: Delimited) -> bool:
    """Whether a cell may be no UTF-8, or hold rows that a stray quotation mark has swallowed."""
    _, data = bytes_of(cells)
    if data.view(np.int8).min(initial=127) > ord("\r"):
        return False
    try:
        cells.validate(full=True)
    except pa.ArrowInvalid:
        return True
    if not ((data == ord("\n")) | (data == ord("\r"))).any():
        return False
    long = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
    separators = to_numpy(pc.count_substring(long, file.layout.separator), np.int64)
    return bool((separators >= len(file.names) - 1).any())
