"""Where the table lies in a delimited file, what is wrong with it, and a copy that Arrow can read."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from crosscheck.common.textfile import decode

LONGEST_LINE = 1 << 20
NAME_ENCODING = "name its encoding, such as cp1252 for a CSV file from Excel or utf-16 for its Unicode text"
UNCLOSED = "a quotation mark is not closed, or the file is cut short"
_AFTER_QUOTE = 'text follows a quotation mark that ends a cell; a mark inside a cell must be written as ""'
_LONGEST_FOOTER = 20  # rows
_TAIL_BYTES = 1 << 12
_WORDS = re.compile(r"[^\W\d_]{2}.* \S|\S .*[^\W\d_]{2}|^#")
_QUOTED = '"[^"]*"'


@dataclass
class Layout:
    separator: str
    head: int  # rows down to and with the header
    head_lines: int  # more than that if a heading has a line break
    width: int  # cells in a row, without the trailing ones
    spaced: bool  # a blank follows each separator
    trailing: bool  # lines end in separators that no column follows

    @classmethod
    def of(cls, text: str, separator: str, declared: bool) -> "Layout | None":
        """From a file's first lines, of which the very first may have `declared` the separator."""
        records = list(_records(io.StringIO(text), separator, spaced=True))
        rows = [row for row, _ in records]
        widths = Counter(len(row) for row in rows if any(row))
        if not widths:
            return None
        width = max(widths, key=lambda width: (widths[width], width))
        titles = next((n for n, row in enumerate(rows) if not _is_title(row, width) and n >= declared), 0)
        header, table = rows[titles], [(row, line) for row, line in records[titles:] if len(row) >= width - 1]
        bare = (re.sub(_QUOTED, " ", line) for row, line in table if any(row))
        spaced = f"{separator} " in re.sub(_QUOTED, "", records[titles][1]) and not any(
            re.search(f"{re.escape(separator)}[^ ]", line) for line in bare
        )
        used = max([_filled_width(row) for row, _ in table] or [width])
        # R's write.table gives its row names no heading, and a last column may be empty all the same.
        row_names = len(header) == width - 1 and len(table) > 1 and table[1][1].startswith('"1"')
        trailing = 0 < used < max(width, len(header)) and not row_names
        head_lines = sum(line.count("\n") + 1 for _, line in records[: titles + 1])
        return cls(separator, titles + 1, head_lines, used if trailing else width, spaced, trailing)

    def start(self, path: Path) -> int:
        """The byte at which the first row below the header begins."""
        with _open(path, "r") as lines:
            return len("".join(islice(lines, self.head_lines)).encode(errors="surrogateescape"))

    def first_fault(self, path: Path, width: int) -> tuple[int, str] | None:
        """Its line and its cause, but none of its text, which may be a patient's."""
        with _open(path, "r") as lines:
            rows = csv.reader(islice(lines, self.head_lines, None), delimiter=self.separator, strict=True)
            line = self.head_lines + 1
            try:
                for row in rows:
                    if cause := _fault(row, width):
                        return line, cause
                    line = self.head_lines + rows.line_num + 1
            except csv.Error as error:
                return line, _AFTER_QUOTE if "expected after" in str(error) else UNCLOSED
        return None

    def tidy(self, path: Path, copy: Path) -> int:
        """Keep each row on its line and each cell as it was quoted. Gives the rows of the footer."""
        blank = re.compile(f"({_QUOTED})|({re.escape(self.separator)}) ")
        cell = re.compile(f"(?:{_QUOTED})+|([^{re.escape(self.separator)}]+)")
        held: deque[tuple[list[str], str]] = deque()
        with _open(path, "r") as lines, _open(copy, "w") as stream:
            for n, (row, line) in enumerate(_records(lines, self.separator, self.spaced)):
                if self.width > 1 and len(row) == 1 and line.isspace():
                    row, line = [], ""
                if self.spaced:
                    line = blank.sub(r"\1\2", line)
                if n >= self.head and '"' in line:  # a bare 5" is enclosed, so that the marks come in pairs
                    line = cell.sub(_enclosed, line)
                for _ in range(len(row) - self.width if self.trailing else 0):
                    line = line.removesuffix(self.separator)
                held.append((row, line))
                if len(held) > _LONGEST_FOOTER + self.head:
                    stream.write(held.popleft()[1] + "\n")
            footer = self._footer([row for row, _ in held][self.head :])
            stream.writelines(line + "\n" for _, line in list(held)[: len(held) - footer])
        return footer

    def is_note(self, row: Sequence[str]) -> bool:
        in_words = _WORDS.search("".join(row[:1])[:200]) and not holds_number(row)
        return bool(in_words) and self.width > 1 and _is_title(row, self.width)

    def _footer(self, rows: Sequence[Sequence[str]]) -> int:
        """How many of the last rows are notes. One with a cell for each column is data, unless set apart:

        (254 rows)
        ,,,
        Source: ADSL of 1 March,,,
        """
        last = [*takewhile(lambda row: not any(row) or self.is_note(row), reversed(rows))]
        apart = max((n for n, row in enumerate(last) if not any(row)), default=0)
        count = apart + len([*takewhile(lambda row: len(row) == 1 or not any(row), last[apart:])])
        return count if any(map(any, last[:count])) else 0


def _enclosed(cell: re.Match[str]) -> str:
    return '"' + cell[1].replace('"', '""') + '"' if cell[1] and '"' in cell[1] else cell[0]


def _fault(row: Sequence[str], width: int) -> str:
    text = "".join(row)
    if not text.isascii() and re.search("[\udc80-\udcff]", text):
        return f"the text is not UTF-8; {NAME_ENCODING}"
    if len(text.encode()) + 3 * len(row) > LONGEST_LINE:
        return f"a row is longer than the limit of {LONGEST_LINE >> 20} MiB"
    if len(row) > width:
        return "more cells than the header has; a cell with the separator in it needs quotes"
    if len(row) < width and (len(row) > 1 or text.strip()):
        return "fewer cells than the header has; the file may be cut short"
    return ""


def holds_number(row: Sequence[str]) -> bool:
    """Past its first cell, as a row of a table does and a title seldom."""
    return any(re.fullmatch(r" ?[-−]?\d+([.,]\d+)?", cell) for cell in row[1:])


def may_end_in_note(path: Path, layout: Layout) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = decode(stream.read()).split("\n")[1:]
    rows = [row for line in lines for row in csv.reader([line], delimiter=layout.separator) if any(row)]
    return bool(rows) and layout.is_note(rows[-1])


def _open(path: Path, mode: str) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 pass through, for `first_fault` to report."""
    return io.TextIOWrapper(path.open(f"{mode}b"), "utf-8", "surrogateescape", newline="")


def _records(lines: Iterable[str], separator: str, spaced: bool) -> Iterator[tuple[list[str], str]]:
    """Each row, and its text without the line end."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for row in csv.reader(noted(), delimiter=separator, skipinitialspace=spaced):
        yield row, "".join(taken).rstrip("\r\n")
        taken.clear()


def _filled_width(row: Sequence[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1]), 0)


def _is_title(row: Sequence[str], width: int) -> bool:
    """Blank, a comment, or one filled cell where the table has several:

    Subject-level data,,,
    # exported 2024-03-01
    """
    if not any(row):
        return True
    return width > 1 and (
        not any(row[1:]) or len(row) < width - 1 or (row[0][:2] == "# " and len(row) != width)
    )
