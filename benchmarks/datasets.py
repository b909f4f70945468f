"""Time `crosscheck compare` beside datacompy on polars, and check that it finds the planted differences.

python benchmarks/datasets.py --peer PYTHON          # PYTHON has datacompy
python benchmarks/datasets.py --huge                 # 20 million rows under a cap of 4 GiB

The tables are written with polars, which must be installed beside crosscheck.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import PLANTED, SHAPES
from timing import script, side_by_side, time_once

PEER = """
import sys, datacompy, polars
read = polars.read_csv if sys.argv[1].endswith("csv") else polars.read_parquet
datacompy.PolarsCompare(read(sys.argv[1]), read(sys.argv[2]), ["id", "visit"], abs_tol=1e-8).report()
"""
FLOOR = """
import sys, polars
frames = list(map(polars.read_csv if sys.argv[1].endswith("csv") else polars.read_parquet, sys.argv[1:]))
"""
CAPPED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
os.execv(sys.argv[1], sys.argv[1:])
"""


def write(path: Path, shape: str) -> Path:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    subprocess.run([sys.executable, Path(__file__).with_name("tables.py"), path, shape], check=True)
    return path


def ours(a: Path, b: Path) -> list:
    return [script("crosscheck"), "compare", a, b, "--key", "id,visit", "--abs", "1e-8"]


def check(command: list, folder: Path) -> None:
    record = folder / "record.json"
    timing = time_once([*command, "--json", record], exits=(1,))
    [found] = json.loads(record.read_text())["runs"][1]["datasets"][0]["comparisons"]
    differing = sum(column["differing"] for column in found["columns"])
    if differing != PLANTED:
        sys.exit(f"found {differing} differences, not {PLANTED}")
    print(
        f"  found the {PLANTED} planted differences in {timing.seconds:.1f} s and {timing.peak_mib:.0f} MiB"
    )


def warm_up(folder: Path, peer: str | None) -> None:
    """Give both programs compiled modules, as an installation by pip has, whatever this environment says."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
    a, b = (write(folder / f"{stem}.csv", "small") for stem in "ab")
    time_once(ours(a, b), exits=(1,))
    if peer:
        time_once([peer, "-c", PEER, a, b])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has datacompy")
    parser.add_argument("--huge", action="store_true")
    parser.add_argument("--shapes", nargs="+", default=[s for s in SHAPES if s not in ("small", "huge")])
    parser.add_argument("--formats", nargs="+", default=["parquet", "csv"])
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as compiled:
        warm_up(Path(compiled), args.peer)
        measure(args)


def measure(args: argparse.Namespace) -> None:
    for shape in ["huge"] if args.huge else args.shapes:
        for suffix in args.formats:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                a, b = (write(folder / f"{stem}.{suffix}", shape) for stem in "ab")
                title = f"{shape}, {suffix}: {SHAPES[shape][0]:,} rows, {sum(SHAPES[shape][1:]) + 2} columns"
                if args.huge:
                    print(f"\n{title}")
                    check([sys.executable, "-c", CAPPED, *ours(a, b)], folder)
                    continue
                commands = {"crosscheck compare": ours(a, b)}
                commands["the same, with --json"] = [*ours(a, b), "--json", folder / "timed.json"]
                if shape == "long":
                    commands["the same, with no tolerance"] = ours(a, b)[:-2]
                    commands["the same, every cell differs"] = ours(a, write(folder / f"all.{suffix}", shape))
                if args.peer:
                    commands["floor: polars only reads both"] = [args.peer, "-c", FLOOR, a, b]
                    commands["datacompy"] = [args.peer, "-c", PEER, a, b]
                side_by_side(title, commands, args.rounds, exits=(0, 1))
                check(ours(a, b), folder)


if __name__ == "__main__":
    main()
