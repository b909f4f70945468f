"""Which column is the time, which names the series and which holds the values. Doubt ends in a question."""

import re
import shlex
from collections.abc import Callable

import numpy as np

from crosscheck import strings

from ..wording import Note
from .dates import is_date, is_part_of_year, is_year, time_fields
from .layout import as_written, step_number, times_across
from .numbers import holds_numbers, is_blank, read_numbers
from .options import ReadingOptions
from .table import DataTable, Text, at_rows, listed
from .vocabulary import ID, KEY, MEASURE, TIME, YEAR, is_label, unit_named, words


def drop_filler(table: DataTable) -> DataTable:
    """Without the unnamed columns that are empty or only count the rows."""
    kept = {name: column for name, column in table.columns.items() if not _is_filler(table, name)}
    return table._replace(columns=kept or table.columns)


def stacked(table: DataTable, reading: ReadingOptions) -> tuple[DataTable, ReadingOptions] | None:
    """A table with its times across the header, turned into one with a row for each time."""
    times = times_across(list(table.columns))
    if not times or (reading.time and table.find(reading.time)):
        return None
    if lettered := step_number(times[0]) is not None and not time_fields(times[0]):  # V1 may hold the ids
        times = times[times[0] == table.find(reading.id or "") or not holds_numbers(table, times[0]) :]
    names, across = list(table.columns), set(times)
    # Unnamed columns between the times hold flags.
    others = [n for at, n in enumerate(names) if n not in across and not (_is_unnamed(n) and at > 1)]
    within_year = is_part_of_year(times[0])
    if within_year and not any(_holds(table, name, is_year) for name in others):
        return None
    if not within_year and any(holds_dates(table, name) or _named_time(table, name) for name in others):
        return None
    others = [n for n in others if is_label(n) or not holds_numbers(table, n) or n == others[0]]
    if lettered and not reading.id and all(holds_numbers(table, name) for name in others):
        return None
    values = np.array(read_numbers(table, times, reading.decimal))
    # A footer leaves one cell under the times, as in ": | not available".
    is_series = np.isfinite(values).any(axis=0) | (np.isinf(values).sum(axis=0) > 1)
    filled = np.flatnonzero(is_series)
    if empty := sum(bool(table.cell(times[0], row)) for row in np.flatnonzero(~is_series).tolist()):
        table.note(Note("no_numbers", count=empty))
    if not len(filled):
        raise table.error("found no numbers under its times")
    rows = np.tile(filled, len(times))
    labels = [str(step_number(name)) if lettered else as_written(name) for name in times]
    if within_year:
        unit = "month" if len(times) == 12 else "quarter"
    else:
        unit = unit_named(times[0]) or {"w": "week", "d": "day"}.get(times[0].rstrip("_1").lower(), "time")
    if not within_year and (corner := [name for name in others if words(name) & TIME]):  # geo\TIME_PERIOD
        reading = reading._replace(id=reading.id or (",".join(corner) if corner[0] == names[0] else None))
    header = Text(np.arange(len(times), dtype=np.int32).repeat(len(filled)), strings(labels))
    long = table._replace(
        columns={name: at_rows(table.columns[name], rows) for name in others}
        | {unit: header, "value": values[:, filled].ravel()},
        place=lambda row: table.place(int(rows[row])),
        written={"value": lambda row: table.cell(times[row // len(filled)], int(rows[row]))},
    )
    return long, reading._replace(wide=False)


def time_columns(table: DataTable, wanted: str | None, option: str = "--time") -> list[str]:
    if wanted:
        return table.require_several(wanted)
    dated = [name for name in table.columns if holds_dates(table, name)]
    if len(dated) > 1:  # one date throughout is that of the download
        dated = [name for name in dated if _count_distinct(table, name) > 1] or dated
    named = [name for name in table.columns if _named_time(table, name) and not words(name) & MEASURE]
    if not dated and (joined := _year_and_part(table, named)):
        return joined
    candidates = dated or named
    if len(candidates) == 1:
        return candidates
    if candidates:
        join = "" if dated else f", or join them, as in {option} {shlex.quote(','.join(candidates[:3]))}"
        raise table.error(f"{listed(candidates)} could each be the time; choose one with {option}{join}")
    if possible := [name for name in list(table.columns)[:50] if _holds(table, name, time_fields)]:
        raise table.error(
            f"found no dates; if one of {listed(possible)} numbers the periods, name it with {option}"
        )
    raise table.error(
        f"found no dates in {listed(list(table.columns))}; add a column of dates such as 2024-03-04, "
        "or of period numbers"
    )


def _year_and_part(table: DataTable, named: list[str]) -> list[str]:
    """Two columns that make one time, known by what they hold or else by their names."""
    names = list(table.columns)[:50]
    parts = [name for name in names if _holds(table, name, is_part_of_year)]
    years = [name for name in named if words(name) & YEAR and not unit_named(name)]
    if len(parts) == 1:
        years = years or [name for name in names if _holds(table, name, is_year)][:1]
    else:
        parts = [name for name in names if unit_named(name) not in (None, "day") and is_label(name)]
        years = years if set(named) <= {*years, *parts} else []
    return years + parts if len(years) == len(parts) == 1 else []


def id_columns(table: DataTable, wanted: str | None, taken: list[str], repeating: bool) -> list[str]:
    if wanted:
        return table.require_several(wanted)
    free = [name for name in table.columns if name not in taken and not holds_dates(table, name)]
    named = [name for name in free if words(name) & ID and is_label(name)]
    if not repeating and len(numeric := {name for name in named if holds_numbers(table, name)}) > 1:
        named = [name for name in named if name not in numeric]  # "store 1" and "store 2" are series
    texts = [name for name in free if repeating and name not in named and not holds_numbers(table, name)]
    texts = [name for name in texts if not words(name) & (MEASURE | TIME)]
    if repeating and len(named + texts) == 1 and len(free) > 1:
        return named + texts
    counts = {name: _count_distinct(table, name) for name in named + texts}
    candidates = [name for name, count in counts.items() if 1 < count <= table.rows / 2]
    if not repeating:
        candidates = [name for name in candidates if words(name) & KEY or not holds_numbers(table, name)]
    keys = [name for name in candidates if words(name) <= KEY | {"unique"}]
    if len(candidates) > 1 and len(keys) != 1:
        both = shlex.quote(",".join(candidates[:2]))
        raise table.error(
            f"{listed(candidates)} could each name the series; choose with --id, as in --id {both}"
        )
    constant = [name for name in named if counts[name] == 1 and len(free) > 1]
    if repeating and not candidates and not constant and len(free) > 1:
        raise table.error(
            f"the times repeat; name the column that tells the series apart with --id: {listed(free)}"
        )
    return keys or candidates or constant[:1]


def value_columns(table: DataTable, reading: ReadingOptions, taken: list[str], has_id: bool) -> list[str]:
    """One column, or every series of a wide table."""
    if reading.value:
        if (name := table.require(reading.value)) in taken:
            raise table.error(f"{name!r} cannot be the value as well as the time or the id")
        return [name]
    free = [name for name in table.columns if name not in taken]
    numeric = [name for name in free if holds_numbers(table, name)]
    if not numeric:
        example = next((cell for name in reversed(free) for cell in _some_cells(table, name)), None)
        hint = f"; write {example!r} and its like as plain numbers" if example else ""
        raise table.error(f"found no column of numbers among {listed(free or taken)}{hint}")
    if reading.wide:
        return numeric
    quantities = [name for name in numeric if not words(name) or not words(name) <= TIME | KEY] or numeric
    measures = [name for name in quantities if words(name) & MEASURE]
    if len(measures) == 1 and all(_is_empty(table, name) for name in quantities if name not in measures):
        return measures
    unread = [name for name in free if words(name) & MEASURE and name not in numeric and not measures]
    if len(quantities) == 1 and not unread:
        return quantities
    if "y" in quantities and "ds" in taken:  # the convention of Prophet and statsforecast
        return ["y"]
    kinds = {frozenset(words(name) & (MEASURE | TIME)) for name in numeric}
    if not has_id and len(kinds) == 1 and numeric == free and not any(map(_is_unnamed, numeric)):
        return numeric
    likely = sorted(quantities + unread, key=lambda name: not words(name) & MEASURE)
    wide = "" if has_id else ", or take each as a series with --wide"
    raise table.error(f"{listed(likely)} could each be the value; choose one with --value{wide}")


def _count_distinct(table: DataTable, name: str) -> int:
    return sum(map(bool, table.coded([name])[1]))


def _some_cells(table: DataTable, name: str) -> list[str]:
    """A few entries that are not blank: the first, and of a column of text some from all along it."""
    column = table.columns[name]
    if isinstance(column, Text):
        count = len(column.labels)
        picked = {*range(min(4, count)), *range(0, count, count // 10 + 1)}
        cells = [column.labels[index].as_py().strip() for index in sorted(picked)]
    else:
        cells = [table.cell(name, row) for row in range(min(9, table.rows))]
    return [cell for cell in cells if not is_blank(cell)]


def _holds(table: DataTable, name: str, test: Callable[[str], object]) -> bool:
    cells = _some_cells(table, name)
    return 2 * sum(map(bool, map(test, cells))) >= max(len(cells), 1)


def holds_dates(table: DataTable, name: str) -> bool:
    return isinstance(table.columns[name], Text) and _holds(table, name, is_date)


def _named_time(table: DataTable, name: str) -> bool:
    return bool(words(name) & TIME) and _holds(table, name, time_fields)


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+|__index_level_\d+__|index", name))


def _is_empty(table: DataTable, name: str) -> bool:
    column = table.columns[name]
    return not _some_cells(table, name) if isinstance(column, Text) else bool(np.isnan(column).all())


def _is_filler(table: DataTable, name: str) -> bool:
    column = table.columns[name]
    if not _is_unnamed(name):
        return False
    if (empty := _is_empty(table, name)) or isinstance(column, Text):
        return empty
    others = [other for other in list(table.columns)[:50] if not _is_unnamed(other)]
    in_front = name == next(iter(table.columns)) or name.startswith("__index")
    has_time = any(holds_dates(table, other) or words(other) & TIME for other in others)
    if _holds(table, name, is_year) and name in _year_and_part(table, []):
        return False
    return in_front and has_time and len(others) > 1 and bool((column % 1 == 0).all())
