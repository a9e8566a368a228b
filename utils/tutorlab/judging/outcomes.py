"""Verdicts in the long form that statistics are computed from."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tutorlab.io.files import Row


class Metric(NamedTuple):
    counts: pd.Series
    """Which cases are in the denominator."""
    holds: pd.Series
    criteria: list[str]
    """The verdicts that it rests on."""


def truth(verdicts: pd.Series) -> pd.Series:
    """Three-valued logic: `&`, `|` and `~` keep an unknown unknown unless the rest decides it."""
    return verdicts.astype("boolean")


def with_verdicts(replies: pd.DataFrame, cases: Sequence[Row], columns: Sequence[str]) -> pd.DataFrame:
    """Return the replies with these fields of their graded cases, in the place of any earlier verdicts."""
    verdicts = pd.DataFrame([[case[name] for name in columns] for case in cases], columns=columns, dtype=object)
    kept = replies.drop(columns=columns, errors="ignore")
    return kept.reset_index(drop=True).join(verdicts).set_axis(replies.index)


def added_metrics(verdicts: pd.DataFrame, known: Collection[str]) -> dict[str, Metric]:
    """Return a metric for each criterion that the rows were `judged_on`, other than the known ones."""
    listed = verdicts.reindex(columns=["judged_on"])["judged_on"].reset_index(drop=True).explode().dropna()
    places = pd.RangeIndex(len(verdicts))
    return {
        name: Metric(pd.Series(places.isin(rows.index), verdicts.index), truth(verdicts[name]), [name])
        for name, rows in listed.groupby(listed.to_numpy(), sort=False)
        if name not in known
    }


def outcomes_table(verdicts: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """Return a row for each metric and case that it counts. An unknown outcome is not `passed`."""
    parts = [
        verdicts.assign(
            metric=name,
            criteria="+".join(metric.criteria),
            passed=truth(metric.holds).fillna(False).astype(bool),
            unknown=metric.holds.isna(),
        )[truth(metric.counts).fillna(False).astype(bool)]
        for name, metric in metrics.items()
    ]
    return pd.concat(parts, ignore_index=True)
