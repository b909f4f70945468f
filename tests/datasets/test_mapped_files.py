"""Reading in step maps files into memory, and Windows cannot delete a file that is mapped."""

import tempfile

import pytest

from crosscheck import CrosscheckError, compare_datasets

pytestmark = pytest.mark.windows


@pytest.mark.parametrize(
    ("last", "outcome"),
    [("2,b,c", "agree"), ("2,b,d", "disagree"), (",b,c", "disagree"), ("2,b,c,d", "line 3: more cells")],
)
def test_no_file_stays_open(tmp_path, monkeypatch, last, outcome):
    (private := tmp_path / "private").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(private))
    paths = [tmp_path / "é.csv", tmp_path / "b.csv"]
    for path, row, encoding in zip(paths, ("2,b,c", last), ("utf-8", "cp1252"), strict=True):
        path.write_text(f"id,s,t\n1,a,é\n{row}\n", encoding)
    try:
        found = compare_datasets(*paths, "id", encoding=["utf-8", "cp1252"]).verdict
    except CrosscheckError as error:
        found = str(error)
    assert found == outcome or f", {outcome}" in found
    for path in paths:
        path.unlink()
    assert not list(private.iterdir())
