"""The record: what ran, what it printed and how that was judged. Every view reads this and nothing else."""

import platform
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from crosscheck.common.machine import usable_cores
from crosscheck.common.version import GENERATOR
from crosscheck.record.answers import Answers
from crosscheck.record.datasets import DatasetFile
from crosscheck.record.drift import Lock
from crosscheck.record.paper import Counterpart, Paper
from crosscheck.record.shipped import Shipped
from crosscheck.record.touched import Touched
from crosscheck.runtimes.output import Output, Software
from crosscheck.study.manifest import Case, Manifest, Program
from crosscheck.study.parse import parse_manifest

if TYPE_CHECKING:
    import pandas

FORMAT = 2
MOST_LINES = 5_000  # past this many values in a case, those that plainly agree are counted, not listed

# Statuses and verdicts stand worst first.
LineStatus = Literal[
    "mismatch",
    "failed",
    "unpaired",
    "unconfirmed",
    "known_difference",
    "within_tolerance",
    "weak",
    "identical",
    "not_judged",
]
# What names a line's value: a key or rule, pairing, a paper's cell, a shipped file, or a data set's column.
LineKind = Literal["key", "pair", "paper", "file", "dataset"]
RunStatus = LineStatus | Literal["timed_out", "not_run"]
Verdict = Literal["disagree", "failed", "incomplete", "agree"]
_STATUSES: list[RunStatus] = ["mismatch", "failed", "timed_out", *get_args(LineStatus)[2:], "not_run"]
RANK: dict[RunStatus, int] = {status: rank for rank, status in enumerate(_STATUSES)}

AGREEING: frozenset[RunStatus] = frozenset({"identical", "within_tolerance", "weak", "known_difference"})
FAILING: frozenset[RunStatus] = frozenset({"mismatch", "failed", "timed_out"})
EXIT_STATUS: dict[Verdict, int] = {"disagree": 1, "failed": 1, "incomplete": 3, "agree": 0}
LEFT_OUT = "left out by the filter"


def worst_status(statuses: Iterable[RunStatus]) -> RunStatus:
    return min(statuses, key=RANK.__getitem__)


def worst_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=get_args(Verdict).index)


@dataclass(slots=True)
class Line:
    key: str
    expected: str | None  # the expected value, or that of the program named in `against`
    got: str | None
    status: LineStatus
    against: str = "expected"
    tolerance: str = ""
    difference: str = ""
    share: float | None = None  # of the tolerance that the difference uses
    digits: int | None = None  # significant digits that both sides printed
    note: str = ""
    place: str = ""  # where it stands in the output
    why: str = ""  # it was paired, or has no partner
    kind: LineKind = "key"


@dataclass
class Notice:
    """A warning that a program gave."""

    text: str
    standing: Literal["open", "accepted", "housekeeping"]  # an open one leaves the verdict incomplete


@dataclass
class Run:
    """The judge sets `status`, `detail`, `warnings`, `lines` and `agreeing`. The rest are facts."""

    program: str
    case: str
    status: RunStatus = "not_run"
    engine: str = ""
    evidence: Literal["executed", "supplied", "recorded", "linted", "none"] = "none"
    binding: Literal["", "bound", "unbound", "stale"] = ""  # of supplied evidence to the study's files
    detail: str = ""  # why the status is what it is
    absent: str = ""  # why nothing was started
    lint: list[str] = field(default_factory=list)
    machine: int = 0  # an index into the record's machines
    attempt: int = 1
    command: list[str] = field(default_factory=list)
    seconds: float = 0.0
    software: Software = field(default_factory=Software)
    output: Output = field(default_factory=Output)
    touched: Touched = field(default_factory=Touched)
    answers: Answers = field(default_factory=Answers)
    shipped: Shipped | None = None
    counterparts: dict[str, Counterpart] = field(default_factory=dict)  # of a paper's numbers, by key
    datasets: list[DatasetFile] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    agreeing: dict[LineStatus, int] = field(default_factory=dict)  # counted in place of lines: MOST_LINES

    @property
    def source(self) -> str:
        """Runs confirm each other where this differs. So a program is held against its saved output."""
        return f"{self.program}(saved)" if self.evidence == "recorded" else self.program

    @property
    def counts(self) -> bool:
        """Whether this run can meet a requirement or confirm another program."""
        return self.status != "not_run" and (
            self.evidence in ("executed", "recorded") or self.binding == "bound"
        )

    @property
    def ran_here(self) -> bool:
        """Whether it counts and crosscheck itself executed it, on one of the record's machines."""
        return self.counts and self.evidence == "executed"


@dataclass
class CaseResult:
    name: str
    verdict: Verdict
    gaps: list[str] = field(default_factory=list)  # what keeps it incomplete
    parting: str = ""  # the first place at which the programs' traces differ
    notes: list[str] = field(default_factory=list)  # hints and the like, which change no verdict


@dataclass
class Seal:
    path: str
    expected: str
    got: str | None
    note: str = ""

    @property
    def intact(self) -> bool:
        return self.got == self.expected


@dataclass
class StudyFile:
    sha256: str
    size: int
    # supplied: attached evidence; outside: read from beyond the study; other: read but not declared
    role: Literal["manifest", "program", "data", "expected", "document", "supplied", "outside", "other"]


@dataclass
class AppliedSubstitution:
    program: str
    file: str
    find: str
    replace: str
    count: int


@dataclass
class Machine:
    system: str
    processor: str
    cores: int
    started: str
    seconds: float = 0.0


def this_machine() -> Machine:
    system = f"{platform.system()} {platform.release().split('-')[0]}"  # a kernel's suffix can name its owner
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return Machine(system, platform.machine(), usable_cores(), started)


@dataclass
class Filters:
    """What the caller asked for. Empty `cases` or `programs` means all."""

    cases: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    require: list[str] = field(default_factory=list)
    repeat: int = 1

    def programs_of(self, manifest: Manifest) -> list[Program]:
        """To run them, pass the study's manifest: the record's copy has its home paths masked."""
        return [p for name, p in manifest.programs.items() if not self.programs or name in self.programs]

    def cases_of(self, manifest: Manifest) -> list[Case]:
        wanted, programs = set(self.cases), self.programs_of(manifest)
        cases = [case for name, case in manifest.cases.items() if not wanted or name in wanted]
        return [case for case in cases if any(case.name in program.cases for program in programs)]

    def programs_at_work(self, manifest: Manifest) -> list[Program]:
        cases = self.cases_of(manifest)
        return [p for p in self.programs_of(manifest) if any(case.name in p.cases for case in cases)]


@dataclass
class StressProgram:
    name: str
    engine: str = ""  # empty where nothing was started
    software: Software = field(default_factory=Software)
    inputs: int = 0  # on which it was compared with another program
    warm: bool = False  # forked from a warm worker, not started afresh
    absent: str = ""  # why it took no part


@dataclass
class StressKey:
    key: str
    inputs: int = 0  # on which it was compared
    difference: str = "0"  # the largest between two programs; "" where its values are not numbers
    share: float | None = None  # the largest share of the tolerance used, perhaps on another input
    tolerance: str = "none"


@dataclass
class Disagreement:
    """One generated input on which the programs disagree in fresh processes."""

    number: int  # of the input, from 1
    kind: str  # what the generator calls it
    problems: list[str]
    parting: str = ""
    reductions: int = 0  # how many times the input was made simpler


@dataclass
class StressSummary:
    count: int  # inputs asked for
    seed: int
    generator: str  # as the manifest names it, or which file the built-in changes were made to
    tried: int = 0  # fewer than `count` where it stopped early
    agreed: int = 0
    disagreed: int = 0
    programs: list[StressProgram] = field(default_factory=list)
    outcomes: dict[str, int] = field(default_factory=dict)
    kinds: dict[str, int] = field(default_factory=dict)
    keys: list[StressKey] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # keys with a known difference
    disagreements: list[Disagreement] = field(default_factory=list)  # one of each sort
    gaps: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        if self.disagreed or self.disagreements:
            return "disagree"
        compared = sum(program.inputs > 0 for program in self.programs)
        return "agree" if self.agreed == self.count and compared > 1 and not self.gaps else "incomplete"


@dataclass(kw_only=True)
class Record:
    format: int = FORMAT
    generator: str = GENERATOR
    title: str
    verdict: Verdict = "incomplete"
    verdict_today: Verdict | None = None  # of another version's record, if today's rules give another
    partial: bool = False
    output_withheld: bool = False  # only the judged values of each output were kept
    gaps: list[str] = field(default_factory=list)  # what keeps the whole incomplete, beside the cases' own
    filters: Filters = field(default_factory=Filters)
    machines: list[Machine] = field(default_factory=list)
    seals: list[Seal] = field(default_factory=list)
    substitutions: list[AppliedSubstitution] = field(default_factory=list)
    locks: list[Lock] = field(default_factory=list)
    papers: dict[str, Paper] = field(default_factory=dict)  # by case
    cases: list[CaseResult] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    stress: StressSummary | None = None
    manifest_name: str
    files: dict[str, StudyFile]
    sources: dict[str, str]  # the text of the manifest, programs, expected files and documents

    @property
    def manifest(self) -> Manifest:
        return parse_manifest(self.sources[self.manifest_name], self.manifest_name)

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[worst_verdict([self.verdict, self.verdict_today or "agree"])]

    @property
    def seals_intact(self) -> bool:
        return all(seal.intact for seal in self.seals)

    def runs_by_case(self) -> dict[str, list[Run]]:
        """The runs of each judged case."""
        runs_of: dict[str, list[Run]] = {case.name: [] for case in self.cases}
        for run in self.runs:
            runs_of.get(run.case, []).append(run)
        return runs_of

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each line of each run, and one for each run that has no lines."""
        import pandas

        about = ["case", "program", "engine", "evidence"]
        rows = [
            [getattr(run, name) for name in about] + [getattr(line, name) for name in Line.__slots__]
            for run in self.runs
            for line in run.lines or [Line("", None, None, run.status, "", note=run.detail)]  # type: ignore[arg-type]
        ]
        return pandas.DataFrame(rows, columns=[*about, *Line.__slots__])
