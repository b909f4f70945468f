"""Between Arrow and NumPy. pyarrow's own conversions import pandas, which outlasts most comparisons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

Vector = np.ndarray[Any, np.dtype[Any]]
Places = Vector | slice  # of some rows
TEXT = pa.large_string()  # one column may pass 2 GB
VIEWS = pa.string_view()  # 16 bytes a cell, so rows are picked as quickly as numbers, and no text is copied
RUN = 1 << 16  # rows that fit the processor's cache, and outweigh the cost of a call


def from_numpy(values: Vector, valid: Vector | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view("u1"))
    validity = None if valid is None else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array, dtype: DTypeLike = bool, missing: float = 0) -> Vector:
    """Numbers or logicals, with `missing` for null. It may share the array's memory."""
    if not len(array):
        return np.empty(0, dtype)
    if dtype is bool:
        values = _flags(array.buffers()[1], array)
    else:
        array = array.cast(pa.from_numpy_dtype(dtype), safe=False)
        values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(is_valid(array), values, values.dtype.type(missing)) if array.null_count else values


def is_valid(array: pa.Array) -> Vector:
    return _flags(array.buffers()[0], array) if array.null_count else np.ones(len(array), bool)


def _bits(flags: Vector) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _flags(bits: pa.Buffer, array: pa.Array) -> Vector:
    start, skipped = divmod(array.offset, 8)
    unpacked = np.unpackbits(np.frombuffer(bits, "u1")[start:], count=skipped + len(array), bitorder="little")
    return unpacked[skipped:].view(bool)


def strings(texts: Sequence[str | None]) -> pa.Array:
    encoded = [(text or "").encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    valid = np.array([text is not None for text in texts], bool)
    return from_bytes(offsets, np.frombuffer(b"".join(encoded), "u1"), valid)


def string(text: str | None) -> pa.Scalar:
    return strings([text])[0]


def bytes_of(cells: pa.Array) -> tuple[Vector, Vector]:
    """Where each cell starts and the last one ends, and the bytes that these offsets point into."""
    _, offsets, data = cells.buffers()
    if not len(cells):
        return np.zeros(1, np.int64), np.empty(0, "u1")
    width = np.int64 if cells.type == TEXT else np.int32
    starts = np.frombuffer(offsets, width, cells.offset + len(cells) + 1)[cells.offset :]
    return starts, np.frombuffer(data or b"", "u1", starts[-1])


def from_bytes(offsets: Vector, data: Vector, valid: Vector) -> pa.Array:
    buffers = [_bits(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT if offsets.itemsize == 8 else pa.string(), len(valid), buffers)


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
        _bits(np.frombuffer(bits, "u1").take(places >> 3) >> (places & 7) & 1) if array.null_count else None
    )
    picked = np.frombuffer(views, "V16", array.offset + len(array)).take(places)
    return pa.Array.from_buffers(VIEWS, len(places), [valid, pa.py_buffer(picked.view("u1")), *texts])


def views(cells: pa.Array) -> pa.Array:
    if (
        cells.type == TEXT and cells.get_total_buffer_size() >= 2**31 and len(cells) > 1
    ):  # past a view's reach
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
