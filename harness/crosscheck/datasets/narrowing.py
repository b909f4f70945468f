"""Find the few rows in which text, dates and whole numbers may differ, without parsing the others."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.blocks import Untidy
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.conversions import Vector, to_numpy
from crosscheck.datasets.edges import stretches
from crosscheck.datasets.lines import Lines
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import take
from crosscheck.datasets.workshop import Workshop

# For a pair of columns that holds only some rows, side by side: the first side's places of those, in runs.
Narrowed = dict[Pair, list[Vector]]
_COLUMNS_A_STRETCH = 5  # fewer are parsed as quickly as their bytes are fetched
_FRACTION = re.compile(r"[.,]\d")


def worth_narrowing(pairs: Sequence[Pair], key: Sequence[Pair]) -> list[Pair]:
    """Those that are seldom rounded, if they are most, or else many that are quickly found in a row."""
    exact = [pair for pair in pairs if pair not in key and _looks_exact(pair)]
    are_many = 3 * len(exact) > len(pairs) and all(_are_quickly_found(exact, side) for side in (0, 1))
    return exact if are_many or are_most(exact, pairs) else []


def are_most(some: Sequence[Pair], pairs: Sequence[Pair]) -> bool:
    """Of the columns, or of the letters."""
    own, total = (sum(sum(map(len, pair.operands[0].column.sample)) for pair in p) for p in (some, pairs))
    return 2 * len(some) > len(pairs) or 2 * own > total


def _are_quickly_found(exact: Sequence[Pair], side: int) -> bool:
    file = exact[0].operands[side].source.delimited
    edges = stretches([pair.operands[side].column.number for pair in exact])
    return bool(file and not file.has_quotes) and len(exact) >= _COLUMNS_A_STRETCH * len(edges) // 2


def _looks_exact(pair: Pair) -> bool:
    a, b = pair.operands
    has_fractions = pair.kind == "number" and _FRACTION.search(" ".join([*a.column.sample, *b.column.sample]))
    return pair.kind == "text" or (a.writing == b.writing and not has_fractions)


def narrow(workshop: Workshop, pairs: Sequence[Pair], first: Lines, second: Lines, rows: Rows) -> Narrowed:
    """Give each operand its cells in the rows that may differ."""
    one_layout = first.is_laid_out_like(second)

    def unlike(run: slice) -> tuple[Vector, dict[Pair, list[Values]]]:
        ours, theirs = rows.among(run.start, run.stop - run.start)
        places = np.arange(run.start, run.stop)[ours]
        lines = [first.unparsed(places), second.unparsed(np.r_[theirs])]  # r_ spells out a slice
        if one_layout and (same := to_numpy(pc.equal(*lines))).any():
            rest = np.flatnonzero(~same)
            places, lines = places[rest], [take(own, rest) for own in lines]
        if not len(places):
            return places, {}
        columns = zip(pairs, first.cells(lines[0]), second.cells(lines[1]), strict=True)
        return places, {
            pair: [_read(pair, 0, a.chunks), _read(pair, 1, b.chunks)]
            for pair, a, b in columns
            if not a.equals(b)
        }

    narrowed: Narrowed = {pair: [np.empty(0, np.intp)] for pair in pairs}
    for places, found in workshop.each(unlike, first.runs):
        for pair, both in found.items():
            narrowed[pair].append(places)
            for operand, values in zip(pair.operands, both, strict=True):
                operand.source.table.keep(operand.column.number, values)
    return narrowed


def _read(pair: Pair, side: int, chunks: Sequence[pa.Array]) -> Values:
    values = pair.operands[side].writing.read(chunks)
    # What a fraction or a special missing value agrees with depends on the rest of its column.
    if values.remainders is not None or (pair.kind == "number" and (values.data % 1 > 0).any()):
        raise Untidy
    return values
