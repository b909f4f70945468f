"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.vectors import Vector, bytes_of, from_bytes, to_numpy

_BLOCK = 8 * LONGEST_LINE
_BATCH_BYTES = 1 << 14  # for each column, since Arrow pays by the column and the batch
_QUOTE = b'"'


class Untidy(Exception):
    """A block is no table. The file has a fault, a line of blanks, or a stray quotation mark."""


class Block(NamedTuple):
    data: Vector
    has_quotes: bool


def count_blocks(file: Delimited) -> int:
    return 1 + file.path.stat().st_size // _BLOCK


def blocks(file: Delimited) -> Iterator[Block]:
    start = file.layout.start(file.path)
    with pa.OSFile(str(file.path)) as stream:
        while stream.seek(start) < stream.size():
            data = np.frombuffer(stream.read_buffer(_BLOCK), "u1")
            quotes = _count(data, _QUOTE)
            end = _last_row_end(data, quotes) if len(data) == _BLOCK else len(data)
            start += end
            yield Block(data[:end], quotes > 0)


def _count(data: Vector, byte: bytes) -> int:
    step = LONGEST_LINE // 4  # stays in the processor's cache
    return sum(int(np.count_nonzero(data[n : n + step] == ord(byte))) for n in range(0, len(data), step))


def _last_row_end(data: Vector, quotes: int) -> int:
    """The last line end after an even number of quotation marks. `table_of` notices if it is in a cell."""
    tail = data[-LONGEST_LINE - 2 :].tobytes()
    line_end = b"\n" if b"\n" in tail[:-1] else b"\r"
    if not (end := (last := tail.rfind(line_end, 0, -1) + 1)):
        raise Untidy
    quotes -= tail.count(_QUOTE, end)
    while quotes % 2 and end:
        start = tail.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - tail.count(_QUOTE, start, end), start
    return len(data) - len(tail) + (end or last)


def table_of(file: Delimited, block: Block) -> pa.Table:
    """All text. Empty text stays, and only a bare NA can be null."""
    names = [str(n) for n in range(len(file.names))]
    try:
        if block.data.max() > 127:
            from_bytes(np.array([0, len(block.data)]), block.data, np.ones(1, bool)).validate(full=True)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.data.data),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=max(LONGEST_LINE, _BATCH_BYTES * len(names)), use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator,
                newlines_in_values=block.has_quotes,
                ignore_empty_lines=len(names) > 1,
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
    if block.has_quotes and table.num_rows:
        if _ends_unclosed(block.data, table[-1][-1].as_buffer(), file):
            raise Untidy
        lines = _count(block.data, b"\n") or _count(block.data, b"\r")
        if lines >= table.num_rows + (block.data[-1] in b"\r\n") and _may_hide_rows(table, file):
            file.check()
    return table


def _ends_unclosed(data: Vector, last_cell: "pa.Buffer | None", file: Delimited) -> bool:
    """Arrow closes a quotation mark at the end of its input."""
    opened = _QUOTE + bytes(last_cell or b"").replace(_QUOTE, 2 * _QUOTE)
    before, ending = data[-len(opened) - 1 : -len(opened)].tobytes(), data[-len(opened) :].tobytes()
    return ending == opened and before in f"{file.layout.separator}\r\n".encode()


def _may_hide_rows(table: pa.Table, file: Delimited) -> bool:
    """A quotation mark that is not closed swallows all up to the next, and so a whole row's separators."""
    for cells in (chunk for column in table.columns for chunk in column.chunks):
        if bytes_of(cells)[1].min(initial=127) <= ord("\r"):
            broken = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
            separators = to_numpy(pc.count_substring(broken, file.layout.separator), np.int64)
            if (separators >= table.num_columns - 1).any():
                return True
    return False
