"""Compare two data sets that no manifest names, and give an ordinary record."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets.compare import compare_tables
from crosscheck.judge.verdict import judge
from crosscheck.record.answers import Answers
from crosscheck.record.datasets import DatasetFile
from crosscheck.record.model import Record, Run, this_machine
from crosscheck.report.datasets import UNNAMED
from crosscheck.runtimes.output import Software
from crosscheck.study import adhoc
from crosscheck.study.adhoc import toml_of
from crosscheck.study.parse import FORMAT, IMPLICIT_CASE


def compare_datasets(
    a: object,
    b: object,
    key: str | Sequence[str] = (),
    *,
    abs: adhoc.Amount = 0,
    rel: adhoc.Amount = 0,
    tolerance: Mapping[str, Mapping[str, adhoc.Amount]] | None = None,
    ignore: str | Sequence[str] = (),
    attributes: bool = False,
    show_values: bool = False,
    out: adhoc.File | None = None,
    sheet: str | None = None,
    encoding: str | Sequence[str | None] | None = None,
    hashes: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> Record:
    """Compare two data sets cell by cell. Each is a path, or a pandas, polars or Arrow frame.

    `key` names the columns that identify a row; without it rows are paired in their order. `abs` and `rel`
    hold for each column that `tolerance` does not name, as in {"BMI*": {"rel": 1e-9}}. `ignore` holds
    patterns of columns. With `attributes`, labels, formats and lengths must match too. Keys and cells enter
    the record only with `show_values`. `out` is a CSV file for every differing cell. `encoding` is one for
    both files or one for each. Without `hashes` the record lacks those of the files, which saves time if
    it is not to be kept. Bad input raises CrosscheckError; a difference does not.
    """
    started = time.monotonic()
    paths = [Path(data) for data in (a, b) if isinstance(data, str | os.PathLike)]
    adhoc.check_distinct(paths)
    names = adhoc.source_names(paths) if len(paths) == 2 else ["a", "b"]
    tolerances = {**({"*": {"abs": abs, "rel": rel}} if abs or rel else {}), **(tolerance or {})}
    settings = {
        "key": [key] if isinstance(key, str) else list(map(str, key)),
        "ignore": [ignore] if isinstance(ignore, str) else list(ignore),
        "attributes": attributes,
        "show_values": show_values,
        "sheet": sheet,
    }
    text = _manifest_text(names, settings, tolerances)
    record = Record(
        title=" against ".join(names),
        manifest_name=adhoc.MANIFEST_NAME,
        files={},
        sources={adhoc.MANIFEST_NAME: text},
        machines=[this_machine()],
    )
    encodings = [encoding] * 2 if encoding is None or isinstance(encoding, str) else encoding
    if len(encodings) != 2:
        raise CrosscheckError("name one encoding for both files, or one for each")
    found = compare_tables(
        a,
        b,
        record.manifest.datasets[UNNAMED],
        names=names,
        encodings=encodings,
        out=Path(out) if out else None,
        hashes=() if hashes else ("", ""),
        progress=progress,
    )
    for name, side, comparisons in zip(names, found.sides, ([], [found]), strict=True):
        run = Run(name, IMPLICIT_CASE, engine="command", evidence="recorded", software=Software("a data set"))
        run.answers = Answers(named_by="pairing")
        run.datasets = [DatasetFile(UNNAMED, name, "recorded", side.sha256, comparisons=comparisons)]
        record.runs.append(run)
    record = judge(record)
    record.machines[0].seconds = time.monotonic() - started
    return record


def _manifest_text(
    names: Sequence[str], settings: Mapping[str, object], tolerances: Mapping[str, Mapping[str, adhoc.Amount]]
) -> str:
    """The record holds its options as a manifest would, and the manifest's reader checks them."""
    lines = [f"format = {FORMAT}"]
    for name in map(toml_of, names):
        lines += [f"[programs.{name}]", f"recorded = [{name}]"]
    lines += [
        f"[datasets.{UNNAMED}]",
        *(f"{name} = {toml_of(value)}" for name, value in settings.items() if value),
    ]
    lines += [f"files.{name} = {name}" for name in map(toml_of, names)]
    for column, entry in tolerances.items():
        if not isinstance(entry, Mapping):
            raise CrosscheckError(
                f'the tolerance for {column} must be like {{"abs": 1e-6}} or {{"rel": 1e-9}}'
            )
        for name, size in entry.items():
            value = toml_of(size) if name == "printed" else f"{adhoc.amount(name, size):e}"
            lines.append(f"tolerance.{toml_of(column)}.{toml_of(name)} = {value}")
    return "\n".join(lines) + "\n"
