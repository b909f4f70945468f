"""A check as a table with one row a series: CSV, Excel or Parquet."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from crosscheck import CrosscheckError, from_numpy, strings

from . import steps
from .check import Check

SUFFIXES = ("", ".csv", ".txt", ".tsv", ".xlsx", ".parquet")
SHEET_ROWS = 1_048_575
FORMULA = re.compile(r"[=+\-@\t\r](?!\d+$)")
NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')
NEEDS_CARE = re.compile(r'[=+\-@,;"\t\r\n]')  # either of the two, anywhere

Columns = dict[str, list[Any]]  # None where a series has no such value


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise CrosscheckError(f"--out {path}: end the name in one of {', '.join(SUFFIXES[1:])}")


def result_columns(check: Check) -> Columns:
    """A refused series has its refusal for a verdict, and nothing else."""
    count = len(check.panel.ids)
    columns: Columns = {"id": check.panel.ids}
    for prefix, outcome in [("", check.outcome), *((f"{name}.", o) for name, o in check.variants.items())]:
        for key, column in (outcome.columns or {"verdict": np.zeros(count)}).items():
            values = columns[prefix + key] = column.tolist()
            for index, refusal in outcome.refusals.items():
                values[index] = str(refusal) if key == "verdict" else None
    for index in check.changes or ():
        for key, value in check.replay_values(index).items():
            if key not in columns:
                columns[key] = [None] * count
            columns[key][index] = value
    return columns


def table_bytes(check: Check, path: Path) -> bytes:
    columns, suffix = result_columns(check), path.suffix.lower()
    if suffix == ".xlsx":
        return _workbook(columns)
    if suffix == ".parquet":
        return _parquet(columns)
    return _delimited(columns, "\t" if suffix == ".tsv" else ",")


def _delimited(columns: Columns, separator: str) -> bytes:
    """Joined by Arrow: Python would take half as long to format 100,000 rows as it takes to read them."""
    import pyarrow.compute as pc

    marks = strings([separator, "\n", ""])
    cells = [_cells(key.rpartition(".")[2], values) for key, values in columns.items()]
    cells[-1] = pc.binary_join_element_wise(cells[-1], marks[1], marks[2])
    lines = pc.binary_join_element_wise(*cells, marks[0])
    size = pc.sum(pc.binary_length(lines)).as_py()
    return f"{separator.join(columns)}\n".encode() + bytes(lines.buffers()[2][:size])


def _cells(key: str, values: list[Any]) -> pa.Array:
    if key == "id":
        return strings(list(map(_as_text, values)) if NEEDS_CARE.search("".join(values)) else values)
    if key != "nominal_coverage" and isinstance(next(filter(None, values), None), float):
        return _six_decimals(values)
    codes = {value: code for code, value in enumerate(set(values))}
    texts = strings(["" if value is None else _as_text(steps.printed(key, value)) for value in codes])
    return texts.take(from_numpy(np.fromiter(map(codes.__getitem__, values), np.int32, len(values))))


@np.errstate(all="ignore")
def _six_decimals(values: list[float | None]) -> pa.Array:
    """As `steps.printed` has them. It writes those whose rounding the product could have changed."""
    import pyarrow.compute as pc

    scaled = np.array(values, float) * 1e6
    millionths = np.rint(scaled)
    unsure = ~((scaled > 0) & (0.5 - np.abs(scaled - millionths) > 1e-15 * scaled))
    millionths[unsure] = 0
    whole = from_numpy(millionths.astype(np.int64)).cast(pa.decimal128(19, 0))
    others = [values[index] for index in np.flatnonzero(unsure).tolist()]
    return pc.replace_with_mask(
        whole.view(pa.decimal128(19, 6)).cast(pa.string()),
        from_numpy(unsure),
        strings(["" if value is None else steps.printed("", value) for value in others]),
    )


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = f"'{text}" if FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _workbook(columns: Columns) -> bytes:
    import xlsxwriter

    if len(columns["id"]) > SHEET_ROWS:
        raise CrosscheckError("--out: there are more series than a sheet has rows; write CSV or Parquet")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("forecastcheck")
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(columns), 20)
        for row, cells in enumerate([tuple(columns), *zip(*columns.values(), strict=True)]):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif cell is not None and cell - cell == 0:
                    sheet.write_number(row, column, cell)
    return buffer.getvalue()


def _parquet(columns: Columns) -> bytes:
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()
