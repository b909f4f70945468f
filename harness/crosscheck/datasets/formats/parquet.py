"""A Parquet file, read whole or a column at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets.conversions import to_numpy
from crosscheck.datasets.formats import reading
from crosscheck.datasets.vectors import PLAIN, RUN

_BUFFER = 1 << 16


class Parquet:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            self._file = pa.OSFile(str(path))
            file = ParquetFile(self._file)
            self.schema, self._metadata = file.schema_arrow, file.metadata
        self.num_rows: int = self._metadata.num_rows
        stored = count()
        self._leaves = [list(islice(stored, _count_leaves(field.type))) for field in self.schema]
        self._readers: dict[tuple[int, str], Any] = {}  # for each thread, and unit of time
        groups = list(map(self._metadata.row_group, range(self._metadata.num_row_groups)))
        self._longest_group = max([RUN, *(group.num_rows for group in groups)])
        chunks = [group.column(n) for group in groups[:1] for n in range(group.num_columns)]
        sizes = [chunk.total_uncompressed_size for chunk in chunks]
        self.sizes = [sum(sizes[own[0] : own[-1] + 1]) for own in self._leaves]
        self._has_int96 = any(chunk.physical_type == "INT96" for chunk in chunks)
        # Text that takes so little room is stored as codes, and is read quickest as such.
        self._coded = [
            chunk.path_in_schema
            for chunk in chunks
            if chunk.physical_type == "BYTE_ARRAY" and chunk.total_uncompressed_size < 3 * chunk.num_values
        ]

    def close(self) -> None:
        self._file.close()

    def table(self) -> pa.Table:
        """With its texts as dictionaries."""
        texts = [field.name for field in self.schema if field.type in PLAIN]
        with self._reading():
            return ParquetFile(self._file, metadata=self._metadata, read_dictionary=texts).read()

    def column(self, number: int) -> Iterator[pa.Array]:
        """In chunks, which are read as they are asked for."""
        if self._has_int96 and self.schema[number].type == pa.timestamp("ns"):
            # Spark's and Hive's INT96 times reach past 2262, where nanoseconds wrap round.
            fine, coarse = (list(self._chunks(number, unit)) for unit in ("ns", "us"))
            wraps = (
                ours.type != theirs.type
                and (to_numpy(ours, np.int64) // 1000 != to_numpy(theirs, np.int64)).any()
                for ours, theirs in zip(fine, coarse, strict=True)
            )
            return iter(coarse if any(wraps) else fine)
        return self._chunks(number, "ns")

    def _chunks(self, number: int, unit: str) -> Iterator[pa.Array]:
        own, name, rows = (threading.get_ident(), unit), self.schema[number].name, 0
        with self._reading():
            if own not in self._readers:
                file = ParquetFile(
                    self._file,
                    metadata=self._metadata,
                    read_dictionary=self._coded,
                    coerce_int96_timestamp_unit=unit,
                    buffer_size=_BUFFER,
                    pre_buffer=False,
                )
                self._readers[own] = file.reader
            groups = range(self._metadata.num_row_groups)
            # Each batch of a factor gets a copy of all its labels.
            size = self._longest_group if pa.types.is_dictionary(self.schema[number].type) else RUN
            for batch in self._readers[own].iter_batches(size, groups, self._leaves[number], False):
                rows += len(batch)
                yield batch[name]
            if rows != self.num_rows:
                raise pa.ArrowInvalid(f"{name} lacks some of its rows")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with reading(self.path):
            try:
                yield
            except (pa.ArrowException, OSError, UnicodeError) as error:
                if isinstance(error, MemoryError) or getattr(error, "errno", None):
                    raise
                raise CrosscheckError(
                    f"{self.path} is not a readable Parquet file, or it is cut short: {error}"
                ) from None


def _count_leaves(type: pa.DataType) -> int:
    """Parquet stores each innermost field of a list or a record as a column of its own."""
    type = getattr(type, "storage_type", type)
    return sum(_count_leaves(type.field(n).type) for n in range(type.num_fields)) or 1
