"""A delimited file in blocks of whole rows, so that several threads can parse it in little memory."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from crosscheck.datasets.conversions import Vector, from_bytes
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.marks import Marks
from crosscheck.datasets.vectors import TEXT

_BLOCK = 8 * LONGEST_LINE
_BATCH_BYTES = 1 << 13  # for each column, since Arrow pays by the column and the batch
_CODES = pa.dictionary(pa.int32(), TEXT)


class Untidy(Exception):
    """The quick way to read a file fails, as at a fault, a line of blanks or a stray quotation mark."""


class Block(NamedTuple):
    start: int  # in its file
    data: bytes
    end: int  # of its last whole row
    marks: Marks

    def checked(self) -> Vector:
        """The bytes of its whole rows."""
        if self.marks.is_quoted(self.end - 1) or self.marks.has_stray_quote():
            raise Untidy
        rows = np.frombuffer(self.data, "u1", self.end)
        try:
            if rows.max() > 127:
                from_bytes(np.array([0, self.end]), rows, np.ones(1, bool)).validate(full=True)
        except pa.ArrowInvalid:
            raise Untidy from None
        return rows


def count_blocks(file: Delimited) -> int:
    return 1 + file.path.stat().st_size // _BLOCK


def blocks(file: Delimited) -> Iterator[Block]:
    with file.path.open("rb") as stream:
        start = stream.seek(file.layout.start(file.path))
        while data := stream.read(_BLOCK):
            marks = Marks(data, file.layout.separator)
            end = _last_row_end(data, marks) if len(data) == _BLOCK else len(data)
            yield Block(start, data, end, marks)
            start = stream.seek(start + end)


def _last_row_end(data: bytes, marks: Marks) -> int:
    line_end = b"\n" if b"\n" in data else b"\r"
    end = data.rfind(line_end) + 1
    while end and marks.is_quoted(end - 1):
        end = data.rfind(line_end, 0, data.rfind(b'"', 0, end)) + 1
    if not end:
        raise Untidy
    return end


def table_of(
    file: Delimited, rows: Vector, coded: Iterable[int], columns: Iterable[int], has_quotes: bool = True
) -> pa.Table:
    """All text, named by the numbers of the `columns`. Empty text stays, and only a bare NA can be null."""
    names = list(map(str, columns))
    if rows[: len(BOM_UTF8)].tobytes() == BOM_UTF8:  # Arrow drops one, and this one belongs to a cell
        rows = np.concatenate([rows[: len(BOM_UTF8)], rows])
    batch = max(LONGEST_LINE, _BATCH_BYTES * len(names))
    if (rows[batch - 1 :: batch] == ord("\r")).any():  # Arrow would drop an LF after it, even within a cell
        batch = len(rows)
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(rows)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=batch, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator,
                quote_char=has_quotes and '"',
                newlines_in_values=has_quotes,
                ignore_empty_lines=len(names) > 1,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()) | {str(n): _CODES for n in coded},
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=file.na_is_missing,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        raise Untidy from None
