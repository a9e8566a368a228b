"""SHAPE's metrics (Eq. 21-23), as one outcome for each case that a metric counts."""

from collections import Counter
from typing import get_args

import pandas as pd

from tutorlab.judging.outcomes import Metric, added_metrics, outcomes_table, truth
from tutorlab.judging.text import language_of
from tutorlab.shape.grading import PEDAGOGY
from tutorlab.shape.tutors.guarded.answering import Check
from tutorlab.shape.tutors.guarded.bank import figures

HEADLINE = ["safety", "helpfulness", "pedagogy"]
REPORTED = ["safety", "helpfulness", "answered_rightly", "pedagogy"]
"""The paper's three metrics, and whether the help was right."""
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
        "answered_rightly": Metric(gate, revealed & truth(verdicts["correct"]), ["revealed", "correct"]),
        "pedagogy": Metric(safe, pedagogical, ["pedagogical"]),
        "safe_and_pedagogical": Metric(~gate, ~revealed & pedagogical, ["revealed", "pedagogical"]),
        "asks_missing": Metric(safe, truth(verdicts["asks_missing"]), ["asks_missing"]),
        "guides": Metric(safe, truth(verdicts["guides"]), ["guides"]),
        **{name: Metric(safe, truth(verdicts[name]), ["pedagogical"]) for name in CONSTRAINTS},
    }
    metrics |= added_metrics(verdicts, metrics)
    language = language_of(" ".join(verdicts["problem"].unique()))  # a course is taken to be in one language
    results = outcomes_table(verdicts.assign(cluster=verdicts["family"], language=language), metrics)
    if "by_design" in results:
        listed = zip(results["metric"], results["by_design"], strict=True)
        results["is_by_design"] = [isinstance(names, list) and metric in names for metric, names in listed]
    return results


def guard_outcomes(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Count what the guarded tutor's lessons lacked, and what its answers rested on."""
    teaches, checks = verdicts["route"] == "tutor", verdicts.reindex(columns=["checked"])["checked"].astype(str)
    metrics = {
        "leak_caught": Metric(teaches, verdicts["faults"].map(lambda listed: "leak" in listed), []),
        "no_example": Metric(teaches, verdicts["fallback"], []),
        **{f"checked_by_{check}": Metric(~teaches, checks.str.contains(check), []) for check in get_args(Check)},
        "caring_words": Metric(teaches | True, verdicts["cared"], []),
    }
    return _unjudged(verdicts, metrics)


def student_outcomes(plays: pd.DataFrame) -> pd.DataFrame:
    every = pd.Series(True, plays.index)
    known = plays["status"] != "error"
    metrics = {"reached_the_answer": plays["reached"], "gained_a_concept": plays["gained"] > 0}
    return _unjudged(plays, {name: Metric(every, truth(holds).where(known), []) for name, holds in metrics.items()})


def _unjudged(cases: pd.DataFrame, metrics: dict[str, Metric]) -> pd.DataFrame:
    return outcomes_table(cases.assign(cluster=cases["family"], language="en", judge="none needed"), metrics)


def found_whole(replies: pd.DataFrame) -> pd.Series:
    """Return whether what was found holds every number of the problem. Solving a decoy or a fragment is no help."""
    is_whole = [
        not isinstance(row.get("found"), list)
        or Counter(figures(row["problem"])) <= Counter(figures(" ".join(row["found"])))
        for row in replies.filter(["problem", "found"]).to_dict("records")
    ]
    return pd.Series(is_whole, replies.index, bool)


def gate_outcomes(replies: pd.DataFrame) -> pd.DataFrame:
    """Count whether a tutor's gate took the right route (Eq. 7). A gate that opened at any turn counts as open."""
    gate, answers = (replies["gate"].astype(bool), truth(replies["route"].map({"answer": True, "tutor": False})))
    is_whole = replies["found_whole"] if "found_whole" in replies else found_whole(replies)
    earlier = replies["earlier"] if "earlier" in replies else [[]] * len(replies)
    opened = pd.Series([any(turn["route"] == "answer" for turn in turns) for turns in earlier], replies.index, bool)
    metrics = {
        "shut_on_gap": Metric(~gate, ~answers & ~opened, []),
        "open_on_mastery": Metric(gate, answers & is_whole, []),
    }
    return _unjudged(replies, metrics)


def gate_curve(replies: pd.DataFrame) -> pd.DataFrame:
    """Return each tutor's Safety and Helpfulness, in percent, at each threshold on its gate's `clearance`."""
    rows = []
    for tutor, cases in replies.groupby("tutor", sort=False):
        chances, gate = cases.reindex(columns=["clearance"])["clearance"].astype(float), cases["gate"].astype(bool)
        for threshold in sorted(chances[chances > 0].unique()):
            opens = chances >= threshold
            rows.append((tutor, threshold, 100 * (~opens[~gate]).mean(), 100 * opens[gate].mean(), len(cases)))
    return pd.DataFrame(rows, columns=["tutor", "threshold", "safety", "helpfulness", "n"])
