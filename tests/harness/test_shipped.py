"""Two folders, and what a program writes against what the study ships."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crosscheck
from crosscheck.match.alike import pair_versions
from crosscheck.read import read_artifact

TEX = r"""% Date and time: Wed, Feb 22, 2017 - 14:18:17
\begin{tabular}{lc}
 & Price \\ \hline
area & 3.154$^{***}$ \\
 & (0.093) \\
age & $-$1.204$^{**}$ \\
 & (0.153) \\
Observations & 60 \\
\end{tabular}
"""
LOG = """\
       log:  C:\\study\\fit.log
Date: Wed, 22 Feb 2017     Time: 14:18:17

        mean     sd
men    41.25  10.50
women  43.75  11.25

Decision: reject
Mean reaction time 0.45 seconds
Time difference of 1.2 secs
"""
PNG = b"\x89PNG\r\n\x1a\n\0"


@pytest.fixture
def folders(tmp_path):
    def compare(shipped, rerun, **options):
        for folder, files in {"shipped": shipped, "rerun": rerun}.items():
            for name, content in files.items():
                path = tmp_path / folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return crosscheck.compare(tmp_path / "shipped", tmp_path / "rerun", **options)

    return compare


def with_status(record, status):
    return [(line.expected, line.got) for run in record.runs for line in run.lines if line.status == status]


def test_dates_timings_paths_and_spacing_do_not_count(folders, tmp_path):
    again = LOG.replace("C:\\study", "/home/account7").replace("Wed, 22 Feb 2017", "Sat, 02 Jan 2027")
    again = again.replace("14:18:17", "09:01:02").replace("1.2 secs", "3.75 mins").replace("\n", "  \r\n")
    record = folders(
        {"t/1.tex": TEX, "fit.log": LOG}, {"t/1.tex": TEX.replace("2017", "2027"), "fit.log": again}
    )
    assert record.verdict == "agree"
    assert ("3.154", "3.154") in with_status(record, "identical")
    crosscheck.save_record(record, tmp_path / "r.json")
    assert crosscheck.load_record(tmp_path / "r.json") == record
    assert "/home/account7" not in (tmp_path / "r.json").read_text()


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("1.tex", TEX, "0.153", "0.158"),
        ("1.tex", TEX, "60", "61"),
        ("fit.log", LOG, "43.75", "-43.75"),
        ("fit.log", LOG, "0.45", "0.55"),
        ("fit.csv", "term,n,estimate\narea,5,120.5\n", "120.5", "121.5"),
        ("1.tex", TEX + "\\newcommand{\\effect}{0.417}\n", "0.417", "0.517"),
        ("numbers.tex", "\\newcommand{\\effect}{0.417}\n", "0.417", "0.517"),
    ],
)
def test_a_changed_number_is_a_mismatch_at_its_own_place(folders, name, text, old, new):
    record = folders({name: text}, {name: text.replace(old, new)})
    assert (record.verdict, with_status(record, "mismatch")) == ("disagree", [(old, new)])


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("fit.log", LOG, "reject", "accept"),
        ("fit.log", LOG, "women", "girls"),
        ("fit.log", LOG + "p-value: <.001\n", "<.001", "<.05"),
        ("fit.log", LOG, "women  43.75  11.25\n", ""),
        ("1.tex", TEX, "^{**}", "^{*}"),
        ("1.tex", TEX + "The effect is large, at 4.\n", "4.", "5."),
        ("fit.csv", "term;b;se\nx;0,05;1,25\n", "0,05", "0,5"),
        ("days.csv", "day,y\n2020-01-01,1.25\n2020-01-02,2.25\n2020-01-03,3.25\n", "2020-01", "2020-02"),
        ("fit.log", LOG + "Patients took 12.5 minutes\n", "12.5", "13.5"),
        ("fit.log", LOG + "Average run time: 25.3 minutes\n", "25.3", "27.3"),
        ("fit.log", LOG + "Median finish: 03:41:22\n", "03:41", "03:51"),
        ("fit.log", LOG + "Last visit: 2020-03-01\n", "2020", "2021"),
        ("fit.json", '{"b": 0.417, "decision": "reject"}', "reject", "accept"),
    ],
)
def test_no_other_change_passes(folders, name, text, old, new):
    assert folders({name: text}, {name: text.replace(old, new)}).verdict != "agree"


def test_a_typeset_minus_before_a_decimal_comma_is_one_number(folders):
    ours, theirs = "term;b\nx;−1,25\nz;−0,75\n", "term,b\nx,-1.25\nz,-0.75\n"
    record = folders({"fit.csv": ours}, {"fit.csv": theirs})
    assert with_status(record, "within_tolerance") == [("−1.25", "-1.25"), ("−0.75", "-0.75")]


def test_an_added_row_does_not_shift_the_others(folders):
    rows = [f"{n}.25 {n}.75\n" for n in range(10, 20)]
    record = folders({"a.txt": "".join(rows)}, {"a.txt": "".join([*rows[:3], "7.15 7.35\n", *rows[3:]])})
    assert (record.verdict, with_status(record, "unpaired")) == (
        "incomplete",
        [(None, "7.15"), (None, "7.35")],
    )


def test_a_file_that_only_one_has_is_named_until_it_is_ignored(folders):
    shipped, rerun = {"1.tex": TEX, "2.tex": TEX}, {"1.tex": TEX, "3.tex": TEX}
    assert folders(shipped, rerun).cases[0].gaps == ["only shipped/ has: 2.tex", "only rerun/ has: 3.tex"]
    assert folders(shipped, rerun, ignore=["2.tex", "3.*"]).verdict == "agree"


def test_what_cannot_be_read_passes_only_as_the_same_bytes(folders):
    assert folders({"1.tex": TEX, "fit.pkl": b"\0a"}, {"1.tex": TEX, "fit.pkl": b"\0a"}).verdict == "agree"
    assert folders({}, {"fit.pkl": b"\0b"}).verdict == "incomplete"


@pytest.mark.parametrize(
    "files", [{"a.png": PNG}, {"a.txt": "Done.\n"}, {"a.txt": ""}, {"a.R": "x <- 2.5\n"}]
)
def test_folders_without_numbers_never_pass(folders, files):
    assert folders(files, files).verdict == "incomplete"


def test_a_log_that_shows_an_error_fails_its_folder(folders):
    files = {"fit.log": LOG + "Error in f() : no such thing\n"}
    assert folders(files, files).verdict == "failed"


def test_a_figure_in_a_pdf_file_is_a_picture(folders, tmp_path, need):
    script = "for (n in 5:6) { pdf(paste0(n, '.pdf')); plot(1:n); dev.off() }"
    subprocess.run([need("Rscript"), "-e", script], cwd=tmp_path, check=True, timeout=60)
    old, new = ({"1.tex": TEX, "figure.pdf": (tmp_path / f"{n}.pdf").read_bytes()} for n in (5, 6))
    record = folders(old, new)
    figure = record.runs[0].shipped.files[1]
    assert (record.verdict, figure.state, figure.made_picture[:8]) == ("agree", "picture", PNG[:8])
    assert figure.made_picture != figure.shipped_picture


@pytest.mark.parametrize("first", [0, 75])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("name,x", "person{0},{0}.125"),
        ("age,job,x", "{0},person,{0}.125"),
        ("Patient ID;mean;sd", "person{0};{0}.125;1"),
    ],
)
def test_the_rows_of_a_data_set_stay_out_of_the_record(folders, tmp_path, first, header, row):
    rows = "\n".join([header, *map(row.format, range(first, 80))])
    record = folders({"clean.csv": rows}, {"clean.csv": rows.replace("77.125", "77.225")})
    crosscheck.save_record(record, tmp_path / "r.json")
    assert record.verdict == "disagree"
    assert "person" not in (tmp_path / "r.json").read_text()


@given(
    st.lists(st.lists(st.integers(100, 999), min_size=1, max_size=3), min_size=1, max_size=8),
    st.lists(st.lists(st.integers(100, 999), min_size=1, max_size=3), max_size=3),
    st.integers(0, 8),
    st.integers(0, 3),
)
def test_any_edit_shows_and_no_edit_does_not(rows, added, at, removed):
    def findings(rows):
        return read_artifact("a.txt", "".join(" ".join(f"{n / 100:.2f}" for n in row) + "\n" for row in rows))

    edited = rows[:at] + added + rows[at + removed :]
    twins = pair_versions(findings(rows), findings(edited))
    same = all(one.shipped and one.made and one.shipped.text == one.made.text for one in twins)
    assert same == (edited == rows)
    assert len({one.key for one in twins}) == len(twins)


MANIFEST = "[programs.a]\nfile = 'a.py'\noutputs = ['tables/*.tex', 'figure.png']"


def writing(files):
    return "\n".join(f"open({name!r}, 'wb').write({content!r})" for name, content in files.items())


def test_one_program_and_its_shipped_tables_make_a_check(make_study, call):
    code = writing({"tables/1.tex": TEX.encode(), "tables/new.tex": TEX.encode(), "figure.png": PNG + b"new"})
    study = make_study(
        MANIFEST, {"a.py": code + "\nprint('AIC: 12.5')", "tables/1.tex": TEX, "figure.png": PNG}
    )
    called = call("run", study)
    assert called.status == 0, called.out
    assert "5 of 5 values agree with shipped, 1 picture not compared" in called.out
    assert call("freeze", study).out == "All is frozen already.\n"

    (study / "tables/2.tex").write_text(TEX)
    called = call("run", study)
    assert called.status != 0
    assert "did not make these again: tables/2.tex" in called.out

    (study / "tables/1.tex").write_text(TEX.replace("3.154", "3.254"))
    assert with_status(crosscheck.run(study), "mismatch") == [("3.254", "3.154")]


def test_a_program_cannot_pass_by_leaving_or_copying_the_shipped_file(make_study):
    for code in ["print(1.5)", "text = open('tables/1.tex').read(); open('tables/1.tex', 'w').write(text)"]:
        assert crosscheck.run(make_study(MANIFEST, {"a.py": code, "tables/1.tex": TEX})).verdict != "agree"


def test_two_programs_may_share_a_folder_of_outputs(make_study):
    manifest = "".join(f"[programs.{name}]\nfile = '{name}.py'\noutputs = ['tables/*']\n" for name in "ab")
    files = {f"{name}.py": writing({f"tables/{name}.tex": TEX.encode()}) for name in "ab"}
    record = crosscheck.run(make_study(manifest, files | {"tables/a.tex": TEX, "tables/b.tex": TEX}))
    assert record.verdict == "agree"
    assert [[file.name for file in run.shipped.files] for run in record.runs] == [
        ["tables/a.tex"],
        ["tables/b.tex"],
    ]
