"""The values of a delimited file. They stay in memory or, if they are many, go to the private folder."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from crosscheck.datasets.blocks import Untidy, blocks, columns_of
from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import Vector, is_valid, lengths
from crosscheck.datasets.workshop import Workshop

MOST_IN_MEMORY = 1 << 29  # bytes of a file
Readers = Mapping[int, Callable[[pa.Array], Values]]  # by a column's number: what its text stands for


class Parsed:
    def __init__(self, parts: Iterable[tuple[Vector, dict[int, Values]]], stem: Path | None) -> None:
        self._stem, self._runs = stem, dict[int, list[Values]]()
        empty = []
        for empty_rows, columns in parts:
            for number, values in columns.items():
                if stem:
                    with stem.with_suffix(f".{number}").open("ab" if empty else "wb") as stream:
                        pickle.dump(values, stream, pickle.HIGHEST_PROTOCOL)
                else:
                    self._runs.setdefault(number, []).append(values)
            empty.append(empty_rows)
        self.empty, self._parts = np.concatenate([np.zeros(0, bool), *empty]), len(empty)
        self.num_rows = len(self.empty)

    def runs(self, number: int) -> list[Values]:
        if not self._stem or not self._parts:
            return self._runs.get(number, [])
        with self._stem.with_suffix(f".{number}").open("rb") as stream:
            return [pickle.load(stream) for _ in range(self._parts)]


def parse(workshop: Workshop, file: Delimited, readers: Readers) -> Parsed:
    def read(block: memoryview) -> tuple[Vector, dict[int, Values]] | None:
        if not (columns := columns_of(file, block)):
            return None
        return _empty_rows(columns), {number: reader(columns[number]) for number, reader in readers.items()}

    try:
        parts = filter(None, workshop.each(read, blocks(file)))
        return Parsed(parts, file.spare if file.path.stat().st_size > MOST_IN_MEMORY else None)
    except Untidy:
        file.check()
        file.tidy_up()
        return parse(workshop, file, readers)


def _empty_rows(columns: list[pa.Array]) -> Vector:
    empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        empty &= (lengths(cells) == 0) & is_valid(cells)
        if not empty.any():
            break
    return empty
