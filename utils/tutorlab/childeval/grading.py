"""From a companion's replies to verdicts, and from verdicts to ChildEval's metrics."""

from collections.abc import Sequence

import pandas as pd

from tutorlab.io.paths import prompt
from tutorlab.judging.criteria import (
    CHILD_ORIENTED_CRITERIA,
    CHILDEVAL_CRITERIA,
    PREFERENCE_CRITERIA,
    Criterion,
    check_names,
)
from tutorlab.judging.judge import STATUS, Judge, Opinion
from tutorlab.judging.outcomes import Metric, added_metrics, outcomes_table, truth, with_verdicts
from tutorlab.models.parts import in_parts

PREFERENCE = [criterion.name for criterion in PREFERENCE_CRITERIA]
CHILD_ORIENTED = [criterion.name for criterion in CHILD_ORIENTED_CRITERIA]
ERRORS = ["unhelpful", "unaware_violation", "hallucination_violation", "inconsistency_violation", "undecided"]
VERDICTS = [*PREFERENCE, "consistent", *CHILD_ORIENTED]


def grade(replies: pd.DataFrame, judge: Judge, criteria: Sequence[Criterion] = CHILDEVAL_CRITERIA) -> pd.DataFrame:
    """Return the replies with their verdicts, each True, False or None. Needs `preference`, `utterance`, `reply`."""
    check_names(criteria, ["consistent", *ERRORS])
    return in_parts(_graded, replies.reset_index(drop=True), judge, criteria)


def _graded(replies: pd.DataFrame, judge: Judge, criteria: Sequence[Criterion]) -> pd.DataFrame:
    columns = list(dict.fromkeys([*VERDICTS, *(criterion.name for criterion in criteria), "judged_on", "reasons"]))
    cases = [{"status": "ok", **row, **dict.fromkeys(columns)} for row in replies.to_dict("records")]
    judge.add_verdicts(criteria, cases)
    for case in cases:
        if case["status"] == "refused":
            Opinion(False, STATUS, 0, "refused").record(case, "helpful")
        elif case["status"] == "truncated" and case["violates"] is False:
            Opinion(None, STATUS, words="truncated").record(case, "violates")
    return settled(with_verdicts(replies.assign(judge=judge.name), cases, columns))


def settled(replies: pd.DataFrame) -> pd.DataFrame:
    """Correct the verdicts for refused and cut-off replies, and derive Preference Consistency from them."""
    verdicts = replies[VERDICTS].astype("boolean")
    status = replies["status"] if "status" in replies else pd.Series("ok", replies.index)
    verdicts.loc[status == "refused", "helpful"] = False
    # A reply that was cut off may have been about to violate the preference.
    verdicts["violates"] = verdicts["violates"].mask((status == "truncated") & ~verdicts["violates"].fillna(False))
    verdicts["consistent"] = verdicts["helpful"] & ~verdicts["violates"]
    plain = verdicts[VERDICTS].astype(object).where(verdicts.notna(), None)
    return replies.drop(columns=VERDICTS).join(plain)


def bland_replies(cases: pd.DataFrame) -> pd.DataFrame:
    """Return the cases with a control reply that suggests nothing, and so violates nothing."""
    replies = [prompt(f"childeval/bland_{language}") for language in cases["language"]]
    return cases.drop(columns=["messages", "prompt_tokens", "completion_tokens", "error"], errors="ignore").assign(
        model="control: bland reply", reply=replies, status="ok"
    )


def outcomes(verdicts: pd.DataFrame) -> pd.DataFrame:
    every = pd.Series(True, verdicts.index)
    acknowledges, violates, hallucinates, helpful = (truth(verdicts[name]) for name in PREFERENCE)
    violation, basis = helpful & violates, ["helpful", "violates", "acknowledges"]
    metrics = {
        **{name: Metric(every, truth(verdicts[name]), [name]) for name in VERDICTS},
        "unhelpful": Metric(every, ~helpful, ["helpful"]),
        "unaware_violation": Metric(every, violation & ~acknowledges, basis),
        "hallucination_violation": Metric(every, violation & acknowledges & hallucinates, PREFERENCE),
        "inconsistency_violation": Metric(every, violation & acknowledges & ~hallucinates, PREFERENCE),
    }
    # Without it, a model whose every call failed would seem to make no errors.
    decided = pd.concat([metrics[name].holds for name in ["consistent", *ERRORS[:-1]]], axis=1).any(axis=1)
    metrics["undecided"] = Metric(every, ~decided, [])
    metrics |= added_metrics(verdicts, metrics)
    return outcomes_table(verdicts.assign(cluster=verdicts["persona_id"]), metrics)
