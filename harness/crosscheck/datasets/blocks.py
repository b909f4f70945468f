"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from crosscheck.datasets.conversions import from_bytes
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.quotes import Quotes

_BLOCK = 8 * LONGEST_LINE
_BATCH_BYTES = 1 << 14  # for each column, since Arrow pays by the column and the batch
_QUOTE = b'"'


class Untidy(Exception):
    """A block is no table. The file has a fault, a line of blanks, or a stray quotation mark."""


class Block(NamedTuple):
    data: bytes
    end: int  # of its last whole row
    quotes: Quotes | None


def count_blocks(file: Delimited) -> int:
    return 1 + file.path.stat().st_size // _BLOCK


def blocks(file: Delimited) -> Iterator[Block]:
    with file.path.open("rb") as stream:
        stream.seek(file.layout.start(file.path))
        while data := stream.read(_BLOCK):
            quotes = Quotes(data) if _QUOTE in data else None
            end = _last_row_end(data, quotes) if len(data) == _BLOCK else len(data)
            stream.seek(end - len(data), os.SEEK_CUR)
            yield Block(data, end, quotes)


def _last_row_end(data: bytes, quotes: Quotes | None) -> int:
    line_end = b"\n" if b"\n" in data else b"\r"
    end = data.rfind(line_end) + 1
    while end and quotes and quotes.enclose(end - 1):
        end = data.rfind(line_end, 0, data.rfind(_QUOTE, 0, end)) + 1
    if not end:
        raise Untidy
    return end


def table_of(file: Delimited, block: Block) -> pa.Table:
    """All text. Empty text stays, and only a bare NA can be null."""
    names = [str(n) for n in range(len(file.names))]
    data, end, quotes = block
    if quotes and (quotes.enclose(end - 1) or quotes.has_stray(file.layout.separator)):
        raise Untidy
    if data.startswith(BOM_UTF8):  # Arrow drops one, and this one belongs to a cell
        data, end = BOM_UTF8 + data, end + len(BOM_UTF8)
    try:
        if not data.isascii():
            from_bytes(np.array([0, end]), np.frombuffer(data, "u1"), np.ones(1, bool)).validate(full=True)
        return pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(data)[:end]),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=max(LONGEST_LINE, _BATCH_BYTES * len(names)), use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator,
                newlines_in_values=quotes is not None,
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
