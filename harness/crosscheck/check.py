"""The way through: a study's runs are made, read, masked and judged, and give one record."""

import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from crosscheck.common.errors import CrosscheckError, unknown
from crosscheck.common.textfile import read_text
from crosscheck.judge.verdict import judge
from crosscheck.match.answers import answer_case
from crosscheck.read.keyvalue import read_pairs
from crosscheck.record.masking import mask_case
from crosscheck.record.model import Filters, Record, Run, this_machine
from crosscheck.record.privacy import Mask, mask_homes
from crosscheck.runs.inventory import open_record
from crosscheck.runs.schedule import Options, Progress, execute
from crosscheck.runs.software.drift import locks_of
from crosscheck.runs.software.locate import provide
from crosscheck.runtimes import RUNTIMES
from crosscheck.study import adhoc
from crosscheck.study.files import Study
from crosscheck.study.folder import SUPPLIED_FOLDER
from crosscheck.study.manifest import Case, Manifest, choose


def run(
    target: adhoc.File | Sequence[adhoc.File] | Study = ".",
    *,
    paper: adhoc.File | None = None,
    tables: Sequence[str] = (),
    abs: adhoc.Amount | None = None,
    rel: adhoc.Amount | None = None,
    printed: bool = False,
    ignore: Sequence[str] = (),
    allow_warnings: Sequence[str] = (),
    cases: Sequence[str] = (),
    programs: Sequence[str] = (),
    require: Sequence[str] = (),
    engines: Mapping[str, str] | None = None,
    jobs: int | None = None,
    repeat: int = 1,
    provision: bool = False,
    isolate: bool = False,
    resume: bool = False,
    keep: str | Path | None = None,
    whole_files: bool = False,
    progress: Progress | None = None,
) -> Record:
    """Run a manifest, the crosscheck.toml in a folder, or a list of programs, and return its record.

    Programs need no manifest: their study is the current folder, and `paper` to `allow_warnings` say what
    a manifest would.
    `cases` and `programs` take names or patterns and make the record partial. `require` names optional
    programs that must run. `engines` maps a runtime to one of its engines, as in {"r": "rpy2"}. `provision`
    allows downloads of what the R and Python programs need. `isolate`, `resume` and `keep` are
    the command's options. `whole_files` keeps the files that rules read, and not only their values.
    `progress` is called with the runs done and their total.
    A bad manifest raises CrosscheckError; a mismatch does not.
    """
    started = time.monotonic()
    if jobs is not None and jobs < 1:
        raise CrosscheckError(f"jobs must be at least 1, not {jobs}")
    study = adhoc.study_of(target, adhoc.Options(paper, tables, abs, rel, printed, ignore, allow_warnings))
    record = begin(study, cases, programs, require, engines or {}, repeat, provision, isolate)
    if record.seals_intact:
        _read_papers(study, record)  # first, so that a wrong name for a table costs no run
        options = Options(jobs, isolate, resume, Path(keep) if keep else None)
        with tempfile.TemporaryDirectory(prefix="crosscheck-", ignore_cleanup_errors=True) as store:
            record.runs = _supplied(study, record, engines or {})
            record.runs += _recorded(study, record)
            record.runs += execute(study, record, engines or {}, Path(store), options, progress)
            record.locks = locks_of(study, record.runs)
            read_runs(study, record, Path(store))
    record = judge(record)
    if not whole_files:
        _drop_the_needless(record)
    # Unrounded, because merge tells two runs of one second apart by it.
    record.machines[0].seconds = time.monotonic() - started
    return record


def read_runs(study: Study, record: Record, store: Path | None = None) -> None:
    """Take the answers from each run's output, and only then mask it. `store` holds what the runs wrote."""
    mask = Mask(study.folder, record)
    _read_papers(study, record)
    for case in study.manifest.cases.values():
        if runs := [one for one in record.runs if one.case == case.name]:
            answer_case(study.manifest, case, runs, record.papers.get(case.name))
            mask_case(runs, mask, _declared_with_homes(study, record, case))
            if store and study.manifest.datasets and not case.refused:
                from crosscheck.datasets.in_study import compare_datasets_of

                compare_datasets_of(study.manifest, runs, store, study, mask.text)
    if store and any(program.outputs for program in study.manifest.programs.values()):
        from crosscheck.runs.received.shipped import compare_with_shipped

        compare_with_shipped(study, record, store, mask)


def begin(
    study: Study,
    cases: Sequence[str],
    programs: Sequence[str],
    require: Sequence[str],
    engines: Mapping[str, str],
    repeat: int,
    provision: bool,
    isolate: bool = False,
) -> Record:
    """A record with its seals and filters checked and no runs yet. The arguments are those of `run`."""
    record = open_record(study)
    record.filters = _filters(study.manifest, cases, programs, require, engines, repeat)
    record.machines = [this_machine()]
    if not record.filters.cases_of(study.manifest):
        raise CrosscheckError("none of the chosen programs takes any of the chosen cases")
    if provision and record.seals_intact:
        promised = provide(study, record.filters.programs_at_work(study.manifest), engines, not isolate)
        record.filters.require = list(dict.fromkeys([*record.filters.require, *promised]))
    return record


def _read_papers(study: Study, record: Record) -> None:
    for case in record.filters.cases_of(study.manifest):
        if case.paper and case.name not in record.papers:
            from crosscheck.runs.received.paper import read_paper

            record.papers[case.name] = read_paper(study, case)


def _supplied(study: Study, record: Record, engines: Mapping[str, str]) -> list[Run]:
    if not (study.folder / SUPPLIED_FOLDER).is_dir():
        return []
    from crosscheck.runs.received.supplied import supplied_runs

    return supplied_runs(study, record, engines)


def _recorded(study: Study, record: Record) -> list[Run]:
    if not any(program.recorded for program in study.manifest.programs.values()):
        return []
    from crosscheck.runs.received.recorded import recorded_runs

    return recorded_runs(study, record)


def _filters(
    manifest: Manifest,
    cases: Sequence[str],
    programs: Sequence[str],
    require: Sequence[str],
    engines: Mapping[str, str],
    repeat: int,
) -> Filters:
    if repeat < 1:
        raise CrosscheckError(f"repeat must be at least 1, not {repeat}")
    for runtime, engine in engines.items():
        if runtime not in RUNTIMES:
            raise CrosscheckError(unknown("runtime", runtime, RUNTIMES))
        if engine not in (choices := [choice.name for choice in RUNTIMES[runtime].engines]):
            raise CrosscheckError(unknown(f"engine for {runtime}", engine, choices))
    chosen = choose("program", programs, manifest.programs)
    # Asking for an engine and then passing without it would mislead.
    on_engine = [name for name in chosen or manifest.programs if manifest.programs[name].runtime in engines]
    required = choose(
        "program", [*choose("program", require, manifest.programs), *on_engine], manifest.programs
    )
    return Filters(choose("case", cases, manifest.cases), chosen, required, repeat)


def _declared_with_homes(study: Study, record: Record, case: Case) -> list[tuple[str, str]]:
    known = study.manifest.known_in(case.name).values()
    declared = [(difference.key, value) for difference in known for value in difference.values.values()]
    if case.expected and "~" in record.sources[case.expected]:
        declared += read_pairs(read_text(study.folder / case.expected))
    return [(key, value) for key, value in declared if "~" in mask_homes(value)]


def _drop_the_needless(record: Record) -> None:
    """A trace serves only a fault. The other rows of a result file may be people's data."""
    faulty = {case.name for case in record.cases if case.verdict in ("disagree", "failed")}
    for one in record.runs:
        output, answers = one.output, one.answers
        if one.case not in faulty:
            output.trace = None
        if one.evidence != "recorded":
            shown = {place.artifact for place in answers.places.values() if answers.named_by == "pairing"}
            output.files = {name: text for name, text in output.files.items() if name in shown}
            output.binary = {name: content for name, content in output.binary.items() if name in shown}
