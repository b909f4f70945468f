"""Compare two data sets, from opening them to the facts for the record."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from crosscheck.common.errors import CrosscheckError, unknown
from crosscheck.common.textfile import sha256_of
from crosscheck.datasets.cells import Cells, compare_cells
from crosscheck.datasets.columns import Pair, named_columns, pair_up, partners
from crosscheck.datasets.formats import reading
from crosscheck.datasets.listing import Listing, check_out
from crosscheck.datasets.loading import load
from crosscheck.datasets.order import try_another_order
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.source import SAS, SPSS, Column, Source, open_source
from crosscheck.datasets.workshop import Progress, Workshop, open_workshop
from crosscheck.record.datasets import ComparedColumn, Convention, Differences, Side
from crosscheck.study.datasets import Dataset
from crosscheck.study.manifest import Tolerance, Tolerances, is_pattern, matches


def compare_tables(
    a: object,
    b: object,
    dataset: Dataset,
    *,
    names: Sequence[str] = ("a", "b"),
    encodings: Sequence[str | None] = (None, None),
    hashes: Sequence[str] = (),
    out: Path | None = None,
    progress: Progress | None = None,
) -> Differences:
    """`a` and `b` are paths or frames. `hashes` are theirs, if known. `out` gets each differing cell."""
    if out:
        check_out(out, (a, b))
    with open_workshop(progress) as workshop, ThreadPoolExecutor(1) as pool, ExitStack() as stack:
        sources = [
            stack.enter_context(
                closing(open_source(data, workshop.folder / f"{alias}.csv", encoding, dataset.sheet))
            )
            for data, alias, encoding in zip((a, b), "ab", encodings, strict=True)
        ]
        hashing = pool.map(_sha256, () if hashes else (a, b))
        first, second = (
            Side(name, Path(s.name).name if s.suffix else "") for name, s in zip(names, sources, strict=True)
        )
        found = Differences(dataset.name, (first, second), attributes_block=dataset.attributes)
        try:
            _compare(workshop, sources, dataset, found, out)
        except MemoryError:
            raise
        except (pa.ArrowException, UnicodeError, OverflowError) as error:
            raise CrosscheckError(  # Arrow's own words may quote a cell
                f"cannot compare {sources[0].name} with {sources[1].name}; one may be damaged "
                f"({type(error).__name__})"
            ) from error
        first.sha256, second.sha256 = hashes or hashing
    return found


def _sha256(data: object) -> str:
    if not isinstance(data, str | os.PathLike) or not Path(data).is_file():
        return ""
    with reading(Path(data)):
        return sha256_of(Path(data))


def _compare(
    workshop: Workshop, sources: Sequence[Source], dataset: Dataset, found: Differences, out: Path | None
) -> None:
    paired, keyed = _pair_columns(sources, dataset, found)
    tolerances = _tolerances(dataset.tolerance, [ours.name for ours, _ in paired], found.ignored)
    workshop.steps = len(paired)
    pairs = [
        pair_up(sources, both, Tolerance() if both in keyed else tolerance)
        for both, tolerance in zip(paired, tolerances, strict=True)
    ]
    key = [pairs[paired.index(both)] for both in keyed]
    found.key = [pair.name for pair in key]
    rows, narrowed = load(workshop, sources, pairs, key)
    for source, side in zip(sources, found.sides, strict=True):
        _note(found, ["title_rows"] if source.delimited and source.delimited.notes else [], side.file)
        _note(found, ["empty_rows"] if source.drops_empty else [], side.file)
    counts = [source.rows for source in sources]
    listing = Listing(key, pairs, workshop.folder if out else None)
    # The cells of a key are the same, unless a convention has paired them.
    settled = () if any(map(len, rows.missing)) or any(source.pads for source in sources) else key

    def compared(pair: Pair) -> Cells:
        if pair in narrowed:
            places = np.concatenate(narrowed[pair])
            in_order = Rows([len(places)] * 2, None)
            return compare_cells(pair, in_order, lambda own, a, b: listing.add(pair, places[own], a, b))
        return Cells(pair) if pair in settled else compare_cells(pair, rows, partial(listing.add, pair))

    # The largest go first, so that no thread ends long after the others.
    by_size = sorted(pairs, key=lambda pair: -sum(operand.column.size for operand in pair.operands))
    done = {column.pair: column for column in workshop.each(compared, by_size)}
    columns = [done[pair] for pair in pairs]
    found.paired_rows = rows.paired
    for n, side in enumerate(found.sides):
        side.rows, side.only_rows = counts[n], len(rows.only[n])
        side.repeated_keys, side.missing_keys = rows.repeats[n], len(rows.missing[n])
    for column in columns:
        found.columns.append(_summary(column))
        _note(found, [*column.pair.conventions, *column.conventions], column.pair.name)
    found.terminal_examples = list(listing.examples(rows))
    found.examples = found.terminal_examples if dataset.show_values else []
    if not key and counts[0] == counts[1] and any(column.differing for column in columns):
        try_another_order(workshop, columns, found)
    if out:
        listing.write([side.name for side in found.sides], workshop.folder / "cells.csv", out)


def _note(found: Differences, conventions: Iterable[Convention], place: str) -> None:
    for convention in dict.fromkeys(conventions):
        found.conventions.setdefault(convention, []).append(place)


def _pair_columns(
    sources: Sequence[Source], dataset: Dataset, found: Differences
) -> tuple[list[tuple[Column, Column]], list[tuple[Column, Column]]]:
    """All pairs, and those of the key."""
    ignore, kept, keys = [pattern.casefold() for pattern in dataset.ignore], [], []
    for source, side in zip(sources, found.sides, strict=True):
        columns, numbered = named_columns(source)
        side.columns = len(columns)
        _note(found, ["row_numbers"] if numbered else [], side.file)
        keys.append([_named(name, columns, source) for name in dataset.key])
        ignored = {c.name: None for c in columns if matches(c.name.casefold(), ignore) and c not in keys[-1]}
        kept.append([column for column in columns if column.name not in ignored])
        known = {name.casefold() for name in found.ignored}
        found.ignored += [name for name in ignored if name.casefold() not in known]
    paired = partners(*kept)
    for n, side in enumerate(found.sides):
        used = {both[n] for both in paired}
        side.only_columns = [column.name for column in kept[n] if column not in used]
    keyed = list(dict.fromkeys(zip(keys[0], keys[1], strict=True)))
    if not all(both in paired for both in keyed):
        raise CrosscheckError("the key names columns that differ only in letter case; rename one")
    return paired, keyed


def _named(name: str, columns: Sequence[Column], source: Source) -> Column:
    alike = [c for c in columns if c.name == name] or [
        c for c in columns if c.name.casefold() == name.casefold()
    ]
    if len(alike) != 1:
        raise CrosscheckError(f"{source.name}: {unknown('key column', name, [c.name for c in columns][:40])}")
    return alike[0]


def _tolerances(given: Tolerances, paired: Sequence[str], ignored: Sequence[str]) -> list[Tolerance]:
    folded = Tolerances({name.casefold(): entry for name, entry in given.entries.items()})
    names = [*paired, *ignored]
    for name in given.entries:
        if not is_pattern(name) and name.casefold() not in map(str.casefold, names):
            raise CrosscheckError(f"a tolerance names an {unknown('column', name, names[:40])}")
    return [given.entries.get(name) or folded.get(name.casefold()) or Tolerance() for name in paired]


def _summary(column: Cells) -> ComparedColumn:
    pair = column.pair
    ours, theirs = (operand.column.attributes for operand in pair.operands)
    # One package's formats and lengths say nothing about another's.
    families = {
        SAS if (suffix := r.source.suffix) in SAS else SPSS if suffix in SPSS else suffix
        for r in pair.operands
    }
    shared = [name for name in ours if name in theirs and (len(families) == 1 or "label" in name)]
    return ComparedColumn(
        name=pair.name,
        differing=column.differing,
        tolerated=column.tolerated,
        largest=f"{column.largest:.3g}" if column.largest else "",
        tolerance=pair.tolerance.description if pair.kind == "number" else "none",
        types=pair.types,
        attributes={name: (ours[name], theirs[name]) for name in shared if ours[name] != theirs[name]},
    )
