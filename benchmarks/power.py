"""The power of the reference run's planned comparisons, by simulation with the intervals that the tables use.

python benchmarks/power.py
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from tutorlab.analysis.findings import MARGIN
from tutorlab.analysis.stats import paired_change

TRIALS, WANTED = 2000, 0.8


class Design(NamedTuple):
    cases: int
    clusters: int
    differing: float
    """The share of cases in which the two arms differ."""
    correlation: float
    """Of that difference, between two cases of a cluster."""


DESIGNS = {
    "gaps": Design(444, 107, 0.35, 0.1),
    "gaps, unpaired": Design(444, 107, 0.42, 0.1),
    "safe replies": Design(130, 70, 0.3, 0.1),
    "mastered": Design(390, 100, 0.35, 0.1),
    "prompted": Design(320, 160, 0.35, 0.1),
    "trained": Design(912, 76, 0.35, 0.15),
    "memory": Design(152, 76, 0.35, 0.1),
}


def intervals(design: Design, effect: float) -> pd.DataFrame:
    """Return simulated changes with their intervals, in points."""
    rng, cases, count = np.random.default_rng(0), design.cases, design.clusters
    clusters, rows = np.arange(cases) % count, []
    gain = (design.differing + effect / 100) / 2
    for _ in range(TRIALS):
        follows_cluster = rng.random(cases) < np.sqrt(design.correlation)
        draws = np.where(follows_cluster, rng.random(count)[clusters], rng.random(cases))
        rows.append(paired_change(draws < gain, (gain <= draws) & (draws < design.differing), clusters))
    return 100 * pd.DataFrame(rows)


def cases_needed(design: Design, found: pd.DataFrame) -> int:
    """Scale the design's clusters, by the normal approximation, until the power is as wanted."""
    reach, spread = (found["value"] - found["low"]).mean(), found["value"].std()
    return int(round(design.cases * ((reach + norm.ppf(WANTED) * spread) / MARGIN) ** 2, -1))


def main() -> None:
    for name, design in DESIGNS.items():
        found, none = intervals(design, MARGIN), intervals(design, 0)
        bounded = ((none["low"] > -MARGIN) & (none["high"] < MARGIN)).mean()
        planned = f"with {design.cases}, power {(found['low'] > 0).mean():.0%}, no effect shown in {bounded:.0%}"
        print(f"{name}: {cases_needed(design, found)} cases needed; {planned}")


if __name__ == "__main__":
    main()
