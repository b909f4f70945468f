"""Compare paired cells. Those that surely agree or differ are settled in bulk, and the judge has the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.columns import ROUNDING, Pair
from crosscheck.datasets.conversions import Vector, is_valid, to_numpy
from crosscheck.datasets.operands import Operand
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.slack import Slack
from crosscheck.datasets.values import MOMENT, Values, in_even_runs
from crosscheck.datasets.vectors import RUN, TEXT, fullmatch, lengths
from crosscheck.datasets.written import as_numbers
from crosscheck.judge.values import compare
from crosscheck.record.datasets import Convention
from crosscheck.study.manifest import Tolerance

# Why two cells agree: they are the same, within the tolerance, within what storing does, or by a convention.
Reason = Literal["same", "within", "stored"] | Convention
_PLACES = np.arange(RUN)
# Takes the first side's rows in which cells differ, and those cells of each side.
Listener = Callable[[Vector, Values, Values], None]


@dataclass
class Cells:
    """One pair of columns, and what its cells turned out to be."""

    pair: Pair
    differing: int = 0
    tolerated: bool = False
    largest: float = 0
    conventions: list[Convention] = field(default_factory=list)


def compare_cells(pair: Pair, rows: Rows, listener: Listener | None = None) -> Cells:
    cells, found = Cells(pair), set[Reason]()
    slack, second = Slack(pair), pair.operands[1]
    whole = second.values_to_shuffle() if rows.are_shuffled else second.values()
    for start, first in in_even_runs(pair.operands[0].runs()):
        ours, theirs = rows.among(start, len(first))
        run = _Run(pair.alike(first[ours], whole[theirs]), found)
        if run.settle("same", _are_same(run.a, run.b)):
            continue
        if pair.kind in ("number", "date", "time"):
            cells.largest = max(cells.largest, _largest(run.a.data, run.b.data))
        rules = _text_rules(pair, run) if pair.kind == "text" else _special_rules(pair, run)
        if pair.kind == "number":
            rules = chain(rules, _number_rules(cells, run, slack))
        if not any(run.settle(reason, applies) for reason, applies in rules):
            cells.differing += len(run.open)
            if listener:
                listener(start + _PLACES[ours][run.open], run.a, run.b)
    cells.tolerated = bool(found & {"within", "stored"})
    cells.conventions = [convention for convention in get_args(Convention) if convention in found]
    cells.conventions += slack.conventions if "stored" in found else []
    return cells


class _Run:
    """Some paired cells, of which `a` and `b` are still open. One that no rule settles differs."""

    def __init__(self, both: Sequence[Values], found: set[Reason]) -> None:
        (self.a, self.b), self._found = both, found
        self.open = _PLACES[: len(self.a)]

    def settle(self, reason: Reason, applies: Vector) -> bool:
        """True once none is open."""
        if not applies.any():
            return not len(applies)
        self._found.add(reason)
        if applies.all():
            return True
        rest = np.flatnonzero(~applies)
        self.a, self.b, self.open = self.a[rest], self.b[rest], self.open.take(rest)
        return False


_Rules = Iterator[tuple[Reason, Vector]]  # each is worked out on the cells that those before it left open


def _are_same(a: Values, b: Values) -> Vector:
    if a.is_text:
        return _equal(a.data, b.data)
    same: Vector = (a.data == b.data) | (a.no_value & b.no_value)
    return same if a.remainders is None and b.remainders is None else same & _equal(a.rest, b.rest)


def _equal(a: pa.Array, b: pa.Array) -> Vector:
    """Null is equal to null."""
    if pa.chunked_array([a]).equals(pa.chunked_array([b])):  # an array's own method halts other threads
        return np.ones(len(a), bool)
    return to_numpy(pc.equal(a.cast(TEXT), b.cast(TEXT))) | ~(is_valid(a) | is_valid(b))


def _largest(a: Vector, b: Vector) -> float:
    gaps = (a - b) / np.timedelta64(1, "D") if a.dtype == MOMENT else a - b
    return float(np.fmax.reduce(abs(gaps), initial=0))


def _text_rules(pair: Pair, run: _Run) -> _Rules:
    sources = [operand.source for operand in pair.operands]
    pads = any(source.pads for source in sources)

    def texts(trimmed: bool) -> list[pa.Array]:
        both = map(Operand.texts, pair.operands, (run.a, run.b))
        return [pc.ascii_rtrim(text, " ") if trimmed else text for text in both]

    if run.a.data.null_count or run.b.data.null_count:
        yield "same", _equal(*texts(False))
    if pads:
        yield "trailing_blanks", _equal(*texts(True))
    for side in 0, 1:
        if sources[1 - side].blank_is_missing and (run.a, run.b)[side].data.null_count:
            text = texts(pads)[1 - side]
            blank = is_valid(text) & (lengths(text) == 0)
            reason: Reason = "missing_words" if sources[side].delimited else "blank_text"
            yield reason, (run.a, run.b)[side].no_value & blank


def _special_rules(pair: Pair, run: _Run) -> _Rules:
    for side in 0, 1:
        ours, theirs = (run.a, run.b)[side], (run.a, run.b)[1 - side]
        if ours.remainders is None:
            continue
        excused = np.zeros(len(ours), bool)
        if pair.operands[1 - side].source.delimited:  # SAS exports .A as A
            excused |= to_numpy(pc.equal(pc.utf8_slice_codeunits(ours.rest, 1), theirs.rest))
        if not pair.operands[1 - side].holds_special:
            excused |= ~is_valid(theirs.rest) & theirs.no_value
            if pair.kind == "number":  # SPSS exports the code that it calls missing
                excused |= theirs.data == as_numbers(pc.utf8_slice_codeunits(ours.rest, len("missing ")), "")
        yield "special_missing", excused & fullmatch(ours.rest, r"\.[A-Z_]|missing [-\d.e+]+")


def _number_rules(cells: Cells, run: _Run, slack: Slack) -> _Rules:
    tolerance = replace(cells.pair.tolerance, printed=False)
    absolute, relative = float(tolerance.abs), float(tolerance.rel)

    def allowed(a: Vector, b: Vector) -> Vector | float:
        return absolute + relative * np.minimum(abs(a), abs(b)) if relative else absolute

    def margins() -> tuple[Vector, Vector]:
        """The gap, and how far off it may be."""
        a, b = run.a.data, run.b.data
        return abs(a - b), (abs(a) + abs(b)) * ROUNDING + 1e-307

    bounds: dict[Reason, Callable[[Vector, Vector], Vector | float]] = {}
    bounds |= {"within": allowed} if absolute or relative else {}
    bounds |= {"stored": slack} if slack.applies else {}
    for reason, bound in bounds.items():
        gap, doubt = margins()
        yield reason, gap + doubt < bound(run.a.data, run.b.data) * (1 - 1e-15)
    a, b, (gap, doubt) = run.a.data, run.b.data, margins()
    border = a == b  # long numbers that share a double
    for limit in (bound(a, b) for bound in bounds.values()):
        border |= (limit > 0) & ~(np.isfinite(gap) & (gap - doubt > limit * (1 + 1e-15)))
    if not len(places := np.flatnonzero(border & np.isfinite(a) & np.isfinite(b))):
        return
    texts = list(
        zip(*(side[places].with_long_digits().texts().to_pylist() for side in (run.a, run.b)), strict=True)
    )
    verdicts = np.full(len(a), None)
    slacks = slack(a[places], b[places]).tolist()
    verdicts[places] = [_judged(*both, tolerance, own) for both, own in zip(texts, slacks, strict=True)]
    cells.largest = max(
        cells.largest, *(float(abs(Decimal(ours) - Decimal(theirs))) for ours, theirs in texts)
    )
    yield "within", verdicts == "within"
    yield "stored", verdicts[verdicts != "within"] == "stored"


@lru_cache(maxsize=1 << 16)
def _judged(ours: str, theirs: str, tolerance: Tolerance, slack: float) -> str | None:
    for reason, allowed in ("within", tolerance), ("stored", Tolerance(abs=Decimal(slack))):
        if compare(ours, theirs, allowed, between_programs=True).status != "mismatch":
            return reason
    return None
