"""Run every chosen program on every chosen case, in parallel."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol, runtime_checkable

from crosscheck.common.errors import CrosscheckError
from crosscheck.common.machine import usable_cores
from crosscheck.read.keyvalue import read_expected
from crosscheck.record.model import Record, Run
from crosscheck.runs.executor import Executor, Step
from crosscheck.runs.inventory import list_files_used, seals_after_run, source_of
from crosscheck.runs.resume import Finished
from crosscheck.runs.site import Options, Site
from crosscheck.runs.software.locate import Found, locate, steps_of
from crosscheck.runs.watch.staleness import note_old_intermediates
from crosscheck.runtimes import RUNTIMES
from crosscheck.study.files import Study
from crosscheck.study.folder import KEPT_MARKER
from crosscheck.study.manifest import Case, Program

__all__ = ["Options", "Progress", "execute", "prepare"]

Progress = Callable[[int, int], None]
_REFRESH_SECONDS = 0.5


@runtime_checkable
class LiveProgress(Protocol):
    """A `Progress` that also wants each run under way, with its seconds so far and its last line."""

    is_live: bool

    def running(self, runs: Sequence[tuple[str, float, str]]) -> None: ...


def execute(
    study: Study,
    record: Record,
    engines: Mapping[str, str],
    store: Path,
    options: Options,
    progress: Progress | None = None,
) -> list[Run]:
    """The runs, not yet masked. It also brings the record's files and seals up to date with what they did."""
    runs = []
    if programs := [p for p in record.filters.programs_at_work(study.manifest) if p.file or p.command]:
        with Site(study, options, store) as site:
            if options.isolate:
                site.confinement()  # it may refuse
            if options.keep:
                _begin_keeping(options.keep)
            site.is_watched = isinstance(progress, LiveProgress) and progress.is_live
            runs = _run_all(site, record, programs, engines, Finished(study, store), progress)
    runs = [run for run in runs if run.attempt == 1 or run.evidence == "executed"]
    note_old_intermediates(runs)
    whole = replace(record, runs=[*record.runs, *runs])
    list_files_used(study, whole)
    record.files, record.seals = whole.files, seals_after_run(study, whole)
    return runs


def prepare(site: Site, record: Record, program: Program, engines: Mapping[str, str]) -> Executor | Run:
    """A program's executor or, with no engine at hand, a run that says why, with the lint beside it."""
    steps = []
    for step in steps_of(program):
        if site.options.isolate and step.executable:
            raise site.study.fault(  # it is started once, unconfined, to learn its version
                f"programs.{program.name}.executable cannot be used with --isolate; put the software on PATH"
            )
        found = locate(site.study, step, engines.get(step.runtime))
        if not isinstance(found, Found):
            return _absent(site.study, record, step, found.reason, owes_keys=len(program.steps) == 1)
        steps.append(Step(replace(step, env={**found.variables, **step.env}), found))
    return Executor(site, program, steps)


def _run_all(
    site: Site,
    record: Record,
    programs: Sequence[Program],
    engines: Mapping[str, str],
    finished: Finished,
    progress: Progress | None,
) -> list[Run]:
    site.private.append(finished.root)
    with ThreadPoolExecutor(site.options.jobs or usable_cores()) as pool:
        try:
            # Queued first, so that no run waits on a preparation that has not begun.
            prepared = {p.name: pool.submit(prepare, site, record, p, engines) for p in programs}

            def one(program: Program, case: Case, attempt: int) -> Run:
                if isinstance(ready := prepared[program.name].result(), Executor):
                    return _run_or_reuse(ready, case, attempt, finished)
                return replace(ready, case=case.name, attempt=attempt)

            futures = [
                pool.submit(one, program, case, attempt)
                for case in record.filters.cases_of(site.study.manifest)
                for program in programs
                if case.name in program.cases
                for attempt in range(1, record.filters.repeat + 1)
            ]
            _wait(site, futures, progress)
        finally:
            site.cancel.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _wait(site: Site, futures: Sequence[Future[Run]], progress: Progress | None) -> None:
    ended: SimpleQueue[Future[Run]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    done, shown = 0, time.monotonic()
    while done < len(futures):
        try:
            ended.get(timeout=_REFRESH_SECONDS).result()
            done += 1
            if progress:
                progress(done, len(futures))
        except Empty:
            pass
        if time.monotonic() - shown >= _REFRESH_SECONDS and isinstance(progress, LiveProgress):
            shown = time.monotonic()
            progress.running(site.under_way())


def _run_or_reuse(executor: Executor, case: Case, attempt: int, finished: Finished) -> Run:
    site, program, given = executor.site, executor.program, executor.files_given(case)
    settings = (
        [(p.file, p.env, found.engine.name, found.executable, found.software) for p, found in executor.steps],
        (
            program.steps,
            program.command,
            program.workdir,
            program.encoding,
            program.substitute,
            program.timeout,
        ),
        (site.study.outputs_of(program), case.args, case.files, case.refused, given),
        (sorted(executor.environment.items()), site.options.isolate),
    )
    may_reuse = site.options.resume and not site.options.keep
    if may_reuse and (run := finished.reuse(program.name, case.name, attempt, settings)):
        return run
    started = time.time_ns()
    made = executor.make(case)
    run = replace(made.run, attempt=attempt)
    if not (run.output.stopped or run.touched.faults or (run.output.exit_code and not case.refused)):
        # Where nothing was observed, any file that it was given may have mattered.
        unseen = given if run.touched.known_by == "source" else []
        depends = {name: site.study.sha256(name) or "" for name in unseen} | run.touched.read
        finished.keep(run, settings, started, depends, made.software)
    return run


def _absent(study: Study, record: Record, program: Program, reason: str, owes_keys: bool) -> Run:
    absent = Run(program.name, "", absent=reason)
    if language := RUNTIMES[program.runtime].lint:
        from crosscheck.lint import lint_text

        faults = lint_text(source_of(study, program), language, _keys_owed(record, program) * owes_keys)
        absent.evidence = "linted"
        absent.lint = [f"{program.file}:{line}:{column}: {message}" for line, column, message in faults]
    return absent


def _begin_keeping(folder: Path) -> None:
    """The marker keeps the folder from being taken for part of a study."""
    try:
        if folder.exists() and not (folder / KEPT_MARKER).exists() and any(folder.iterdir()):
            raise CrosscheckError(f"--keep: {folder} already holds other files; choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / KEPT_MARKER).write_text("`crosscheck run --keep` left the folders of its runs here.\n")
    except OSError as error:
        raise CrosscheckError(f"--keep: cannot write in {folder}: {error.strerror}") from error


def _keys_owed(record: Record, program: Program) -> list[str]:
    if program.extract:
        return []
    cases = [case for case in record.manifest.cases.values() if case.name in program.cases]
    keys = (key for c in cases if c.expected for key in read_expected(record.sources[c.expected], c.expected))
    return [key for key in dict.fromkeys(keys) if key in program.keys]
