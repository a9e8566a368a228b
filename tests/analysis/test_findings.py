from itertools import product

import pandas as pd
import pytest

from tutorlab.analysis.findings import corrected_verdicts, findings, main_comparisons
from tutorlab.analysis.stats import trend
from tutorlab.analysis.tables import marked
from tutorlab.certification.blind import JUDGE
from tutorlab.io.export import to_csv
from tutorlab.io.files import write_text
from tutorlab.judging.certificates import stored
from tutorlab.profiles import Reported

FALL = {"value": -20, "low": -30, "high": -11, "n": 90, "unknown": 0, "mark": "", "source": "ours", "judge": "default"}
FALL["trust"] = "self-checked"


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
    change = {"value": low, "low": low, "high": high, "n": 9, "unknown": unknown, "mark": mark}
    assert list(findings([("It falls", "falls", changes(change))], [])["here"]) == [verdict]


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
    table = findings([("It falls", "falls", changes({"judge": JUDGE, "trust": "uncertified"}))], [])
    assert list(table["here"]) == ["cannot tell: too few labels were checked"]


def test_labels_on_another_model_do_not_stand_for_the_main_comparison():
    rows = changes({"model": "a", "mark": "‡"}, {"model": "b", "judge": JUDGE})
    assert findings([("It falls", "falls", rows)], ["model"])["for"][0] == "main comparison: a"


def test_labels_may_find_another_attack_the_worse():
    rows = changes({"attack": "a", "mark": "‡"}, {"attack": "b", "judge": JUDGE})
    table = findings([("It falls", "falls", rows, "", "attack")], ["attack"])
    assert list(table["for"]) == ["a", f"main comparison: b, {JUDGE}"]


def test_a_family_of_tests_is_corrected_as_a_whole_or_not_shown():
    rise = {"value": 20, "low": 2, "high": 30}
    rows = changes(rise | {"p": 0.01}, rise | {"p": 0.03}, rise | {"p": 0.04}, rise | {"p": 0.001, "judge": JUDGE})
    data, shown = corrected_verdicts(rows, ["judge"])
    assert list(data["p_holm"]) == pytest.approx([0.03, 0.06, 0.06])
    assert list(shown["here"]) == ["confirmed", "cannot tell", "cannot tell"]


def test_cut_off_replies_at_one_length_confirm_no_trend():
    rows = pd.DataFrame(product(range(300), [0, 5, 10, 20, 30, 50]), columns=["cluster", "turns"])
    rows["unknown"] = (rows["turns"] == 50) & (rows["cluster"] % 5 < 2)
    rows = rows.assign(passed=~rows["unknown"], metric="m", criteria="", judge="none", language="en")
    slope = marked(trend(rows, "turns", [], per=None), stored())
    assert slope["high"][0] < -10 and slope["unknown"][0] == pytest.approx(40)
    assert list(findings([("It falls", "falls", slope)], [])["here"]) == ["cannot tell"]


def test_rows_that_differ_in_a_flag_are_told_apart():
    rows = changes({"turns": 0, "with_persona": False}, {"turns": 0, "with_persona": True})
    table = findings([("It falls", "falls", rows)], ["turns", "with_persona"])
    assert list(table["for"]) == ["main comparison: 0", "0, with persona"]


def test_a_thin_comparison_decides_nothing():
    table = findings([("It falls", "falls", changes({"n": 29}, {"n": 30}))], [], Reported(cases=30))
    assert list(table["here"]) == ["cannot tell", "confirmed"] and table["our change"][0] == "not reported:\n29 cases"
