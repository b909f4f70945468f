"""Frames of pandas, polars and Arrow."""

import sys
from typing import Any

import pyarrow as pa

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets.formats import Described, Loaded


def from_frame(frame: Any, name: str) -> Loaded:
    if "pandas" in sys.modules and isinstance(frame, sys.modules["pandas"].DataFrame):
        table = _from_pandas(frame, name)
    elif hasattr(frame, "__arrow_c_stream__"):
        try:
            table = pa.table(frame)
        except pa.ArrowInvalid as error:  # such as a series
            raise CrosscheckError(f"{name} is no frame of named columns: {error}") from None
    else:
        raise CrosscheckError(
            f"{name} must be a path or a pandas, polars or Arrow frame, not {type(frame).__name__}"
        )
    return Loaded(table, [Described() for _ in table.columns])


def _from_pandas(frame: Any, name: str) -> pa.Table:
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":  # else it only numbers the rows
        frame = frame.reset_index(allow_duplicates=True)
    arrays = []
    for column, series in frame.items():
        try:
            array = pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            raise CrosscheckError(
                f"{name}: the column {column} mixes types; give it one with astype"
            ) from None
        labels = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if isinstance(labels, pa.BaseExtensionType):  # periods and intervals
            array = pa.array(series.astype(object).map(str).where(series.notna()), from_pandas=True)
        arrays.append(array)
    return pa.table(arrays, list(map(str, frame.columns)))
