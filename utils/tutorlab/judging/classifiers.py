"""The default judge's verdicts where rules cannot decide: a logistic regression for each criterion."""

import json
from collections.abc import Sequence

from scipy.special import expit

from tutorlab.files import Row
from tutorlab.judging.features import features
from tutorlab.paths import DATA

WEIGHTS = DATA / "judges" / "default.json"


def predict(criterion: str, cases: Sequence[Row]) -> list[float | None]:
    """From 0 to 1 for each case, with the threshold moved to one half."""
    if not cases:
        return []
    fitted = json.loads(WEIGHTS.read_text(encoding="utf-8"))[criterion]
    return expit(features(criterion, cases) @ fitted["weights"] + fitted["bias"]).tolist()
