"""Parse a delimited file. Its values stay in memory or, if they are many, go to the private folder."""

import pickle
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from crosscheck.datasets.delimited import Delimited
from crosscheck.datasets.layout import LONGEST_LINE
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import Vector, bytes_of, is_valid, lengths, to_numpy

MOST_IN_MEMORY = 1 << 29  # bytes of a file
_PART_ROWS, _PART_BLOCKS = 1 << 15, 32  # a part ends at the first of these


class Parsed:
    """`readers` say, by a column's number, what its text stands for. Other columns are not kept."""

    def __init__(
        self,
        file: Delimited,
        readers: Mapping[int, Callable[[pa.Array], Values]],
        step: Callable[[int], None],
    ) -> None:
        self._stem = file.spare if file.path.stat().st_size > MOST_IN_MEMORY else None
        self._runs: dict[int, list[Values]] = {number: [] for number in readers}
        empty = [np.zeros(0, bool)]
        for part in parts(file, step):
            empty.append(_empty_rows(part))
            for number, read in readers.items():
                self._keep(number, read(part[number]))
        self.empty, self._parts = np.concatenate(empty), len(empty) - 1
        self.num_rows = len(self.empty)

    def runs(self, number: int) -> list[Values]:
        if not self._stem or not self._parts:
            return self._runs[number]
        with _spill(self._stem, number).open("rb") as stream:
            return [pickle.load(stream) for _ in range(self._parts)]

    def _keep(self, number: int, values: Values) -> None:
        if not self._stem:
            self._runs[number].append(values)
            return
        with _spill(self._stem, number).open("ab") as stream:
            pickle.dump(values, stream, pickle.HIGHEST_PROTOCOL)


def _spill(stem: Path, number: int) -> Path:
    return stem.with_suffix(f".{number}")


def parts(file: Delimited, step: Callable[[int], None] = lambda blocks: None) -> Iterator[list[pa.Array]]:
    """Some rows at a time, as a list of columns. Empty text stays, and only a bare NA can be null."""
    batches, part = _batches(file), None
    while some := _next_batches(batches):
        part = [column.chunk(0) for column in pa.Table.from_batches(some).combine_chunks().columns]
        step(len(some))
        del some
        if any(_is_suspect(cells, file) for cells in part):
            file.check()
        yield part
    if part and _ends_unclosed(file, part[-1][-1].as_buffer()):
        file.check()


def _next_batches(batches: Iterator[pa.RecordBatch]) -> list[pa.RecordBatch]:
    some: list[pa.RecordBatch] = []
    while len(some) < _PART_BLOCKS and sum(map(len, some)) < _PART_ROWS and (batch := next(batches, None)):
        some.append(batch)
    return some


def _batches(file: Delimited) -> Iterator[pa.RecordBatch]:
    """None is without rows. After a line of blanks, they go on from a copy that has none."""
    given = 0
    while True:
        read = 0
        try:
            for batch in _read(file):
                read += len(batch)
                if read > given:
                    yield batch[len(batch) - (read - given) :]
                    given = read
        except pa.ArrowInvalid:
            file.check()
            file.tidy_up()
        else:
            return


def _read(file: Delimited) -> Iterator[pa.RecordBatch]:
    start, names = file.layout.start(file.path), [str(n) for n in range(len(file.names))]
    if start == file.path.stat().st_size:
        return
    with pa.OSFile(str(file.path)) as stream:
        stream.seek(start)
        yield from pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, block_size=LONGEST_LINE, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=file.layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=len(names) > 1,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=file.na_is_missing,
                quoted_strings_can_be_null=False,
            ),
        )


def _is_suspect(cells: pa.Array, file: Delimited) -> bool:
    """Whether a cell may be no UTF-8, or hold rows that a stray quotation mark has swallowed."""
    _, data = bytes_of(cells)
    if data.view(np.int8).min(initial=127) > ord("\r"):
        return False
    try:
        cells.validate(full=True)
    except pa.ArrowInvalid:
        return True
    if not ((data == ord("\n")) | (data == ord("\r"))).any():
        return False
    long = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
    separators = to_numpy(pc.count_substring(long, file.layout.separator), np.int64)
    return bool((separators >= len(file.names) - 1).any())


def _ends_unclosed(file: Delimited, last: "pa.Buffer | None") -> bool:
    """Arrow closes a quotation mark at the end of the file."""
    ending = b'"' + bytes(last or b"").replace(b'"', b'""')
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - len(ending)))
        return stream.read() == ending


def _empty_rows(columns: list[pa.Array]) -> Vector:
    empty = np.ones(len(columns[0]), bool)
    for cells in columns:
        if empty.any():
            empty &= (lengths(cells) == 0) & is_valid(cells)
    return empty
