"""Numbers as they are written: either decimal mark, thousands marks, currency signs, accountants' minuses."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from crosscheck import MISSING, strings, to_numpy

from ..wording import Note
from .table import Array, DataTable, Text
from .vocabulary import FLAG

BLANKS = sorted(MISSING | {"#nv", "nat", "-", "–", "—", ":", "..", "...", "…"})  # in any letter case
BELOW_ONE = r"^< ?1$"  # Google Trends, for what is above 0
CURRENCY = r"[€$£¥₹%]|US\$|EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK"
SAME_CURRENCY = {"EUR": "€", "GBP": "£", "JPY": "¥", "USD": "$", "US$": "$"}
SPACES = " \t\u00a0\u202f\u2009"
DECORATION = rf"[{SPACES}]*(?:{CURRENCY})[{SPACES}]*"


def _grammar(decimal: str, thousands: str) -> str:
    group = f"[{thousands}'’{SPACES}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"^[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}
REWRITES = (
    (f"{FLAG}$", ""),
    (BELOW_ONE, "5e-1"),
    (DECORATION, ""),
    (f"^[-−–][{SPACES}]*", "-"),
    (r"(\d),[-–]$", r"\1,00"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^(.*\d)-$", r"-\1"),
)


def is_blank(cell: str) -> bool:
    return re.sub(f"{FLAG}$", "", cell.strip()).lower() in BLANKS


def marks_allowing(cell: str) -> set[str]:
    """The decimal marks under which one cell is a number."""
    cell = cell.strip()
    for pattern, replacement in REWRITES:
        cell = re.sub(pattern, replacement, cell)
    return {mark for mark, grammar in GRAMMAR.items() if re.match(grammar, cell)}


def holds_numbers(table: DataTable, name: str) -> bool:
    """Whether most of the column's first distinct entries are numbers."""
    column = table.columns[name]
    if not isinstance(column, Text):
        return True
    cells = [cell for cell in column.labels[:15].to_pylist() if not is_blank(cell)]
    return 2 * sum(bool(marks_allowing(cell)) for cell in cells) >= len(cells)


def read_numbers(table: DataTable, names: Sequence[str], decimal: str | None) -> list[Array]:
    """Each column as floats: NaN for a blank, infinity for anything else that is not a number."""
    written = {name: column for name in names if isinstance(column := table.columns[name], Text)}
    parsed = _parse(table, written, decimal) if written else {}
    return [parsed[name] if name in parsed else np.asarray(table.columns[name], np.float64) for name in names]


def _parse(table: DataTable, columns: dict[str, Text], decimal: str | None) -> dict[str, Array]:
    import pyarrow.compute as pc

    cells = original = pc.utf8_trim_whitespace(pa.concat_arrays([text.labels for text in columns.values()]))
    codes = [text.codes for text in columns.values()]
    starts = np.cumsum([0, *(len(text.labels) for text in columns.values())])
    if pc.any(pc.match_substring_regex(cells, r"[^-\d.,]|[\d,]-")).as_py():
        for key, pattern in (("flagged", rf"\d{FLAG}$"), ("below_one", BELOW_ONE)):
            if (found := to_numpy(pc.match_substring_regex(cells, pattern))).any():
                count = sum(
                    int(found[start:][part].sum()) for start, part in zip(starts, codes, strict=False)
                )
                table.note(Note(key, count=count, cell=repr(cells[int(found.argmax())].as_py())))
        for name, text in columns.items():
            _check_one_currency(table, name, text)
        for pattern, replacement in REWRITES:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    # After the rewrites, for an accountant's "$ -".
    blank = to_numpy(pc.is_in(pc.ascii_lower(cells), value_set=strings(BLANKS)))
    valid = {mark: pc.match_substring_regex(cells, grammar) for mark, grammar in GRAMMAR.items()}
    mark = decimal or _decimal_mark(table, columns, original, to_numpy(valid["."]), to_numpy(valid[","]))
    plain = pc.replace_substring_regex(cells.filter(valid[mark]), rf"[^-\deE{mark}]", "")
    numbers = np.where(blank, np.nan, np.inf)
    numbers[to_numpy(valid[mark])] = to_numpy(
        pc.replace_substring(plain, ",", ".").cast("float64"), np.float64
    )
    return {name: numbers[start:][part] for name, start, part in zip(columns, starts, codes, strict=False)}


def _check_one_currency(table: DataTable, name: str, text: Text) -> None:
    import pyarrow.compute as pc

    signs = pc.extract_regex(text.labels, f"(?P<sign>{CURRENCY})").field(0)
    currencies = {SAME_CURRENCY.get(sign, sign): sign for sign in pc.unique(signs).to_pylist() if sign}
    if len(currencies) > 1:
        one, other, *_ = currencies.values()
        row = to_numpy(pc.is_in(signs, value_set=strings([other])))[text.codes].argmax()
        raise table.error(
            f"{name!r} holds both {one} and {other}; convert it to one currency or, "
            "if each series keeps its own, remove the signs",
            int(row),
        )


def _decimal_mark(
    table: DataTable, columns: dict[str, Text], cells: pa.Array, point: Array, comma: Array
) -> str:
    import pyarrow.compute as pc

    def first(mask: Array) -> tuple[str, int]:
        index = int(mask.argmax())
        shown = repr(cells[index].as_py())
        for text in columns.values():
            if index < len(text.labels):
                break
            index -= len(text.labels)
        return shown, int((text.codes == index).argmax())

    def having(pattern: str) -> Array:
        return to_numpy(pc.match_substring_regex(cells, pattern)) & point

    only_point, only_comma = point & ~comma, comma & ~point
    if only_point.any() and only_comma.any():
        (rare, row), (usual, _) = map(first, sorted((only_point, only_comma), key=np.count_nonzero))
        raise table.error(f"{rare} and {usual} have different decimal marks; write all numbers alike", row)
    if only_point.any() or only_comma.any():
        return "." if only_point.any() else ","
    with_point, with_comma = having(r"\."), having(",")
    if table.decimal or not (with_point | with_comma).any():
        return table.decimal or "."
    if not with_point.any() and having("[$£]").any():
        return "."
    shown, row = first(with_point | with_comma)
    raise table.error(
        f"{shown} could have three decimals or a thousands mark; name the decimal mark: "
        "--decimal . or --decimal ,",
        row,
    )
