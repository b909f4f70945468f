"""What counts as a difference between two data sets, and what does not."""

import datetime as dt
import gzip
import hashlib
import json
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from crosscheck import CrosscheckError, compare_datasets, load_record, save_record, write_appendix
from crosscheck.report import terminal

DAY = dt.date(2020, 1, 31)
SUBJECTS = pd.DataFrame(
    {
        "ID": ["007", "7", "8"],
        "AGE": [61, 0, 75],
        "BMI": [21.123456789012345, None, 1 / 3],
        "ARM": ["Drug", None, "Placebo é"],
        "START": [DAY, None, dt.date(1959, 12, 31)],
    }
)
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, float_format="%.15g"),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "xpt": pyreadstat.write_xport,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(frame, name):
    WRITERS[name.rpartition(".")[2]](frame, name)
    return name


def text_file(name, text, encoding="utf-8"):
    with open(name, "w", encoding=encoding, newline="") as stream:  # noqa: PTH123
        stream.write(text)
    return name


def found_in(record):
    return record.runs[1].datasets[0].comparisons[0]


def differing(record):
    return {column.name: column.differing for column in found_in(record).columns if column.differing}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_agrees_with_the_next_and_shows_a_planted_fault(suffix):
    other = [*WRITERS, "csv"][list(WRITERS).index(suffix) + 1]
    ours = saved(SUBJECTS, f"a.{suffix}")
    assert (
        compare_datasets(ours, saved(SUBJECTS[::-1].rename(columns=str.lower), f"b.{other}"), "id").verdict
        == "agree"
    )
    faulty = SUBJECTS.assign(AGE=[61, None, 75], BMI=SUBJECTS.BMI + 1e-9, START=[DAY, DAY, None])
    record = compare_datasets(ours, saved(faulty, f"c.{other}"), "ID")
    assert (record.verdict, differing(record)) == ("disagree", {"AGE": 1, "BMI": 2, "START": 2})


def test_frames_of_each_kind():
    for frame in pl.from_pandas(SUBJECTS), pa.table(SUBJECTS), SUBJECTS.set_index("ID"):
        assert compare_datasets(SUBJECTS, frame, "ID").verdict == "agree"
    with pytest.raises(
        CrosscheckError, match="b must be a path or a pandas, polars or Arrow frame, not list"
    ):
        compare_datasets(SUBJECTS, [1])


@needs_r
def test_what_r_writes():
    script = """d <- data.frame(id = 1:3, x = c(pi, NA, 1e-20 / 3), arm = factor(c("b", NA, "a")),
        ok = c(TRUE, NA, FALSE),
        country = c("NA", NA, ""), day = as.Date(c("2020-01-31", NA, "1959-12-31")),
        at = as.POSIXct("2020-01-31 10:30:00", tz = "UTC") + 0:2)
        saveRDS(d, "d.rds"); write.csv(d, "d.csv"); write.csv2(d, "d2.csv")
        write.table(d, "d.tsv", sep = "\t")
        saveRDS(1:3, "vector.rds"); d$country[1] <- NA; saveRDS(d, "lost.rds")
        write.csv(d, "lost.csv")"""
    subprocess.run(["Rscript", text_file("write.R", script)], check=True)
    for name in "d.csv", "d2.csv":
        record = compare_datasets("d.rds", name, "id")
        assert record.verdict == "agree"
        assert {"printed_digits", "row_numbers", "factor_labels"} <= found_in(record).conventions.keys()
    assert compare_datasets("d.rds", "d.tsv").verdict == "agree"
    for ours, theirs in ("lost.rds", "d.csv"), ("lost.csv", "d.rds"), ("lost.csv", "d.csv"):
        assert differing(compare_datasets(ours, theirs, "id")) == {"country": 1}
    with pytest.raises(CrosscheckError, match="holds no data frame"):
        compare_datasets("vector.rds", "d.csv")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([None, 1.0], [0.0, 1.0]),
        (["007"], ["7"]),
        (["7"], [7]),
        (["a "], ["a"]),
        (["", "a"], [None, "a"]),
        ([2**53 + 1], [2**53]),
        ([2**53 + 1], [float(2**53)]),
        ([Decimal("12345678901234567.01")], [Decimal("12345678901234567.02")]),
        ([Decimal("0.10000000000000001")], [Decimal("0.1")]),
        ([Decimal("0." + "1" * 49 + "2")], [Decimal("0." + "1" * 50)]),
        *((pa.array([1], t), pa.array([2], t)) for t in (pa.timestamp("ns", "UTC"), pa.time64("ns"))),
        (pa.array([1], pa.duration("ns")), pa.array([2], pa.duration("ns"))),
        ([float("inf")], [float("-inf")]),
        ([DAY], [dt.datetime(2020, 1, 31, 0, 0, 1)]),
        (pa.array([1], pa.timestamp("ns")), pa.array([2], pa.timestamp("ns"))),
        ([DAY], [True]),
        ([[1, 2]], [[1, 3]]),
        ([b"\xff"], [b"\\xff"]),
        (pa.array([3], pa.duration("s")), pa.array([3], pa.duration("ms"))),
        (pa.array([10**17 + 1], pa.duration("ns")), pa.array([10**17 + 2], pa.duration("ns"))),
        (pa.array([2**31 - 1], pa.date32()), pa.array([2**31 - 2], pa.date32())),
        (["None"], [float("nan")]),
    ],
)
def test_what_is_different_stays_different(ours, theirs):
    frames = pa.table({"x": ours}), pa.table({"x": theirs})
    for frame, name in zip(frames, ("a.parquet", "b.parquet"), strict=True):
        pyarrow.parquet.write_table(frame, name)
    assert compare_datasets(*frames).verdict == "disagree"
    assert compare_datasets("a.parquet", "b.parquet").verdict == "disagree"


@pytest.mark.parametrize(
    ("ours", "theirs", "convention"),
    [
        ([2**60], [float(2**60)], "integer_as_double"),
        ([True, False], [1, 0], "logical_as_number"),
        ([DAY], [dt.datetime(2020, 1, 31)], "date_at_midnight"),
        ([DAY], [18292], "date_origin"),
        (pa.array(["a", None]).dictionary_encode(), ["a", None], "factor_labels"),
        (pa.array([0], pa.timestamp("us", "Asia/Tokyo")), pa.array([0], pa.timestamp("ms")), "utc"),
    ],
)
def test_each_convention_is_listed(ours, theirs, convention):
    record = compare_datasets(pa.table({"x": ours}), pa.table({"x": theirs}))
    assert (record.verdict, list(found_in(record).conventions)) == ("agree", [convention])


@pytest.mark.parametrize(
    ("ours", "theirs", "agree"),
    [
        ("7", "7.0", True),
        ("NA", ".", True),
        ("007", "7", False),
        ("1_0", "10", False),
        ("0", "", False),
        ("(5.3)", "5.3", False),
        ("12E345", "13E345", False),
        ("1e-400", "1e-350", False),
        ("Inf", "inf", True),
        ("0.12345678901234567891", "0.12345678901234567892", False),
        ("20240101.123456789", "20240101.123456788", False),
        ("1.2345678901234567891e25", "1.2345678901234567892e25", False),
        ("0.12345678901234567891", "1.234567890123456789100e-1", True),
        ("0.10000000000000001", "0.1", True),
        ("0.30000000000000004", "0.3", False),
        ("1.000000000000000056e-01", "0.1", True),
        ("1e23", "99999999999999991611392", False),
        ("1e23", "100000000000000000000000", True),
        ("1.23456789012346e+18", "1234567890123460000", True),
        ("<5", "<6", False),
        ("<5", "", False),
        (".A", ".B", False),
        ("9007199254740993", "9007199254740992", False),
        ("123456789012345678901234567", "123456789012345678901234568", False),
        ("54.4", "54.44", False),
        ("12345.67", "12345.674", False),
        ("3.141593", "3.14159265", True),
        ("3.141594", "3.14159265", False),
    ],
)
def test_an_odd_cell_far_below_plain_numbers(ours, theirs, agree):
    above = "id,x\n" + "1.0000000000000000000,2.5\n" * 6000
    record = compare_datasets(
        text_file("a.csv", f"{above}2,{ours}\n"), text_file("b.csv", f"{above}2,{theirs}\n")
    )
    assert differing(record) == ({} if agree else {"x": 1})


@pytest.mark.parametrize(
    "text",
    [
        "id,x,day\n1,1234.5,2020-01-31\n2,,\n",
        '\ufeffSubjects,,\r\n\r\n ID , X ,day\r\n1,"1,234.5",31JAN2020\r\n,,\r\n2,.,.\r\n',
        "sep=;\nid;x;day\n1;1.234,5;31.01.2020\n2;NA;NA\n",
        "id|x|day\n2||\n1|1.2345e3|1/31/2020",
        ",id,x,day\n0,1,1234.5,2020-01-31T02:00:00+02:00\n1,2,NaN,NaT\n",
        "id,x,day\r\n1,1234.5,2020-01-31\n2,,\r",
        "id,x,day\n1,1234.5,2020-01-31\n2,,\r\n",
        "id,x,day\n1,1234.5,2020-01-31\n2,,\n(2 rows)\n",
        "id,x,day\n1,1234.5,2020-01-31\n2,,\n,,\nSource: the trial,,\nMade by hand,,\n,,\n",
        "id,x,day,\n1,1234.5,2020-01-31,\n2,,,\n",
        "id;x;day\n1;1234,5;2020-01-31;\n2;;;\n",
        "id,x,day,,\n1,1234.5,2020-01-31,,\n2,,,,\n",
        'id, x, day\n1, "1,234.5", 2020-01-31\n2, , \n',
        '\ufeff"id","x","day",\n1,1234.5,2020-01-31,\n2,,,\n',
        'id, x, day\n1,"1,234.5", 2020-01-31\n  \n2, , \n',
        "id,x,day\n1,1234.5,2020-01-31\n  \n2,,\n",
    ],
)
def test_csv_files_as_people_save_them(text):
    frame = pa.table({"id": [1, 2], "x": [1234.5, None], "day": [DAY, None]})
    assert compare_datasets(text_file("it's [1].csv", text), frame, "id").verdict == "agree"


@pytest.mark.parametrize("missing", ["", "NA"])
@pytest.mark.parametrize(
    ("last", "x", "s", "faults"),
    [
        (",", None, None, {}),
        ("007,", 7, None, {"x": 1}),
        (" 007,", 7, None, {"x": 1}),
        ("1_0,", 10, None, {"x": 1}),
        ("1e-400,", 0, None, {"x": 1}),
        ("NA,NA", None, "NA", {}),
        ('1,"NA"', 1, None, {"s": 1}),
        ("<5,", None, None, {"x": 1}),
        ("9007199254740993,", 2.0**53, None, {"x": 1}),
    ],
)
def test_an_odd_cell_far_below_measurements(missing, last, x, s, faults):
    text = "x,s\n" + f"2.50000000000000000000000,a\n{missing},a\n" * 5000 + last
    frame = pa.table({"x": [2.5, None] * 5000 + [x], "s": ["a"] * 10_000 + [s]})
    assert differing(compare_datasets(text_file("a.csv", text), frame)) == faults


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ("x,s\n1,NA\n,a\n", "x,s\n1,\n,a\n", "disagree"),  # this file's missing value is not NA
        ("x,s\n1,NA\nNA,a\n", "x,s\n1,\n,a\n", "agree"),
        ('x,s\nNA,"a"\n1,NA\n', "x,s\n,a\n1,NA\n", "disagree"),  # its text would have quotation marks
        ('x,s\nNA,"a"\n1,NA\n', "x,s\n,a\n1,\n", "agree"),
        ('x,s\n1,"a, b"\n1,NA\n', 'x,s\n1,"a, b"\n1,"NA"\n', "agree"),  # these marks were needed
        ('x,s\n1.500,"1,2"\n2,"1,2,3"\n', 'x,s\n1500,"1,2"\n2,"1,2,3"\n', "disagree"),  # lists
        ('x,s\n1.500,"1,2"\n2,"1,2,3"\n', 'x,s\n1.5,"1,2"\n2,"1,2,3"\n', "agree"),
        ('x,s\n1,"1.10"\n', "x,s\n1,1.1\n", "disagree"),
        ('"x","s"\n"1","1.10"\n', "x,s\n1,1.1\n", "agree"),
        ('x,s\n1,"5"\n2,6\n', "x,s\n1,5.0\n2,6.0\n", "agree"),
        ("p\n0.123456789012345\n0\n", "p\n0.123456789012345\n1e-70\n", "disagree"),
        ("s,x\na,1\nSite two,\n", "s,x\na,1\n", "disagree"),  # no footer
        ("s,x\n\ufeffa,1\n", "s,x\na,1\n", "disagree"),
        ('x,s\n1,5" wide\n', 'x,s\n1,"5"" wide"\n', "agree"),
        ("x,s\n1, a\n", "x,s\n1,a\n", "disagree"),
        ('x, s\n1, "a, b"\n', 'x,s\n1,"a, b"\n', "agree"),
        ('x,s\n1,"a\r\nb"\r\n2,c\n', 'x,s\n1,"a\nb"\n2,c\n', "disagree"),
    ],
)
def test_what_a_csv_file_shows_of_its_own_ways(ours, theirs, verdict):
    assert compare_datasets(text_file("a.csv", ours), text_file("b.csv", theirs)).verdict == verdict


@pytest.mark.parametrize("odd", ["2.5", "007", "<5", "7.0000000000000000001"])
def test_an_odd_cell_far_down_a_wide_file(odd):
    above = (
        ",".join(f"x{n}" for n in range(120)) + "\n" + ("".join(f"{n}.5," for n in range(119)) + "1\n") * 300
    )
    files = [
        text_file(f"{n}.csv", f"{above}{'1,' * 70}{x}{',' * 49}\n")
        for n, x in enumerate((odd, "" if odd == "<5" else 7))
    ]
    assert differing(compare_datasets(*files)) == {"x70": 1}


@pytest.mark.parametrize(
    ("others", "cell", "number"),
    [
        (["7"] * 40_000 + ["1,2"], "1.500", "1500"),
        (["2,5", "1.2"], "1,234", "1234"),
        (["2,5", "1.2"], "1,234", "1.234"),
    ],
)
def test_a_late_or_mixed_decimal_mark_in_another_column_proves_nothing(others, cell, number):
    rows = "id;x;y\n" + "".join(f"{n};7;{other}\n" for n, other in enumerate(others))
    files = (text_file(f"{name}.csv", f"{rows}-1;{x};7\n") for name, x in (("a", cell), ("b", number)))
    assert differing(compare_datasets(*files, "id")) == {"x": 1}


@pytest.mark.parametrize("minus", "-−")
def test_quoted_negative_numbers_stay_text(minus):
    files = (text_file(f"{code}.csv", f'"id","code"\n1,"{minus}{code}"\n') for code in ("1.10", "1.1"))
    assert differing(compare_datasets(*files, "id")) == {"code": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode")
def test_a_file_name_that_is_not_unicode():
    files = (text_file(name, "id,s,t\n1,a,b\n") for name in ("caf\udce9.csv", "b.csv"))
    assert compare_datasets(*files, "id").verdict == "agree"


@pytest.mark.parametrize("mark", ".,")
def test_a_typeset_minus_is_a_minus(mark):
    rows = "id;x\n1;{0}1.5\n2;{0}2.5E{0}3\n3;{0}9007199254740993\n"
    typeset = text_file("a.csv", rows.format("−").replace(".", mark))
    others = rows.format("-"), rows.format(""), rows.format("-").replace("993", "992")
    found = [differing(compare_datasets(typeset, text_file("b.csv", other), "id")) for other in others]
    assert found == [{}, {"x": 3}, {"x": 1}]


@needs_r
def test_durations_keep_their_unit():
    script = """for (u in c("days", "weeks"))
        saveRDS(data.frame(x = as.difftime(3, units = u)), paste0(u, ".rds"))"""
    subprocess.run(["Rscript", text_file("write.R", script)], check=True)
    assert differing(compare_datasets("days.rds", "weeks.rds")) == {"x": 1}
    files = [saved(pd.DataFrame({"x": [3]}).astype(f"m8[{u}]"), f"{u}.parquet") for u in ("s", "ms")]
    assert differing(compare_datasets(*files)) == {"x": 1}


def test_a_large_double_agrees_with_each_way_to_print_it():
    file = text_file("a.csv", "x\n1e+23\n9.9999999999999992e+22\n99999999999999991611392\n")
    assert compare_datasets(file, pa.table({"x": [1e23] * 3})).verdict == "agree"


def test_decimal_keys_pair_whatever_their_scale():
    frames = (pa.table({"k": [Decimal("1.1234567890123456789" + zeros)]}) for zeros in ("", "00"))
    assert compare_datasets(*frames, "k").verdict == "agree"


def test_chunks_that_are_empty_or_share_their_labels():
    cells = pa.array(["a", None, "c", "d"], pa.string_view())
    coded = pa.DictionaryArray.from_arrays(pa.array([0, None, 2, 3]), cells.cast(pa.string()))
    for whole in cells, coded:
        frame = pa.table({"x": pa.chunked_array([whole[4:], whole[:2], whole[2:]])})
        others = (pa.table({"x": ["a", None, "c", last]}) for last in "de")
        assert [differing(compare_datasets(frame, other)) for other in others] == [{}, {"x": 1}]


@pytest.mark.parametrize("cells", [["b"], ["b", None, "a", "b"]])
def test_a_polars_enum_with_labels_to_spare(cells):
    a = pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(["a", "b", "c"]))})
    others = (pl.DataFrame({"x": [first, *cells[1:]]}) for first in "bc")
    assert [differing(compare_datasets(a, other)) for other in others] == [{}, {"x": 1}]


@pytest.mark.parametrize("suffixes", [(".csv", ".csv"), (".csv", ".parquet"), (".parquet", ".parquet")])
def test_texts_that_are_kept_as_codes_meet_by_their_text(monkeypatch, suffixes):
    """Each side numbers its texts as they come, so here the codes are the same and the texts are not."""
    monkeypatch.setattr("crosscheck.datasets.values.RUN", 64)
    a, b = (pd.DataFrame({"k": range(400), "s": arms * 200}) for arms in (["x", "y"], ["y", "x"]))
    for other, faults in (b, 400), (a[::-1], 0):
        files = saved(a, "a" + suffixes[0]), saved(other, "b" + suffixes[1])
        assert sum(column.differing for column in found_in(compare_datasets(*files, "k")).columns) == faults


def test_parquet_columns_after_nested_ones_and_with_no_rows():
    def table(last):
        nested = {"r": [{"p": 1, "q": [1.5]}] * 3, "m": pa.array([[("a", 1)]] * 3, pa.map_("string", "int8"))}
        return pa.table({**nested, "k": [1, 2, 3], "x": [1, 2, last]})

    for name, last in ("a", 3), ("b", 4):
        pyarrow.parquet.write_table(table(last), f"{name}.parquet", row_group_size=2)
    pyarrow.parquet.ParquetWriter("none.parquet", table(3).schema).close()
    assert differing(compare_datasets("a.parquet", "b.parquet", "k")) == {"x": 1}
    for files in ("a.parquet", "none.parquet"), ("none.parquet", "a.parquet"):
        assert sum(side.only_rows for side in found_in(compare_datasets(*files, "k")).sides) == 3


def test_the_intervals_of_pandas_are_their_text():
    frame = pd.DataFrame({"x": pd.cut([1, 3, 9], [0, 2, 4]), "y": 1})
    assert compare_datasets(frame, saved(frame, "a.csv")).verdict == "agree"


def test_a_duration_is_the_same_in_each_unit():
    frames = (
        pa.table({"x": pa.array([(4 * 10**12 + 1) * n], pa.duration(u))})
        for u, n in (("us", 1), ("ns", 1000))
    )
    assert compare_datasets(*frames).verdict == "agree"


@pytest.mark.parametrize(
    "moments", [pa.array([1, 2], pa.timestamp("ns")), [dt.datetime(9999, 12, d) for d in (30, 31)]]
)
def test_the_times_of_spark_and_hive(moments):
    frame = pa.table({"x": moments})
    pyarrow.parquet.write_table(frame, "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert [differing(compare_datasets("a.parquet", other)) for other in (frame, frame[::-1])] == [
        {},
        {"x": 2},
    ]


def test_a_late_date_tells_the_day_from_the_month():
    days = pa.table({"x": [dt.date(2020, 2, 1)] * 20_000 + [dt.date(2020, 2, 13)]})
    assert (
        compare_datasets(text_file("a.csv", "x\n" + "01/02/2020\n" * 20_000 + "13/02/2020"), days).verdict
        == "agree"
    )


def test_a_cut_off_cell_does_not_excuse_long_digits_beside_it():
    files = (
        text_file(f"{n}.csv", f"x\n{pi}\n0.1234567890000000000{n}\n")
        for n, pi in enumerate(("3.141592654", "3.1415926536"), 1)
    )
    assert differing(compare_datasets(*files)) == {"x": 1}


def test_the_command_hashes_for_a_record_and_imports_no_pandas(tmp_path):
    files = saved(SUBJECTS, "a.csv"), saved(SUBJECTS.assign(AGE=1), "b.parquet")
    for others in files, (files[0], saved(SUBJECTS.assign(AGE=1), "c.xpt")):
        command = [sys.executable, "-X", "importtime", "-m", "crosscheck", "compare", *others, "--key", "ID"]
        run = subprocess.run([*command, "--json", "r.json", "--out", "o.csv"], capture_output=True, text=True)
        assert run.returncode == 1
        assert "pandas" not in {line.split()[-1] for line in run.stderr.splitlines()}
        hashes = [hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in others]
        assert [side.sha256 for side in found_in(load_record("r.json")).sides] == hashes


@pytest.mark.parametrize("row", [0, 63, 64, 199])
def test_examples_have_their_keys_in_whichever_run_they_stand(monkeypatch, row):
    monkeypatch.setattr("crosscheck.datasets.formats.parquet.RUN", 64)
    a = pd.DataFrame({"k": range(200), "x": 0})
    b = a.assign(x=a.k == row, k=a.k.replace(199 - row, -1)).astype(int)
    found = found_in(compare_datasets(saved(a, "a.parquet"), saved(b, "b.parquet"), "k", show_values=True))
    keys = [(example.kind, int(*example.key)) for example in found.examples]
    assert keys == [("only", 199 - row), ("only", -1), ("cell", row)]


def test_progress_counts_up_to_its_total():
    calls = []
    compare_datasets(saved(SUBJECTS, "a.csv"), SUBJECTS, "ID", progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls)) for done in range(1, len(calls) + 1)]
    assert len(calls) > len(SUBJECTS.columns)


def test_a_tolerance_excuses_digits_past_a_double():
    files = [text_file(f"{n}.csv", f"x\n0.1234567890123456789{n}\n") for n in (1, 3)]
    verdicts = [compare_datasets(*files, abs=size).verdict for size in (1e-20, 2e-20, 1e-8)]
    assert verdicts == ["disagree", "agree", "agree"]


def test_what_haven_writes_as_sas7bdat(tmp_path):
    """haven 2.5's write_sas made the file from this frame, with .A for the second BMI."""
    content = gzip.decompress(Path(__file__).with_name("subjects.sas7bdat.gz").read_bytes())
    (tmp_path / "a.sas7bdat").write_bytes(content)
    record = compare_datasets("a.sas7bdat", SUBJECTS, "ID")
    assert (record.verdict, found_in(record).conventions["special_missing"]) == ("agree", ["BMI"])
    assert differing(compare_datasets("a.sas7bdat", saved(SUBJECTS, "b.xpt"), "ID")) == {"BMI": 1}
    assert differing(compare_datasets("a.sas7bdat", SUBJECTS.assign(START=DAY), "ID")) == {"START": 2}
    (tmp_path / "cut.sas7bdat").write_bytes(content[:-1000])
    with pytest.raises(CrosscheckError, match="cut short"):
        compare_datasets("cut.sas7bdat", SUBJECTS)


def test_sas_conventions():
    pyreadstat.write_xport(pd.DataFrame({"S": ["a", ""], "D": [21945, 0], "X": [0.1 + 0.2, 1]}), "a.xpt")
    frame = pa.table({"s": ["a  ", None], "d": [DAY, dt.date(1960, 1, 1)], "x": [0.3, 1]})
    record = compare_datasets("a.xpt", frame)
    assert record.verdict == "agree"
    assert found_in(record).conventions.keys() == {
        "letter_case",
        "trailing_blanks",
        "blank_text",
        "date_origin",
        "xpt_floats",
    }


def test_special_missing_values(tmp_path):
    for name, letter in ("a.dta", "a"), ("b.dta", "b"):
        pyreadstat.write_dta(pd.DataFrame({"x": [1.5, letter]}), name, missing_user_values={"x": [letter]})
    plain = pd.DataFrame({"x": [1.5, None]})
    content = (tmp_path / saved(plain, "plain.xpt")).read_bytes()
    (tmp_path / "a.xpt").write_bytes(content.replace(b"." + bytes(7), b"A" + bytes(7)))
    for other, verdict in {"a.xpt": "agree", "b.dta": "disagree", "plain.xpt": "disagree"}.items():
        assert compare_datasets("a.dta", other).verdict == verdict
    assert list(found_in(compare_datasets("a.xpt", plain)).conventions) == ["special_missing"]
    assert compare_datasets("a.xpt", plain.fillna(0)).verdict == "disagree"


def test_codes_meet_their_labels_and_attributes_block_only_on_request():
    codes, labels = pd.DataFrame({"sex": [1.0, 2.0]}), {"sex": {1: "M", 2: "F"}}
    pyreadstat.write_sav(codes, "a.sav", column_labels=["Sex"], variable_value_labels=labels)
    pyreadstat.write_sav(codes, "b.sav", column_labels=["Gender"], variable_value_labels=labels)
    assert compare_datasets("a.sav", pa.table({"sex": ["M", "F"]})).verdict == "agree"
    assert compare_datasets("a.sav", pa.table({"sex": ["F", "M"]})).verdict == "disagree"
    record = compare_datasets("a.sav", "b.sav")
    assert (record.verdict, found_in(record).columns[0].attributes) == ("agree", {"label": ("Sex", "Gender")})
    assert compare_datasets("a.sav", "b.sav", attributes=True).verdict == "disagree"


def test_rows_and_columns_of_one_side():
    record = compare_datasets(SUBJECTS[:2].assign(TEMP=1, EXTRA=2), SUBJECTS[1:], "ID", ignore="te*")
    assert [(side.only_rows, side.only_columns) for side in found_in(record).sides] == [
        (1, ["EXTRA"]),
        (1, []),
    ]
    assert (record.verdict, found_in(record).ignored) == ("disagree", ["TEMP"])


@pytest.mark.parametrize(
    "frame", [SUBJECTS.assign(ID="1"), SUBJECTS.assign(ID=["1", "2", None]), SUBJECTS[:0]]
)
def test_equal_frames_with_a_poor_key_or_no_rows_are_incomplete(frame):
    assert compare_datasets(frame, frame, "ID").verdict == "incomplete"


def test_another_order_gets_a_key_proposed():
    frame = pd.DataFrame({"study": "S", "id": [1, 1, 2, 2], "visit": [1, 2, 1, 2], "x": [0.1, 0.2, 0.3, 0.4]})
    record = compare_datasets(frame, frame[::-1])
    assert record.verdict == "disagree"
    assert "The rows are the same, in another order. id, visit would serve" in terminal.render(record)
    assert not found_in(compare_datasets(frame, frame.assign(x=frame.x.to_numpy()[::-1]))).reordered


def test_the_largest_difference_of_numbers_and_of_dates():
    ours = pa.table({"x": [1.0, 5.0, float("nan")], "day": [DAY, DAY, None]})
    theirs = pa.table({"x": [1.5, 3.0, 1.0], "day": [DAY + dt.timedelta(3), DAY - dt.timedelta(1), DAY]})
    assert [column.largest for column in found_in(compare_datasets(ours, theirs)).columns] == ["2", "3"]


def test_tolerances_by_column():
    moved = SUBJECTS.assign(AGE=SUBJECTS.AGE + 1, BMI=SUBJECTS.BMI * (1 + 1e-10))
    assert differing(compare_datasets(SUBJECTS, moved, "ID", tolerance={"bm*": {"rel": 1e-9}})) == {"AGE": 3}
    assert differing(compare_datasets(SUBJECTS, moved, "ID", abs=1, tolerance={"BMI": {"abs": 0}})) == {
        "BMI": 2
    }
    short = text_file("a.csv", "x\n54.4\n"), pa.table({"x": [54.44]})
    assert compare_datasets(*short, tolerance={"x": {"printed": True}}).verdict == "agree"


@pytest.mark.parametrize("show", [False, True])
def test_values_leave_the_terminal_only_on_request(tmp_path, show):
    secret = SUBJECTS.assign(ID=["P-1", "P-2", "P-3"])
    record = compare_datasets(secret, secret.assign(ARM="Confidential")[1:], "ID", show_values=show)
    save_record(record, "record.json")
    write_appendix(record, "appendix.html")
    for word in "Confidential", "P-1", "P-2":
        assert word in terminal.render(record)
        assert [word in path.read_text("utf-8") for path in tmp_path.iterdir()] == [show, show]
    assert load_record("record.json").verdict == "disagree"


def test_a_record_holds_the_files_hashes(tmp_path):
    save_record(compare_datasets(saved(SUBJECTS, "a.csv"), SUBJECTS), "record.json")
    sides = json.loads((tmp_path / "record.json").read_text())["runs"][1]["datasets"][0]["comparisons"][0][
        "sides"
    ]
    assert [side["sha256"] for side in sides] == [
        hashlib.sha256((tmp_path / "a.csv").read_bytes()).hexdigest(),
        "",
    ]


def test_out_keeps_text_as_text_and_replaces_only_its_like(tmp_path):
    ours, theirs = pa.table({"k": ["@k"], "s": ["=1+1"], "x": [-1.5]}), text_file("b.csv", "k,s,x\n@k,b,\n")
    for _ in range(2):
        compare_datasets(ours, theirs, "k", out="out.csv")
    assert (tmp_path / "out.csv").read_text() == "k,column,a,b\n'@k,s,'=1+1,b\n'@k,x,-1.5,\n"
    with (tmp_path / "out.csv").open("a") as notes:
        notes.write("checked,,,\n")
    for name, cause in (
        ("out.csv", "has been edited"),
        (theirs, "is an input"),
        (text_file("notes.csv", "mine\n"), "no unedited list of differing cells"),
    ):
        with pytest.raises(CrosscheckError, match=cause):
            compare_datasets(ours, theirs, out=name)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_short(tmp_path, suffix):
    whole = tmp_path / saved(pd.concat([SUBJECTS] * 50), f"a.{suffix}")
    content = whole.read_bytes()
    half = content.index(b"Drug", len(content) // 2) if suffix.endswith("sv") else len(content) // 160 * 80
    (tmp_path / f"b.{suffix}").write_bytes(content[:half])
    with pytest.raises(CrosscheckError, match=rf"b\.{suffix}.*(cut short|not a readable workbook)"):
        compare_datasets(whole, f"b.{suffix}")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ID,AGE\n1,2\n", {"key": "USUBJID"}, "b.csv: unknown key column 'USUBJID'; the choices are ID, AGE"),
        ("ID,AGE\n1,2\n", {"tolerance": {"AEG": {"abs": 1}}}, "unknown column 'AEG'"),
        ("ID,AGE\n1,2\n", {"abs": -1}, "not negative"),
        ("ID,ID\n1,2\n", {}, "2 columns called 'ID'"),
        ("ID,AGE\n1,2\n1,2\n1,2,3\n", {}, "line 4: more cells"),
        ("ID,START\n1,01/02/2020\n", {}, "the day or the month first"),
        ("ID,ARM\n1,é\n", {}, "line 2: the text is not UTF-8"),
        ("\n", {}, "is empty"),
        ("sep=§\nID§AGE\n1§2\n", {"encoding": "cp1252"}, "line 1: § cannot separate cells"),
        ("A,1\nB,2\n\n" + "ID,AGE,BMI,ARM\n" * 3, {}, "another table above line 4"),
        pytest.param("ID,ARM,\n" + "1,a,\n" * 30_000 + "1,a,b\n", {}, "line 30002: more cells", id="late"),
    ],
)
def test_bad_input(text, options, message):
    with pytest.raises(CrosscheckError, match=message):
        compare_datasets(text_file("b.csv", text, "cp1252"), SUBJECTS, **options)


def test_an_encoding_for_each_file():
    files = text_file("a.csv", "id\tarm\n1\té\n", "utf-16"), text_file("b.csv", "id;arm\n1;é\n", "cp1252")
    assert compare_datasets(*files, encoding=["utf-16", "cp1252"]).verdict == "agree"
