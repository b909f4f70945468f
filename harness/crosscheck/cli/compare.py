"""crosscheck compare"""

import argparse
import os
import sys
from pathlib import Path

from crosscheck.cli import options
from crosscheck.common.errors import CrosscheckError
from crosscheck.common.machine import addresses_are_capped
from crosscheck.comparing.files import compare
from crosscheck.report import terminal
from crosscheck.report.progress import progress_line
from crosscheck.study.datasets import PARQUET


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="saved outputs, two folders, or two data sets"
    )
    options.add_ad_hoc(parser)
    options.add_names(parser, "--encoding", "the encoding of the files, or of each, if it is not UTF-8")
    options.add_outputs(parser)
    datasets = parser.add_argument_group("for data sets")
    options.add_names(datasets, "--key", "the columns that identify a row (default: rows go by their order)")
    datasets.add_argument(
        "--tolerance",
        action="append",
        type=_tolerance,
        default=[],
        metavar="COLUMN:rel=SIZE",
        help="a tolerance for some columns, as in 'BMI*:rel=1e-9' or 'AGE:abs=0.5'",
    )
    datasets.add_argument(
        "--attributes", action="store_true", help="labels, formats and lengths must match too"
    )
    datasets.add_argument("--show-values", action="store_true", help="show and keep values that differ")
    datasets.add_argument("--sheet", metavar="NAME", help="the sheet to read, where a workbook has several")
    datasets.add_argument("--out", type=Path, metavar="FILE", help="write every difference to a CSV file")


def main(args: argparse.Namespace) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin against ours
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")  # or Arrow clears 2 MiB for each short column's buffer
    # Arrow's own allocator claims addresses by the gigabyte, and Linux's reads Parquet in less memory.
    only_parquet = all(path.suffix.lower() in PARQUET for path in args.files)
    if addresses_are_capped() or (only_parquet and sys.platform == "linux"):
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    options.check_outputs(args)
    if args.out and args.out.resolve() in [
        path.resolve() for path in (args.json, args.junit, args.report) if path
    ]:
        raise CrosscheckError("--out needs a file of its own")
    with progress_line("steps", log_every=5) as progress:
        record = compare(
            *args.files,
            **options.ad_hoc(args),
            key=args.key,
            tolerance=dict(args.tolerance),
            attributes=args.attributes,
            show_values=args.show_values,
            out=args.out,
            sheet=args.sheet,
            encoding=args.encoding[0] if len(args.encoding) == 1 else args.encoding or None,
            hashes=bool(args.json or args.junit or args.report),
            progress=progress,
        )
    terminal.show(record)
    options.write_outputs(args, record)
    return record.exit_status


def _tolerance(text: str) -> tuple[str, dict[str, float]]:
    column, _, sizes = text.rpartition(":")
    try:
        entry = {name.strip(): float(size) for name, size in (one.split("=") for one in sizes.split(","))}
    except ValueError:
        entry = {}
    if not column or not entry or not entry.keys() <= {"abs", "rel"}:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 'BMI*:rel=1e-9' or 'AGE:abs=0.5,rel=1e-6'")
    return column, entry
