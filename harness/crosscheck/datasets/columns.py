"""Pair the columns of two sources, and say in which way each is to be read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets import dates, written
from crosscheck.datasets.digits import Digits
from crosscheck.datasets.operands import Operand, Writing
from crosscheck.datasets.parsed import parse
from crosscheck.datasets.source import SAS, SPSS, Column, Kind, Source
from crosscheck.datasets.values import DAY, LONG, SECOND, Values
from crosscheck.datasets.vectors import distinct, lengths, of_one_type
from crosscheck.datasets.workshop import Workshop
from crosscheck.record.datasets import Convention
from crosscheck.study.manifest import Tolerance

ROUNDING = 2.3e-16  # of double arithmetic and of a double's shortest digits, relative to the numbers' size
# Where a format's dates start, and the microseconds in the unit of a date and of a date with a time.
_COUNTS = {
    **dict.fromkeys(SAS, ("1960-01-01", DAY, SECOND)),
    **dict.fromkeys(SPSS, ("1582-10-14", SECOND, SECOND)),
    ".dta": ("1960-01-01", DAY, 1000),
}
_FROM_1970 = "1970-01-01", DAY, SECOND
_WORDS = {"number": "number", "logical": "logical", "date": "date", "time": "time of day", "text": "text"}


@dataclass(eq=False)
class Pair:
    name: str
    kind: Kind
    operands: tuple[Operand, Operand]
    tolerance: Tolerance
    types: tuple[str, str] | None = None  # where they differ
    conventions: list[Convention] = field(default_factory=list)

    def alike(self, *both: Values) -> Sequence[Values]:
        """Some values of each side, stored so that the same cells are equal."""
        if self.kind == "text":
            return list(map(Values, of_one_type(both[0].data, both[1].data)))
        return list(map(self.exact, self.operands, both))

    def exact(self, own: Operand, values: Values) -> Values:
        """Floats get their long digits where the other side may hold long integers."""
        floats = [operand for operand in self.operands if pa.types.is_floating(operand.column.type)]
        meets_integers = self.kind == "number" and len(floats) == 1 and floats[0] is own
        return values.with_long_digits() if meets_integers else values


def named_columns(source: Source) -> tuple[list[Column], list[str]]:
    """The columns, each with a name of its own, and the names of those that only number the rows."""
    columns, numbering = [], []
    for place, column in enumerate(source.columns, 1):
        counts = (tuple(map(str, range(start, start + len(column.sample)))) for start in (0, 1))
        if (place == 1 and not column.name and column.sample and tuple(column.sample) in counts) or (
            column.name == "__index_level_0__" and column.type == pa.int64()  # pandas's
        ):
            numbering.append(source.name)
        else:
            column.name = column.name or f"column {place}"
            columns.append(column)
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise CrosscheckError(
                f"{source.name} has {count} columns called {name!r}; give each its own name"
            )
    return columns, numbering


def partners(ours: Sequence[Column], theirs: Sequence[Column]) -> list[tuple[Column, Column]]:
    """The same name, or else the same in another letter case where that leaves no doubt."""
    exact, own = {column.name: column for column in theirs}, {column.name for column in ours}
    folded = {column.name.casefold(): column for column in theirs if column.name not in own}
    counts = Counter(c.name.casefold() for c in [*ours, *theirs] if (c.name in own) != (c.name in exact))
    pairs = []
    for column in ours:
        name = column.name.casefold()
        if partner := exact.get(column.name) or (folded.get(name) if counts[name] == 2 else None):
            pairs.append((column, partner))
    return pairs


def pair_up(sources: Sequence[Source], columns: Sequence[Column], tolerance: Tolerance) -> Pair:
    first, second = columns
    guesses = [written.guess_kind(c.sample) if c.kind == "written" else c.kind for c in columns]
    if first.kind == second.kind and (first.quoted or second.quoted):  # then "1.10" is not 1.1
        guesses = ["text" if guess == "number" else guess for guess in guesses]
    kind = _common_kind(columns, guesses)
    bare = [Operand(source, column, kind) for source, column in zip(sources, columns, strict=True)]
    # Digits past a double's count where both sides can hold them and no tolerance excuses them.
    excused = tolerance.rel > ROUNDING or any(operand.is_double for operand in bare)
    fine_from = LONG if excused else min(LONG, float(tolerance.abs) / ROUNDING)
    for n in 0, 1:
        bare[n].writing = _writing(bare[n], bare[1 - n], guesses[n], fine_from)
    conventions = _conventions(sources, columns, guesses, kind)
    pair = Pair(first.name, kind, (bare[0], bare[1]), tolerance, conventions=conventions)
    if _clash(first, second) and all(map(_holds_anything, bare)):
        pair.types = _WORDS[first.kind], _WORDS[second.kind]
    return pair


def _common_kind(columns: Sequence[Column], guesses: Sequence[Kind | None]) -> Kind:
    typed = {column.kind for column in columns} - {"written"}
    kinds = {guess for guess in guesses if guess}
    if "text" in kinds and (any(column.value_labels for column in columns) or typed <= {"text"}):
        # Text is read as dates or numbers only to meet a column that is stored as such.
        return "text"
    ranked: tuple[Kind, ...] = ("date", "time", "number", "logical")
    return next((kind for kind in ranked if kind in kinds), "text")


def _clash(first: Column, second: Column) -> bool:
    kinds = {first.kind, second.kind}
    if len(kinds) == 1 or "written" in kinds:
        return False
    if kinds == {"text", "number"}:
        return not any(column.factor or column.value_labels for column in (first, second))
    return "number" not in kinds


def _holds_anything(operand: Operand) -> bool:
    """A column with no value has no type worth the name: R makes it logical, and pandas float."""
    values = Operand(operand.source, operand.column, operand.column.kind, Writing("number")).values()
    return bool((lengths(values.texts()) > 0 if values.is_text else ~values.no_value).any())


def _conventions(
    sources: Sequence[Source], columns: Sequence[Column], guesses: Sequence[Kind | None], kind: Kind
) -> list[Convention]:
    kinds, types = {column.kind for column in columns}, [column.type for column in columns]
    factors, labelled = [c.factor for c in columns], [bool(c.value_labels) for c in columns]
    origins = {_COUNTS.get(source.suffix, _FROM_1970)[0] for source in sources}
    applied: dict[Convention, bool] = {
        "letter_case": columns[0].name != columns[1].name,
        "factor_labels": factors.count(True) == 1 or (kind == "text" and any(labelled)),
        "integer_as_double": kinds == {"number"} and sum(map(pa.types.is_integer, types)) == 1,
        "logical_as_number": set(guesses) == {"logical", "number"},
        "date_origin": kind == "date" and ("number" in guesses or len(origins) > 1),
        "date_at_midnight": kinds == {"date"} and sum(map(pa.types.is_date, types)) == 1,
        "utc": sum(bool(getattr(type, "tz", None)) for type in types) == 1,
    }
    return [convention for convention, applies in applied.items() if applies]


def _writing(ours: Operand, theirs: Operand, guess: Kind | None, fine_from: float) -> Writing:
    source, column, kind = ours.source, ours.column, ours.kind
    if kind == "text":
        return Writing(coded=4 * len(set(column.sample)) < len(column.sample))
    mark = written.decimal_mark(column.sample, source.delimited.marks) if source.delimited else ""
    if kind == "date" and guess == "number":
        # A plain number counts as its own format would, or, if that is text, as the format of the dates.
        counter = theirs.source if column.kind == "written" else source
        origin, date_unit, time_unit = _COUNTS.get(counter.suffix, _FROM_1970)
        timed = pa.types.is_timestamp(theirs.column.type) or any(":" in cell for cell in theirs.column.sample)
        return Writing("number", mark, count=(origin, time_unit if timed else date_unit))
    if kind == "date":
        return Writing("date", spelling=_spelling(ours, theirs))
    if "logical" in (kind, guess):
        return Writing("logical")
    if kind == "time":
        return Writing("number" if guess == "number" else "time", mark)
    printed = theirs.is_double or column.kind == theirs.column.kind != "number"
    return Writing("number", mark, digits=Digits(fine_from, printed, ours.is_double or theirs.is_double))


def _spelling(ours: Operand, theirs: Operand) -> str:
    spellings = _spellings(ours)
    if len(spellings) > 1 and _spellings(theirs) != spellings:
        raise CrosscheckError(
            f"{ours.source.name}: the dates in {ours.column.name} may have the day or the month first; "
            "write them as 2020-01-31, or ignore the column"
        )
    return spellings[0]


def _spellings(operand: Operand) -> list[str]:
    source, spellings = operand.source, _by_sample(operand.column)
    if len(spellings) == 1 or not (file := source.delimited):
        return spellings
    if not source.days:  # one past the twelfth may stand further down
        unclear = [column.number for column in source.columns if len(_by_sample(column)) > 1]
        table = parse(Workshop(file.spare.parent, None), file, {Writing(): unclear})
        source.days = {n: distinct(*(run.texts() for run in table.runs(n)))[0] for n in unclear}
    unread = [np.isnat(dates.as_moments(source.days[operand.column.number], way)).sum() for way in spellings]
    return [spelling for spelling, count in zip(spellings, unread, strict=True) if count == min(unread)]


def _by_sample(column: Column) -> list[str]:
    cells = written.filled(column.sample)
    # One odd cell is a differing cell, and no reason to read none.
    return dates.spellings(cells) or dates.spellings(cells[:1]) or [dates.ISO]
