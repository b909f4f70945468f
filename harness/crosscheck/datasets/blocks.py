"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from crosscheck.datasets.conversions import Vector, from_bytes
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE

_BLOCK = 8 * LONGEST_LINE
_BATCH_BYTES = 1 << 14  # for each column, since Arrow pays by the column and the batch
_QUOTE = b'"'


class Untidy(Exception):
    """A block is no table. The file has a fault, a line of blanks, or a stray quotation mark."""


class Block(NamedTuple):
    data: bytes
    end: int  # of its last whole row
    quotes: Vector  # where its quotation marks stand


def count_blocks(file: Delimited) -> int:
    return 1 + file.path.stat().st_size // _BLOCK


def blocks(file: Delimited) -> Iterator[Block]:
    with file.path.open("rb") as stream:
        stream.seek(file.layout.start(file.path))
        while data := stream.read(_BLOCK):
            quotes = np.flatnonzero(np.frombuffer(data if _QUOTE in data else b"", "u1") == ord(_QUOTE))
            end = _last_row_end(data, quotes) if len(data) == _BLOCK else len(data)
            stream.seek(end - len(data), os.SEEK_CUR)
            yield Block(data, end, quotes[: quotes.searchsorted(end)])


def _last_row_end(data: bytes, quotes: Vector) -> int:
    """The last line end after an even number of quotation marks."""
    line_end = b"\n" if b"\n" in data else b"\r"
    end = data.rfind(line_end) + 1
    while (before := quotes.searchsorted(end)) % 2:
        end = data.rfind(line_end, 0, quotes[before - 1]) + 1
    if not end:
        raise Untidy
    return end


def table_of(file: Delimited, block: Block) -> pa.Table:
    """All text. Empty text stays, and only a bare NA can be null."""
    names = [str(n) for n in range(len(file.names))]
    data, end, quotes = block
    if not _are_paired(np.frombuffer(data, "u1", end), quotes, file.layout.separator):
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
                newlines_in_values=len(quotes) > 0,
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


def _are_paired(data: Vector, quotes: Vector, separator: str) -> bool:
    """Whether quotation marks stand only round whole cells, and doubled inside them.

    Arrow would read `"Severe" headache` without its marks, and close one that is left open.
    """
    beside = np.zeros(256, bool)
    beside[list(f'{separator}"\r\n'.encode())] = True
    before, after = data.take(quotes[::2] - 1, mode="clip"), data.take(quotes[1::2] + 1, mode="clip")
    return len(quotes) % 2 == 0 and bool(beside.take(before).all() and beside.take(after).all())
