"""`crosscheck stress` against a shell loop that starts each program for each of the same inputs.

    python benchmarks/stress.py [LOOP_INPUTS]

The loops run the first LOOP_INPUTS (default 100) of the 500 inputs, and their times are scaled up. They
compare nothing. The floor is the harness with three programs that only echo their input.
"""

import sys
import tempfile
from pathlib import Path

from crosscheck.common.machine import usable_cores
from crosscheck.lint.spss.blocks import split_blocks
from crosscheck.stress.inputs import study_generator
from crosscheck.study.files import Study
from timing import ROOT, script, time_once

COUNT = 500
ONE_INPUT = """\
cd "$1"
exec > out 2>&1
design=; [ -f design.toml ] && design=design.toml
"{python}" "{root}/python/msc-p033-reference.py" series.csv $design
Rscript --vanilla "{root}/r/msc-p033-reference.R" series.csv $design
CROSSCHECK_ARG1=series.csv CROSSCHECK_ARG2=$design "{python}" ../block.py
[ -f frozen ] && pspp ../paths.sps "{root}/spss/msc-p033-matrix.sps"
true
"""
PATHS = (
    "DEFINE !CROSSCHECK_ARG1() 'series.csv' !ENDDEFINE.\nDEFINE !CROSSCHECK_RESULT() 'result' !ENDDEFINE.\n"
)
ECHOES = {
    "crosscheck.toml": 'format = 1\nstress.generator = "make.py:make"\n[programs]\n'
    'one.file = "echo.py"\ntwo.file = "echo.py"\nr.file = "echo.R"\n',
    "make.py": "def make(random):\n    return {'args': [str(random.random())]}\n",
    "echo.py": "import sys\nprint('x=' + sys.argv[-1])\n",
    "echo.R": 'writeLines(paste0("x=", commandArgs(TRUE)))\n',
}


def write_loop(folder: Path, count: int) -> None:
    study = Study(ROOT)
    with study_generator(study, study.manifest.stress.generator or "") as source:
        for number in range(1, count + 1):
            given, home = source.input(0, number), folder / f"input{number}"
            home.mkdir()
            for name, content in {**given.files, **({"frozen": b""} if given.like else {})}.items():
                (home / name).write_bytes(content)
    syntax = (ROOT / "spss/msc-p033-reference.sps").read_text()
    (folder / "block.py").write_text(split_blocks(syntax).blocks[0].code)
    (folder / "paths.sps").write_text(PATHS)
    (folder / "one.sh").write_text(ONE_INPUT.format(python=sys.executable, root=ROOT))


def main(looped: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, stress, scale = Path(name), [script("crosscheck"), "stress", "--count"], COUNT / looped
        write_loop(folder, looped)
        (folder / "echoes").mkdir()
        for file, text in ECHOES.items():
            (folder / "echoes" / file).write_text(text)
        parallel = f"ls -d input* | xargs -n 1 -P {usable_cores()} sh one.sh"
        rows = {
            "crosscheck stress": ([*stress, str(COUNT), ROOT], 1.0),
            "shell loop": (["sh", "-c", "for input in input*; do sh one.sh $input; done"], scale),
            "the same through xargs -P": (["sh", "-c", parallel], scale),
            "floor: programs that only echo": ([*stress, str(COUNT), "echoes"], 1.0),
        }
        print(f"{COUNT} inputs on {usable_cores()} cores; the loops are scaled up from {looped}")
        first = 0.0
        for label, (command, times) in rows.items():
            timing = time_once(command, folder)
            seconds, cpu_seconds = timing.seconds * times, timing.cpu_seconds * times
            first = first or seconds
            print(f"  {label:<34}{seconds:8.1f} s{cpu_seconds:8.1f} s CPU{seconds / first:8.2f}x", flush=True)
        print("peak memory, with two Python programs that echo")
        for count in (COUNT, 10 * COUNT):
            timing = time_once([*stress, str(count), "echoes", "--program", "one,two"], folder)
            print(f"  {count:>6,} inputs{timing.peak_mib:7.1f} MiB{timing.seconds:8.1f} s", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
