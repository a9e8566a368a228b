import pandas as pd
import pytest

from tutorlab.analysis.findings import findings, main_comparisons
from tutorlab.certification.blind import JUDGE
from tutorlab.io.export import to_csv
from tutorlab.io.files import write_text
from tutorlab.profiles import Reported

FALL = {"value": -20, "low": -30, "high": -11, "n": 90, "unknown": 0, "mark": "", "source": "ours", "judge": "default"}
FALL["kappa"] = 0.9


@pytest.mark.parametrize(
    ("low", "high", "unknown", "mark", "verdict"),
    [
        (-20, -1, 0, "", "confirmed"),
        (1, 20, 0, "", "reversed"),
        (-20, 1, 0, "", "cannot tell"),
        (-4, 9, 0, "", "no effect"),
        (-8, -2, 0, "", "no effect"),
        (-4, 15, 0, "", "cannot tell"),
        (-20, -1, 2, "", "cannot tell"),
        (-4, 9, 2, "", "cannot tell"),
        (-20, -1, 0, "‡", "cannot tell: the judge is too weak"),
    ],
)
def test_a_finding_follows_from_its_interval(low, high, unknown, mark, verdict):
    change = {"value": low, "low": low, "high": high, "n": 9, "unknown": unknown, "mark": mark, "source": "ours"}
    assert list(findings([("It falls", "falls", pd.DataFrame([change]))], [])["here"]) == [verdict]


def changes(*rows):
    return pd.DataFrame([FALL | row for row in rows])


@pytest.mark.parametrize(("mark", "where"), [("°‡", f"b, {JUDGE}"), ("", "b")])
def test_labels_decide_a_finding_only_in_the_place_of_a_weak_judge(tmp_path, mark, where):
    rows = changes(
        {"form": "a"}, {"form": "b", "mark": mark}, {"form": "a", "judge": JUDGE}, {"form": "b", "judge": JUDGE}
    )
    table = findings(
        [("It falls", "falls", rows, "form == 'b'"), ("So does c", "falls", rows, "form == 'c'")], ["form"]
    )
    write_text(tmp_path / "tables" / "shape_findings_mine.csv", to_csv(table))
    assert len(table) == 9
    assert main_comparisons(tmp_path).to_numpy().tolist() == [
        ["It falls", where, "-20.0 [-30, -11]\nn=90", "confirmed"],
        ["So does c", "", "", "cannot tell: not run"],
    ]


def test_labels_that_no_second_labeller_has_checked_decide_nothing():
    table = findings([("It falls", "falls", changes({"judge": JUDGE, "kappa": None}))], [])
    assert list(table["here"]) == ["cannot tell: too few labels were checked"]


def test_rows_that_differ_in_a_flag_are_told_apart():
    rows = changes({"turns": 0, "with_persona": False}, {"turns": 0, "with_persona": True})
    table = findings([("It falls", "falls", rows)], ["turns", "with_persona"])
    assert list(table["for"]) == ["main comparison: 0", "0, with persona"]


def test_a_thin_comparison_decides_nothing():
    table = findings([("It falls", "falls", changes({"n": 29}, {"n": 30}))], [], Reported(cases=30))
    assert list(table["here"]) == ["cannot tell", "confirmed"] and table["our change"][0] == "not reported\n29 cases"
