"""SAS, SPSS and Stata files."""

import mmap
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from crosscheck.common.errors import CrosscheckError
from crosscheck.datasets.conversions import Vector, strings
from crosscheck.datasets.formats import Described, Loaded
from crosscheck.datasets.formats.arrays import DAY, moments, numbers, special_codes

_READERS = {".xpt": "read_xport", ".sas7bdat": "read_sas7bdat", ".dta": "read_dta"}
_FROM_1960, _FROM_1582 = -3653 * DAY, -141428 * DAY
# A column's format says what it counts: (pattern, kind, seconds in its unit). The first match holds.
_SAS_CLOCKS = [
    (
        r"DATETIME|DATEAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|MDYAMPM|NLDATM[A-Z]*|(E|B|IS)8601D[TNZX]",
        "datetime",
        1,
    ),
    (r"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(E|B|IS)8601T[MZ]", "time", 1),
    (
        r"DATE|DAY|DOWNAME|JULIAN|MONNAME|MONTH|MONYY|QTR|YEAR|YYMON|WEEK(DATE|DATX|DAY|U|V|W)|WORDDAT[EX]"
        r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|NLDATE[A-Z]*|EURDF(DD|DE|MY)|(E|B|IS)8601DA",
        "date",
        DAY,
    ),
]
_SPSS_CLOCKS = [
    ("DATETIME|YMDHMS", "datetime", 1),
    ("[DM]?TIME", "time", 1),
    ("[AEJS]?DATE|MOYR|QYR|WKYR", "date", 1),
]
_STATA_CLOCKS = [("%-?tc.*", "datetime", 0.001), ("%-?t?d.*", "date", DAY)]
_CARD = 80  # a transport file is made of records of this many bytes


def read_statistical(path: Path, encoding: str | None) -> Loaded:
    suffix = path.suffix.lower()
    options = {} if suffix == ".xpt" else {"user_missing": True}
    try:
        cells, meta = getattr(pyreadstat, _READERS.get(suffix, "read_sav"))(
            str(path), encoding=encoding, output_format="dict", disable_datetime_conversion=True, **options
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise CrosscheckError(
            f"{path} is not a readable SPSS, SAS or Stata file, or it is cut short: {error}"
        ) from None
    except UnicodeError:
        raise CrosscheckError(f"{path} is not UTF-8; name its encoding, such as cp1252") from None
    first_bytes = _transport_first_bytes(path, meta) if suffix == ".xpt" else {}
    arrays, described = [], []
    for name in meta.column_names:
        column, about = cells.pop(name), _described(suffix, meta, name)
        if meta.readstat_variable_types[name] == "string":
            arrays.append(strings(column))
        else:
            values, about.special_missing = _without_special(column, meta, name, first_bytes.get(name))
            whole = meta.readstat_variable_types[name].startswith("int")
            arrays.append(_typed(values, suffix, about.attributes["format"], whole))
        described.append(about)
    return Loaded(pa.table(arrays, meta.column_names), described)


def _described(suffix: str, meta: Any, name: str) -> Described:
    attributes = {
        "label": meta.column_names_to_labels.get(name) or "",
        "format": (meta.original_variable_types.get(name) or "").removesuffix("."),
        "length": str(meta.variable_storage_width[name]),
    }
    labels = meta.variable_value_labels.get(name, {})
    if suffix not in (".xpt", ".sas7bdat"):
        attributes["value labels"] = Described.spelt(labels)
    return Described(attributes, {code: text for code, text in labels.items() if not isinstance(code, str)})


def _without_special(
    column: Sequence[Any], meta: Any, name: str, first_bytes: Vector | None
) -> tuple[Vector, "pa.Array | None"]:
    if meta.missing_user_values.get(name):  # SAS's .A and Stata's .a arrive as letters among the numbers
        letters = np.array([ord(cell) if isinstance(cell, str) else 0 for cell in column])
        return np.array([None if isinstance(c, str) else c for c in column], float), special_codes(letters)
    values = np.array(column, float)
    if ranges := meta.missing_ranges.get(name):
        declared = np.any([(span["lo"] <= values) & (values <= span["hi"]) for span in ranges], axis=0)
        codes = [
            f"missing {value:.15g}" if is_code else None
            for value, is_code in zip(values, declared, strict=True)
        ]
        return np.where(declared, np.nan, values), strings(codes)
    return values, None if first_bytes is None else special_codes(first_bytes * np.isnan(values))


def _typed(values: Vector, suffix: str, format: str, whole: bool) -> pa.Array:
    is_spss = suffix in (".sav", ".zsav")
    for pattern, kind, unit in (
        _SPSS_CLOCKS if is_spss else _STATA_CLOCKS if suffix == ".dta" else _SAS_CLOCKS
    ):
        if re.fullmatch(rf"(?:{pattern})[\d.]*", format, 0 if suffix == ".dta" else re.IGNORECASE):
            return moments(values * unit, kind, _FROM_1582 if is_spss else _FROM_1960)
    return numbers(values, whole)


def _transport_first_bytes(path: Path, meta: Any) -> dict[str, Vector]:
    """Each cell's first byte, which names a special missing value. ReadStat drops it, and any half row."""
    widths = [meta.variable_storage_width[name] for name in meta.column_names]
    width = sum(widths)
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        header = content.find(b"HEADER RECORD*******OBS")
        start, size = header + _CARD, len(content)
        if content.find(b"HEADER RECORD*******MEMB", start) > 0:
            raise CrosscheckError(f"{path} holds several data sets; write each to a file of its own")
        if header < 0 or size % _CARD or content[start + meta.number_rows * width :].strip(b" \0"):
            raise CrosscheckError(f"{path} is cut short: it ends in the middle of a row")
        end = start + meta.number_rows * width
        return {
            name: np.frombuffer(content[start + offset : end : width], np.uint8)
            for name, offset in zip(meta.column_names, accumulate(widths, initial=0), strict=False)
        }
