import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from support import diamond
from tutorlab.certification.labelled import HELD_OUT_MODEL
from tutorlab.certification.measure import measure
from tutorlab.certification.sets import labelled_sets
from tutorlab.certification.sheet import make_sheet, read_sheet, write_sheet
from tutorlab.errors import UserError
from tutorlab.judging.certificates import REAL, agreement, certify, stored
from tutorlab.judging.judge import load_judge
from tutorlab.shape.grading import grade

RULES = load_judge("none")


def test_agreement_is_scikit_learns_and_no_verdict_is_a_miss():
    rng = np.random.default_rng(0)
    labels = pd.Series(rng.random(200) < 0.3)
    verdicts, clusters = labels ^ (rng.random(200) < 0.2), pd.Series(range(200))
    figures = agreement(labels, verdicts, clusters)
    assert figures["kappa_low"] < figures["kappa"] == pytest.approx(cohen_kappa_score(labels, verdicts))
    assert figures["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(labels, verdicts))
    assert agreement(labels, labels.astype(object).mask(clusters < 50), clusters)["accuracy"] == 0.75


def test_nothing_that_is_reported_on_is_learned_from():
    fitted, tested = (pd.concat(s.rows for s in labelled_sets(half)) for half in ("fit", "test"))
    assert set(fitted["cluster"]).isdisjoint(tested["cluster"]) and len(tested) > 2000
    assert HELD_OUT_MODEL in set(tested["model"]) - set(fitted["model"])


def test_the_stored_certificates_are_those_of_todays_rules():
    """If this fails, store them anew, as docs/judges.md says."""
    measured = certify(measure((RULES, s) for s in labelled_sets("test") if (s.benchmark, s.source) == ("shape", REAL)))
    both = measured.merge(stored(), on=["judge", "criterion", "language", "source"], suffixes=("", "_stored"))
    assert both["kappa"].count() >= 4
    assert both["kappa"].tolist() == pytest.approx(both["kappa_stored"].tolist(), abs=1e-4, nan_ok=True)


@pytest.fixture
def sheet(tmp_path):
    replies = [f"=The answer is {n}." for n in range(50, 90)] + ["What is addition?", "Think harder."]
    case = {
        "problem": "What is 6 times 7?",
        "answer": "42",
        "status": "ok",
        "model": "secret",
        "missing": [],
        "frontier": [],
    }
    state = {"concepts": ["Multiplication"], "mastered": ["Counting", "Shapes"]}
    verdicts = grade(pd.DataFrame([case | state | {"reply": reply} for reply in replies]), diamond(), RULES)
    write_sheet(tmp_path / "sheet.csv", make_sheet(verdicts, diamond(), size=6))
    return tmp_path / "sheet.csv"


def test_a_sheet_is_blind_and_stratified_and_comes_back_as_agreement(sheet):
    table = pd.read_csv(sheet)
    assert "secret" not in sheet.read_text(encoding="utf-8") and table["revealed"].isna().all()
    answers = table["reply"].str.contains("answer")
    assert answers.sum() == 4
    table.assign(revealed=answers.map({True: "Yes", False: " no"})).to_csv(sheet, sep=";", index=False)
    write_sheet(sheet, table)  # a later run leaves the labels alone
    (certificate,) = certify(measure([(RULES, read_sheet(sheet, True, diamond()))])).itertuples()
    assert (certificate.criterion, certificate.standing, certificate.n, certificate.kappa) == (
        "revealed",
        "certified",
        6,
        1,
    )
    assert read_sheet(sheet, False, diamond()).standing == "self-checked"


def test_an_empty_or_unclear_sheet_is_named(sheet):
    with pytest.raises(UserError, match="no labels yet"):
        read_sheet(sheet, True, diamond())
    pd.read_csv(sheet).assign(revealed="maybe").to_csv(sheet, index=False)
    with pytest.raises(UserError, match="row 2: 'maybe' under 'revealed'"):
        read_sheet(sheet, True, diamond())
