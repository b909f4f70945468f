"""The bulk comparison must find just what a plain loop over the cells finds."""

import csv
import math
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosscheck.datasets.compare import compare_tables
from crosscheck.judge.values import compare
from crosscheck.study.datasets import Dataset
from crosscheck.study.manifest import Tolerance, Tolerances

quick = settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
AMOUNTS = st.sampled_from(["0", "1e-300", "1e-15", "1e-8", "0.1", "1", "3"]).map(Decimal)
FLOATS = st.one_of(
    st.floats(), st.decimals(-100, 100, places=2).map(float), st.sampled_from([0.0, -0.0, 1e308, 2.0**53])
)
INTEGERS = st.one_of(st.integers(-3, 3), st.integers(2**53 - 2, 2**53 + 4), st.integers(-(2**63), 2**63 - 9))
TEXTS = st.sampled_from(["", " ", "a", "A", "a ", "007", "7", "7.0", "é", "x,y", 'q"', "=1", "two\nlines"])
TEXTS |= st.sampled_from(["longer than a view holds", "longer than a view holdS", "longer than"])
KEYS = st.integers(0, 40)
TYPES = {"x": pa.float64(), "n": pa.int64(), "s": pa.string()}
KEY_PARTS = {
    "id": (pa.string(), st.text("019-z", min_size=3, max_size=3)),
    "long id": (pa.string(), st.text("0z", min_size=7, max_size=7)),
    "uuid": (pa.string(), st.uuids().map(str)),
    "text": (pa.string(), st.none() | TEXTS),
    "integer": (pa.int64(), st.none() | INTEGERS | st.sampled_from([2**31 - 1, -(2**31), 2**31])),
    "float": (pa.float64(), st.none() | FLOATS.filter(lambda x: x == x)),
    "date": (pa.timestamp("us"), st.none() | st.datetimes()),
}


@st.composite
def near(draw, number, tolerance):
    """On the border of the tolerance, or a few doubles to either side."""
    if number is None or not math.isfinite(number):
        return number
    exact = Decimal(repr(number))
    other = float(exact + draw(st.sampled_from([-1, 0, 1])) * (tolerance.abs + tolerance.rel * abs(exact)))
    return other + draw(st.integers(-2, 2)) * math.ulp(other) if math.isfinite(other) else other


@st.composite
def tables(draw, keys=KEYS):
    tolerance = Tolerance(draw(AMOUNTS), draw(AMOUNTS))
    a, b = [], []
    for key in draw(st.lists(keys, min_size=1, max_size=25)):
        x, n, s = (draw(st.one_of(st.none(), kind, kind)) for kind in (FLOATS, INTEGERS, TEXTS))
        twin = {
            "x": draw(st.one_of(near(x, tolerance), near(x, tolerance), FLOATS, st.none())),
            "n": draw(st.none() | (INTEGERS if n is None else st.integers(n, n + 3))),
            "s": draw(st.just(s) | TEXTS | st.none()),
        }
        side = draw(st.sampled_from(["both"] * 6 + ["a", "b"]))
        a += [{"k": key, "x": x, "n": n, "s": s}] * (side != "b")
        b += [{"k": key, **twin}] * (side != "a")
    return a, draw(st.permutations(b)), tolerance


def arrow(rows):
    return pa.Table.from_pylist(rows, pa.schema({"k": pa.int64(), **TYPES}))


def agree(ours, theirs, tolerance):
    ours, theirs = (None if cell != cell else cell for cell in (ours, theirs))
    if ours == theirs or None in (ours, theirs) or isinstance(ours, str):
        return ours == theirs
    texts = (str(int(n)) if 2**53 <= abs(n) < math.inf else repr(n) for n in (ours, theirs))
    return compare(*texts, tolerance, between_programs=True).status != "mismatch"


def by_loop(a, b, tolerance, keyed=True):
    def indexed(rows):
        keys = [row["k"] if keyed else 0 for row in rows]
        return {(key, keys[:n].count(key)): row for n, (key, row) in enumerate(zip(keys, rows, strict=True))}

    ours, theirs = indexed(a), indexed(b)
    paired = [key for key in ours if key in theirs]
    cells = [
        (key, column)
        for column in TYPES
        for key in paired
        if not agree(ours[key][column], theirs[key][column], tolerance)
    ]
    return cells, [(len(side) - len(paired), sum(nth > 0 for _, nth in side)) for side in (ours, theirs)]


def counts(found):
    return {column.name: column.differing for column in found.columns if column.name != "k"}


def tally(cells):
    return {name: sum(column == name for _, column in cells) for name in TYPES}


def as_csv_holds(a, b, tolerance):
    for row in a:  # so short that the file's printed digits excuse nothing
        row["x"] = row["x"] and float(f"{row['x']:.4g}")
    for row in [*a, *b]:  # a CSV file cannot tell these apart
        row["s"] = row["s"] or None
    return a, b, tolerance


def written(folder, table):
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, table.column_names)
        writer.writeheader()
        writer.writerows(table.to_pylist())
    return folder / "a.csv"


@pytest.fixture(autouse=True)
def in_short_runs(monkeypatch):
    monkeypatch.setattr("crosscheck.datasets.values.RUN", 7)
    monkeypatch.setattr("crosscheck.datasets.keys._FOLD", 2)


@quick
@given(tables(KEYS | st.none()))
def test_keyed_frames_with_repeated_and_missing_keys(tmp_path, drawn):
    a, b, tolerance = drawn
    dataset = Dataset("d", ("k",), tolerance=Tolerances({"*": tolerance}))
    found = compare_tables(arrow(a), arrow(b), dataset, out=tmp_path / "out.csv")
    cells, rows = by_loop(a, b, tolerance)
    assert counts(found) == tally(cells)
    assert [(side.only_rows, side.repeated_keys) for side in found.sides] == rows
    assert [side.missing_keys for side in found.sides] == [sum(r["k"] is None for r in t) for t in (a, b)]
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as stream:
        listed = [(row["k"], row["column"]) for row in csv.DictReader(stream)]
    assert listed == [("" if key is None else str(key), column) for (key, _), column in cells]


@quick
@given(tables())
def test_parquet_files_in_row_order(tmp_path, drawn):
    a, b, tolerance = drawn
    for name, rows in ("a", a), ("b", b):
        pyarrow.parquet.write_table(arrow(rows), tmp_path / f"{name}.parquet", row_group_size=4)
    dataset = Dataset("d", tolerance=Tolerances({"*": tolerance}))
    found = compare_tables(tmp_path / "a.parquet", tmp_path / "b.parquet", dataset)
    assert counts(found) == tally(by_loop(a, b, tolerance, keyed=False)[0])
    assert [column.name for column in found.columns] == ["k", *TYPES]


@settings(quick, max_examples=60)
@given(st.data(), st.lists(st.tuples(*[st.none() | TEXTS] * 2), min_size=1, max_size=30))
def test_shuffled_text_however_it_is_stored(data, cells):
    cells += [(ours, ours) for ours, _ in cells]

    def frame(side):
        order = data.draw(st.permutations(range(len(cells))))
        type = data.draw(st.sampled_from([pa.string(), pa.large_string(), pa.string_view()]))
        texts = pa.array(["cut off", *(cells[row][side] for row in order)], type)[1:]
        cut = data.draw(st.integers(0, len(cells)))
        texts = pa.chunked_array([texts[:cut], texts[cut:]])
        return pa.table({"k": order, "s": texts.dictionary_encode() if cut % 4 == 1 else texts})

    found = compare_tables(frame(0), frame(1), Dataset("d", ("k",)))
    assert found.columns[1].differing == sum(ours != theirs for ours, theirs in cells)


@quick
@given(tables())
def test_a_csv_file_against_a_frame(tmp_path, drawn):
    a, b, tolerance = as_csv_holds(*drawn)
    found = compare_tables(
        written(tmp_path, arrow(a)), arrow(b), Dataset("d", ("k",), tolerance=Tolerances({"*": tolerance}))
    )
    cells, rows = by_loop(a, b, tolerance)
    assert counts(found) == tally(cells)
    assert [(side.only_rows, side.repeated_keys) for side in found.sides] == rows


@settings(quick, max_examples=8)
@given(tables())
def test_a_wide_file_whose_like_columns_are_read_end_to_end(tmp_path, drawn):
    a, b, tolerance = as_csv_holds(*drawn)
    wide = [
        pa.table({"k": t["k"], **{f"{c}{n}": t[c] for n in range(32) for c in TYPES}})
        for t in map(arrow, (a, b))
    ]
    found = compare_tables(
        written(tmp_path, wide[0]), wide[1], Dataset("d", ("k",), tolerance=Tolerances({"*": tolerance}))
    )
    narrow = tally(by_loop(a, b, tolerance)[0])
    assert counts(found) == {f"{name}{n}": narrow[name] for n in range(32) for name in TYPES}


@settings(quick, max_examples=60)
@given(st.data(), st.lists(st.sampled_from(list(KEY_PARTS)), min_size=1, max_size=3))
def test_rows_pair_only_where_every_part_of_the_key_is_equal(data, kinds):
    keys = data.draw(st.lists(st.tuples(*(KEY_PARTS[kind][1] for kind in kinds)), min_size=1, max_size=12))
    a, b = (data.draw(st.lists(st.sampled_from(keys), max_size=15)) for _ in "ab")
    names = tuple(map(str, range(len(kinds))))
    frames = (
        pa.table(
            [pa.array([key[n] for key in side], KEY_PARTS[kind][0]) for n, kind in enumerate(kinds)], names
        ).append_column("which", pa.array(map(keys.index, side), pa.int64()))
        for side in (a, b)
    )
    found = compare_tables(*frames, Dataset("d", names))
    assert (found.paired_rows, found.columns[-1].differing) == ((Counter(a) & Counter(b)).total(), 0)
    assert [side.repeated_keys for side in found.sides] == [len(side) - len(set(side)) for side in (a, b)]


@settings(quick, max_examples=10)
@given(st.lists(st.floats(-1e9, 1e9), max_size=30), st.sampled_from(["%.15g", "%.12g", "%.10g", "%.6f"]))
def test_printing_alone_makes_no_difference_but_the_last_digit_does(tmp_path, numbers, format):
    numbers = [*numbers, math.pi * 1000]
    (tmp_path / "a.csv").write_text("x\n" + "".join(f"{format % number}\n" for number in numbers))
    assert (
        compare_tables(tmp_path / "a.csv", pa.table({"x": numbers}), Dataset("d")).columns[0].differing == 0
    )
    last = Decimal(format % numbers[-1])
    numbers[-1] = float(last + Decimal(1).scaleb(last.as_tuple().exponent))
    assert (
        compare_tables(tmp_path / "a.csv", pa.table({"x": numbers}), Dataset("d")).columns[0].differing == 1
    )
