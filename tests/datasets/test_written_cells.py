"""Text that is read in bulk must give what Python gives, one cell at a time."""

import csv
import datetime as dt
import io
import math
import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from crosscheck import CrosscheckError, from_numpy, to_numpy
from crosscheck.datasets import blocks, dates, parsed, slack
from crosscheck.datasets.delimited import open_delimited
from crosscheck.datasets.digits import Digits
from crosscheck.datasets.operands import Writing
from crosscheck.datasets.values import Values
from crosscheck.datasets.vectors import take
from crosscheck.datasets.workshop import Workshop

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a comparison turns off those of NumPy
FINITE = st.one_of(st.floats(-1e15, 1e15), st.floats(-1, 1), st.floats(allow_nan=False, allow_infinity=False))
MOMENTS = st.datetimes(dt.datetime(1000, 1, 1), dt.datetime(9000, 1, 1))


def read(cells, **writing):
    """After another cell, since a column's text seldom starts its buffer."""
    return Writing(**writing).read([pa.array(["1e5", *cells], pa.string())[1:]])


def number_in(cell):
    cell = (cell or "").strip()
    if re.match(r"\+?0\d", cell) or not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", cell):
        return math.nan
    is_zero = not re.search("[1-9]", cell.partition("e")[0])
    return float(cell) if is_zero or 0 < abs(float(cell)) < math.inf else math.nan


@quick
@given(st.lists(st.none() | st.text("0012.-+e _", max_size=7) | FINITE.map(repr), max_size=12), st.booleans())
def test_a_number_is_read_whatever_stands_beside_it(cells, comma):
    written = [cell and cell.replace(".", ",") for cell in cells] if comma else cells
    found = read(written, kind="number", mark="," if comma else ".")
    np.testing.assert_array_equal(found.data, np.array([number_in(cell) for cell in cells]))
    pairs = zip(cells, written, strict=True)
    words = [
        as_is if math.isnan(number_in(cell)) and (as_is or "").strip() not in ("", ".") else None
        for cell, as_is in pairs
    ]
    assert found.rest.to_pylist() == [
        (word and (word.upper() if word in (".e", "._") else word)) or None for word in words
    ]


@quick
@given(st.lists(st.tuples(FINITE, st.integers(14, 19), st.integers(-60, 60) | st.just(0)), max_size=20))
def test_digits_are_kept_unless_they_only_print_the_double(drawn):
    cells = []
    for number, digits, step in drawn:
        printed = Decimal(f"{number % 1e15:.{digits}e}")
        cells.append(format(printed + Decimal(step).scaleb(printed.as_tuple().exponent), "fe"[digits == 18]))
    cells = [cell for cell in cells if 1e-300 < abs(float(cell)) < 2**53]
    kept = read(cells, kind="number", mark=".", digits=Digits(0, True, False)).rest.to_pylist()
    for cell, remainder in zip(cells, kept, strict=True):
        exact, double = Decimal(cell), float(cell)
        digits = len(exact.normalize().as_tuple().digits)
        only_prints = exact in (Decimal(repr(double)), Decimal(f"{double:.{digits - 1}e}"))
        assert (remainder and Decimal(remainder)) == (None if only_prints else exact), cell


@quick
@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.integers(1, 15)), min_size=1, max_size=30))
def test_the_most_digits_of_a_column_are_found_across_runs(monkeypatch, drawn):
    monkeypatch.setattr(slack, "RUN", 3)
    numbers = [Decimal(f"{number:.{digits}g}").normalize() for number, digits in drawn if abs(number) > 1e-40]
    parts = [number.as_tuple() for number in numbers]
    expected = max([0, *(len(p.digits) for p in parts)]), max([0, *(-p.exponent for p in parts)])
    assert slack._most_digits(np.array(list(map(float, numbers)))) == expected


@quick
@given(
    st.lists(MOMENTS, min_size=1, max_size=8),
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%d%b%Y", "%d-%b-%Y", "%b %d, %Y", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y"]
    ),
    st.sampled_from(["", " %H:%M", "T%H:%M:%S", ":%H:%M:%S.%f", " %I:%M:%S %p", " %H:%M:%S-03:30"]),
)
def test_dates_in_each_spelling(moments, day, clock):
    cells = [moment.strftime(day + clock) for moment in [*moments, dt.datetime(2020, 1, 31)]]
    shift = dt.timedelta(hours=3.5 * clock.endswith("30"))
    [spelling] = dates.spellings(cells)
    found = read(cells, kind="date", spelling=spelling)
    assert found.data.tolist() == [dt.datetime.strptime(cell, day + clock) + shift for cell in cells]


@pytest.mark.parametrize(
    "cell", ["2021-02-29", "2020-13-01", "2020-01-00", "2020-01-31T10", "2020-01-31 25:00"]
)
def test_what_is_no_date_keeps_its_text(cell):
    assert read([cell, "2020-01-31"], kind="date").texts().to_pylist() == [cell, "2020-01-31"]


@quick
@given(st.lists(st.none() | st.text(max_size=20), min_size=1, max_size=30), st.data())
def test_rows_are_picked_from_a_slice_with_missing_cells(cells, data):
    start = data.draw(st.integers(0, len(cells) - 1))
    places = data.draw(st.lists(st.integers(0, len(cells) - start - 1)))
    picked = take(pa.array(cells, pa.string())[start:], np.array(places, np.int32))
    assert picked.to_pylist() == [cells[start + place] for place in places]
    sizes = [(cell and len(cell)) or None for cell in cells]
    assert to_numpy(pa.array(sizes, pa.uint8())[start:], np.int64, -1).tolist() == [
        n or -1 for n in sizes[start:]
    ]
    flags = np.array([bool(cell) for cell in cells])
    assert to_numpy(from_numpy(flags)[start:]).tolist() == flags[start:].tolist()


def columns_in(path):
    file = open_delimited(path, None, path.with_name("copy.csv"))
    table = parsed.parse(Workshop(path.parent, None), file, {Writing(): [0, 1, 2]})
    return [Values.of_runs([*table.runs(n)]).texts().to_pylist() for n in range(3)]


@quick
@given(
    st.lists(st.lists(st.text('ab,"\n é\ufeff', max_size=6), min_size=3, max_size=3), max_size=30),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(60, 120),
    st.booleans(),
)
@example(rows=[["", "", "\n"]] * 20, line_end="\n", size=60, spilt=False)
def test_where_a_block_ends_makes_no_difference(tmp_path, monkeypatch, rows, line_end, size, spilt):
    monkeypatch.setattr(blocks, "_BLOCK", size)
    monkeypatch.setattr(parsed, "MOST_IN_MEMORY", 0 if spilt else 10**9)
    rows = [["1", "2", "3"], *rows, ["4", "5", "6"]]
    # A mark inside a bare cell, as in 5", is left as it is.
    bare = re.compile(r'([^",\n][^,\n]*)?')
    lines = (
        ",".join(c if bare.fullmatch(c) else '"' + c.replace('"', '""') + '"' for c in row) for row in rows
    )
    text = line_end.join(["x,y,z", *lines])
    assert list(csv.reader(io.StringIO(text, newline="")))[1:] == rows
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert columns_in(tmp_path / "a.csv") == list(map(list, zip(*rows, strict=True)))


@pytest.mark.parametrize("batch", range(40, 60))
def test_a_line_break_in_a_cell_stays_whole_where_a_batch_ends(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(blocks, "LONGEST_LINE", batch)
    monkeypatch.setattr(blocks, "_BATCH_BYTES", 0)
    (tmp_path / "a.csv").write_bytes(b"x,y,z\r\n" + b'1,"two\r\nlines",3\r\n' * 20)
    assert columns_in(tmp_path / "a.csv") == [[cell] * 20 for cell in ("1", "two\r\nlines", "3")]


@pytest.mark.parametrize("size", [64, 1 << 20])
@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('1,"a,1\n2,"b,2\n3,c,3\n', "text follows a quotation mark"),
        ('1,a,"1\n2,b,2\n', "a quotation mark is not closed"),
        ('1,a,"', "a quotation mark is not closed"),
        ('1,"Severe" headache,1\n', "text follows a quotation mark"),
        ('1,"say \\"a\\"",1\n', "text follows a quotation mark"),
        ("1,a", "fewer cells"),
        ("1,a,1,\n", "more cells"),
        ("1,\udce9,1\n", "the text is not UTF-8"),
    ],
)
def test_a_fault_is_found_on_its_own_line(tmp_path, monkeypatch, size, rest, cause):
    monkeypatch.setattr(blocks, "_BLOCK", size)
    text = "x,y,z\n" + '1,"two\nlines",3\n\n' * 10_000 * (size > 64) + '1,"two\nlines",3\n\n' * 20
    (tmp_path / "a.csv").write_bytes((text + rest).encode(errors="surrogateescape"))
    with pytest.raises(CrosscheckError, match=f"line {text.count(chr(10)) + 1}: {cause}"):
        columns_in(tmp_path / "a.csv")


def test_a_wide_file_takes_about_its_own_room_in_the_private_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(parsed, "MOST_IN_MEMORY", 0)
    path = tmp_path / "a.csv"
    path.write_text((",".join(["not a number here"] * 100) + "\n") * 200)
    readers = {Writing(): range(50), Writing("number"): range(50, 100)}
    parsed.parse(Workshop(tmp_path, None), open_delimited(path, None, tmp_path / "copy.csv"), readers)
    assert 1 < sum(part.stat().st_size for part in tmp_path.glob("copy.*")) / path.stat().st_size < 3
