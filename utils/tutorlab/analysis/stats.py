"""Intervals and tests that respect clustering: problems of one family, or records of one child, go together."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

LEVEL = 0.95
SMALLEST_P = 1e-12


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def rate(passed: Any, clusters: Any, level: float = LEVEL) -> Estimate:
    """A share from 0 to 1 with an Agresti-Coull interval at the effective sample size (after Korn and Graubard)."""
    codes, _ = pd.factorize(np.asarray(clusters))
    if not len(codes):
        return Estimate(np.nan, np.nan, np.nan)
    sizes, hits = np.bincount(codes), np.bincount(codes, np.asarray(passed, float))
    n, groups, share = sizes.sum(), len(sizes), hits.sum() / sizes.sum()
    z = stats.norm.ppf((1 + level) / 2)
    # The size that the sample would have if the cases of a cluster always agreed.
    effective = smallest = n**2 / (sizes**2).sum()
    if groups > 1 and 0 < share < 1:
        # Bell and McCaffrey's variance, and fewer degrees of freedom the more the clusters differ in size.
        variance = ((hits - share * sizes) ** 2 / (1 - sizes / n)).sum() / n**2
        few_clusters = (z / stats.t.ppf((1 + level) / 2, max(1, smallest - 1))) ** 2 if groups < n else 1
        effective = np.clip(share * (1 - share) / max(variance, 1e-12) * few_clusters, smallest, n)
    centre = (share * effective + z**2 / 2) / (effective + z**2)
    half = z * np.sqrt(centre * (1 - centre) / (effective + z**2))
    return Estimate(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)))


def difference(after: Estimate, before: Estimate, correlation: float = 0.0) -> Estimate:
    """The change between two rates, with an interval recovered from their own (Newcombe's method)."""

    def reach(a: float, b: float) -> float:
        return np.sqrt(a**2 + b**2 - 2 * correlation * a * b)

    change = after.value - before.value
    return Estimate(
        change,
        change - reach(after.value - after.low, before.high - before.value),
        change + reach(after.high - after.value, before.value - before.low),
    )


def _keys(by: Sequence[str]) -> list[str]:
    """Outcomes of different metrics, judges or languages are never pooled."""
    return list(dict.fromkeys([*by, "metric", "criteria", "judge", "language"]))


def rates(outcomes: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Each metric in each group, in percent. Unknown outcomes count against it, and `unknown` is their share."""
    keys = _keys(by)
    rows = [
        (
            *key,
            *(100 * part for part in rate(group["passed"], group["cluster"])),
            len(group),
            100 * group["unknown"].mean(),
        )
        for key, group in outcomes.groupby(keys, sort=False, dropna=False)
    ]
    table = pd.DataFrame(rows, columns=[*keys, "value", "low", "high", "n", "unknown"])
    if "is_by_design" in outcomes:
        groups = outcomes.assign(built=outcomes["is_by_design"].eq(True)).groupby(keys, sort=False, dropna=False)
        table["by_design"] = [group["built"].mean() > 0.5 for _, group in groups]
    return table


def paired_change(after: np.ndarray, before: np.ndarray, clusters: np.ndarray, level: float = LEVEL) -> Estimate:
    """The share of cases gained less the share lost."""
    gained, lost = rate(after & ~before, clusters, level), rate(before & ~after, clusters, level)
    spread = np.sqrt((1 - gained.value) * (1 - lost.value))
    return difference(gained, lost, -np.sqrt(gained.value * lost.value) / spread if spread else 0)


def _p_value(interval: Callable[[float], Estimate]) -> float:
    """Return the smallest p at which the interval of level 1 - p leaves out zero, so that the two cannot disagree."""

    def clearance(log_p: float) -> float:
        _, low, high = interval(1 - np.exp(log_p))
        return max(low, -high)

    smallest, usual, largest = np.log([SMALLEST_P, 1 - LEVEL, 1 - 1e-6])
    start, end = (smallest, usual) if clearance(usual) > 0 else (usual, largest)
    if clearance(start) > 0:
        return SMALLEST_P
    return float(np.exp(optimize.brentq(clearance, start, end, xtol=1e-7))) if clearance(end) > 0 else 1.0


def _paired(after: pd.Series, before: pd.Series, clusters: pd.Series) -> dict[str, float]:
    import pingouin

    change = partial(paired_change, after.to_numpy(bool), before.to_numpy(bool), pd.factorize(clusters)[0])
    means = [side.groupby(clusters).mean().to_numpy() for side in (after, before)]
    varies = len(means[0]) > 1 and (means[0].std() or means[1].std())
    return {
        **{name: 100 * part for name, part in change(LEVEL)._asdict().items()},
        "n": len(after),
        "cohens_h": 2 * (np.arcsin(np.sqrt(after.mean())) - np.arcsin(np.sqrt(before.mean()))),
        "hedges_g": pingouin.compute_effsize(*means, paired=True, eftype="hedges") if varies else np.nan,
        "p": _p_value(change),
    }


def paired_tests(
    outcomes: pd.DataFrame, column: str, reference: object, by: Sequence[str], on: str = "id"
) -> pd.DataFrame:
    """Each level of `column` against `reference`, on the cases that both have, with Holm's correction.

    `value` is the change in points; Hedges' g is over the clusters' means. `unknown` is the larger of the two sides'
    shares, which is as far as those outcomes could move the change.
    """
    keys = _keys(by)
    is_reference = outcomes[column] == reference
    before = outcomes.loc[is_reference, [*keys, on, "passed", "unknown"]]
    both = outcomes[~is_reference].merge(before, on=[*keys, on], suffixes=("", "_before"), validate="many_to_one")
    rows = [
        dict(zip([column, *keys], key, strict=True))
        | _paired(group["passed"], group["passed_before"], group["cluster"])
        | {"unknown": 100 * max(group["unknown"].mean(), group["unknown_before"].mean())}
        for key, group in both.groupby([column, *keys], sort=False)
    ]
    columns = [column, *keys, "value", "low", "high", "n", "unknown", "cohens_h", "hedges_g", "p"]
    return with_holm(pd.DataFrame(rows, columns=columns))


def holm(p: pd.Series) -> np.ndarray:
    import pingouin

    return pingouin.multicomp(p.to_numpy(float), method="holm")[1] if len(p) else np.empty(0)


def with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """Corrected for all of the table's tests. Tables that are joined must be corrected again."""
    return tests.reset_index(drop=True).assign(p_holm=holm(tests["p"]))


def trend(outcomes: pd.DataFrame, column: str, by: Sequence[str], per: float | None = 10) -> pd.DataFrame:
    """A linear regression of the outcome on `column`, with cluster-robust errors.

    It is in points `per` that much of the column or, with None, over its whole range.
    `unknown` is the largest share at one value of the column, or as far as those outcomes could move the slope if more.
    The interval is blank where it cannot be estimated: under three clusters, or no variation between them.
    """
    import statsmodels.api as sm

    keys = _keys(by)
    rows = []
    for key, group in outcomes.groupby(keys, sort=False):
        if group[column].nunique() < 2:
            continue
        steps = group[column].to_numpy() / (per or np.ptp(group[column].to_numpy()))
        model = sm.OLS(100.0 * group["passed"].to_numpy(), sm.add_constant(steps))
        clusters = pd.factorize(group["cluster"])[0]
        slope, low, high, p = model.fit().params[1], np.nan, np.nan, np.nan
        if clusters.max() >= 2:
            fit = model.fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
            if fit.cov_params()[1, 1] > 1e-12:
                (low, high), p = fit.conf_int(1 - LEVEL)[1], fit.pvalues[1]
        pulls = ((steps - steps.mean()) / steps.var() / len(steps))[group["unknown"].to_numpy(bool)]
        unknown = max(group.groupby(column)["unknown"].mean().max(), pulls[pulls > 0].sum(), -pulls[pulls < 0].sum())
        rows.append((*key, slope, low, high, len(group), 100 * unknown, p))
    return pd.DataFrame(rows, columns=[*keys, "value", "low", "high", "n", "unknown", "p"])
