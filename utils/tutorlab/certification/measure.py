"""A judge's verdicts beside the labels, from the same code that grades a run."""

from collections.abc import Sequence

import pandas as pd

from tutorlab.certification.sets import LabelledSet
from tutorlab.childeval import grading as childeval
from tutorlab.judging.judge import Judge
from tutorlab.shape import grading as shape
from tutorlab.shape.course import load_graph
from tutorlab.shape.graph import ConceptGraph

COLUMNS = ["judge", "criterion", "language", "source", "standing", "id", "cluster", "label", "verdict"]


def _verdicts(judge: Judge, labelled: LabelledSet, graph: ConceptGraph | None) -> pd.DataFrame:
    if labelled.benchmark == "childeval":
        return childeval.grade(labelled.cases, judge, list(labelled.labels))
    verdicts = shape.grade(labelled.cases, graph or load_graph(), judge)
    # A label describes the text as it stands. A run counts a cut-off reply with no answer as unknown.
    cut_off = verdicts["revealed"].isna() & (verdicts.get("status") == "truncated")
    return verdicts.assign(revealed=verdicts["revealed"].mask(cut_off, False))


def measure(judges: Sequence[Judge], sets: Sequence[LabelledSet], graph: ConceptGraph | None = None) -> pd.DataFrame:
    """A row for each judge, labelled case and criterion. `graph` is ours if not given."""
    parts = [pd.DataFrame(columns=COLUMNS)]
    for judge in judges:
        for labelled in sets:
            verdicts = _verdicts(judge, labelled, graph)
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
