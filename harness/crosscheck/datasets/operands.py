"""One side of a pair of columns, brought to the pair's kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets import dates, written
from crosscheck.datasets.conversions import strings, to_numpy
from crosscheck.datasets.digits import Digits, with_digits
from crosscheck.datasets.source import Column, Kind, Source
from crosscheck.datasets.values import MOMENT, Values, counted, in_even_runs, spelt, stored
from crosscheck.datasets.vectors import PLAIN, TEXT, VIEWS, distinct, joined, string, take, viewed
from crosscheck.study.datasets import STATISTICAL, WORKBOOKS


@dataclass(frozen=True)
class Writing:
    """How a column's text is read."""

    kind: Kind = "text"
    mark: str = ""  # the decimal one
    spelling: str = dates.ISO
    count: tuple[str, int] | None = None  # for numbers that are dates: the origin, and a unit's microseconds
    digits: Digits | None = None
    coded: bool = False  # a few texts over and over, which take less room as codes

    def read(self, chunks: Sequence[pa.Array], missing_words: bool = True) -> Values:
        if self.kind == "text":
            return Values(joined(chunks))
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

    @cached_property
    def holds_special(self) -> bool:
        """Whether this side could have kept a special missing value."""
        if self.source.delimited:
            return any(run.remainders is not None for run in self.runs())
        return self.column.special is not None or self.source.suffix in STATISTICAL

    def values(self, rows: float = np.inf) -> Values:
        """The whole column, or at least so many rows from its top."""
        runs = []
        for run in filter(len, self.runs()):
            runs.append(run)
            if (rows := rows - len(run)) <= 0:
                break
        return self._joined(runs)

    def values_to_shuffle(self) -> Values:
        runs = list(filter(len, self.runs()))
        if all(run.is_text and run.data.type in PLAIN for run in runs):
            # Each run adds a buffer that all later steps must carry, so short ones are joined first.
            runs = [Values(viewed(run.data)) for _, run in in_even_runs(runs)]
        return self._joined(runs)

    def runs(self) -> Iterator[Values]:
        """The column from top to bottom, in the pieces in which it is stored."""
        source, column = self.source, self.column
        if source.delimited:
            yield from (source.table.filled_runs if source.drops_empty else source.table.runs)(column.number)
        elif column.special is None:
            yield from map(self._read, filter(len, source.chunks(column.number)))
        elif source.rows:
            cells = joined(list(source.chunks(column.number)))
            if self.kind == "text":
                yield Values(self._labelled(pc.coalesce(stored(cells).texts(), column.special)))
            else:
                values = self._read(cells)
                yield Values(values.data, pc.coalesce(column.special, values.rest))

    def texts(self, values: Values) -> pa.Array:
        """A bare NA in a CSV file may be missing, or the text NA."""
        texts = values.texts()
        file = self.source.delimited
        is_open = values.is_text and file and file.na_may_be_text and texts.null_count
        return pc.fill_null(texts, string("NA")) if is_open else texts

    def _joined(self, runs: Sequence[Values]) -> Values:
        return Values.of_runs(runs or [self._read(pa.nulls(0, self.column.type))])

    def _read(self, cells: pa.Array) -> Values:
        if pa.types.is_dictionary(cells.type):
            return self._read_codes(cells)
        own = self.column.kind
        # By way of its text, a decimal is rounded only once.
        is_spelt = own in ("text", "written") or pa.types.is_decimal(cells.type)
        if self.kind == "text":
            return Values(spelt(cells) if is_spelt else self._labelled(stored(cells).texts()))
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

    def _read_codes(self, cells: pa.Array) -> Values:
        labels, codes = cells.dictionary, cells.indices
        if labels.type == VIEWS:  # polars's, from which Arrow cannot take
            labels = labels.cast(TEXT)
        if len(labels) > len(cells):  # many chunks may share them
            return self._read(labels.take(codes))
        values = self._read(joined([labels, pa.nulls(1, labels.type)]))
        if values.is_text and values.data.null_count == 1:
            return Values(pa.DictionaryArray.from_arrays(codes.cast(pa.int32()), values.texts()[:-1]))
        return values[to_numpy(codes, np.intp, len(labels))]

    def _labelled(self, texts: pa.Array) -> pa.Array:
        labels = {f"{code:.15g}": label for code, label in self.column.value_labels.items()}
        missing = {f"missing {code}": label for code, label in labels.items()}
        codes, which = distinct(texts)
        shown = [
            missing.get(code) if code is None or code.startswith((".", "missing")) else labels.get(code, code)
            for code in codes.to_pylist()
        ]
        return take(strings(shown), which)
