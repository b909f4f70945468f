"""Digits of a written number that its double does not hold."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_numpy, strings, to_numpy
from crosscheck.datasets.values import LONG, Values
from crosscheck.datasets.vectors import bytes_of, fullmatch, lengths, take
from crosscheck.datasets.written import in_plain_signs

SURE_DIGITS = 15  # no two numbers of so few digits share a double
POWERS = np.array([float(10**n) for n in range(23)])  # all that a double holds exactly


class Digits(NamedTuple):
    fine_from: float  # from here up, a number that its double cuts short keeps its digits
    printed: bool  # whether 0.10000000000000001 is just 0.1 at length
    as_double: bool  # whether 1e23 is the nearest double, and not a one with 23 zeros


def with_digits(values: Values, cells: pa.Array, mark: str, digits: Digits) -> Values:
    """Long integers always keep theirs."""
    fine_from, printed, as_double = digits
    if max(np.fmax.reduce(values.data, initial=0), -np.fmin.reduce(values.data, initial=0)) < fine_from:
        return values
    size = abs(values.data)
    large = (size >= fine_from) & (size < np.inf)
    cells = in_plain_signs(cells, mark)
    doubtful = large & ((size >= LONG) | (lengths(cells) > SURE_DIGITS))
    if printed and doubtful.any():
        doubtful &= ~_is_rounded(cells, size)
    if not len(places := np.flatnonzero(doubtful)):
        return values
    numbers, long = values.data[places], size[places] >= LONG
    texts = pc.utf8_trim_whitespace(pc.replace_substring(take(cells, places), ",", ""))
    own, shortest = figures(texts), figures(from_numpy(numbers).cast(pa.string()))
    kept = (lengths(own) > SURE_DIGITS) & to_numpy(pc.not_equal(own, shortest))
    in_full = long & fullmatch(texts, r"[-+]?\d+(\.\d*)?") if long.any() else long
    if printed and len(finer := np.flatnonzero(kept & ~in_full)):
        counts = lengths(own)[finer].clip(max=99).tolist()
        at_length = [f"{x:.{count - 1}e}" for x, count in zip(numbers[finer].tolist(), counts, strict=True)]
        kept[finer] = to_numpy(pc.not_equal(take(own, finer), figures(strings(at_length))))
    chosen = np.flatnonzero(kept | in_full)
    as_written = pc.replace_substring_regex(take(texts, chosen), r"^\+|\.0*$|(\.\d*[1-9])0+$", r"\1")
    short = long & ~kept & ~in_full
    at_length = [f"{x if as_double else Decimal(repr(x)):.0f}" for x in numbers[short].tolist()]
    return values.keeping(as_written, places[chosen]).keeping(strings(at_length), places[short])


def _is_rounded(cells: pa.Array, size: Vector) -> Vector:
    """Which cells surely are their double, rounded to their decimals. Printing each would take far longer.

    Up to 17 digits, texts that share a double differ in their last two, so only those are looked at.
    """
    offsets, data = bytes_of(cells)
    point = to_numpy(pc.find_substring(cells, "."), np.int64, -1)
    decimals = lengths(cells) - point - 1
    tens, units = (data.take(offsets[1:] - back, mode="clip") - ord("0") for back in (2, 1))
    scaled, error = _exact_product(size, POWERS.take(decimals, mode="clip"))
    whole = np.rint(scaled)
    rest = (whole.astype(np.int64) - tens * 10 - units) % 100 + (scaled - whole + error)
    sure: Vector = abs(rest - 100 * np.rint(rest / 100)) < 0.499
    sure &= (point >= 0) & (decimals < len(POWERS)) & (tens < 10) & (units < 10) & (scaled < 1e17)
    exponents = np.flatnonzero(data[offsets[0] :] > ord("9")) + offsets[0]
    sure[np.searchsorted(offsets, exponents, "right") - 1] = False
    return sure


def _exact_product(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    """The product, and what its rounding lost (Dekker, 1971)."""
    a_high, b_high = (split - (split - x) for x in (a, b) for split in [x * (2**27 + 1)])
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def figures(numbers: pa.Array) -> pa.Array:
    """The significant digits of numbers: 125 for -0.01250e3."""
    offsets, data = bytes_of(numbers)
    if ((data[offsets[0] :] | 0x20) == ord("e")).any():
        numbers = pc.list_element(
            pc.split_pattern(pc.ascii_lower(numbers), "e"), from_numpy(np.zeros(1, int))[0]
        )
    return pc.ascii_trim(pc.replace_substring(numbers, ".", ""), "+-0")
