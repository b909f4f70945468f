"""With no key given: are the rows the same in another order, and which columns would serve as a key?"""

from collections.abc import Sequence
from functools import reduce
from itertools import compress

import numpy as np

from crosscheck.datasets.cells import Cells, compare_cells
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.keys import Key, key_of
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.workshop import Workshop
from crosscheck.record.datasets import Differences

_COLUMNS_TRIED = 50


def try_another_order(workshop: Workshop, columns: Sequence[Cells], found: Differences) -> None:
    """Look for a key among the columns that hold the same values on both sides, and compare again by it."""
    tried = columns[:_COLUMNS_TRIED]
    differing = [column.pair for column in tried if column.differing]
    workshop.steps += len(differing)
    if not (shuffled := list(compress(differing, workshop.each(_holds_the_same, differing)))):
        return
    pairs, key = _fewest([c.pair for c in tried if c.pair in shuffled or not (c.differing or c.tolerated)])
    rows = Rows([side.rows for side in found.sides], key)
    if rows.paired == found.paired_rows:
        workshop.steps += len(columns)
        again = list(workshop.each(lambda column: compare_cells(column.pair, rows), columns))
        found.reordered = not any(column.differing for column in again)
        found.proposed_key = [] if any(rows.repeats) else [pair.name for pair in pairs]


def _holds_the_same(pair: Pair) -> bool:
    if pair.kind != "text":  # sorting is far quicker than hashing, and settles most columns
        ours, theirs = (np.sort(operand.values().data) for operand in pair.operands)
        if not np.array_equal(ours, theirs, equal_nan=True):
            return False
    ours, theirs = key_of(pair).sides()
    return np.array_equal(np.bincount(ours), np.bincount(theirs))


def _fewest(candidates: Sequence[Pair]) -> tuple[list[Pair], Key]:
    """The first columns that tell all rows apart, without those that are not needed. Or else all."""
    pairs, key = [candidates[0]], key_of(candidates[0])
    while not (unique := key.is_unique()) and len(pairs) < len(candidates):
        pairs.append(candidates[len(pairs)])
        key = key.then(key_of(pairs[-1]))
    for pair in pairs[-2::-1] if unique else ():
        fewer = [other for other in pairs if other is not pair]
        if (shorter := reduce(Key.then, map(key_of, fewer))).is_unique():
            pairs, key = fewer, shorter
    return pairs, key
