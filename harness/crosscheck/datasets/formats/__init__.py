"""Files and frames as Arrow tables, with what their formats know about each column."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crosscheck.common.errors import CrosscheckError
from crosscheck.study.datasets import PARQUET, is_dataset

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass
class Described:
    """What a file says about a column, beyond its values."""

    attributes: dict[str, str] = field(default_factory=dict)  # each that the format can hold, set or not
    value_labels: Mapping[float, str] = field(default_factory=dict)
    special_missing: "pa.Array | None" = None  # for each row: ".A", "missing 98" or null
    size: int = 0  # in bytes, if it is yet to be read

    @staticmethod
    def spelt(value_labels: Mapping[float, str] | Mapping[str, str]) -> str:
        pairs = (f"{str(code).removesuffix('.0')}={label}" for code, label in value_labels.items())
        return ", ".join(sorted(pairs))


class Loaded(NamedTuple):
    table: "pa.Table"
    described: list[Described]


def read_dataset(path: str | os.PathLike[str], encoding: str | None = None) -> "pa.Table":
    """A Parquet, SAS, SPSS, Stata or rds file as an Arrow table. Dates are dates; missing values are null."""
    path = Path(path)
    if not is_dataset(path):
        raise CrosscheckError(f"{path} is not a Parquet, SAS, SPSS, Stata or rds file")
    if path.suffix.lower() in PARQUET:
        from crosscheck.datasets.formats.parquet import Parquet

        with closing(Parquet(path)) as file:
            return file.table()
    return load(path, encoding).table


def load(path: Path, encoding: str | None) -> Loaded:
    with reading(path):
        if path.suffix.lower() == ".rds":
            from crosscheck.datasets.formats.rds import read_rds

            return read_rds(path, encoding)
        from crosscheck.datasets.formats.statistical import read_statistical

        return read_statistical(path, encoding)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        if path.is_dir():
            raise CrosscheckError(f"{path} is a folder; name a file")
        path.stat()
        yield
    except OSError as error:
        raise CrosscheckError(f"cannot read {path}: {error.strerror or error}") from None
