"""Run the generated inputs in parallel, take the results in order, and reduce what disagrees."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from typing import NamedTuple

from crosscheck.common.machine import usable_cores
from crosscheck.judge.divergence import first_divergence, tracing_programs
from crosscheck.record.model import LEFT_OUT, Disagreement, Record, StressProgram, StressSummary
from crosscheck.runs.schedule import Progress
from crosscheck.runs.site import Options, Site
from crosscheck.stress.changes import built_in_changes
from crosscheck.stress.inputs import Source, study_generator
from crosscheck.stress.panel import Panel
from crosscheck.stress.tally import Tally
from crosscheck.stress.trial import Trial
from crosscheck.study.files import Study

MOST_DISAGREEMENTS = 10  # then the search stops: each costs a round of fresh processes
MOST_FINDINGS = 3  # of disagreements, and again of inputs that compared nothing
_MOST_REDUCTION_TRIES = 100
_SAMPLES = 3
_QUEUED_PER_JOB = 4


class Finding(NamedTuple):
    trial: Trial
    account: Disagreement


def search(
    study: Study,
    record: Record,
    count: int,
    seed: int,
    engines: Mapping[str, str],
    jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[StressSummary, list[Finding]]:
    """The summary, and one input of each sort on which the programs did not agree."""
    name, jobs = study.manifest.stress.generator, jobs or usable_cores()
    summary = StressSummary(count, seed, name or "built-in changes")
    with (
        study_generator(study, name) if name else nullcontext() as own,
        Site(study, Options(jobs)) as site,
        ThreadPoolExecutor(jobs) as pool,
    ):
        panel = Panel(site, record, engines)
        try:
            samples = [own.input(seed, number) for number in range(1, _SAMPLES + 1)] if own else []
            chosen = record.filters.programs_of(study.manifest)
            found = {one.name: one for one in pool.map(lambda program: panel.admit(program, samples), chosen)}
            summary.programs = [
                found.get(name) or StressProgram(name, absent=LEFT_OUT) for name in study.manifest.programs
            ]
            if sum(not program.absent for program in summary.programs) < 2:
                summary.gaps.append("fewer than two programs can run here, so nothing was compared")
                firsts = []
            else:
                source = own or built_in_changes(study, panel.reads)
                summary.generator = source.description
                with closing(_trials(pool, jobs, panel, source, summary)) as trials:
                    firsts = _tally(trials, Tally(study.manifest, summary), progress)
            findings = [_finding(panel, record, number, trial) for number, trial in firsts]
        finally:
            site.cancel.set()
            pool.shutdown(cancel_futures=True)
            panel.close()
    summary.disagreements = [account for trial, account in findings if trial.verdict == "disagree"]
    summary.gaps += _missing_programs(record, summary)
    return summary, findings


def _trials(
    pool: ThreadPoolExecutor, jobs: int, panel: Panel, source: Source, summary: StressSummary
) -> Generator[Trial, None, None]:
    """In the inputs' own order, so that nothing depends on which run happens to end first."""
    queued: deque[Future[Trial]] = deque()
    try:
        for number in range(1, summary.count + 1):
            queued.append(pool.submit(panel.confirmed, source.input(summary.seed, number)))
            if len(queued) > _QUEUED_PER_JOB * jobs:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()


def _tally(trials: Iterator[Trial], tally: Tally, progress: Progress | None) -> list[tuple[int, Trial]]:
    """Count every trial, and keep the first with each symptom."""
    firsts: dict[tuple[str, ...], tuple[int, Trial]] = {}
    for number, trial in enumerate(trials, 1):
        tally.add(trial)
        if (
            trial.verdict != "agree"
            and sum(kept.verdict == trial.verdict for _, kept in firsts.values()) < MOST_FINDINGS
        ):
            firsts.setdefault(trial.symptom, (number, trial))
        if progress:
            progress(number, tally.summary.count)
        if tally.summary.disagreed == MOST_DISAGREEMENTS:
            break
    tally.finish()
    return list(firsts.values())


def _finding(panel: Panel, record: Record, number: int, trial: Trial) -> Finding:
    reductions = 0
    if trial.verdict == "disagree" and all(run.status != "timed_out" for run in trial.runs):
        trial, reductions = _reduced(panel, trial)
    divergence = first_divergence(trial.runs, tracing_programs(record)) if trial.verdict == "disagree" else ""
    return Finding(
        trial, Disagreement(number, trial.input.kind, list(trial.problems()), divergence, reductions)
    )


def _reduced(panel: Panel, original: Trial) -> tuple[Trial, int]:
    """Move to the first simpler input that keeps the symptom, again and again."""
    simplest, reductions = original.input, 0
    candidates = simplest.simpler()
    for _ in range(_MOST_REDUCTION_TRIES):
        if (candidate := next(candidates, None)) is None:
            break
        if panel.trial(candidate).symptom == original.symptom:
            simplest, reductions, candidates = candidate, reductions + 1, candidate.simpler()
    if reductions and (trial := panel.trial(simplest, fresh=True)).symptom == original.symptom:
        return trial, reductions
    return original, 0


def _missing_programs(record: Record, summary: StressSummary) -> list[str]:
    for program in summary.programs:
        if not program.inputs and not program.absent:
            program.absent = "no input was compared with it"
    asked_for = {*record.filters.require, *record.filters.programs}
    required = {
        p.name for p in record.filters.programs_of(record.manifest) if not p.optional or p.name in asked_for
    }
    missing = [p.name for p in summary.programs if p.name in required and not p.inputs]
    return [f"{name} is required and took no part" for name in missing if summary.agreed or summary.disagreed]
