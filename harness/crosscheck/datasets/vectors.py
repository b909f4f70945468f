"""Small steps on Arrow's columns that the comparison takes in many places."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_numpy, packed, strings, to_numpy

Places = Vector | slice  # of some rows
TEXT = pa.large_string()  # one column may pass 2 GB
VIEWS = pa.string_view()  # 16 bytes a cell, so rows are picked as quickly as numbers, and no text is copied
RUN = 1 << 16  # rows that fit the processor's cache, and outweigh the cost of a call


def string(text: str | None) -> pa.Scalar:
    return strings([text]).cast(TEXT)[0]


def bytes_of(cells: pa.Array) -> tuple[Vector, Vector]:
    """Where each cell starts and the last one ends, and the bytes that these offsets point into."""
    _, offsets, data = cells.buffers()
    if not len(cells):
        return np.zeros(1, np.int64), np.empty(0, "u1")
    width = np.int64 if cells.type == TEXT else np.int32
    starts = np.frombuffer(offsets, width, cells.offset + len(cells) + 1)[cells.offset :]
    return starts, np.frombuffer(data or b"", "u1", starts[-1])


def lengths(cells: pa.Array) -> Vector:
    return np.diff(bytes_of(cells)[0])


def fullmatch(cells: pa.Array, pattern: str) -> Vector:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def take(array: pa.Array, places: Places) -> pa.Array:
    if isinstance(places, slice):
        return array[places]
    if array.type != VIEWS:
        return array.take(from_numpy(places))
    if not len(places):
        return array[:0]
    bits, views, *texts = array.buffers()  # Arrow itself cannot pick from views
    places = places + array.offset if array.offset else places
    valid = (
        packed(np.frombuffer(bits, "u1").take(places >> 3) >> (places & 7) & 1) if array.null_count else None
    )
    picked = np.frombuffer(views, "V16", array.offset + len(array)).take(places)
    return pa.Array.from_buffers(VIEWS, len(places), [valid, pa.py_buffer(picked.view("u1")), *texts])


def views(cells: pa.Array) -> pa.Array:
    """A view cannot reach past 2 GB, so a longer column is cut up first."""
    if cells.type == TEXT and cells.get_total_buffer_size() >= 2**31 and len(cells) > 1:
        half = len(cells) // 2
        return joined([views(pa.concat_arrays([part])) for part in (cells[:half], cells[half:])])
    return cells.cast(VIEWS)


def spread(texts: pa.Array, places: Vector, rows: int) -> pa.Array:
    """`texts` at `places`, and null in the other rows."""
    source = np.full(rows, -1)
    source[places] = np.arange(len(places))
    return texts.take(from_numpy(source, source >= 0))


def joined(chunks: Sequence[pa.Array]) -> pa.Array:
    return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)


def distinct(*chunks: pa.Array) -> tuple[pa.Array, Vector]:
    """Each different cell once, and which of them each row has."""
    coded = pc.dictionary_encode(pa.chunked_array(chunks), null_encoding="encode").chunks
    if not coded:
        return chunks[0], np.empty(0, np.int32)
    return coded[-1].dictionary, to_numpy(joined([chunk.indices for chunk in coded]), np.int32)
