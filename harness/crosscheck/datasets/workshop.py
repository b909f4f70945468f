"""What one comparison works with: threads, a private folder, and a count of the steps done."""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np

from crosscheck.common.errors import CrosscheckError
from crosscheck.common.machine import usable_cores

Progress = Callable[[int, int], None]
_MOST_THREADS = 8
_ROWS_AT_ONCE = 40_000_000  # each thread holds one column of both sides
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Workshop:
    def __init__(self, folder: Path, progress: Progress | None) -> None:
        self.folder, self._progress = folder, progress
        self.steps = self.rows = self._done = 0
        self._lock, self._stopped = threading.Lock(), False

    def step(self, count: int = 1) -> None:
        """After an error or Ctrl-C, this is also where the other threads stop."""
        if self._stopped:
            raise CancelledError
        with self._lock:
            self._done += count
            if self._progress:
                self._progress(min(self._done, self.steps), self.steps)

    def each(self, work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> list[_Result]:
        """Each job counts as a step."""

        def do(job: _Job) -> _Result:
            with np.errstate(all="ignore"):
                result = work(job)
            self.step()
            return result

        threads = min(usable_cores(), _MOST_THREADS, _ROWS_AT_ONCE // max(self.rows, 1))
        with ThreadPoolExecutor(max(threads, 1)) as pool:
            try:
                return list(pool.map(do, jobs))
            except BaseException:
                self._stopped = True
                raise


@contextmanager
def open_workshop(progress: Progress | None) -> Iterator[Workshop]:
    with tempfile.TemporaryDirectory(prefix="crosscheck-") as folder:
        try:
            with np.errstate(all="ignore"):  # NaN and infinity are ordinary cells
                yield Workshop(Path(folder), progress)
        except MemoryError:
            raise CrosscheckError("the data sets need more memory than there is") from None
