"""Time whole processes side by side. Unix only: peak memory comes from wait4."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def script(name: str) -> Path:
    """A console script of the environment that runs the benchmark."""
    return Path(sys.executable).with_name(name)


def time_once(command: Command, cwd: Path | None = None, exits: Sequence[int] = (0,)) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exits:
        sys.exit(f"{command} ended with status {process.returncode}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def side_by_side(
    title: str,
    commands: Mapping[str, Command],
    rounds: int = 5,
    cwd: Path | None = None,
    exits: Sequence[int] = (0,),
) -> dict[str, Timing]:
    """Run the commands in turn, `rounds` times, and print medians with each one's ratio to the first."""
    os.sync()  # or inputs that were just made would be written out during the first rounds
    # A command is slower after one that took much memory, so each later round has an order of its own.
    names = list(commands)
    orders = [random.Random(n).sample(names, len(names)) if n else names for n in range(rounds)]
    samples = [{name: time_once(commands[name], cwd, exits) for name in order} for order in orders]
    medians = {
        name: Timing(
            statistics.median(sample[name].seconds for sample in samples),
            statistics.median(sample[name].cpu_seconds for sample in samples),
            max(sample[name].peak_mib for sample in samples),
        )
        for name in commands
    }
    first = next(iter(medians.values()))
    print(f"\n{title}")
    for name, timing in medians.items():
        print(
            f"  {name:<44}{timing.seconds:9.3f} s{timing.cpu_seconds:9.3f} s CPU"
            f"{timing.peak_mib:7.0f} MiB{timing.seconds / first.seconds:8.2f}x",
            flush=True,
        )
    return medians
