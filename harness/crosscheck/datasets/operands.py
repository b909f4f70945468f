"""One side of a pair of columns, brought to the pair's kind."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets import dates, written
from crosscheck.datasets.source import Column, Kind, Source
from crosscheck.datasets.values import Values, counted, spelt, stored
from crosscheck.datasets.vectors import TEXT, distinct, runs_of, string, strings, take, whole


@dataclass(frozen=True)
class Writing:
    """How a column's text is read. Of two columns with the same, equal texts are equal values."""

    kind: Kind = "number"
    mark: str = ""  # the decimal one
    spelling: str = dates.ISO
    count: tuple[str, int] | None = None  # for numbers that are dates: the origin, and a unit's microseconds
    fine_from: float | None = None  # from where on numbers keep all their digits
    printed: bool = False

    def read(self, cells: pa.Array, missing_words: bool) -> Values:
        if self.kind == "number":
            data = written.as_numbers(cells, self.mark)
        elif self.kind == "date":
            data = dates.as_moments(cells, self.spelling)
        else:
            data = dates.as_seconds(cells) if self.kind == "time" else written.as_logicals(cells)
        values = written.with_remainders(
            counted(data, *self.count) if self.count else data, cells, missing_words
        )
        if self.fine_from is None:
            return values
        return written.with_digits(values, cells, self.mark, self.fine_from, self.printed)


@dataclass
class Operand:
    source: Source
    column: Column
    kind: Kind
    writing: Writing = field(default_factory=Writing)

    def values(self) -> Values:
        cells = self.source.read(self.column)
        if self.kind == "text":
            return Values(self._as_text(whole(cells)))
        values = Values.of_runs([self._read(run) for run in runs_of(cells)])
        if self.column.special is None:
            return values
        return Values(values.data, pc.coalesce(self.column.special.cast(TEXT), values.rest))

    def texts(self, values: Values) -> pa.Array:
        """A bare NA in a CSV file may be missing, or the text NA."""
        is_open = values.is_text and self.source.delimited and values.data.null_count
        return pc.fill_null(values.data, string("NA")) if is_open else values.texts()

    def _read(self, cells: pa.Array) -> Values:
        own = self.column.kind
        if own in ("written", "text") or pa.types.is_decimal(cells.type):  # as text, it is rounded only once
            return self.writing.read(spelt(cells), missing_words=own == "written")
        values = stored(cells)
        if self.kind != "date" or own == "date":
            return values
        data = (
            counted(values.data, *self.writing.count)
            if self.writing.count
            else np.full(len(cells), "NaT", "M8[us]")
        )
        no_date = np.flatnonzero(np.isnat(data))
        return Values(data).keeping(values[no_date].texts(), no_date)

    def _as_text(self, cells: pa.Array) -> pa.Array:
        if self.column.kind in ("written", "text") or pa.types.is_decimal(cells.type):
            return spelt(cells)
        texts = stored(cells).texts()
        labels = {f"{code:.15g}": label for code, label in self.column.value_labels.items()}
        missing = {f"missing {code}": label for code, label in labels.items()}
        if self.column.special is not None:
            texts = pc.coalesce(texts, self.column.special.cast(TEXT))
        codes, which = distinct(texts)
        shown = [
            missing.get(code) if code is None or code.startswith((".", "missing")) else labels.get(code, code)
            for code in codes.to_pylist()
        ]
        return take(strings(shown), which)
