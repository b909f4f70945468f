"""Pair the rows of two sources, by a key or else by their order. A repeated key pairs in order too."""

from collections.abc import Sequence

import numpy as np

from crosscheck.datasets.conversions import Vector
from crosscheck.datasets.keys import Key
from crosscheck.datasets.vectors import Places

_NONE: Vector = np.empty(0, np.intp)


class Rows:
    """Each of `only`, `repeated` and `missing` holds, for each side, the places of such rows."""

    def __init__(self, counts: Sequence[int], key: Key | None) -> None:
        self.paired = min(counts)
        self.only = [np.arange(self.paired, count) for count in counts]
        self.repeated = self.missing = [_NONE, _NONE]  # a repeated key is listed once
        self.repeats = [0, 0]
        self._partners: Vector | None = None  # of the first side's rows, or -1; None if both are in one order
        if key:
            self._pair(key)

    @property
    def are_shuffled(self) -> bool:
        return self._partners is not None

    def _pair(self, key: Key) -> None:
        self.missing = [np.flatnonzero(side) for side in np.split(key.missing, [key.first_rows])]
        ours, theirs = key.sides()
        if not key.is_unique():
            nth = key.places_among_equals()
            self.repeated = [np.flatnonzero(side == 1) for side in nth.sides()]
            self.repeats = [int(np.count_nonzero(side)) for side in nth.sides()]
            ours, theirs = key.then(nth).sides()
        if np.array_equal(ours, theirs):
            return
        place = np.full(max(ours.max(initial=0), theirs.max(initial=0)) + 1, -1, np.int32)
        place[theirs] = np.arange(len(theirs), dtype=np.int32)
        self._partners = partners = place.take(ours)
        found = partners >= 0
        self.paired = int(np.count_nonzero(found))
        self.only = [np.flatnonzero(~found), _NONE]
        if self.paired < len(theirs):
            alone = np.ones(len(theirs) + 1, bool)
            alone[partners] = False
            self.only[1] = np.flatnonzero(alone[:-1])

    def among(self, start: int, count: int) -> tuple[Places, Places]:
        """Which of some rows of the first side have a partner, counted from `start`, and those partners."""
        if self._partners is None:
            count = max(0, min(count, self.paired - start))
            return slice(0, count), slice(start, start + count)
        partners = self._partners[start : start + count]
        if not len(self.only[0]):
            return slice(0, count), partners
        return np.flatnonzero(partners >= 0), partners[partners >= 0]
