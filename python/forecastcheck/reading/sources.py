"""Open a file of any supported kind, or a DataFrame, as a table."""

import os
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

import crosscheck
from crosscheck import CrosscheckError, strings

from .delimited import read_delimited
from .layout import ROWS_SEARCHED, Layout, column_names, find_layout
from .options import ReadingOptions
from .table import Column, DataTable, Text, column_from_arrow, listed, without_unused

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any]"
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DATASETS = (".parquet", ".pq", ".sav", ".zsav", ".sas7bdat", ".xpt", ".dta", ".rds")


def open_table(data: Data, reading: ReadingOptions, name: str = "the data") -> DataTable:
    """`name` stands for a DataFrame in messages."""
    table = _file(Path(data), reading) if isinstance(data, str | os.PathLike) else _frame(data, name)
    if not table.columns or not table.rows:
        raise table.error("it holds no rows")
    return table


def open_companion(data: Data, reading: ReadingOptions, name: str) -> DataTable:
    """A second file, which may come from other software: the named decimal mark only settles its doubts."""
    table = open_table(data, reading._replace(decimal=None), name)
    return table._replace(decimal=table.decimal or reading.decimal)


def _file(path: Path, reading: ReadingOptions) -> DataTable:
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            raise CrosscheckError(f"{path} is a folder; name a file")
        path.stat()
        if suffix in WORKBOOKS:
            return _workbook(path, reading.sheet)
        if suffix in DATASETS:
            return _dataset(path, reading.encoding)
        return read_delimited(path, reading)
    except OSError as error:
        raise CrosscheckError(f"cannot read {path}: {error.strerror or error}") from None


def _workbook(path: Path, wanted: str | None) -> DataTable:
    found: dict[str, tuple[list[list[Any]], Layout]] = {}
    names = []
    for name, rows in crosscheck.read_sheets(path, wanted):
        names.append(name)
        if layout := find_layout([list(map(_text, row)) for row in rows[:ROWS_SEARCHED]]):
            found[name] = rows, layout
    found = {name: sheet for name, sheet in found.items() if sheet[1].has_numbers} or found
    if not found:
        raise CrosscheckError(f"{path}: found no rows with a time and a number in {listed(names)}")
    if len(found) > 1:
        raise CrosscheckError(f"{path}: the sheets {listed(list(found))} hold data; choose one with --sheet")
    [(rows, layout)] = found.values()
    header = [] if layout.header is None else list(map(_text, rows[layout.header]))
    cells = zip(*rows[layout.body :], strict=True)
    columns = dict(zip(column_names(header, len(rows[0])), map(_column, cells), strict=True))
    return DataTable(str(path), columns, lambda row: f"row {layout.body + row + 1}", layout.notes)


def _dataset(path: Path, encoding: str | None) -> DataTable:
    table = crosscheck.read_dataset(path, encoding)
    if b'"period[' in (table.schema.metadata or {}).get(b"pandas", b""):
        import pandas as pd  # only pandas knows what its periods count

        return _frame(pd.read_parquet(path), str(path))
    try:
        columns = list(map(_from_arrow, table.columns))
    except pa.ArrowException as error:
        raise CrosscheckError(f"{path} has a column that cannot be read: {error}") from None
    names = column_names(table.column_names, table.num_columns)
    return _numbered_rows(str(path), dict(zip(names, columns, strict=True)))


def _frame(data: object, name: str) -> DataTable:
    import pandas as pd

    frame = (
        data.to_frame("value" if data.name is None else data.name) if isinstance(data, pd.Series) else data
    )
    if not isinstance(frame, pd.DataFrame):
        raise CrosscheckError(
            f"{name} must be a path, a pandas DataFrame or a Series, not {type(data).__name__}"
        )
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, series in frame.items():
        if isinstance(series.dtype, pd.PeriodDtype):
            series = series.dt.start_time
        try:
            array = pa.array(series, from_pandas=True)
            columns.append(_from_arrow(array if hasattr(array, "chunks") else pa.chunked_array([array])))
        except (pa.ArrowException, OverflowError):  # objects of mixed types
            columns.append(_column(series.astype(object).where(series.notna(), "").tolist()))
    names = column_names(list(map(_text, frame.columns)), len(columns))
    return _numbered_rows(name, dict(zip(names, columns, strict=True)))


def _from_arrow(chunks: pa.ChunkedArray) -> Column:
    return without_unused(column_from_arrow(chunks))


def _numbered_rows(name: str, columns: dict[str, Column]) -> DataTable:
    return DataTable(name, columns, lambda row: f"row {row + 1}", [])


def _column(cells: Sequence[Any]) -> Column:
    distinct = dict.fromkeys(cells)
    if all(type(cell) in (float, int) or cell == "" for cell in distinct):
        return np.array(
            [np.nan if cell == "" else cell for cell in cells] if "" in distinct else cells, float
        )
    labels: dict[str, int] = {}
    codes = {cell: labels.setdefault(_text(cell), len(labels)) for cell in distinct}
    return Text(np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)), strings(list(labels)))


def _text(cell: object) -> str:
    if not isinstance(cell, float) or not np.isfinite(cell):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    # Without a decimal mark, so that it reads alike whichever mark the text cells around it use.
    sign, digits, exponent = Decimal(repr(float(cell))).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
