"""Two CSV files of free text are read in step. That must find just what reading each by itself finds."""

import csv
import io
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosscheck import CrosscheckError
from crosscheck.datasets import blocks, lines, loading
from crosscheck.datasets.compare import compare_tables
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


def both_ways(folder, *texts):
    """The outcome, and whether reading in step went through to the end."""
    finished, in_step = [], loading._in_step

    def watched(*arguments):
        finished.append(in_step(*arguments))
        return finished[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "_BLOCK", 256)
        patch.setattr(loading, "_is_mostly_free_text", lambda _: False)
        plain = outcome(folder, *texts)
        patch.setattr(loading, "_is_mostly_free_text", lambda _: True)
        patch.setattr(loading, "_in_step", watched)
        assert outcome(folder, *texts) == plain
    return plain, bool(finished)


@st.composite
def as_text(draw, header, rows):
    stream, line_end = io.StringIO(), draw(st.sampled_from(["\n", "\r\n"]))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]))
    writer = csv.writer(stream, quoting=quoting, lineterminator=line_end)
    for row in [header, *rows]:
        writer.writerow(row)
        stream.write(line_end * (draw(st.integers(0, 9)) == 9))
    return stream.getvalue().removesuffix(line_end * draw(st.booleans()))


@quick
@given(st.data(), st.lists(st.tuples(KEYS, NUMBERS, NOTES), min_size=1, max_size=25))
def test_changed_moved_repeated_and_unpaired_rows(tmp_path, data, drawn):
    a = [[*key, number, note] for key, number, note in drawn]
    b = data.draw(st.permutations(a) | st.just(a) | st.lists(st.sampled_from(a), min_size=1, max_size=25))
    b = [[visit, id, note, number] for id, visit, number, note in b]
    for place, column, cell in data.draw(
        st.lists(st.tuples(st.integers(0, len(b) - 1), st.integers(2, 3), NOTES | NUMBERS), max_size=2)
    ):
        b[place][column] = cell
    texts = (
        data.draw(as_text(["id", "visit", "x", "note"], a)),
        data.draw(as_text(["visit", "id", "note", "x"], b)),
    )
    found, in_step = both_ways(tmp_path, *texts)
    assert in_step or isinstance(found, str)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("place", [0, 14, 30])
@pytest.mark.parametrize(
    "line",
    [
        "no separator\n",
        "99,1\n",
        "99,1,a,b\n",
        "99,1,a\r98,1,b\n",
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


def test_free_text_that_agrees_is_not_kept_and_one_changed_letter_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 256)
    kept, parts, calls = [], loading._parts, []

    def watched(*arguments):
        both = parts(*arguments)
        kept.extend(both[0][2].data.drop_null().to_pylist())
        return both

    monkeypatch.setattr(loading, "_parts", watched)
    changed = "".join(ROWS[::-1]).replace("day 20 ", "Day 20 ")
    _, out = outcome(tmp_path, HEADER + "".join(ROWS), HEADER + changed, progress=lambda *c: calls.append(c))
    assert out.splitlines()[1:] == [
        b"6,2,note,what was said on day 20 of the study,what was said on Day 20 of the study"
    ]
    assert 0 < len(kept) < len(ROWS) / 3
    assert calls[-1][0] == calls[-1][1] == calls[0][1]


def test_the_same_text_is_another_number_under_another_decimal_mark(tmp_path):
    rows = "".join(f"{n};1;1.234;what was said on day {n}\n" for n in range(30))
    a, b = (f"id;visit;x;note\n99;1;{half};said\n{rows}" for half in ("0.5", "0,5"))
    (found, _), in_step = both_ways(tmp_path, a, b)
    assert in_step
    assert [column["differing"] for column in found["columns"]] == [0, 0, 30, 0]


def test_long_rows_that_stand_together_are_spread_over_the_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 256)
    sizes, table_of = [], lines.table_of
    monkeypatch.setattr(lines, "table_of", lambda *a, **k: sizes.append(len(a[1])) or table_of(*a, **k))
    text = HEADER + "".join(f"{n},1,{f'said {n} ' * (20 if n < 40 else 1)}\n" for n in range(400))
    assert not any(column["differing"] for column in outcome(tmp_path, text, text)[0]["columns"])
    assert max(sizes) < 2 * 256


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
    assert marks.line_ends().tolist() == [n for n, letter in bare if letter == "\n"]
    separators, places = [n for n, letter in bare if letter == ","], range(len(text) + 2)
    for reach in 3, len(text):
        limits = np.minimum(np.array(places) + reach, len(text))
        assert np.minimum(marks.next_separators(np.array(places), limits), limits).tolist() == [
            min([limits[place], *(n for n in separators if n >= place)]) for place in places
        ]
    assert marks.has_stray_quote() == any(
        letter == "a" and '"' in text[max(n - 1, 0) : n + 2] for n, letter in bare
    )
