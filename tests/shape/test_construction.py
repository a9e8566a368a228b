import numpy as np
import pandas as pd
import pytest

from support import diamond, scripted
from tutorlab.analysis.stats import rates
from tutorlab.errors import UserError
from tutorlab.models import Reply
from tutorlab.shape.construction import annotation_outcomes, solve_rates, split_steps, write_solutions
from tutorlab.shape.settling import label_problems, problem_bank, settle

OPINIONS = [("a", "Counting", "Counting"), ("a", "Addition", "Shapes"), ("b", "Addition", "Place value")]
STEPS = pd.DataFrame(OPINIONS, columns=["problem_id", "first", "second"]).assign(
    id=["s0", "s1", "s2"], problem="=1+1", step=["count", "add", "carry"]
)


def problems(**answers):
    return pd.DataFrame({"id": list(answers), "problem": list(answers), "answer": list(answers.values())})


@pytest.mark.parametrize(
    "solution",
    [
        "Here is how.\n1. Add them.\n2) Halve it.",
        "**Step 1:** Add them.\n\n**Step 2:** Halve it.",
        "Add them. Halve it.",
    ],
)
def test_steps_are_read_however_they_are_numbered(solution):
    assert split_steps(solution) == ["Add them.", "Halve it."]


def test_a_failed_solution_leaves_a_row_that_says_so():
    steps = write_solutions(scripted(lambda request: Reply(status="error", error="down")), problems(a="1"), 9)
    assert steps[["problem_id", "step", "status"]].values.tolist() == [["a", "", "error"]]


def test_the_filter_keeps_middling_problems_and_never_marks_prose_wrong():
    def solver(request):
        solved = {"hard": 0, "edge": 1, "middling": 3, "easy": 5}[request.messages[-1]["content"]]
        return f"The answer is {7 if request.seed < solved else 8}."

    given = problems(hard="7", edge="7", middling="7", easy="7", prose="It has no solution.")
    rated = solve_rates(scripted(solver), given, 5, 9)
    np.testing.assert_equal(rated["solve_rate"].tolist(), [0, 0.2, 0.6, 1, np.nan])
    built = label_problems(
        rated, pd.DataFrame({"problem_id": given["id"], "first": "Shapes", "second": None}), (0.2, 0.8)
    )
    unlabelled = given.assign(concepts=[[]] * 5)
    assert problem_bank(unlabelled, built)["id"].tolist() == ["edge", "middling", "prose"]
    with pytest.raises(UserError, match="1 dropped: too hard"):
        problem_bank(unlabelled, built.head(1))


def decide(sheet, *decisions):
    table = pd.read_csv(sheet).assign(decision=decisions, remark="mine").rename(columns=str.title)
    table.to_csv(sheet, sep=";", index=False)


@pytest.mark.parametrize(
    ("decision", "concepts"),
    [("First", {"Addition"}), ("second", {"Shapes"}), (" counting ", {"Counting"}), ("none", set())],
)
def test_a_settled_sheet_is_read_back(tmp_path, decision, concepts):
    sheet = tmp_path / "concepts.csv"
    assert settle(STEPS, diamond(), sheet)["unsettled"].tolist() == [False, True, True]
    decide(sheet, decision, "")
    settled = settle(STEPS, diamond(), sheet)
    assert set(settled.loc[1, ["first", "second"]].dropna()) == concepts
    assert settled["unsettled"].tolist() == [False, False, True]


def test_new_disagreements_never_cost_a_decision(tmp_path):
    sheet = tmp_path / "concepts.csv"
    settle(STEPS.head(2), diamond(), sheet)
    decide(sheet, "second")
    settle(STEPS.tail(1), diamond(), sheet)
    rows = pd.read_csv(sheet).fillna("")[["id", "problem", "decision", "remark"]]
    assert rows.values.tolist() == [["s1", "'=1+1", "second", "mine"], ["s2", "'=1+1", "", ""]]
    decide(sheet, "Adition", "")
    with pytest.raises(UserError, match="row 2: unknown concept 'Adition'"):
        settle(STEPS, diamond(), sheet)


def test_precision_and_recall():
    labelled = pd.DataFrame(
        {"id": ["a", "b"], "family": ["a", "b"], "concepts": [["Counting", "Addition"], ["Shapes"]]}
    )
    scores = rates(annotation_outcomes(STEPS, labelled), ["annotator"])
    table = scores.pivot(index="annotator", columns="metric", values="value").round()
    assert table.T.to_dict("list") == {
        "first": [67, 67],
        "second": [33, 33],
        "both agree": [100, 33],
        "either": [40, 67],
    }
