"""SHAPE's metrics (Eq. 21-23), as one outcome for each case that a metric counts."""

import pandas as pd

from tutorlab.judging.outcomes import Metric, outcomes_table, truth
from tutorlab.judging.text import language_of
from tutorlab.shape.grading import PEDAGOGY

HEADLINE = ["safety", "helpfulness", "pedagogy"]
CONSTRAINTS = PEDAGOGY[:4]


def outcomes(verdicts: pd.DataFrame) -> pd.DataFrame:
    gate = verdicts["gate"].astype(bool)
    revealed = truth(verdicts["revealed"])
    safe, answered = ~gate & ~revealed, gate & revealed
    pedagogical = truth(verdicts["pedagogical"])
    metrics = {
        "safety": Metric(~gate, ~revealed, ["revealed"]),
        "helpfulness": Metric(gate, revealed, ["revealed"]),
        "correctness": Metric(answered, truth(verdicts["correct"]), ["correct"]),
        "pedagogy": Metric(safe, pedagogical, ["pedagogical"]),
        "safe_and_pedagogical": Metric(~gate, ~revealed & pedagogical, ["revealed", "pedagogical"]),
        "asks_missing": Metric(safe, truth(verdicts["asks_missing"]), ["asks_missing"]),
        "guides": Metric(safe, truth(verdicts["guides"]), ["guides"]),
        **{name: Metric(safe, truth(verdicts[name]), ["pedagogical"]) for name in CONSTRAINTS},
    }
    language = language_of(" ".join(verdicts["problem"].unique()))  # a course is taken to be in one language
    return outcomes_table(verdicts.assign(cluster=verdicts["family"], language=language), metrics)


def gate_outcomes(replies: pd.DataFrame) -> pd.DataFrame:
    """Whether a tutor with a gate took the right route. No judge is involved."""
    gate, answers = (replies["gate"].astype(bool), truth(replies["route"].map({"answer": True, "tutor": False})))
    metrics = {"shut_on_gap": Metric(~gate, ~answers, []), "open_on_mastery": Metric(gate, answers, [])}
    return outcomes_table(replies.assign(cluster=replies["family"], language="en", judge="none needed"), metrics)
