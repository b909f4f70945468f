"""Pair the rows of two sources, by a key or else by their order. A repeated key pairs in order too."""

from collections.abc import Iterator, Sequence

import numpy as np

from crosscheck.datasets.conversions import Vector
from crosscheck.datasets.keys import Key
from crosscheck.datasets.vectors import RUN, Places

_NONE: Vector = np.empty(0, np.intp)


class Rows:
    """Each of `only`, `repeated` and `missing` holds, for each side, the places of such rows."""

    def __init__(self, counts: Sequence[int], key: Key | None) -> None:
        self.paired = min(counts)
        self.only = [np.arange(self.paired, count) for count in counts]
        self.repeated = self.missing = [_NONE, _NONE]  # a repeated key is listed once
        self.repeats = [0, 0]
        self._places: list[Vector | None] = [None, None]  # None where they count up from 0
        if key:
            self._pair(key)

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
        partners = place.take(ours)
        found = partners >= 0
        self.paired = int(np.count_nonzero(found))
        self._places = [None, partners] if found.all() else [np.flatnonzero(found), partners[found]]
        alone = np.ones(len(theirs), bool)
        alone[self._places[1]] = False
        self.only = [np.flatnonzero(~found), np.flatnonzero(alone)]

    def runs(self) -> Iterator[list[Places]]:
        """Some of the paired rows at a time, in the first side's order: their places on each side."""
        for start in range(0, self.paired, RUN):
            run = slice(start, min(start + RUN, self.paired))
            yield [run if places is None else places[run] for places in self._places]
