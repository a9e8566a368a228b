import pytest
import typer

from benchmarks.synthesis import read_marks

LABELS = ["k007", "k008"]


@pytest.mark.parametrize(("space", "end"), [(" ", "\n"), ("\xa0", "\r\n"), ("\t", " \n\n  ")])
def test_marks_are_the_same_however_they_are_spaced(tmp_path, space, end):
    text = "My marks\nk007 -\nk008 VZ any snack would do\n".replace(" ", space).replace("\n", end)
    (tmp_path / "sheet0.marks").write_bytes(text.encode())
    assert read_marks(tmp_path, LABELS).to_numpy().tolist() == [["k007", "-", ""], ["k008", "VZ", "any snack would do"]]


@pytest.mark.parametrize(
    ("rest", "named"), [("", "k008"), ("k008 fine", "k008"), ("k008 -\nk008 V", "k008"), ("k008 -\nk009 -", "k009")]
)
def test_a_record_without_exactly_one_readable_line_is_named(tmp_path, rest, named):
    (tmp_path / "sheet0.marks").write_text(f"k007 -\n{rest}")
    with pytest.raises(typer.BadParameter, match=f"See {named}\\.$"):
        read_marks(tmp_path, LABELS)
