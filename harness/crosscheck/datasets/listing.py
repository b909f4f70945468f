"""The keys and values behind the counts: a few examples, or every differing cell in a file."""

import mmap
import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.common.outputs import check_outputs, write_table
from crosscheck.datasets.columns import Pair
from crosscheck.datasets.conversions import Vector, from_numpy, strings, to_numpy
from crosscheck.datasets.rows import Rows
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import TEXT, bytes_of, fullmatch, string
from crosscheck.record.datasets import Example

_KIND = "list of differing cells"
_EXAMPLES = 3
_COLUMNS_WITH_EXAMPLES = 20
_LONGEST_EXAMPLE = 200


def check_out(out: Path, inputs: Sequence[object]) -> None:
    check_outputs({_KIND: out}, [Path(path) for path in inputs if isinstance(path, str | os.PathLike)])


class Listing:
    """If there is a `folder`, each column's differing cells are gathered there for `write`."""

    def __init__(self, key: Sequence[Pair], pairs: Sequence[Pair], folder: Path | None) -> None:
        self._key = key
        self._parts = {pair: folder / f"cells{n}" for n, pair in enumerate(pairs)} if folder else {}
        self._examples: dict[Pair, list[tuple[int, str, str]]] = {pair: [] for pair in pairs}

    def add(self, pair: Pair, places: Vector, *both: Values) -> None:
        if wanted := min(len(places), _EXAMPLES - len(self._examples[pair])):
            shown = (_shown(pair, side, values[:wanted]) for side, values in enumerate(both))
            self._examples[pair] += zip(places[:wanted].tolist(), *shown, strict=True)
        if pair in self._parts:
            cells = [operand.texts(values) for operand, values in zip(pair.operands, both, strict=True)]
            keys = self._key_texts(0, self._first_keys, places)
            with self._parts[pair].open("ab") as stream:
                stream.write(_lines([*keys, strings([pair.name]), *cells]))

    def examples(self, rows: Rows) -> Iterator[Example]:
        kinds: dict[Literal["only", "repeated", "missing"], list[Vector]]
        kinds = {"only": rows.only, "repeated": rows.repeated, "missing": rows.missing}
        cells = [entry for entry in self._examples.items() if entry[1]][:_COLUMNS_WITH_EXAMPLES]
        shown = [[place for _, found in cells for place, _, _ in found], []]
        columns = {0: self._first_keys} if cells and self._parts else {}  # `add` has read them whole
        for side in 0, 1:
            shown[side] += [place for places in kinds.values() for place in places[side][:_EXAMPLES]]
            if not shown[side]:
                continue
            if side not in columns:
                columns[side] = self._keys(side, max(shown[side]) + 1)
            for kind, places in kinds.items():
                keys = self._short_keys(side, columns[side], places[side][:_EXAMPLES])
                yield from (Example(kind, key, side=side) for key in keys)
        for pair, found in cells:
            keys = self._short_keys(0, columns[0], np.array([place for place, _, _ in found]))
            for key, (_, ours, theirs) in zip(keys, found, strict=True):
                yield Example("cell", key, pair.name, (ours, theirs))

    def write(self, names: Sequence[str], whole: Path, out: Path) -> None:
        """The keys, `column` and both values, column by column. A missing value is an empty cell."""
        heading = [*([pair.name for pair in self._key] or ["row"]), "column", *names]
        with whole.open("w+b") as stream:
            stream.write(_lines([strings([name]) for name in heading]))
            for part in filter(Path.exists, self._parts.values()):
                with part.open("rb") as lines:
                    shutil.copyfileobj(lines, stream)
                part.unlink()
            stream.flush()
            # It may not fit in memory.
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
                write_table(out, cast(bytes, content), _KIND)

    @cached_property
    def _first_keys(self) -> list[Values]:
        return self._keys(0)

    def _keys(self, side: int, rows: float = np.inf) -> list[Values]:
        return [pair.operands[side].values(rows) for pair in self._key]

    def _key_texts(self, side: int, columns: Sequence[Values], places: Vector) -> list[pa.Array]:
        texts = [pair.operands[side].texts(c[places]) for pair, c in zip(self._key, columns, strict=True)]
        return texts or [from_numpy(places + 1).cast(TEXT)]

    def _short_keys(self, side: int, columns: Sequence[Values], places: Vector) -> Iterator[list[str]]:
        for key in zip(*(texts.to_pylist() for texts in self._key_texts(side, columns, places)), strict=True):
            yield [(part or "")[:_LONGEST_EXAMPLE] for part in key]


def _shown(pair: Pair, side: int, values: Values) -> list[str]:
    """Quotation marks show blanks, and tell text from a number."""
    mark = '"' if pair.kind == "text" else ""
    texts = pair.operands[side].texts(values).to_pylist()
    return ["missing" if text is None else f"{mark}{text[:_LONGEST_EXAMPLE]}{mark}" for text in texts]


def _lines(columns: Sequence[pa.Array]) -> memoryview:
    """As CSV, where a column of one cell stands in every row. Arrow's writer would quote every cell."""
    first, *others = (_field(texts.cast(TEXT)) for texts in columns)
    cells = (texts[0] if len(texts) == 1 else texts for texts in others)
    lines = pc.binary_join_element_wise(first, *cells, string(","), null_handling="replace")
    return bytes_of(pc.binary_join_element_wise(lines, string(""), string("\n")))[1].data


def _field(texts: pa.Array) -> pa.Array:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    formula = to_numpy(pc.match_substring_regex(texts, r"^[-=+@\t\r]"))
    if formula.any():
        formula &= ~fullmatch(texts, r"[-+](?:(?i:inf)|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
        texts = _wrapped(texts, formula, "'", "")
    if (needs_quotes := to_numpy(pc.match_substring_regex(texts, '^$|[,"\r\n]'))).any():
        texts = _wrapped(pc.replace_substring(texts, '"', '""'), needs_quotes, '"', '"')
    return texts


def _wrapped(texts: pa.Array, which: Vector, before: str, after: str) -> pa.Array:
    wrapped = pc.binary_join_element_wise(string(before), texts, string(after), string(""))
    return pc.if_else(from_numpy(which), wrapped, texts)
