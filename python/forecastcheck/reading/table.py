"""A table as every kind of file is handed on: named columns of numbers or of coded text."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from crosscheck import CrosscheckError, from_numpy, strings, to_numpy

from ..wording import Note

Array = np.ndarray[tuple[int, ...], np.dtype[Any]]
MOST_NAMES_LISTED = 12


class Text(NamedTuple):
    """Row i holds `labels[codes[i]]`, so each distinct text is parsed once."""

    codes: Array
    labels: pa.Array


Column = Array | Text


def at_rows(column: Column, rows: Array) -> Column:
    return (
        without_unused(Text(column.codes[rows], column.labels)) if isinstance(column, Text) else column[rows]
    )


def without_unused(column: Column) -> Column:
    """A label that no row has is no series and no time."""
    if not isinstance(column, Text):
        return column
    codes, used = only_used(column.codes, len(column.labels), slice(None))
    return column if used.all() else Text(codes, column.labels.take(from_numpy(np.flatnonzero(used))))


class DataTable(NamedTuple):
    name: str
    columns: dict[str, Column]
    place: Callable[[int], str]  # "line 7" for a row's index
    notes: list[Note]  # on how it was read; they grow as it is
    decimal: str | None = None  # the mark that other numbers in the file prove
    written: Mapping[str, Callable[[int], str]] = MappingProxyType({})  # the cells behind a derived column

    @property
    def rows(self) -> int:
        column = next(iter(self.columns.values()))
        return len(column.codes if isinstance(column, Text) else column)

    def cell(self, name: str, row: int) -> str:
        if name in self.written:
            return self.written[name](row)
        column = self.columns[name]
        if isinstance(column, Text):
            return str(column.labels[int(column.codes[row])].as_py()).strip()
        return _number_label(column[row].item())

    def note(self, note: Note) -> None:
        if all(vars(note) != vars(other) for other in self.notes):
            self.notes.append(note)

    def error(self, message: str, row: int | None = None) -> CrosscheckError:
        where = self.name if row is None else f"{self.name}, {self.place(int(row))}"
        return CrosscheckError(f"{where}: {message}")

    def find(self, wanted: str) -> str | None:
        """The column of that name, in any letter case."""
        if wanted in self.columns:
            return wanted
        matches = [name for name in self.columns if _plain(name) == _plain(wanted)]
        return matches[0] if len(matches) == 1 else None

    def require(self, wanted: str) -> str:
        if found := self.find(wanted):
            return found
        raise self.error(f"no column is called {wanted!r}; the columns are {listed(list(self.columns))}")

    def require_several(self, wanted: str) -> list[str]:
        """One column, or several whose names are joined by commas."""
        return [self.require(name) for name in ([wanted] if self.find(wanted) else wanted.split(","))]

    def coded(self, names: Sequence[str]) -> tuple[Array, list[str]]:
        """A code for each row and the trimmed text of each code. Several columns are joined by a slash."""
        codes, labels = _coded(self.columns[names[0]])
        for name in names[1:]:
            more_codes, more = _coded(self.columns[name])
            codes, pairs = _distinct(codes.astype(np.int64) * len(more) + more_codes)
            parts = [(labels[pair // len(more)], more[pair % len(more)]) for pair in pairs]
            labels = ["/".join(pair) if any(pair) else "" for pair in parts]
        return codes, labels


def listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMES_LISTED
    return ", ".join(map(repr, names[:MOST_NAMES_LISTED])) + (f" and {more} more" if more > 0 else "")


def look_up(values: Array, codes: Array) -> Array:
    """`values[codes]`, in pieces, because numpy would first widen all the codes to 64 bits."""
    result = np.empty(len(codes), values.dtype)
    for piece in pieces(len(codes)):
        values.take(codes[piece], out=result[piece], mode="clip")
    return result


def pieces(length: int, size: int = 1 << 16) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def only_used(codes: Array, count: int, rows: Array | slice) -> tuple[Array, Array]:
    """The codes renumbered without those that none of `rows` has, and which of the old ones remain."""
    used, chosen = np.zeros(count, bool), codes[rows]
    for piece in pieces(len(chosen)):
        used[chosen[piece].astype(np.intp)] = True
    return codes if used.all() else np.maximum(np.cumsum(used, dtype=np.int32) - 1, 0)[codes], used


def column_from_arrow(column: pa.ChunkedArray) -> Column:
    kind = column.type
    if pa.types.is_dictionary(kind) and pa.types.is_string(kind.value_type) and not column.null_count:
        chunks = column.unify_dictionaries().chunks
        labels = chunks[0].dictionary if chunks else strings([])
        return Text(_joined([chunk.indices for chunk in chunks], np.int32), labels)
    if pa.types.is_dictionary(kind):
        return column_from_arrow(column.cast(kind.value_type))
    if pa.types.is_integer(kind) and not column.null_count:
        return _joined(column.chunks, np.int32 if kind == pa.int32() else np.int64)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return _joined(column.chunks, np.float64)
    if pa.types.is_decimal(kind):
        return column_from_arrow(column.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_null(kind) or pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return np.full(len(column), np.nan)
    chunks = column.dictionary_encode(null_encoding="encode").chunks
    labels = chunks[-1].dictionary.cast(pa.string()) if chunks else strings([])
    if labels.null_count:
        labels = strings([label or "" for label in labels.to_pylist()])
    return Text(_joined([chunk.indices for chunk in chunks], np.int32), labels)


def _joined(chunks: Sequence[pa.Array], dtype: type[np.generic]) -> Array:
    """Numeric chunks as one array, with NaN for null."""
    result, start = np.empty(sum(map(len, chunks)), dtype), 0
    for chunk in chunks:
        result[start : (start := start + len(chunk))] = to_numpy(chunk, dtype, np.nan)
    return result


def _coded(column: Column) -> tuple[Array, list[str]]:
    if not isinstance(column, Text):
        codes, numbers = _distinct(column)
        return codes, list(map(_number_label, numbers))
    written = column.labels.to_pylist()
    labels = list(map(str.strip, written))
    if labels == written:
        return column.codes, labels
    merged = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    return np.array([merged[label] for label in labels], np.int32)[column.codes], list(merged)


def _distinct(values: Array) -> tuple[Array, list[Any]]:
    if values.dtype.kind == "i" and (span := int(values.max()) - int(least := values.min())) < 1 << 20:
        codes, used = only_used((values - least).astype(np.int32, copy=False), span + 1, slice(None))
        return codes, (np.flatnonzero(used) + least).tolist()
    encoded = from_numpy(values).dictionary_encode()
    return to_numpy(encoded.indices, np.int32), encoded.dictionary.to_pylist()


def _number_label(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


def _plain(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())
