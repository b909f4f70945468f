"""How far a command has come and what is running, on standard error."""

import math
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_WIDTH = 24
_QUIET_SECONDS = 60  # between reports to a log file, where nothing can be redrawn


class Display:
    def __init__(self, unit: str, log_every: float = math.inf) -> None:
        self.is_live = sys.stderr.isatty()
        self.done = self.total = 0
        self._unit, self._log_every = unit, log_every
        self._running: list[str] = []
        self._drawn: list[str] = []
        self._reported = time.monotonic()
        # An old Windows console cannot move its cursor up, so there all goes on one line.
        self._one_line = os.environ.get("TERM") == "dumb" or (
            os.name == "nt" and "WT_SESSION" not in os.environ
        )

    def __call__(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        self._draw()
        if not self.is_live and time.monotonic() - self._reported > self._log_every:
            self._reported = time.monotonic()
            print(f"{done:,} of {total:,} {self._unit} done", file=sys.stderr, flush=True)

    def running(self, runs: Sequence[tuple[str, float, str]]) -> None:
        """Each run under way, with its seconds so far and the last line that it printed."""
        self._running = [
            f"  {label}, {int(seconds) // 60}:{int(seconds) % 60:02}  "
            + "".join(filter(str.isprintable, line))
            for label, seconds, line in runs
        ]
        self._draw()
        if not self.is_live and time.monotonic() - self._reported > _QUIET_SECONDS:
            self._reported = time.monotonic()
            still = (f"  {label}, {seconds / 60:.0f} min" for label, seconds, _ in runs)  # logs get shared
            print("still running:", *still, sep="\n", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            blank = f"\r{' ' * len(self._drawn[-1])}\r" + "\x1b[A\x1b[2K" * (len(self._drawn) - 1)
            print(blank, end="", file=sys.stderr, flush=True)
            self._drawn = []

    def _draw(self) -> None:
        if not self.is_live:
            return
        lines = list(self._running)
        if self.total:
            bar = "#" * (_WIDTH * self.done // self.total)
            lines.insert(0, f"[{bar:<{_WIDTH}}] {self.done:,} of {self.total:,} {self._unit}")
        columns, rows = shutil.get_terminal_size()
        self.erase()
        # A wide character would wrap the line, and the cursor would then not find its way back.
        shown = ["".join(lines)] if self._one_line else lines[: rows - 1]
        self._drawn = ["".join(c if c < "\u1100" else "?" for c in line[: columns - 1]) for line in shown]
        print("\n".join(self._drawn), end="", file=sys.stderr, flush=True)


@contextmanager
def progress_line(unit: str, log_every: float = math.inf) -> Iterator[Display]:
    """Where standard error is no terminal, the count is written as a line each `log_every` seconds."""
    display = Display(unit, log_every)
    try:
        yield display
    except KeyboardInterrupt:
        display.erase()
        if display.done and unit == "runs":
            finished = f"{display.done:,} of {display.total:,} runs had finished"
            print(f"{finished}; `crosscheck run --resume` goes on from there", file=sys.stderr)
        raise
    finally:
        display.erase()
