"""Reading two CSV files in step must find just what reading each by itself finds."""

import csv
import io
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosscheck import CrosscheckError
from crosscheck.datasets import blocks, edges, lines, loading, narrowing
from crosscheck.datasets.compare import compare_tables
from crosscheck.datasets.delimited import open_delimited
from crosscheck.datasets.marks import Marks
from crosscheck.study.datasets import Dataset

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
NOTES = st.text('ab,"\n é', max_size=12) | st.sampled_from(["NA", "x" * 70])
NUMBERS = st.sampled_from(["", "1", "1.0", "2.5", "007", ".A"])
KEYS = st.tuples(st.sampled_from(["p", "q", "r,\ns", "t" * 70]), st.integers(1, 4))
HEADER = "id,visit,note\n"
ROWS = [f"{n // 3},{n % 3},what was said on day {n} of the study\n" for n in range(30)]


def outcome(folder, *texts, progress=None):
    paths = [folder / "a.csv", folder / "b.csv"]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode(errors="surrogateescape"))
    try:
        found = compare_tables(
            *paths, Dataset("d", ("id", "visit")), out=folder / "out.csv", progress=progress
        )
    except CrosscheckError as error:
        return str(error)
    return asdict(found), (folder / "out.csv").read_bytes()


def all_that_can_be_narrowed(pairs, key):
    return [pair for pair in pairs if pair not in key and narrowing._looks_exact(pair)]


def both_ways(folder, *texts):
    """The outcome, and whether reading in step went through to the end."""
    finished, in_step = [], loading._in_step

    def watched(*arguments):
        finished.append(in_step(*arguments))
        return finished[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "_BLOCK", 256)
        patch.setattr(loading, "worth_narrowing", lambda *_: [])
        plain = outcome(folder, *texts)
        patch.setattr(loading, "worth_narrowing", all_that_can_be_narrowed)
        patch.setattr(loading, "_in_step", watched)
        for most in True, False:
            patch.setattr(loading, "are_most", lambda *_, most=most: most)
            assert outcome(folder, *texts) == plain
    assert len(finished) in (0, 2)
    return plain, bool(finished)


@st.composite
def as_text(draw, rows):
    """With its columns in any order."""
    stream, line_end = io.StringIO(), draw(st.sampled_from(["\n", "\r\n"]))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]))
    writer = csv.writer(stream, quoting=quoting, lineterminator=line_end)
    order = draw(st.just(range(5)) | st.permutations(range(5)))
    for row in [["id", "visit", "note", "x", "more"], *rows]:
        writer.writerow([row[n] for n in order])
        stream.write(line_end * (draw(st.integers(0, 9)) == 9))
    return stream.getvalue().removesuffix(line_end * draw(st.booleans()))


@quick
@given(st.data(), st.lists(st.tuples(KEYS, NOTES, NUMBERS, NOTES), min_size=1, max_size=25))
def test_changed_moved_repeated_and_unpaired_rows(tmp_path, data, drawn):
    a = [[*key, *cells] for key, *cells in drawn]
    b = data.draw(st.permutations(a) | st.just(a) | st.lists(st.sampled_from(a), min_size=1, max_size=25))
    b = list(map(list, b))
    for place, column, cell in data.draw(
        st.lists(st.tuples(st.integers(0, len(b) - 1), st.integers(2, 4), NOTES | NUMBERS), max_size=2)
    ):
        b[place][column] = cell
    found, in_step = both_ways(tmp_path, data.draw(as_text(a)), data.draw(as_text(b)))
    assert in_step or isinstance(found, str) or any(row[3] == ".A" or row[3].isspace() for row in [*a, *b])


@settings(quick, max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(["", "NA", "a", "éé", "\ufeff"]), min_size=3, max_size=3), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
    st.dictionaries(
        st.integers(0, 5), st.sampled_from(["\n", "\r", "\r\n", "\n\n\n", "\r\n\r\n"]), max_size=3
    ),
    st.sets(st.integers(0, 2), min_size=1).map(sorted),
)
def test_edges_from_the_lengths_of_cells_are_those_of_the_marks(tmp_path, rows, usual, odd, columns):
    (tmp_path / "a.csv").write_text("a,b,c\n1,2,3\n")
    file = open_delimited(tmp_path / "a.csv", None, tmp_path / "copy")
    ends = [odd.get(n, usual) for n in range(len(rows))]
    data = "".join(",".join(row) + end for row, end in zip(rows, ends, strict=True)).encode()
    block, wanted = blocks.Block(6, data, len(data), Marks(data, ",")), edges.stretches(columns)
    found = edges.edges_by_lengths(block, blocks.table_of(file, block.checked(), (), range(3), False), wanted)
    if found is None:
        assert set(ends) != {usual}
    else:
        assert found.tolist() == edges.edges_by_marks(block, 3, wanted)[0].tolist()


@pytest.mark.parametrize(("arm", "in_step"), [("b", True), ('"b"', False)])
def test_a_stretch_of_whole_numbers_among_more_fractions(tmp_path, monkeypatch, arm, in_step):
    narrowed = []
    monkeypatch.setattr(loading, "narrow", lambda *a: narrowed.append(1) or narrowing.narrow(*a))
    rows = [f"{n},1,{n}.125,.25,.375,.625,{arm},{n},NA,3,4\r\n" for n in range(30)]
    a, b = ("id,visit,w,x,y,z,arm,k,l,m,n\r\n" + "".join(own) for own in (rows, rows[::-1]))
    found, out = outcome(tmp_path, a, b.replace(",17,NA,", ",17,0,"))
    assert (bool(narrowed), found["paired_rows"], out.splitlines()[1:]) == (in_step, 30, [b"17,1,l,,0"])


def test_a_bare_na_is_read_in_the_way_of_its_own_file(tmp_path):
    missing, text = 'id,visit,note,x\n"p",1,NA,1.5\n"p",2,a,NA\n', "id,visit,note,x\np,1,NA,1.5\np,2,a,\n"
    (found, _), in_step = both_ways(tmp_path, missing, text)
    assert in_step
    assert [column["differing"] for column in found["columns"]] == [0, 0, 1, 0]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("place", [0, 14, 30])
@pytest.mark.parametrize(
    "line",
    [
        "no separator\n",
        "99,1\n",
        "99,1,a,b\n",
        "99,1,a\rb\n",
        '99,1,"a" b\n',
        "99,1,\udce9\n",
        ",1,a\n",
    ],
)
def test_no_odd_line_is_passed_over(tmp_path, side, place, line):
    rows = [list(ROWS), ROWS[::-1]]
    rows[side].insert(place, line)
    found, in_step = both_ways(tmp_path, *(HEADER + "".join(own) for own in rows))
    assert not in_step or found[0]["conventions"]["title_rows"]  # a last line may be a note


@pytest.mark.parametrize(
    ("shared", "ours", "theirs", "differing", "narrowed"),
    [
        ("7", "8", "9", 1, True),
        ("7", "8", "", 1, True),
        ("7", "8", "8.0", 0, True),
        ("7", ".A", "", 0, False),
        (".B", ".A", "", 1, False),
        ("7", "0.333333", "0.3333333333", 0, False),
        ("0.123456789012", "0.333333", "0.3333333333", 1, False),
    ],
)
def test_a_late_cell_is_judged_by_its_whole_column(
    tmp_path, monkeypatch, shared, ours, theirs, differing, narrowed
):
    monkeypatch.setattr("crosscheck.datasets.delimited.SAMPLE_BYTES", 0)
    start = "id,visit,x\n" + "".join(f"{n},1,7\n" for n in range(40)) + f"98,1,{shared}\n"
    (found, _), in_step = both_ways(tmp_path, f"{start}99,1,{ours}\n", f"{start}99,1,{theirs}\n")
    assert (found["columns"][2]["differing"], in_step) == (differing, narrowed)


def test_a_carriage_return_alone_ends_a_row(tmp_path):
    text = HEADER + "".join(ROWS)
    (found, _), in_step = both_ways(tmp_path, text, text.replace("study\n", "study\r", 7))
    assert (in_step, found["paired_rows"]) == (True, len(ROWS))
    assert not any(column["differing"] for column in found["columns"])


def test_free_text_that_agrees_is_not_parsed_and_one_changed_letter_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 256)
    parsed, cells, calls = [], lines.Lines.cells, []
    monkeypatch.setattr(lines.Lines, "cells", lambda self, rows: parsed.extend(rows) or cells(self, rows))
    changed = "".join(ROWS[::-1]).replace("day 20 ", "Day 20 ")
    _, out = outcome(tmp_path, HEADER + "".join(ROWS), HEADER + changed, progress=lambda *c: calls.append(c))
    assert out.splitlines()[1:] == [
        b"6,2,note,what was said on day 20 of the study,what was said on Day 20 of the study"
    ]
    assert len(parsed) == 2
    assert calls[-1][0] == calls[-1][1] == calls[0][1]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("id,visit,s,t\n" + "{},1,a;b,c\n", "id;visit;s;t\n" + "{};1;a;b,c\n"),
        ("id,visit,s,t\n" + "{},1,a,b\n", "id,visit,t,s\n" + "{},1,a,b\n"),
        ("id,visit,s,t\n" + "{},1,ab,c\n", "s,id,visit,t\n" + "a,{},1,bc\n"),
    ],
)
def test_the_same_letters_are_other_cells_in_another_layout(tmp_path, ours, theirs):
    (found, _), in_step = both_ways(tmp_path, ours.format(1), theirs.format(1))
    assert in_step
    assert [column["differing"] for column in found["columns"]] == [0, 0, 1, 1]


def test_a_file_that_grows_is_read_in_the_plain_way(tmp_path, monkeypatch):
    read = lines.blocks

    def grown(file):
        with file.path.open("a") as stream:
            stream.write("99,1,a late row\n")
        return read(file)

    monkeypatch.setattr(lines, "blocks", grown)
    found, _ = outcome(tmp_path, *[HEADER + "".join(ROWS)] * 2)
    assert [side["only_rows"] for side in found["sides"]] == [1, 0]


def test_the_same_text_is_another_number_under_another_decimal_mark(tmp_path):
    rows = "".join(f"{n};1;1.234;what was said on day {n}\n" for n in range(30))
    a, b = (f"id;visit;x;note\n99;1;{half};said\n{rows}" for half in ("0.5", "0,5"))
    (found, _), in_step = both_ways(tmp_path, a, b)
    assert in_step
    assert [column["differing"] for column in found["columns"]] == [0, 0, 30, 0]


def test_the_same_text_is_another_date_under_another_spelling(tmp_path):
    a, b = (f"id,visit,day,note\n1,1,{day},a\n2,1,01/02/2020,b\n" for day in ("13/02/2020", "02/13/2020"))
    (found, _), in_step = both_ways(tmp_path, a, b)
    assert in_step
    assert [column["differing"] for column in found["columns"]] == [0, 0, 1, 0]


@settings(quick, max_examples=300)
@given(
    st.lists(st.sampled_from(['"', '""', ',"', '",', ",", "\n", "\r", "a", "a" * 30, "," * 31]), min_size=1)
)
def test_marks_stand_where_a_loop_finds_them(pieces):
    text = "".join(pieces)
    marks = Marks(text.encode(), ",")
    quoted = [text[: n + 1].count('"') % 2 == 1 for n in range(len(text))]
    assert list(map(marks.is_quoted, range(len(text)))) == quoted
    bare = [(n, letter) for n, letter in enumerate(text) if not quoted[n]]
    for end in len(text), len(text) // 2:
        ends = [(n, letter != ",") for n, letter in bare if letter in ",\n\r" and n < end]
        assert list(zip(*marks.boundaries(end), strict=True)) == [(-1, True), *ends, (end, True)]
    assert marks.has_stray_quote() == any(
        letter == "a" and '"' in text[max(n - 1, 0) : n + 2] for n, letter in bare
    )
