"""Small steps on Arrow's columns that the comparison takes in many places."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_bytes, from_numpy, is_valid, strings, to_numpy

Places = Vector | slice  # of some rows
TEXT = pa.large_string()  # one column may pass 2 GB
PLAIN = (pa.string(), TEXT)
VIEWS = pa.string_view()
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
    offsets = bytes_of(cells)[0]
    return offsets[1:] - offsets[:-1]


def fullmatch(cells: pa.Array, pattern: str) -> Vector:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def take(array: pa.Array, places: Places) -> pa.Array:
    if not isinstance(places, slice):
        return _take_views(array, places) if array.type == VIEWS else array.take(from_numpy(places))
    cut = array[places]
    # Arrow's casts of a slice of text spend time on all the rows before it too.
    return from_bytes(*bytes_of(cut), is_valid(cut)) if cut.offset and cut.type in PLAIN else cut


def viewed(cells: pa.Array) -> pa.Array:
    """Plain text as views, which are joined and shuffled while the letters stay where they are."""
    return cells.cast(VIEWS) if cells.type in PLAIN and bytes_of(cells)[0][-1] < 2**31 else cells


def _take_views(cells: pa.Array, places: Vector) -> pa.Array:
    """Arrow cannot."""
    bits, views, *letters = cells.buffers()
    taken = np.frombuffer(views, "V16", cells.offset + len(cells))[cells.offset :].take(places)
    valid = None
    if cells.null_count:
        flags = pa.Array.from_buffers(pa.bool_(), len(cells), [None, bits], offset=cells.offset)
        valid = take(flags, places).buffers()[1]
    return pa.Array.from_buffers(VIEWS, len(places), [valid, pa.py_buffer(taken), *letters])


def spread(texts: pa.Array, places: Vector, rows: int) -> pa.Array:
    """`texts` at `places`, and null in the other rows."""
    source = np.full(rows, -1)
    source[places] = np.arange(len(places))
    return texts.take(from_numpy(source, source >= 0))


def joined(chunks: Sequence[pa.Array]) -> pa.Array:
    try:
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    except (pa.ArrowInvalid, pa.ArrowCapacityError):  # text of several types, or past 2 GB
        return pa.concat_arrays([chunk.cast(TEXT) for chunk in chunks])


def of_one_type(a: pa.Array, b: pa.Array) -> list[pa.Array]:
    """Two columns of text. If both are a few codes, a text gets the same code in each."""
    if all(pa.types.is_dictionary(one.type) and len(one.dictionary) <= len(one) for one in (a, b)):
        both = joined([a, b])
        return [both[: len(a)], both[len(a) :]]
    a = viewed(a) if b.type == VIEWS else a
    is_alike = a.type == b.type and a.type in (*PLAIN, VIEWS)
    return [a, b] if is_alike else [a.cast(TEXT), b.cast(TEXT)]


def distinct(*chunks: pa.Array) -> tuple[pa.Array, Vector]:
    """Each different cell once, and which of them each row has."""
    coded = pc.dictionary_encode(pa.chunked_array(chunks), null_encoding="encode").chunks
    if not coded:
        return chunks[0], np.empty(0, np.int32)
    return coded[-1].dictionary, to_numpy(joined([chunk.indices for chunk in coded]), np.int32)
