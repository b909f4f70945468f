"""Compare paired cells. Those that surely agree or differ are settled in bulk, and the judge has the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.columns import ROUNDING, Pair
from crosscheck.datasets.operands import Operand
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.slack import Slack
from crosscheck.datasets.source import SAS, SPSS
from crosscheck.datasets.values import MOMENT, Values
from crosscheck.datasets.vectors import Places, Vector, fullmatch, is_valid, lengths, take, to_numpy, whole
from crosscheck.datasets.written import as_numbers
from crosscheck.judge.values import compare
from crosscheck.record.datasets import Convention
from crosscheck.study.manifest import Tolerance

# What a pair of cells can turn out to be.
SAME, DIFFERS, BORDER, WITHIN, STORED, TRAILING, BLANK, WORD, SPECIAL = range(9)
_CONVENTIONS: dict[int, Convention] = {
    TRAILING: "trailing_blanks",
    BLANK: "blank_text",
    WORD: "missing_words",
    SPECIAL: "special_missing",
}
_ROWS_TRIED = 8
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
    cells, found = Cells(pair), set[int]()
    if _are_written_alike(pair, rows):
        return cells
    columns = pair.values()
    slack = Slack(pair, columns)
    holds_special = list(map(_holds_special, pair.operands, columns))
    for ours, theirs in rows.runs():
        a, b = columns[0][ours], columns[1][theirs]
        run = _Run(a, b)
        if run.settle(SAME, _are_same(a, b)):
            continue
        cells.largest = max(cells.largest, _largest(pair, run.a, run.b))
        if pair.kind == "text":
            rules = _text_rules(pair, run)
        else:
            rules = _value_rules(pair, run, holds_special, slack)
        any(run.settle(code, applies) for code, applies in rules)
        if len(border := np.flatnonzero(run.codes == BORDER)):
            run.codes[border] = _judge_border(cells, a[border], b[border], slack)
        counts = np.bincount(run.codes, minlength=DIFFERS + 1)
        found.update(np.flatnonzero(counts).tolist())
        cells.differing += int(counts[DIFFERS])
        if counts[DIFFERS] and listener:
            differing = np.flatnonzero(run.codes == DIFFERS)
            listener(_numbered(ours)[differing], a[differing], b[differing])
    cells.tolerated = bool(found & {WITHIN, STORED})
    cells.conventions = [convention for code, convention in _CONVENTIONS.items() if code in found]
    cells.conventions += slack.conventions if STORED in found else []
    return cells


class _Run:
    """Some paired cells, of which `a` and `b` are still open. One that no rule settles differs."""

    def __init__(self, a: Values, b: Values) -> None:
        self.a, self.b = a, b
        self.codes = np.full(len(a), DIFFERS, np.uint8)
        self._open = np.arange(len(a))

    def settle(self, code: int, applies: Vector) -> bool:
        """True once none is open."""
        if applies.all():
            self.codes[self._open if len(applies) < len(self.codes) else slice(None)] = code
            return True
        if applies.any():
            self.codes[self._open[applies]] = code
            rest = np.flatnonzero(~applies)
            self.a, self.b, self._open = self.a[rest], self.b[rest], self._open[rest]
        return False


_Rules = Iterator[tuple[int, Vector]]  # each is worked out on the cells that those before it left open


def _numbered(places: Places) -> Vector:
    return np.arange(places.start, places.stop) if isinstance(places, slice) else places


def _are_written_alike(pair: Pair, rows: Rows) -> bool:
    """Most columns of two CSV files hold the very same text, which then need not be read."""
    ours, theirs = pair.operands
    if (
        pair.kind == "text"
        or ours.writing != theirs.writing
        or not ours.column.kind == theirs.column.kind == "written"
    ):
        return False
    a, b = (operand.source.read(operand.column) for operand in pair.operands)
    first = zip(*(_numbered(places).tolist() for places in next(rows.runs(_ROWS_TRIED), ())), strict=True)
    if not all(a[m].equals(b[n]) for m, n in first):
        return False
    a, b = whole(a), whole(b)
    return all(take(a, m).equals(take(b, n)) for m, n in rows.runs())


def _are_same(a: Values, b: Values) -> Vector:
    if a.is_text:
        return _equal(a.data, b.data)
    same: Vector = (a.data == b.data) | (a.no_value & b.no_value)
    return same if a.remainders is None and b.remainders is None else same & _equal(a.rest, b.rest)


def _equal(a: pa.Array, b: pa.Array) -> Vector:
    """Null is equal to null."""
    if a.equals(b):  # one comparison of all their bytes
        return np.ones(len(a), bool)
    return to_numpy(pc.equal(a, b)) | ~(is_valid(a) | is_valid(b))


def _largest(pair: Pair, a: Values, b: Values) -> float:
    if pair.kind in ("text", "logical"):
        return 0
    gaps = (a.data - b.data) / np.timedelta64(1, "D") if a.data.dtype == MOMENT else a.data - b.data
    return float(np.fmax.reduce(abs(gaps), initial=0))


def _text_rules(pair: Pair, run: _Run) -> _Rules:
    sources = [operand.source for operand in pair.operands]
    pads = any(source.pads for source in sources)

    def texts(trimmed: bool) -> list[pa.Array]:
        both = map(Operand.texts, pair.operands, (run.a, run.b))
        return [pc.ascii_rtrim(text, " ") if trimmed else text for text in both]

    if run.a.data.null_count or run.b.data.null_count:
        yield SAME, _equal(*texts(False))
    if pads:
        yield TRAILING, _equal(*texts(True))
    for side in 0, 1:
        if sources[1 - side].blank_is_missing and (run.a, run.b)[side].data.null_count:
            text = texts(pads)[1 - side]
            blank = is_valid(text) & (lengths(text) == 0)
            yield WORD if sources[side].delimited else BLANK, (run.a, run.b)[side].no_value & blank


def _holds_special(operand: Operand, column: Values) -> bool:
    """Whether this side could have kept a special missing value."""
    has_some = operand.column.special is not None or (
        operand.source.delimited and column.remainders is not None
    )
    return bool(has_some) or operand.source.suffix in (*SAS, *SPSS, ".dta")


def _value_rules(pair: Pair, run: _Run, holds_special: Sequence[bool], slack: Slack) -> _Rules:
    for side in 0, 1:
        ours, theirs = (run.a, run.b)[side], (run.a, run.b)[1 - side]
        if ours.remainders is None:
            continue
        excused = np.zeros(len(ours), bool)
        if pair.operands[1 - side].source.delimited:  # SAS exports .A as A
            excused |= to_numpy(pc.equal(pc.utf8_slice_codeunits(ours.rest, 1), theirs.rest))
        if not holds_special[1 - side]:
            excused |= ~is_valid(theirs.rest) & theirs.no_value
            if pair.kind == "number":  # SPSS exports the code that it calls missing
                excused |= theirs.data == as_numbers(pc.utf8_slice_codeunits(ours.rest, len("missing ")), "")
        yield SPECIAL, excused & fullmatch(ours.rest, r"\.[A-Z_]|missing [-\d.e+]+")
    if pair.kind != "number":
        return
    absolute, relative = float(pair.tolerance.abs), float(pair.tolerance.rel)

    def allowed(a: Vector, b: Vector) -> Vector | float:
        return absolute + relative * np.minimum(abs(a), abs(b)) if relative else absolute

    def margins() -> tuple[Vector, Vector]:
        a, b = run.a.data, run.b.data
        return abs(a - b), (abs(a) + abs(b)) * ROUNDING + 1e-307

    if run.a.remainders is not None or run.b.remainders is not None:  # long numbers that share a double
        yield BORDER, run.a.data == run.b.data
    bounds = [(WITHIN, allowed)] * bool(absolute or relative) + [(STORED, slack)] * slack.applies
    for code, bound in bounds:
        gap, doubt = margins()
        yield code, gap + doubt < bound(run.a.data, run.b.data) * (1 - 1e-15)
    for _, bound in bounds:
        (gap, doubt), limit = margins(), bound(run.a.data, run.b.data)
        beyond = np.isfinite(gap) & (gap - doubt > limit * (1 + 1e-15))
        yield BORDER, np.isfinite(run.a.data) & np.isfinite(run.b.data) & (limit > 0) & ~beyond


def _judge_border(cells: Cells, a: Values, b: Values, slack: Slack) -> list[int]:
    tolerance = replace(cells.pair.tolerance, printed=False)
    texts = list(zip(a.texts().to_pylist(), b.texts().to_pylist(), strict=True))
    codes = [
        _judged(*both, tolerance, own)
        for both, own in zip(texts, slack(a.data, b.data).tolist(), strict=True)
    ]
    if not cells.largest and DIFFERS in codes:  # long numbers that one double stands for
        ours, theirs = texts[codes.index(DIFFERS)]
        cells.largest = float(abs(Decimal(ours) - Decimal(theirs)))
    return codes


@lru_cache(maxsize=1 << 16)
def _judged(ours: str, theirs: str, tolerance: Tolerance, slack: float) -> int:
    for allowed, code in (tolerance, WITHIN), (Tolerance(abs=Decimal(slack)), STORED):
        if compare(ours, theirs, allowed, between_programs=True).status != "mismatch":
            return code
    return DIFFERS
