"""Parse the delimited files among two sources, and pair the rows."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import reduce

import pyarrow as pa

from crosscheck.datasets.blocks import Untidy, count_blocks
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.keys import Key, key_of
from crosscheck.datasets.lines import Lines
from crosscheck.datasets.narrowing import Narrowed, are_most, narrow, worth_narrowing
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.parsed import Readers, fits_in_memory, parse
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.source import Source
from crosscheck.datasets.workshop import Workshop


def load(
    workshop: Workshop, sources: Sequence[Source], pairs: Sequence[Pair], key: Sequence[Pair]
) -> tuple[Rows, Narrowed]:
    files = {n: source.delimited for n, source in enumerate(sources) if source.delimited}
    workshop.steps += 2 * len(key) + sum(map(count_blocks, files.values()))
    both_fit = len(files) == 2 and all(map(fits_in_memory, files.values()))
    if key and both_fit and (exact := worth_narrowing(pairs, key)):
        workshop.steps += count_blocks(files[0])
        with suppress(Untidy):  # the plain way copes with it, or names the fault
            return _in_step(workshop, sources, [*files.values()], pairs, key, exact)
    for n, file in files.items():
        sources[n].table = parse(workshop, file, _readers(pairs, n))
    drops_empty = bool(key) or sources[0].rows != sources[1].rows  # or else they are rows of missing values
    for n in files:
        sources[n].drops_empty = drops_empty and sources[n].table.empty_rows > 0
    return _paired(workshop, sources, key), {}


def _readers(pairs: Iterable[Pair], side: int) -> Readers:
    alike: dict[Writing, list[int]] = {}
    for operand in (pair.operands[side] for pair in pairs):
        alike.setdefault(operand.writing, []).append(operand.column.number)
    return alike


def _paired(workshop: Workshop, sources: Sequence[Source], key: Sequence[Pair]) -> Rows:
    pa.default_memory_pool().release_unused()  # what the parser needed
    counts = [source.rows for source in sources]
    workshop.rows = max(counts)
    return Rows(counts, reduce(Key.then, (key_of(pair, workshop.each) for pair in key)) if key else None)


def _in_step(
    workshop: Workshop,
    sources: Sequence[Source],
    files: Sequence[Delimited],
    pairs: Sequence[Pair],
    key: Sequence[Pair],
    exact: Sequence[Pair],
) -> tuple[Rows, Narrowed]:
    """Pair the rows first, and then parse the `exact` columns only where two partners' bytes differ."""
    ours, theirs = ([pair.operands[n].column.number for pair in exact] for n in (0, 1))
    others, whole_rows = set(pairs) - set(exact), not are_most(exact, pairs)
    with closing(Lines(files[0], ours)) as first, closing(Lines(files[1], theirs)) as second:
        for n, lines in enumerate((first, second)):
            sources[n].table = lines.parse(workshop, _readers(others, n), whole_rows)
        rows = _paired(workshop, sources, key)
        if any(map(len, rows.missing)):  # such a row may be empty, and is then left out
            raise Untidy
        return rows, narrow(workshop, exact, first, second, rows)
