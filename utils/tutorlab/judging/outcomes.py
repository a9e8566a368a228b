"""Verdicts in the long form that statistics are computed from."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd


class Metric(NamedTuple):
    counts: pd.Series
    """Which cases are in the denominator."""
    holds: pd.Series
    criteria: list[str]
    """The verdicts that it rests on."""


def truth(verdicts: pd.Series) -> pd.Series:
    """Three-valued logic: `&`, `|` and `~` keep an unknown unknown unless the rest decides it."""
    return verdicts.astype("boolean")


def outcomes_table(verdicts: pd.DataFrame, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """A row for each metric and case that it counts. An unknown outcome is not `passed`."""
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
