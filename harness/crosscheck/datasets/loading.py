"""Parse the delimited files among two sources, and pair the rows."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import reduce
from itertools import compress

import pyarrow as pa

from crosscheck.datasets.blocks import Untidy, count_blocks
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.keys import Key, key_of
from crosscheck.datasets.lines import Lines
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.parsed import Columns, Readers, fits_in_memory, parse, values_of
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.source import Source
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import Places, take
from crosscheck.datasets.workshop import Workshop

_DEEPEST_KEY = 8  # columns; to reach a later one takes longer than reading in step saves


def load(workshop: Workshop, sources: Sequence[Source], pairs: Sequence[Pair], key: Sequence[Pair]) -> Rows:
    files = {n: source.delimited for n, source in enumerate(sources) if source.delimited}
    others = [pair for pair in pairs if pair not in key]
    workshop.steps += len(key) + sum(map(count_blocks, files.values()))
    leads = [_leads_with(key, file, n) and fits_in_memory(file) for n, file in files.items()]
    if leads == [True, True] and _is_mostly_free_text(others):
        workshop.steps += sum(map(count_blocks, files.values()))
        with suppress(Untidy):  # the plain way copes with it, or names the fault
            return _in_step(workshop, sources, [*files.values()], key, others)
    for n, file in files.items():
        sources[n].table = parse(workshop, file, _readers(pairs, n))
    drops_empty = bool(key) or sources[0].rows != sources[1].rows  # or else they are rows of missing values
    for n in files:
        sources[n].drops_empty = drops_empty and sources[n].table.empty_rows > 0
    return _paired(workshop, sources, key)


def _readers(pairs: Iterable[Pair], side: int) -> Readers:
    alike: dict[Writing, list[int]] = {}
    for operand in (pair.operands[side] for pair in pairs):
        alike.setdefault(operand.writing, []).append(operand.column.number)
    return alike


def _paired(workshop: Workshop, sources: Sequence[Source], key: Sequence[Pair]) -> Rows:
    pa.default_memory_pool().release_unused()  # what the parser needed
    counts = [source.rows for source in sources]
    workshop.rows = max(counts)
    return Rows(counts, reduce(Key.then, workshop.each(key_of, key)) if key else None)


def _leads_with(key: Sequence[Pair], file: Delimited, side: int) -> bool:
    numbers = [pair.operands[side].column.number for pair in key]
    return bool(key) and max(numbers) < min(_DEEPEST_KEY, len(file.names) - 1)


def _is_mostly_free_text(pairs: Sequence[Pair]) -> bool:
    firsts = [pair.operands[0] for pair in pairs]
    sizes = [sum(map(len, operand.column.sample)) for operand in firsts]
    free = [operand.kind == "text" and not operand.writing.coded for operand in firsts]
    return 2 * sum(compress(sizes, free)) > sum(sizes)


def _in_step(
    workshop: Workshop,
    sources: Sequence[Source],
    files: Sequence[Delimited],
    key: Sequence[Pair],
    others: Sequence[Pair],
) -> Rows:
    """Pair the rows first, and then read those of the second file in the order of the first.

    Text that is the same on both sides then need not be kept.
    """
    first, second = (Lines(workshop, file, _readers(key, n)) for n, file in enumerate(files))
    sources[0].table, sources[1].table = first.heads, second.heads
    rows = _paired(workshop, sources, key)
    if any(map(len, rows.missing)):  # such a row may be empty, and is then left out
        raise Untidy

    def read_paired(run: slice) -> tuple[Columns, Columns]:
        ours, theirs = rows.among(run.start, run.stop - run.start)
        return _parts(others, first.table(run), ours, second.table(theirs))

    def read_unpaired(run: slice) -> Columns:
        return values_of(second.table(rows.only[1][run]), _readers(others, 1))

    with closing(second):
        for ours, theirs in workshop.each(read_paired, first.runs(slice(None))):
            first.heads.add(ours)
            second.heads.add(theirs)
        for part in workshop.each(read_unpaired, second.runs(rows.only[1])):
            second.heads.add(part)
    rows.follow_first()
    return rows


def _parts(
    pairs: Sequence[Pair], first: pa.Table, paired: Places, second: pa.Table
) -> tuple[Columns, Columns]:
    """`second` holds the partners of the `paired` rows of `first`."""
    same, unlike = list[Pair](), list[Pair]()
    for pair in pairs:
        a, b = pair.operands
        cells = take(first[a.column.number], paired)
        (same if a.writing == b.writing and cells.equals(second[b.column.number]) else unlike).append(pair)
    ours = values_of(first, _readers([*unlike, *(pair for pair in same if pair.kind != "text")], 0))
    theirs = values_of(second, _readers(unlike, 1))
    blank = Values(pa.nulls(first.num_rows, pa.string()))  # on both sides, in place of text that agrees
    for pair in same:
        a, b = pair.operands
        theirs[b.column.number] = ours.setdefault(a.column.number, blank)[paired]
    return ours, theirs
