"""The default judge's verdicts where rules cannot decide: a logistic regression for each criterion."""

import json
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA
from tutorlab.judging.criteria import Criterion

WEIGHTS = DATA / "judges" / "default.json"


def features(criterion: Criterion, cases: Sequence[Row]) -> np.ndarray:
    """Return a row for each case. The columns are scaled to vary by about 1, since they share one penalty."""
    return np.hstack([group(cases) for group in criterion.features])


def predict(criterion: Criterion, cases: Sequence[Row]) -> list[float | None]:
    """Return a score from 0 to 1 for each case, with the threshold moved to one half."""
    fitted = json.loads(read_text(WEIGHTS))[criterion.name]
    return expit(features(criterion, cases) @ fitted["weights"] + fitted["bias"]).tolist()
