"""Dates and times that are written as text."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crosscheck.datasets.conversions import Vector, from_bytes, is_valid, strings, to_numpy
from crosscheck.datasets.values import DAY, MOMENT, SECOND, moments
from crosscheck.datasets.vectors import bytes_of, distinct, lengths

ISO = "Y[-/]m[-/]d"
_SPELLINGS = ("dbY", "d-b-Y", "d b Y", "b d, Y", r"d\.m\.Y", "m/d/Y", "d/m/Y", "d-m-Y", "m-d-Y")
_FIELDS = {
    "Y": r"(?P<year>\d{4})",
    "m": r"(?P<month>\d\d?)",
    "b": "(?P<month>[A-Za-z]{3})",
    "d": r"(?P<day>\d\d?)",
}
_TIME = r"(?P<hour>\d{1,9}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.(?P<fraction>\d{1,6})0*)?)?"
_ZONE = r" ?(?:Z|UTC|(?P<sign>[-+])(?P<zone_hour>\d\d)(?::?(?P<zone_minute>\d\d))?)"
_CLOCK = f"(?:[ T:]{_TIME}(?: (?P<half>[AaPp])[Mm])?(?:{_ZONE})?)?"
_MONTHS = strings(
    [*"jan feb mar apr may jun jul aug sep oct nov dec".split()]  # noqa: SIM905
    + [f"{month:{width}}" for width in ("", "02") for month in range(1, 13)]
)


def is_time(cell: str) -> bool:
    return bool(re.fullmatch(_TIME, cell))


def spellings(cells: Sequence[str]) -> list[str]:
    """Those that read all of these cells: two for 01/02/2020."""
    if all(map(re.compile(_day(ISO) + _CLOCK).fullmatch, cells)):
        return [ISO]
    if not re.match(r".{0,8}\d{4}(?!\d)", cells[0]):
        return []
    alike = [spelling for spelling in _SPELLINGS if re.match(_day(spelling), cells[0])]
    return [spelling for spelling in alike if not np.isnat(as_moments(strings(cells), spelling)).any()]


def _day(spelling: str) -> str:
    return "".join(_FIELDS.get(letter, letter) for letter in spelling)


def as_moments(cells: pa.Array, spelling: str) -> Vector:
    """In UTC, if they name a zone."""
    if spelling == ISO:
        size = lengths(cells)
        # Arrow reads the plainest at once. It would also read a bare hour, which is 13 long.
        if (size != 13).all():
            try:
                filled = from_bytes(*bytes_of(cells), is_valid(cells) & (size > 1))
                counts = filled.cast(pa.timestamp("us"))
                return moments(to_numpy(counts, np.int64), is_valid(counts))
            except pa.ArrowInvalid:
                pass
    texts, which = distinct(cells)
    fields = _fields(texts, _day(spelling) + _CLOCK)
    number = pc.index_in(pc.ascii_lower(fields["month"]), _MONTHS)
    month = ((_whole(fields["year"]) - 1970) * 12 + to_numpy(number, np.int64) % 12).view("datetime64[M]")
    day = month.astype("datetime64[D]") + (_whole(fields["day"]) - 1).view("timedelta64[D]")
    hour, halved = _whole(fields["hour"]), lengths(fields["half"]) > 0
    afternoon = to_numpy(pc.match_substring(fields["half"], "p", ignore_case=True))
    clock = _microseconds(fields, np.where(halved, hour % 12 + 12 * afternoon, hour))
    valid = is_valid(number) & (day.astype(month.dtype) == month) & (clock <= DAY) & ~(halved & (hour > 12))
    east = (_whole(fields["zone_hour"]) * 60 + _whole(fields["zone_minute"])) * 60 * SECOND
    east *= 1 - 2 * to_numpy(pc.match_substring(fields["sign"], "-"))
    return moments(day.astype(MOMENT).view(np.int64) + clock - east, valid)[which]


def as_seconds(cells: pa.Array) -> Vector:
    texts, which = distinct(cells)
    fields = _fields(texts, _TIME)
    seconds = _microseconds(fields, _whole(fields["hour"])) / SECOND
    return np.where(is_valid(fields["hour"]), seconds, np.nan).take(which)


def _fields(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """Null where the pattern does not match."""
    found = pc.extract_regex(texts, f"^{pattern}$")
    return dict(zip((field.name for field in found.type), found.flatten(), strict=True))


def _whole(digits: pa.Array) -> Vector:
    return to_numpy(pc.utf8_lpad(digits, 1, "0").cast(pa.int64()), np.int64)


def _microseconds(fields: dict[str, pa.Array], hour: Vector) -> Vector:
    seconds = (hour * 60 + _whole(fields["minute"])) * 60 + _whole(fields["second"])
    microseconds: Vector = seconds * SECOND + _whole(pc.utf8_rpad(fields["fraction"], 6, "0"))
    return microseconds
