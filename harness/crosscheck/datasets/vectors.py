"""Small steps on Arrow's columns that the comparison takes in many places."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_numpy, strings, to_numpy

Places = Vector | slice  # of some rows
TEXT = pa.large_string()  # one column may pass 2 GB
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
    if isinstance(places, slice):
        return array[places]
    if array.type != VIEWS:
        return array.take(from_numpy(places))
    valid, views, *letters = array.buffers()  # Arrow cannot take from these
    taken = np.frombuffer(views, "V16", array.offset + len(array))[array.offset :].take(places)
    if array.null_count:
        flags = pa.Array.from_buffers(pa.bool_(), len(array), [None, valid], offset=array.offset)
        valid = take(flags, places).buffers()[1]
    return pa.Array.from_buffers(
        VIEWS, len(places), [valid if array.null_count else None, pa.py_buffer(taken), *letters]
    )


def viewed(cells: pa.Array) -> pa.Array:
    """Plain text as views, which are joined and shuffled while the letters stay where they are."""
    fits = cells.type in (pa.string(), TEXT) and bytes_of(cells)[0][-1] < 2**31
    return cells.cast(VIEWS) if fits else cells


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
    return [a, b] if a.type == b.type in (pa.string(), VIEWS) else [a.cast(TEXT), b.cast(TEXT)]


def distinct(*chunks: pa.Array) -> tuple[pa.Array, Vector]:
    """Each different cell once, and which of them each row has."""
    coded = pc.dictionary_encode(pa.chunked_array(chunks), null_encoding="encode").chunks
    if not coded:
        return chunks[0], np.empty(0, np.int32)
    return coded[-1].dictionary, to_numpy(joined([chunk.indices for chunk in coded]), np.int32)
