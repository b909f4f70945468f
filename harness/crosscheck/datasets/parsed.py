"""The cells of a delimited file as columns of text, in memory or, if they are many, in a private file."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.vectors import Vector, bytes_of, is_valid, lengths, to_numpy

if TYPE_CHECKING:
    from crosscheck.datasets.formats.parquet import Parquet

STEP_BYTES = 1 << 25
MOST_IN_MEMORY = 1 << 29  # bytes of a file


def parse(file: Delimited, step: Callable[[], None]) -> tuple["pa.Table | Parquet", Vector]:
    """The cells, and which rows are empty. Empty text stays, and only a bare NA can be null."""
    try:
        return _stored(file, step)
    except pa.ArrowInvalid:
        file.check()
        if not file.tidy_up():
            raise CrosscheckError(f"{file.name} cannot be read as a table") from None
        return parse(file, step)


def _stored(file: Delimited, step: Callable[[], None]) -> tuple["pa.Table | Parquet", Vector]:
    schema = pa.schema({str(n): pa.string() for n in range(len(file.names))})
    tables: list[pa.Table] = []
    empty, suspect = [np.zeros(0, bool)], False
    spill = file.spare.with_suffix(".parquet") if file.path.stat().st_size > MOST_IN_MEMORY else None
    with contextlib.ExitStack() as stack:
        keep = tables.append
        if spill:
            from pyarrow.parquet import ParquetWriter

            plain = {"use_dictionary": False, "compression": "none", "write_statistics": False}
            keep = stack.enter_context(ParquetWriter(spill, schema, **plain)).write_table
        for part in _parts(file, schema):
            columns = [chunk for column in part.columns for chunk in column.chunks]
            suspect = suspect or any(_is_suspect(cells, file) for cells in columns)
            empty.append(_empty_rows(columns))
            keep(part)
            step()
        if suspect or (len(empty) > 1 and _ends_unclosed(file, columns[-1][-1].as_buffer())):
            file.check()
    if spill:
        from crosscheck.datasets.formats.parquet import Parquet

        return Parquet(spill), np.concatenate(empty)
    return pa.concat_tables(tables or [pa.Table.from_batches([], schema)]), np.concatenate(empty)


def _parts(file: Delimited, schema: pa.Schema) -> Iterator[pa.Table]:
    """Each has one chunk in a column, and some rows."""
    start = file.layout.start(file.path)
    if start == file.path.stat().st_size:
        return
    with pa.OSFile(str(file.path)) as stream:
        stream.seek(start)
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=schema.names, block_size=LONGEST_LINE, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator, newlines_in_values=True, ignore_empty_lines=len(schema) > 1
            ),
            pyarrow.csv.ConvertOptions(
                column_types=schema,
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=file.na_is_missing,
                quoted_strings_can_be_null=False,
            ),
        )
        batches = filter(len, reader)
        while some := list(itertools.islice(batches, STEP_BYTES // LONGEST_LINE)):
            yield pa.Table.from_batches(some).combine_chunks()


def _is_suspect(cells: pa.Array, file: Delimited) -> bool:
    """Whether a cell may be no UTF-8, or hold rows that a stray quotation mark has swallowed."""
    _, data = bytes_of(cells)
    if data.view(np.int8).min(initial=127) > ord("\r"):
        return False
    try:
        cells.validate(full=True)
    except pa.ArrowInvalid:
        return True
    if not ((data == ord("\n")) | (data == ord("\r"))).any():
        return False
    long = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
    separators = to_numpy(pc.count_substring(long, file.layout.separator), np.int64)
    return bool((separators >= len(file.names) - 1).any())


def _ends_unclosed(file: Delimited, last: "pa.Buffer | None") -> bool:
    """Arrow closes a quotation mark at the end of the file."""
    ending = b'"' + bytes(last or b"").replace(b'"', b'""')
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - len(ending)))
        return stream.read() == ending


def _empty_rows(columns: list[pa.Array]) -> Vector:
    empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        if empty.any():
            empty &= (lengths(cells) == 0) & is_valid(cells)
    return empty
