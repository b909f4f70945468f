"""What the text in a CSV file or a workbook stands for. Dates are in dates.py."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets import dates
from crosscheck.datasets.conversions import Vector, from_bytes, from_numpy, is_valid, strings, to_numpy
from crosscheck.datasets.source import Kind
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import bytes_of, fullmatch, take
from crosscheck.read.dialect import decimal_marks
from crosscheck.read.numbers import MISSING

_SPECIAL = r"\.[A-Za-z_]"  # SAS's and Stata's special missing values
_CELLS_TRIED = 40
_NO_VALUE = strings(sorted({*MISSING, "nat"}))
_LOGICALS = strings(["false", "true", "0", "1"])
_LOOKS_LIKE_NUMBER = re.compile(
    r"\s*[-+−]?(?!0\d)(?=[.,]?\d)(?:\d*|\d{1,3}(?:[.,]\d{3})+)(?:[.,]\d*)?(?:[eE][-+−]?\d+)?\s*|[-+]?[iI]nf"
)
# 007 is a code. With no known mark, 1,234 may be either of two numbers.
_NUMBER = r"(?:(?:-\d+|\+?(?:0|[1-9]\d*))(?:\.\d*)?|[-+]?\.\d+)(?:[eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
_GROUPED = {True: r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", False: r"[-+]?[1-9]\d{0,2}(,\d{3}){2,}"}


def filled(sample: Sequence[str]) -> list[str]:
    return [
        c
        for c in dict.fromkeys(sample)
        if c.strip().lower() not in MISSING and not (c[0] == "." and re.fullmatch(_SPECIAL, c))
    ]


def guess_kind(sample: Sequence[str]) -> Kind | None:
    """What a column's first cells all are. None if they are all missing."""
    cells = filled(sample)
    if not cells:
        return None
    if all(map(_LOOKS_LIKE_NUMBER.fullmatch, cells)):
        return "number"
    if all(cell.lower() in ("true", "false") for cell in cells):
        return "logical"
    if all(map(dates.is_time, cells)):
        return "time"
    return "date" if dates.spellings(cells) else "text"


def decimal_mark(sample: Sequence[str], file_marks: set[str]) -> str:
    """Empty if nothing proves one."""
    marks = (len(file_marks) > 1 and decimal_marks(filled(sample)[:_CELLS_TRIED])) or file_marks
    return min(marks) if len(marks) == 1 else ""


def as_numbers(cells: pa.Array, mark: str) -> Vector:
    """NaN for a cell that is none."""
    cells = in_plain_signs(cells, mark)
    offsets, data = bytes_of(cells)
    if not len(data):
        return np.full(len(cells), np.nan)
    # A pattern takes three times as long as the cast, so it is kept for cells that start oddly.
    size, first = offsets[1:] - offsets[:-1], data.take(offsets[:-1], mode="clip")
    plain = (first - ord("-") <= ord("9") - ord("-")) & (size > (first < ord("0"))) & is_valid(cells)
    zeros = np.flatnonzero((first == ord("0")) & (size > 1))
    plain[zeros[data[offsets[zeros] + 1] - ord("0") < 10]] = False
    try:
        numbers = np.frombuffer(
            from_bytes(offsets, data, plain).cast(pa.float64()).buffers()[1], count=len(cells)
        )
        numbers[odd := np.flatnonzero(~plain)] = np.nan
        odd = odd[size[odd] > 1]
    except pa.ArrowInvalid:
        numbers, odd = np.full(len(cells), np.nan), np.flatnonzero(size)
    if len(odd):
        texts = pc.utf8_trim_whitespace(take(cells, odd))
        good = fullmatch(texts, f"{_NUMBER}|{_GROUPED[bool(mark)]}")
        bare = pc.replace_substring(texts.filter(from_numpy(good)), ",", "")
        numbers[odd[good]] = to_numpy(bare.cast(pa.float64()), np.float64)
    # 12E345 is not infinity, nor 1e-400 zero.
    if len(extreme := np.flatnonzero(((numbers == 0) | np.isinf(numbers)) & (size > 4))):
        numbers[extreme[fullmatch(take(cells, extreme), r"[^eE]*[1-9].*|.*\.0{300}.*[1-9].*")]] = np.nan
    return numbers


def in_plain_signs(cells: pa.Array, mark: str) -> pa.Array:
    """With a hyphen for a typeset minus, which Nordic spreadsheets write, and a decimal point."""
    offsets, data = bytes_of(cells)
    if data[offsets[0] :].max(initial=0) > 127:
        offsets, data = bytes_of(cells := pc.replace_substring(cells, "−", "-"))
    if mark != ",":
        return cells
    # Commas and points change places. They differ in one bit.
    data = data[offsets[0] :]
    return from_bytes(offsets - offsets[0], data ^ ((data | 2) == ord(".")) * np.uint8(2), is_valid(cells))


def as_logicals(cells: pa.Array) -> Vector:
    return to_numpy(pc.index_in(_words(cells), _LOGICALS), np.float64, np.nan) % 2


def _words(cells: pa.Array) -> pa.Array:
    return pc.ascii_lower(pc.ascii_trim(cells, " "))


def with_remainders(data: Vector, cells: pa.Array, missing_words: bool) -> Values:
    """A cell that gave no value keeps its text, unless that only says that it is missing."""
    offsets, places = bytes_of(cells)[0], np.flatnonzero(np.isnan(data))
    places = places[offsets[places + 1] > offsets[places]]
    if len(places) and missing_words:
        places = places[~to_numpy(pc.is_in(_words(take(cells, places)), _NO_VALUE))]
    if not len(places):
        return Values(data)
    texts = take(cells, places)
    return Values(data).keeping(
        pc.if_else(from_numpy(fullmatch(texts, _SPECIAL)), pc.ascii_upper(texts), texts), places
    )
