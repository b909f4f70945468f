"""CSV files and workbooks: where the header stands, and how the rest is written."""

import csv
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from crosscheck.common.errors import CrosscheckError
from crosscheck.common.textfile import decode
from crosscheck.common.wording import some
from crosscheck.datasets.layout import (
    LONGEST_LINE,
    NAME_ENCODING,
    UNCLOSED,
    Layout,
    holds_number,
    may_end_in_note,
)
from crosscheck.read.dialect import decimal_marks, separator_of

SAMPLE_BYTES = 1 << 17
SAMPLE_LINES = 30  # at the least, however long they are
_CELLS_FOR_THE_MARK = 5000
_CELLS_FOR_MISSING = 20_000
_ROWS_FOR_QUOTES = 200
_PLAIN_NUMBER = re.compile(r"[-+−]?[\d.]*\d(?:[eE][-+−]?\d+)?")
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_QUOTED_WORD = re.compile(r'"[\w.-]+"')
_LIST = re.compile(r"(?!\d{1,3}(?:,\d{2,3})*,\d{3}$)\d+(?:,\d+){2,}")  # and no number in groups
_MISSING_MARKS = {"", ".", "NA"}
_FIGURES = re.compile(r"[-−]?(?!0\d)[\d.,]+(?:[eE][-+−]?\d+)?|\d{4}-\d\d-\d\d")


@dataclass
class Delimited:
    name: str  # for messages
    path: Path
    spare: Path  # a name in the private folder
    layout: Layout
    names: list[str]
    sample: list[list[str]]
    marks: set[str]  # the decimal marks that the sample proves
    quoted: set[int]  # columns of numbers in quotation marks, in a file that leaves others bare
    first_rows: str  # as they are written
    notes: int  # rows above the header and below the table

    def __post_init__(self) -> None:
        # A program has one way to write a missing value. If its numbers show another, NA is a word.
        shown = {
            cell
            for column in zip(*self.sample[: 3 + _CELLS_FOR_MISSING // len(self.names)], strict=True)
            if (cells := set(column)) & _MISSING_MARKS and _are_figures(cells - _MISSING_MARKS)
            for cell in cells & _MISSING_MARKS
        }
        self.na_is_missing = "NA" in shown or not shown
        self.has_quotes = '"' in self.first_rows
        # A program that quotes text even where it need not, as R does, leaves no text NA bare.
        quotes_text = any(map(_QUOTED_WORD.fullmatch, _QUOTED_CELL.findall(self.first_rows)))
        self.na_may_be_text = not (self.na_is_missing and quotes_text)

    def tidy_up(self) -> None:
        """Raise for the first faulty row, or else read a copy from now on. Both are slow."""
        if fault := self.layout.first_fault(self.path, len(self.names)):
            raise CrosscheckError(f"{self.name}, line {fault[0]}: {fault[1]}")
        if self.path == self.spare:
            raise CrosscheckError(f"{self.name} cannot be read as a table")
        self.notes += self.layout.tidy(self.path, self.spare)
        self.path = self.spare


def _are_figures(cells: set[str]) -> bool:
    """Numbers or dates."""
    return bool(cells) and all(map(_FIGURES.fullmatch, cells))


def open_delimited(path: Path, encoding: str | None, copy: Path) -> Delimited:
    """`copy` is where a file in another encoding, or the content of a pipe, may be put."""
    if path.is_file() and (encoding or "utf8").lower().replace("-", "") == "utf8":
        return _opened(path, str(path), copy)
    try:
        with path.open(encoding=encoding or "utf-8", newline="") as text, _writing(copy) as stream:
            shutil.copyfileobj(text, stream)
    except LookupError:
        raise CrosscheckError(f"{encoding!r} is not a text encoding; try cp1252 or utf-16") from None
    except UnicodeError:
        raise CrosscheckError(f"{path} is not {encoding or 'UTF-8'} text; {NAME_ENCODING}") from None
    return _opened(copy, str(path), copy)


def open_workbook(path: Path, sheet: str | None, copy: Path) -> Delimited:
    from crosscheck.datasets.formats.workbook import read_sheets

    filled = {name: rows for name, rows in read_sheets(path, sheet) if rows}
    if len(filled) > 1:
        raise CrosscheckError(
            f"{path}: the sheets {some(map(repr, filled))} hold data; choose one with `sheet`"
        )
    with _writing(copy) as stream:
        for rows in filled.values():
            csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_spelt, row) for row in rows)
    file = _opened(copy, str(path), copy, ",")
    file.marks = {"."}
    return file


def _writing(path: Path) -> io.TextIOWrapper:
    return path.open("w", encoding="utf-8", newline="")


def _spelt(cell: object) -> object:
    """A number stays one, so that only text gets quotation marks."""
    return int(cell) if isinstance(cell, float) and repr(cell).endswith(".0") else cell


def _opened(path: Path, name: str, copy: Path, separator: str | None = None) -> Delimited:
    text, spare = _first_lines(path, name), copy.with_suffix(".tidy")
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's
    separator = separator or (declared[1] if declared else separator_of(text))
    if not separator.isascii() or separator == '"':
        raise CrosscheckError(f"{name}, line 1: {separator} cannot separate cells; save the file with commas")
    csv.field_size_limit(max(csv.field_size_limit(), SAMPLE_LINES * LONGEST_LINE))
    if not (layout := Layout.of(text, separator, bool(declared))):
        raise CrosscheckError(f"{name} is empty")
    notes = layout.head - 1 - bool(declared)
    if layout.spaced or layout.trailing or may_end_in_note(path, layout):
        try:
            notes += layout.tidy(path, spare)
        except csv.Error:
            raise CrosscheckError(f"{name}: {UNCLOSED}") from None
        path, text = spare, _first_lines(spare, name)
    rows = list(csv.reader(io.StringIO(text), delimiter=separator))
    if sum(map(holds_number, rows[: layout.head - 1])) > 1:
        raise CrosscheckError(
            f"{name} has another table above line {layout.head}; give each a file of its own"
        )
    header, *rows = rows[layout.head - 1 :]
    # R's write.table gives its row names no heading.
    names = [""] * (len(header) == layout.width - 1) + [cell.strip() for cell in header]
    sample = [row for row in rows if len(row) == len(names)]
    below = "".join(text.split("\n", layout.head_lines)[layout.head_lines :])
    marks = _marks(sample[: 3 + _CELLS_FOR_THE_MARK // len(names)])
    return Delimited(name, path, spare, layout, names, sample, marks, _quoted(text, layout), below, notes)


def _marks(rows: list[list[str]]) -> set[str]:
    """Beside 1,2,3 the cell 1,2 is a list too, and proves no decimal comma."""
    columns = [cells for cells in zip(*rows, strict=True) if not any(map(_LIST.fullmatch, cells))]
    return decimal_marks(cell for cells in columns for cell in cells)


def _quoted(text: str, layout: Layout) -> set[int]:
    """R and Stata put quotation marks round text alone:

    "01-001","1.10",1.1
    """
    marked = _QUOTED_CELL.sub(lambda cell: "\0" if _PLAIN_NUMBER.fullmatch(cell[0][1:-1]) else "", text)
    rows = [line.split(layout.separator) for line in marked.split("\n")[layout.head :][:_ROWS_FOR_QUOTES]]
    cells = {(n, cell) for row in rows for n, cell in enumerate(row)}
    bare = {n for n, cell in cells if _FIGURES.fullmatch(cell)}
    return {n for n, cell in cells if cell == "\0" and bare} - bare


def _first_lines(path: Path, name: str) -> str:
    with path.open("rb") as stream:
        start = stream.read(SAMPLE_BYTES)
        start += b"".join(
            stream.readline(LONGEST_LINE) for _ in range(max(1, SAMPLE_LINES - start.count(b"\n")))
        )
    if b"\0" in start:
        raise CrosscheckError(
            f"{name} is not a data set of a known kind, nor UTF-8 text; if it is text, {NAME_ENCODING}"
        )
    return decode(start)
