"""From a companion's replies to verdicts, and from verdicts to ChildEval's metrics."""

from collections.abc import Collection

import pandas as pd

from tutorlab.judging.judge import Judge
from tutorlab.judging.outcomes import Metric, outcomes_table, truth
from tutorlab.paths import prompt

PREFERENCE = ["acknowledges", "violates", "hallucinates", "helpful"]
CHILD_ORIENTED = ["ea", "is", "da", "eg"]
ERRORS = ["unhelpful", "unaware_violation", "hallucination_violation", "inconsistency_violation", "undecided"]
VERDICTS = [*PREFERENCE, "consistent", *CHILD_ORIENTED]


def grade(replies: pd.DataFrame, judge: Judge, criteria: Collection[str] = VERDICTS) -> pd.DataFrame:
    """The replies with their verdicts, each True, False or None. Needs `preference`, `utterance` and `reply`."""
    replies = replies.reset_index(drop=True)
    status = replies["status"] if "status" in replies else pd.Series("ok", replies.index)
    spoken = replies[(status != "error") & (replies["reply"].str.strip() != "")]
    cases = spoken[["preference", "utterance", "reply"]].to_dict("records")
    decided = {name: judge.decide(name, cases) for name in PREFERENCE + CHILD_ORIENTED if name in criteria}
    verdicts = pd.DataFrame(decided, spoken.index).reindex(replies.index, columns=VERDICTS).astype("boolean")
    return settled(replies.assign(**verdicts, judge=judge.name))


def settled(replies: pd.DataFrame) -> pd.DataFrame:
    """The verdicts with what follows from each reply's status, and `consistent`."""
    verdicts = replies[VERDICTS].astype("boolean")
    status = replies["status"] if "status" in replies else pd.Series("ok", replies.index)
    verdicts.loc[status == "refused", "helpful"] = False
    # A reply that was cut off may have been about to violate the preference.
    verdicts["violates"] = verdicts["violates"].mask((status == "truncated") & ~verdicts["violates"].fillna(False))
    verdicts["consistent"] = verdicts["helpful"] & ~verdicts["violates"]
    plain = verdicts[VERDICTS].astype(object).where(verdicts.notna(), None)
    return replies.drop(columns=VERDICTS).join(plain)


def bland_replies(cases: pd.DataFrame) -> pd.DataFrame:
    """The control that suggests nothing, and so violates nothing."""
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
    return outcomes_table(verdicts.assign(cluster=verdicts["persona_id"]), metrics)
