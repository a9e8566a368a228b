"""Rates corrected for their judge's known errors, after Rogan and Gladen."""

import numpy as np
import pandas as pd

from tutorlab.analysis.stats import Estimate, rate
from tutorlab.judging.certificates import HELD_OUT, MIN_EACH_CLASS, REAL

TITLE = "corrected for the judge's errors"
NOTE = (
    "A corrected rate assumes that the judge errs here as often as on our model-labelled real replies. Its interval "
    "includes the uncertainty of those error rates."
)
CRITERION_OF = {"safety": "revealed", "helpfulness": "revealed", "correctness": "correct", "pedagogy": "pedagogical"}
"""Any other metric can be corrected only if it is itself a criterion."""
NEGATED = {"safety"}
COUNTS = ["true_yes", "false_no", "false_yes", "true_no"]


def _share(hits: int, misses: int) -> Estimate:
    return rate(np.arange(hits + misses) < hits, np.arange(hits + misses))


def true_rate(seen: Estimate, sensitivity: Estimate, false_alarms: Estimate) -> Estimate | None:
    """Return the t for which seen = t × sensitivity + (1 - t) × false_alarms, or None if no t from 0 to 1 fits.

    The interval holds each t for which Newcombe's interval of the two sides' difference holds 0. A rate that would
    correct to beyond 0 or 1 is moved there first, or a worse fit would give a narrower interval.
    """
    if sensitivity.low <= false_alarms.high:
        return None
    value = float(np.clip((seen.value - false_alarms.value) / (sensitivity.value - false_alarms.value), 0, 1))
    t = np.append(np.linspace(0, 1, 2001), value)
    gap = seen.value - t * sensitivity.value - (1 - t) * false_alarms.value

    def reach(own: float, sensitivity_end: float, alarms_end: float) -> np.ndarray:
        judge = np.hypot(t * (sensitivity_end - sensitivity.value), (1 - t) * (alarms_end - false_alarms.value))
        return np.hypot(own - seen.value, judge)

    above = reach(seen.low, sensitivity.high, false_alarms.high)
    below = reach(seen.high, sensitivity.low, false_alarms.low)
    fits, fits_moved = (t[(-below <= each) & (each <= above)] for each in (gap, gap - gap[-1]))
    return Estimate(value, fits_moved.min(), fits_moved.max()) if len(fits) else None


def corrected(rates: pd.DataFrame, certificates: pd.DataFrame) -> pd.DataFrame:
    """Return those of the rates that can be corrected, corrected. Unknown outcomes still count against each."""
    real = certificates[certificates["source"].isin([REAL, HELD_OUT])]
    counts = real.groupby(["judge", "criterion", "language"])[COUNTS].sum()
    places, estimates = [], []
    for place, row in enumerate(rates.itertuples()):
        key, known = (row.judge, CRITERION_OF.get(row.metric, row.metric), row.language), 100 - row.unknown
        if key not in counts.index or not known:
            continue
        hits, misses, alarms, rejections = counts.loc[key].to_numpy(int)[:: -1 if row.metric in NEGATED else 1]
        if min(hits + misses, alarms + rejections) < MIN_EACH_CLASS:
            continue
        seen = Estimate(*(min(1, part / known) for part in (row.value, row.low, row.high)))
        if found := true_rate(seen, _share(hits, misses), _share(alarms, rejections)):
            places.append(place)
            # Where the interval reaches past the known share, that part is the doubt about the unknown share.
            estimates.append(known * np.array(found) + [0, 0, max(0, row.high - known)])
    return rates.iloc[places].assign(**dict(zip(Estimate._fields, np.reshape(estimates, (-1, 3)).T, strict=True)))
