"""How a delimited file is written: its separator and its decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence

SEPARATORS = "\t;,|"  # Tabs and semicolons come first: beside them, commas may be decimal marks.
SAMPLE_LINES = 50

COMMA_NUMBER = re.compile(r"[-+−<> ]*(?:[0-9]{1,3}(?:\.[0-9]{3})+|[0-9]*),[0-9]+(?:[eE][-+−]?[0-9]+)?[ %*]*")
_POINT_NUMBER = re.compile(r"[-+−]?[0-9,]*\.[0-9]+(?:[eE][-+−]?[0-9]+)?")
_EITHER_WAY = re.compile(r"[-+−<> ]*[1-9][0-9]{0,2}[.,][0-9]{3}[ %*]*")


def separator_of(text: str) -> str:
    """The separator that splits most of the first lines evenly; a comma if none splits any."""
    lines = text[: 1 << 20].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    even = {separator: _evenly_split(lines, separator) for separator in SEPARATORS}
    return max(even, key=even.__getitem__) if any(even.values()) else ","


def _evenly_split(lines: Sequence[str], separator: str) -> int:
    records = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        widths = Counter(len(cells) for cells in records if len(cells) > 1)
    except csv.Error:
        return 0
    # R's write.table gives the header one cell fewer.
    return max((count + widths[width - 1] for width, count in widths.items()), default=0)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove. `3,878` proves none: it may be thousands."""
    sure = [cell for cell in cells if not _EITHER_WAY.fullmatch(cell)]
    shapes = {",": COMMA_NUMBER, ".": _POINT_NUMBER}
    return {mark for mark, shape in shapes.items() if any(map(shape.fullmatch, sure))}


def with_point(cell: str, marks: set[str]) -> str | None:
    """A cell of a file that may have decimal commas, with a point; None if `marks` leave it open."""
    if _EITHER_WAY.fullmatch(cell) and (marks != {","} if "," in cell else "," in marks):
        return None
    return cell.replace(".", "").replace(",", ".") if COMMA_NUMBER.fullmatch(cell) else cell
