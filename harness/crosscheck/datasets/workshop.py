"""What one comparison works with: threads, a private folder, and a count of the steps done."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, pairwise
from operator import length_hint
from pathlib import Path
from threading import Event
from typing import TypeVar

import numpy as np

from crosscheck.common.errors import CrosscheckError
from crosscheck.common.machine import usable_cores

Progress = Callable[[int, int], None]
_MOST_THREADS = 8
_ROWS_AT_ONCE = 16_000_000  # each thread holds one column of both sides
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Workshop:
    def __init__(self, folder: Path, progress: Progress | None) -> None:
        self.folder, self._progress = folder, progress
        self.steps = self.rows = self._done = 0

    def each(self, work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
        """The results in order. Each job counts as a step. A stream is taken only a little ahead."""
        threads = max(1, min(usable_cores(), _MOST_THREADS, _ROWS_AT_ONCE // max(self.rows, 1)))
        waiting, ahead = iter(jobs), length_hint(jobs) + 2 * threads

        def do_next(turn: Event, next_turn: Event) -> list[_Result]:
            """A job may be a block, which is best read by the thread that has it in its cache afterwards."""
            turn.wait()
            try:
                taken = list(islice(waiting, 1))
            finally:
                next_turn.set()
            return list(map(work, taken))

        (first := Event()).set()
        turns = pairwise(chain([first], iter(Event, None)))
        with ThreadPoolExecutor(threads, initializer=partial(np.seterr, all="ignore")) as pool:
            begun = deque(pool.submit(do_next, *next(turns)) for _ in range(ahead))
            try:
                while results := begun.popleft().result():
                    begun.append(pool.submit(do_next, *next(turns)))
                    self._done += 1
                    if self._progress:
                        self._progress(min(self._done, self.steps), self.steps)
                    yield from results
            finally:
                waiting = iter(())  # after a fault or an interrupt, no more are begun


@contextmanager
def open_workshop(progress: Progress | None) -> Iterator[Workshop]:
    # Once glibc has had a block of this size back, it keeps smaller ones and need not clear their pages anew.
    np.empty(30 << 20, "u1")
    with tempfile.TemporaryDirectory(prefix="crosscheck-") as folder:
        try:
            with np.errstate(all="ignore"):  # NaN and infinity are ordinary cells
                yield Workshop(Path(folder), progress)
        except MemoryError:
            raise CrosscheckError("the data sets need more memory than there is") from None
