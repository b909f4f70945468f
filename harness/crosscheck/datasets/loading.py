"""Parse the delimited files among two sources, and pair the rows."""

from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import partial, reduce
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.blocks import Untidy, count_blocks
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.conversions import Vector, to_numpy
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.keys import Key, key_of
from crosscheck.datasets.lines import Lines
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.parsed import Readers, fits_in_memory, parse
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.source import Source
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import joined, take
from crosscheck.datasets.workshop import Workshop

# For a pair of columns that holds only some rows, side by side: the first side's places of those, in runs.
Narrowed = dict[Pair, list[Vector]]


def load(
    workshop: Workshop, sources: Sequence[Source], pairs: Sequence[Pair], key: Sequence[Pair]
) -> tuple[Rows, Narrowed]:
    files = {n: source.delimited for n, source in enumerate(sources) if source.delimited}
    others = [pair for pair in pairs if pair not in key]
    workshop.steps += len(key) + sum(map(count_blocks, files.values()))
    if key and sum(map(fits_in_memory, files.values())) == 2 and _is_mostly_free_text(others):
        workshop.steps += count_blocks(files[0])
        with suppress(Untidy):  # the plain way copes with it, or names the fault
            return _in_step(workshop, sources, [*files.values()], pairs, key)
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
    return Rows(counts, reduce(Key.then, workshop.each(key_of, key)) if key else None)


def _is_mostly_free_text(pairs: Sequence[Pair]) -> bool:
    firsts = [pair.operands[0] for pair in pairs]
    sizes = [sum(map(len, operand.column.sample)) for operand in firsts]
    free = [operand.kind == "text" and not operand.writing.coded for operand in firsts]
    return 2 * sum(compress(sizes, free)) > sum(sizes)


def _in_step(
    workshop: Workshop,
    sources: Sequence[Source],
    files: Sequence[Delimited],
    pairs: Sequence[Pair],
    key: Sequence[Pair],
) -> tuple[Rows, Narrowed]:
    """Pair the rows first, and then fetch the text of the second file in the order of the first."""
    texts = [pair for pair in pairs if pair.kind == "text" and pair not in key]
    others = [pair for pair in pairs if pair.kind != "text" or pair in key]
    numbers = [[pair.operands[n].column.number for pair in texts] for n in (0, 1)]
    with closing(Lines(files[0], numbers[0])) as first, closing(Lines(files[1], numbers[1])) as second:
        for n, lines in enumerate((first, second)):
            sources[n].table = lines.parse(workshop, _readers(others, n))
        rows = _paired(workshop, sources, key)
        if any(map(len, rows.missing)):  # such a row may be empty, and is then left out
            raise Untidy
        narrowed = {pair: [np.empty(0, np.intp)] for pair in texts}
        for places, unlike in workshop.each(partial(_unlike_texts, first, second, rows), first.runs):
            for n, both in unlike.items():
                narrowed[texts[n]].append(places)
                for side, values in enumerate(both):
                    sources[side].table.keep(numbers[side][n], values)
    return rows, narrowed


def _unlike_texts(
    first: Lines, second: Lines, rows: Rows, run: slice
) -> tuple[Vector, dict[int, list[Values]]]:
    """The rows of this run that may differ, and both sides' cells in each text column that may."""
    ours, theirs = rows.among(run.start, run.stop - run.start)
    places = np.arange(run.start, run.stop)[ours]
    unparsed = [first.unparsed(places), second.unparsed(np.r_[theirs])]
    if first.is_laid_out_like(second) and (same := to_numpy(pc.equal(*unparsed))).any():
        rest = np.flatnonzero(~same)
        places, unparsed = places[rest], [take(own, rest) for own in unparsed]
    columns = zip(first.texts(unparsed[0]), second.texts(unparsed[1]), strict=True) if len(places) else ()
    return places, {
        n: [Values(joined(a.chunks)), Values(joined(b.chunks))]
        for n, (a, b) in enumerate(columns)
        if not a.equals(b)
    }
