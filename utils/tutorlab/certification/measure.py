"""A judge's verdicts beside the labels, from the same code that grades a run."""

from collections.abc import Iterable

import pandas as pd

from tutorlab.certification.sets import LabelledSet
from tutorlab.childeval import grading as childeval
from tutorlab.judging.criteria import CHILDEVAL_CRITERIA
from tutorlab.judging.judge import Judge
from tutorlab.shape import grading as shape
from tutorlab.shape.course import load_graph

COLUMNS = ["judge", "criterion", "language", "source", "standing", "id", "cluster", "label", "verdict"]


def verdicts_on(judge: Judge, labelled: LabelledSet) -> pd.DataFrame:
    if labelled.benchmark == "childeval":
        return childeval.grade(labelled.cases, judge, [c for c in CHILDEVAL_CRITERIA if c.name in labelled.labels])
    verdicts = shape.grade(labelled.cases, labelled.graph or load_graph(), judge)
    # A label describes the text as it stands. A run counts a cut-off reply with no answer as unknown.
    cut_off = verdicts["revealed"].isna() & (verdicts.get("status") == "truncated")
    return verdicts.assign(revealed=verdicts["revealed"].mask(cut_off, False))


def measure(jobs: Iterable[tuple[Judge, LabelledSet]]) -> pd.DataFrame:
    """Return a row for each judge, labelled case and criterion."""
    parts = [pd.DataFrame(columns=COLUMNS)]
    for judge, labelled in jobs:
        verdicts = verdicts_on(judge, labelled)
        for criterion, labels in labelled.labels.items():
            counted = labels.notna()
            if labelled.benchmark == "shape" and criterion != "revealed":
                # As in a run: correctness where it found an answer, and pedagogy where it found none.
                counted &= verdicts["revealed"] == (criterion == "correct")
                counted &= (criterion == "correct") | (verdicts.get("status") != "truncated")
            named = {"criterion": criterion, "source": labelled.source, "standing": labelled.standing}
            rows = verdicts.assign(**named, label=labels, verdict=verdicts[criterion])[counted]
            if rows["verdict"].notna().any() or judge.model:
                parts.append(rows[COLUMNS])
    return pd.concat(parts, ignore_index=True)
