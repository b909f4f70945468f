"""How far apart the storing alone may have put one number."""

from functools import cached_property

import numpy as np

from crosscheck.datasets.columns import ROUNDING, Pair
from crosscheck.datasets.conversions import Vector, from_numpy
from crosscheck.datasets.digits import POWERS, SURE_DIGITS, figures
from crosscheck.datasets.vectors import RUN, TEXT, lengths
from crosscheck.record.datasets import Convention
from crosscheck.study.datasets import WORKBOOKS

# Relative to a number's size: the last bit of IBM's floating point, and the 15 digits of a spreadsheet.
_STORAGE: dict[str, tuple[float, Convention]] = {
    ".xpt": (5e-16, "xpt_floats"),
    **dict.fromkeys(WORKBOOKS, (5e-15, "workbook_digits")),
}
# 54.4 may be a program's own rounding, so a CSV's number counts as cut off only if it has this many decimals
# or digits, in a column that reaches the last of these.
_DECIMALS, _DIGITS, _COLUMN_DIGITS = 6, 10, 6
_MOST_FIXED_DECIMALS = 12
_MOST_DIGITS = 17


class Slack:
    def __init__(self, pair: Pair) -> None:
        sources = [operand.source for operand in pair.operands]
        self._storage = [_STORAGE[source.suffix] for source in sources if source.suffix in _STORAGE]
        self._columns = {
            side: pair.operands[side]
            for side, source in enumerate(sources)
            if source.delimited and source.suffix not in WORKBOOKS
        }
        self._asked = pair.tolerance.printed
        self.applies = bool(self._storage or self._columns)
        self.conventions = [convention for _, convention in self._storage]

    def __call__(self, *both: Vector) -> Vector:
        size = np.maximum(*map(abs, both))
        slack = size * max((relative for relative, _ in self._storage), default=0)
        # A CSV's digits are slow to count, so that waits for a cell that they could excuse.
        near = abs(both[0] - both[1]) <= 10.0**-_DECIMALS + size * 10.0 ** (1 - _DIGITS)
        for side, (digits, decimals) in self._printed.items() if self._asked or near.any() else ():
            half = self._half_digit(both[side], digits, decimals)
            slack = np.fmax(slack, half * (1 + 1e-9) + size * 6 * ROUNDING)
            self.conventions = ["printed_digits"]
        # Whole numbers are stored exactly, and two that share a double differ in digits that both files kept.
        exact = (both[0] == np.trunc(both[0])) & (both[1] == np.trunc(both[1])) | (both[0] == both[1])
        return np.where(exact, 0, slack)

    @cached_property
    def _printed(self) -> dict[int, tuple[int, int]]:
        counts = {side: _most_digits(column.values().data) for side, column in self._columns.items()}
        return {
            side: most for side, most in counts.items() if most[0] >= (2 if self._asked else _COLUMN_DIGITS)
        }

    def _half_digit(self, numbers: Vector, digits: int, decimals: int) -> Vector:
        """NaN for a number that does not count as cut off."""
        magnitude = _magnitude(numbers)
        place = magnitude - digits
        if digits < SURE_DIGITS or decimals <= _MOST_FIXED_DECIMALS:  # or else its 0 is no 1e-70 cut off
            place = np.maximum(place, -decimals)
        cut_off = self._asked or (decimals > 0) & (place <= np.maximum(-_DECIMALS, magnitude - _DIGITS))
        return np.where(cut_off, 10.0**place / 2, np.nan)


def _magnitude(numbers: Vector) -> Vector:
    magnitude: Vector = np.floor(np.log10(np.maximum(abs(numbers), 1e-300))) + 1
    return magnitude


def _most_digits(column: Vector) -> tuple[int, int]:
    """Writers drop trailing zeros, so a cell has as many digits and decimals as the most in its column.

    Zero for a column that gives its doubles in full.
    """
    digits = decimals = 0
    for start in range(0, len(column), RUN):
        numbers = column[start : start + RUN]
        numbers = numbers[np.isfinite(numbers) & (numbers != 0)]
        if digits <= SURE_DIGITS:  # those that fit what is known need not be printed
            room = np.minimum(digits - _magnitude(numbers), decimals).astype(int)
            scale = POWERS.take(room, mode="clip")
            numbers = numbers[(room < 0) | (np.rint(numbers * scale) / scale != numbers)]
        counts = lengths(figures(from_numpy(numbers).cast(TEXT)))
        digits = max(digits, int(counts.max(initial=0)))
        decimals = max(decimals, int((counts - _magnitude(numbers)).max(initial=0)))
        if digits == _MOST_DIGITS and decimals > _MOST_FIXED_DECIMALS:
            return 0, 0
    return digits, decimals
