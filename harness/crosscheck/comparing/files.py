"""Compare saved outputs, folders of them or data sets. None of the user's programs is run."""

import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from crosscheck.common.errors import CrosscheckError
from crosscheck.judge.verdict import judge
from crosscheck.record.answers import Answers
from crosscheck.record.model import Record, Run, this_machine
from crosscheck.record.privacy import Mask, mask_homes
from crosscheck.record.shipped import Shipped
from crosscheck.runtimes import runtime_of
from crosscheck.runtimes.output import Software
from crosscheck.study import adhoc
from crosscheck.study.datasets import is_dataset, may_be_dataset
from crosscheck.study.folder import name_in, walk
from crosscheck.study.parse import IMPLICIT_CASE


def compare(
    *files: adhoc.File,
    paper: adhoc.File | None = None,
    tables: Sequence[str] = (),
    abs: adhoc.Amount | None = None,
    rel: adhoc.Amount | None = None,
    printed: bool = False,
    ignore: Sequence[str] = (),
    allow_warnings: Sequence[str] = (),
    key: Sequence[str] = (),
    tolerance: Mapping[str, Mapping[str, float]] | None = None,
    attributes: bool = False,
    show_values: bool = False,
    out: adhoc.File | None = None,
    sheet: str | None = None,
    encoding: str | Sequence[str | None] | None = None,
    hashes: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> Record:
    """Compare two or more saved outputs, one or more with a `paper`, two folders, or two data sets.

    Values are compared as they are printed, unless `abs` or `rel` is given; `printed` then still allows
    for rounding. `ignore` holds patterns of what needs no partner. The arguments from `key` on are those
    of `compare_datasets`. Bad input raises CrosscheckError; a mismatch does not.
    """
    if any(isinstance(file, list | tuple) for file in files):  # as `run` takes its programs
        raise CrosscheckError('give each file as an argument of its own, as in compare("a.log", "b.log")')
    paths = list(map(Path, files))
    options = adhoc.Options(paper, tables, abs, rel, printed, ignore, allow_warnings)
    for_datasets = bool(key or tolerance or attributes or show_values or out or sheet)
    adhoc.check_distinct(paths)
    if len(paths) < (1 if paper else 2):
        raise CrosscheckError("name two outputs, two folders or two data sets, or one output and --paper")
    if any(path.is_dir() for path in paths):
        if len(paths) != 2 or not all(path.is_dir() for path in paths) or paper or for_datasets or encoding:
            raise CrosscheckError(
                "a folder is compared with one other folder, with no paper and no option for data sets"
            )
        return _folders(paths[0], paths[1], options)
    if not for_datasets and not _are_datasets(paths):
        return _outputs(paths, options, encoding)
    if len(paths) != 2 or paper or tables:
        raise CrosscheckError("a data set is compared with one other data set, and not with a paper")
    from crosscheck.comparing.datasets import compare_datasets

    sizes = {"abs": adhoc.amount("abs", abs or 0), "rel": adhoc.amount("rel", rel or 0)}
    everywhere: dict[str, Mapping[str, adhoc.Amount]] = (
        {"*": {**sizes, "printed": printed}} if abs or rel or printed else {}
    )
    return compare_datasets(
        paths[0],
        paths[1],
        key,
        tolerance={**everywhere, **(tolerance or {})},
        ignore=ignore,
        attributes=attributes,
        show_values=show_values,
        out=out,
        sheet=sheet,
        encoding=encoding,
        hashes=hashes,
        progress=progress,
    )


def _are_datasets(paths: Sequence[Path]) -> bool:
    if any(is_dataset(path.name) for path in paths):
        return True
    from crosscheck.runs.received.shipped import holds_data

    return (
        len(paths) == 2 and all(may_be_dataset(path.name) for path in paths) and any(map(holds_data, paths))
    )


def _outputs(
    paths: Sequence[Path], options: adhoc.Options, encoding: str | Sequence[str | None] | None
) -> Record:
    from crosscheck import check

    encodings = [encoding] * len(paths) if isinstance(encoding, str | None) else encoding
    if len(encodings) != len(paths):
        raise CrosscheckError("give one encoding for all the files, or one for each")
    for path in paths:
        if runtime_of(path.name) and path.suffix.lower() != ".ipynb":
            raise CrosscheckError(f"{path} is a program, and `compare` runs nothing; use `crosscheck run`")
    with tempfile.TemporaryDirectory(prefix="crosscheck-") as empty:
        record = check.run(adhoc.study_of_outputs(paths, options, Path(empty), encodings))
    for run in () if options.paper else record.runs:
        if not any(place.end for place in run.answers.places.values()) and not run.answers.trouble:
            cause = next(iter(run.answers.why.values()), "nothing was compared")
            raise CrosscheckError(f"{run.program} holds no numbers that could be read: {cause}")
    return record


def _folders(first: Path, second: Path, options: adhoc.Options) -> Record:
    """The second folder stands as a recorded run, and the first as what was shipped."""
    from crosscheck.runs.received.shipped import compare_files

    started = time.monotonic()
    against, name = adhoc.source_names([first, second])
    text = adhoc.manifest_text([first, second], {name: {"recorded": ["*"], "files": []}}, None, options)
    record = Record(
        title=mask_homes(f"{against}/ against {name}/"),
        manifest_name=adhoc.MANIFEST_NAME,
        files={},
        sources={adhoc.MANIFEST_NAME: mask_homes(text)},
        machines=[this_machine()],
    )
    mask = Mask(Path.cwd(), record)
    files = compare_files(_files_in(first, second), _files_in(second, first), record.manifest.tolerance, mask)
    record.runs = [
        Run(
            name,
            IMPLICIT_CASE,
            engine="command",
            evidence="recorded",
            software=Software("a folder of files"),
            answers=Answers(named_by="pairing"),
            shipped=Shipped(f"{against}/", f"{name}/", files),
        )
    ]
    record = judge(record)
    record.machines[0].seconds = time.monotonic() - started
    return record


def _files_in(folder: Path, other: Path) -> dict[str, Path]:
    """One folder may lie inside the other, as rerun/ in the package that it was made from."""
    folder, other = folder.resolve(), other.resolve()
    nested = other.is_relative_to(folder)
    paths = (path for path in walk(folder) if path.is_file() and not (nested and path.is_relative_to(other)))
    if not (files := {name_in(folder, path): path for path in paths}):
        raise CrosscheckError(f"{folder} holds no file, so there is nothing to compare")
    return files
