"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crosscheck.datasets.conversions import from_bytes, to_numpy
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.vectors import bytes_of

_BLOCK = 8 * LONGEST_LINE
_BATCH_BYTES = 1 << 14  # for each column, since Arrow pays by the column and the batch
_QUOTE = b'"'


class Untidy(Exception):
    """A block is no table. The file has a fault, a line of blanks, or a stray quotation mark."""


class Block(NamedTuple):
    data: bytes
    end: int  # of its last whole row


def count_blocks(file: Delimited) -> int:
    return 1 + file.path.stat().st_size // _BLOCK


def blocks(file: Delimited) -> Iterator[Block]:
    with file.path.open("rb") as stream:
        stream.seek(file.layout.start(file.path))
        while data := stream.read(_BLOCK):
            end = _last_row_end(data) if len(data) == _BLOCK else len(data)
            stream.seek(end - len(data), os.SEEK_CUR)
            yield Block(data, end)


def _last_row_end(data: bytes) -> int:
    """The last line end after an even number of quotation marks. `table_of` notices if it is in a cell."""
    line_end = b"\n" if b"\n" in data else b"\r"
    if not (end := (last := data.rfind(line_end) + 1)):
        raise Untidy
    quotes = _count_quotes(data, end) if _QUOTE in data else 0
    while quotes % 2 and end > len(data) - 2 * LONGEST_LINE:
        start = data.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - data.count(_QUOTE, start, end), start
    return last if quotes % 2 or not end else end


def _count_quotes(data: bytes, end: int) -> int:
    """Several times as fast as bytes.count, and other threads go on meanwhile."""
    pieces = np.array_split(np.frombuffer(data, "u1", end), 16)
    return sum(int(np.count_nonzero(piece == ord(_QUOTE))) for piece in pieces)


def table_of(file: Delimited, block: Block) -> pa.Table:
    """All text. Empty text stays, and only a bare NA can be null."""
    names = [str(n) for n in range(len(file.names))]
    data, end = block
    has_quotes = _QUOTE in data
    try:
        if not data.isascii():
            from_bytes(np.array([0, end]), np.frombuffer(data, "u1"), np.ones(1, bool)).validate(full=True)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(data)[:end]),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=max(LONGEST_LINE, _BATCH_BYTES * len(names)), use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator,
                newlines_in_values=has_quotes,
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
    if has_quotes and table.num_rows:
        if _ends_unclosed(block, table, file):
            raise Untidy
        if _may_hide_rows(table, file):
            file.check()
    return table


def _ends_unclosed(block: Block, table: pa.Table, file: Delimited) -> bool:
    """Arrow closes a quotation mark at the end of its input."""
    opened = _QUOTE + bytes(table[-1][-1].as_buffer() or b"").replace(_QUOTE, 2 * _QUOTE)
    before = [file.layout.separator.encode()] if table.num_columns > 1 else [b"\n", b"\r", b""]
    ending = block.data[max(0, block.end - len(opened) - 1) : block.end]
    return any(ending == start + opened for start in before)


def _may_hide_rows(table: pa.Table, file: Delimited) -> bool:
    """A quotation mark that is not closed swallows all up to the next, and so a whole row's separators."""
    for cells in (chunk for column in table.columns for chunk in column.chunks):
        if bytes_of(cells)[1].min(initial=127) <= ord("\r"):
            broken = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
            separators = to_numpy(pc.count_substring(broken, file.layout.separator), np.int64)
            if (separators >= table.num_columns - 1).any():
                return True
    return False
