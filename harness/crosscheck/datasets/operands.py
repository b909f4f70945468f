"""One side of a pair of columns, brought to the pair's kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets import dates, written
from crosscheck.datasets.conversions import is_valid, strings, to_numpy
from crosscheck.datasets.digits import Digits, with_digits
from crosscheck.datasets.source import Column, Kind, Source
from crosscheck.datasets.values import MOMENT, Values, counted, spelt, stored
from crosscheck.datasets.vectors import VIEWS, distinct, joined, string, take, views
from crosscheck.study.datasets import WORKBOOKS


@dataclass(frozen=True)
class Writing:
    """How a column's text is read."""

    kind: Kind = "text"
    mark: str = ""  # the decimal one
    spelling: str = dates.ISO
    count: tuple[str, int] | None = None  # for numbers that are dates: the origin, and a unit's microseconds
    digits: Digits | None = None

    def read(self, chunks: Sequence[pa.Array], missing_words: bool = True) -> Values:
        if self.kind == "text":
            return Values(joined(list(map(views, chunks))))
        cells = joined(chunks)
        if self.kind == "number":
            data = written.as_numbers(cells, self.mark)
        elif self.kind == "date":
            data = dates.as_moments(cells, self.spelling)
        else:
            data = dates.as_seconds(cells) if self.kind == "time" else written.as_logicals(cells)
        values = written.with_remainders(
            counted(data, *self.count) if self.count else data, cells, missing_words
        )
        return with_digits(values, cells, self.mark, self.digits) if self.digits else values


@dataclass
class Operand:
    source: Source
    column: Column
    kind: Kind
    writing: Writing = field(default_factory=Writing)

    @property
    def is_double(self) -> bool:
        return pa.types.is_floating(self.column.type) or self.source.suffix in WORKBOOKS

    def values(self) -> Values:
        source, column = self.source, self.column
        if source.delimited:
            values = Values.of_runs(source.table.runs(column.number) or [self.writing.read([strings([])])])
            return values[np.flatnonzero(~source.table.empty)] if source.drops_empty else values
        chunks = [*filter(len, source.table.column(column.number).chunks)] or [pa.nulls(0, column.type)]
        if column.special is None:
            return Values.of_runs([self._read(chunk) for chunk in chunks])
        if self.kind == "text":
            return Values(views(self._labelled(pc.coalesce(stored(joined(chunks)).texts(), column.special))))
        values = self._read(joined(chunks))
        return Values(values.data, pc.coalesce(column.special, values.rest))

    def texts(self, values: Values) -> pa.Array:
        """A bare NA in a CSV file may be missing, or the text NA."""
        texts = values.texts()
        is_open = values.is_text and self.source.delimited and texts.null_count
        return pc.fill_null(texts, string("NA")) if is_open else texts

    def _read(self, cells: pa.Array) -> Values:
        if pa.types.is_dictionary(cells.type):
            labels, which = cells.dictionary, to_numpy(cells.indices, np.intp)
            if len(labels) > len(cells):  # many chunks may share them
                labels, which = take(labels, which), np.arange(len(cells))
            if cells.null_count:
                which = np.where(is_valid(cells), which, len(labels))
                labels = joined([labels, pa.nulls(1, labels.type)])
            return self._read(labels)[which]
        own = self.column.kind
        is_spelt = own == "text" or pa.types.is_decimal(cells.type)  # then it is rounded only once
        if self.kind == "text" and cells.type == VIEWS:
            return Values(cells)
        if self.kind == "text":
            return Values(views(spelt(cells) if is_spelt else self._labelled(stored(cells).texts())))
        if is_spelt:
            return self.writing.read([spelt(cells)], missing_words=False)
        values = stored(cells)
        if self.kind != "date" or own == "date":
            return values
        # Beside dates, a number counts from an origin, and a time or a logical is no date.
        count = self.writing.count
        data = counted(values.data, *count) if count else np.full(len(cells), "NaT", MOMENT)
        no_date = np.flatnonzero(np.isnat(data))
        return Values(data).keeping(values[no_date].texts(), no_date)

    def _labelled(self, texts: pa.Array) -> pa.Array:
        labels = {f"{code:.15g}": label for code, label in self.column.value_labels.items()}
        missing = {f"missing {code}": label for code, label in labels.items()}
        codes, which = distinct(texts)
        shown = [
            missing.get(code) if code is None or code.startswith((".", "missing")) else labels.get(code, code)
            for code in codes.to_pylist()
        ]
        return take(strings(shown), which)
