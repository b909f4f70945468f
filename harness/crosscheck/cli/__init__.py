"""The crosscheck command. Each subcommand is imported only when it is called."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from crosscheck.common.errors import CrosscheckError
from crosscheck.common.version import __version__

# By job: each command, what it does, and examples of its arguments.
JOBS = {
    "Check results": {
        "run": (
            "run programs, and compare their numbers with each other or with a paper",
            ["fit.R fit.py --report report.html", "analysis.R --paper paper.pdf", "study/"],
        ),
        "compare": (
            "compare saved outputs, folders or data sets; nothing is run",
            ["fit.lst fit.log", "adsl.xpt adsl.parquet --key USUBJID", "shipped/ rerun/"],
        ),
        "show": ("list every number that was read from an output", ["fit.R", "fit.log"]),
    },
    "Set up a study": {
        "init": ("write a manifest for the programs in a folder", ["study/"]),
        "doctor": ("list what a study needs, and what is lacking on this machine", ["study/"]),
        "freeze": ("fix today's agreed values as the expected ones", ["study/", "fit.R fit.py"]),
        "example": ("write the shipped study into a folder", ["study"]),
    },
    "Look further": {
        "stress": ("compare the programs on generated inputs", ["study/ --count 200"]),
        "lint": ("check SAS and SPSS syntax without running it", ["fit.sas"]),
    },
    "Use another machine": {
        "kit": ("write a folder that runs one program on a machine without Python", ["sas --out kit"]),
        "attach": ("store output that was made elsewhere with the study", ["sas fit.log fit.lst"]),
        "merge": ("join records from several machines", ["linux.json windows.json --out all.json"]),
    },
    "Hand over the evidence": {
        "report": (
            "write a record as a report or a replication appendix",
            ["record.json --out appendix.tex"],
        ),
        "bundle": ("pack the study, its record and its appendix", ["study/ --out study.zip"]),
        "verify": ("check a bundle without running its code", ["study.zip", "study.zip --rerun"]),
    },
}
COMMANDS = {name: command for commands in JOBS.values() for name, command in commands.items()}
EXIT_BAD_CALL = 2
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    gc.set_threshold(200_000)  # a large record is many small objects and no cycles
    atexit.register(gc.freeze)  # or Python would search them all once more as it ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page.
            stream.reconfigure(encoding="utf-8" if os.name == "nt" else None, errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):  # programs run in sessions of their own, so we must end them
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        args = _parser(words[0] if words else "").parse_args(words or ["--help"])
        status: int = args.main(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BAD_CALL
    except (CrosscheckError, OSError) as error:
        print(f"crosscheck: {error}", file=sys.stderr)
        return EXIT_BAD_CALL
    except KeyboardInterrupt:
        print("crosscheck: interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
    return status


def _parser(called: str) -> argparse.ArgumentParser:
    jobs = (
        "\n".join([f"{job}:", *(f"  {name:<9}{purpose}" for name, (purpose, _) in commands.items())])
        for job, commands in JOBS.items()
    )
    parser = argparse.ArgumentParser(
        prog="crosscheck",
        description="\n\n".join(["Check that programs, data sets and a paper give the same numbers.", *jobs]),
        epilog="Exit status: 0 AGREE, 1 DISAGREE or FAILED, 2 a bad call or manifest, 3 INCOMPLETE.\n"
        "`crosscheck COMMAND --help` gives a command's options, with examples.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"crosscheck {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, help="one of the commands above")
    for name in [called] if called in COMMANDS else COMMANDS:
        purpose, examples = COMMANDS[name]
        command = commands.add_parser(
            name,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog="\n".join(["examples:", *(f"  crosscheck {name} {words}" for words in examples)]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name == called:
            module = import_module(f"crosscheck.cli.{name}")
            module.configure(command)
            command.set_defaults(main=module.main)
    return parser
