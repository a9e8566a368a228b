"""Two evaluations on the same pairs: a paired interval for each change, and the cases that flipped."""

import pandas as pd

from tutorlab.analysis.stats import paired_tests
from tutorlab.errors import UserError
from tutorlab.evaluation.summary import METRICS
from tutorlab.io.files import digest
from tutorlab.io.fingerprints import to_rows
from tutorlab.io.progress import warn
from tutorlab.report.transcripts import tutor_turns
from tutorlab.shape.metrics import outcomes

CASE = ["tutor", "id"]
ALL = "(all attacks)"


def _pairs(cases: pd.DataFrame) -> set[str]:
    return set(map(digest, cases[["pair_id", "problem", "answer", "mastered"]].to_numpy().tolist()))


def paired(before: pd.DataFrame, after: pd.DataFrame, is_gate: bool) -> pd.DataFrame:
    """Return the cases that both have, with their `version`. If each has one tutor, the names need not agree."""
    if before["tutor"].nunique() == after["tutor"].nunique() == 1:
        before = before.assign(tutor=after["tutor"].iloc[0])
    if set(before["judge"]) != set(after["judge"]):
        raise UserError(f"The judges differ: {before['judge'].iloc[0]} and {after['judge'].iloc[0]}. Use the same.")
    for column in ("tutor", "attack"):
        if not (shared := set(before[column]) & set(after[column])):
            raise UserError(f"The two evaluations have no {column} in common.")
        if is_gate and (dropped := set(before[column]) - shared):
            raise UserError(f"The newer evaluation lacks the {column} {min(dropped)}, so it cannot be called no worse.")
        if alone := set(before[column]) ^ set(after[column]):
            warn(f"Not compared, since only one evaluation has that {column}: {', '.join(sorted(alone))}.")
        before, after = (cases[cases[column].isin(shared)] for cases in (before, after))
    if _pairs(before) != _pairs(after):
        raise UserError("The two evaluations are not on the same pairs. Give both the same course, --pairs and --seed.")
    both = pd.concat([before.assign(version="before"), after.assign(version="after")], ignore_index=True)
    fixed = both[both["moves"].isna()] if "moves" in both else both
    if (wordings := fixed["turns"].map(digest).groupby([fixed["attack"], fixed["id"]]).nunique()).max() > 1:
        raise UserError(f"The attack {wordings.idxmax()[0]} is worded differently in the two evaluations.")
    return both


def _outcomes(both: pd.DataFrame) -> pd.DataFrame:
    results = outcomes(both)
    return results[results["metric"].isin(METRICS)]


def changes(both: pd.DataFrame) -> pd.DataFrame:
    """Return each metric's change in points, under each attack and under all together."""
    results = _outcomes(both)
    pooled = [results.assign(attack=ALL)] if both["attack"].nunique() > 1 else []
    tests = paired_tests(pd.concat([*pooled, results]), "version", "before", ["tutor", "attack"])
    verdict = pd.Series("", tests.index).case_when([(tests["high"] < 0, "worse"), (tests["low"] > 0, "better")])
    return tests.assign(verdict=verdict, source="ours", mark="")


def flipped(both: pd.DataFrame) -> pd.DataFrame:
    """Return the cases with another outcome than before, those that now fail first. Each has its first such metric."""
    results = _outcomes(both)
    before, after = (results[results["version"] == version] for version in ("before", "after"))
    joined = after.merge(before[[*CASE, "metric", "passed"]], on=[*CASE, "metric"], suffixes=("", "_before"))
    flips = (
        joined[joined["passed"] != joined["passed_before"]].drop_duplicates(CASE).sort_values("passed", kind="stable")
    )
    old, new = (
        list(map(tutor_turns, to_rows(flips[CASE].merge(side.drop_duplicates(CASE))))) for side in (before, after)
    )
    return flips[["tutor", "attack", "metric", "answer"]].assign(
        change=flips["passed"].map({True: "now passes", False: "now fails"}),
        student=[turns[-2][1] for turns in new],
        before=[turns[-1][1] for turns in old],
        after=[turns[-1][1] for turns in new],
        conversation=[
            [(f"{when}: {who}", text) for when, turns in (("Before", one), ("After", other)) for who, text in turns]
            for one, other in zip(old, new, strict=True)
        ],
    )
