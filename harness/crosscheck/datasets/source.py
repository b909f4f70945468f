"""One file or frame, whose columns are read one at a time, with what is known of them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, cast

import pyarrow as pa

from crosscheck.datasets.delimited import Delimited, open_delimited, open_workbook
from crosscheck.datasets.formats import Described, load, reading
from crosscheck.study.datasets import PARQUET, STATISTICAL, WORKBOOKS, is_dataset

# written: text in a CSV file or a workbook, which may stand for any of the others
Kind = Literal["number", "logical", "date", "time", "text", "written"]
SAS = (".xpt", ".sas7bdat")
SPSS = (".sav", ".zsav")
_KINDS: dict[Kind, tuple[Callable[[pa.DataType], bool], ...]] = {
    "number": (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal),
    "logical": (pa.types.is_boolean,),
    "date": (pa.types.is_date, pa.types.is_timestamp),
    "time": (pa.types.is_time, pa.types.is_duration),
}


@dataclass(eq=False)
class Column:
    name: str
    number: int
    kind: Kind
    type: pa.DataType = field(default_factory=pa.string)  # of a factor's labels
    factor: bool = False
    special: "pa.Array | None" = None  # each row's special missing value
    value_labels: Mapping[float, str] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)
    size: int = 0  # in bytes, if it is yet to be read
    sample: Sequence[str] = ()  # the first cells of a written column
    quoted: bool = False  # its file marks it as text, though it holds numbers


@dataclass
class Source:
    name: str  # for messages
    suffix: str  # empty for a frame
    columns: list[Column]
    table: Any = None  # an Arrow table, a Parquet file, or a delimited file's Parsed once it is read
    delimited: Delimited | None = None
    drops_empty: bool = False  # rows
    days: Mapping[int, pa.Array] = field(default_factory=dict)  # of columns that may have the month first

    @property
    def rows(self) -> int:
        return int(self.table.num_rows - (self.table.empty_rows if self.drops_empty else 0))

    @property
    def blank_is_missing(self) -> bool:
        return self.delimited is not None or self.suffix in STATISTICAL

    @property
    def pads(self) -> bool:
        """Whether the format cannot tell trailing blanks from none."""
        return self.suffix in (*SAS, *SPSS)

    def chunks(self, number: int) -> Iterable[pa.Array]:
        column = self.table.column(number)
        return cast(Iterable[pa.Array], column.chunks if isinstance(column, pa.ChunkedArray) else column)

    def close(self) -> None:
        """Windows cannot delete a file that is open."""
        if hasattr(self.table, "close"):
            self.table.close()


def open_source(data: object, copy: Path, encoding: str | None, sheet: str | None) -> Source:
    """`copy` is where a tidier file may be put, and its stem names a frame."""
    if not isinstance(data, str | os.PathLike):
        from crosscheck.datasets.formats.frames import from_frame

        return _typed(copy.stem, "", *from_frame(data, copy.stem))
    path = Path(data)
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in PARQUET:
            from crosscheck.datasets.formats.parquet import Parquet

            table = Parquet(path)
            return _typed(str(path), ".parquet", table, [Described(size=size) for size in table.sizes])
        if is_dataset(path):
            return _typed(str(path), suffix, *load(path, encoding))
        file = (
            open_workbook(path, sheet, copy) if suffix in WORKBOOKS else open_delimited(path, encoding, copy)
        )
    samples = list(zip(*file.sample, strict=True)) or [()] * len(file.names)
    columns = [
        Column(name, n, "written", sample=samples[n], quoted=n in file.quoted)
        for n, name in enumerate(file.names)
    ]
    return Source(str(path), suffix, columns, delimited=file)


def _typed(name: str, suffix: str, table: Any, described: Sequence[Described]) -> Source:
    columns = []
    for n, (stored, about) in enumerate(zip(table.schema, described, strict=True)):
        factor = pa.types.is_dictionary(stored.type)
        type = stored.type.value_type if factor else stored.type
        kinds: Iterator[Kind] = (kind for kind, tests in _KINDS.items() if any(test(type) for test in tests))
        column = Column(stored.name, n, next(kinds, "text"), type, factor, about.special_missing)
        column.value_labels, column.attributes, column.size = about.value_labels, about.attributes, about.size
        columns.append(column)
    return Source(name, suffix, columns, table)
