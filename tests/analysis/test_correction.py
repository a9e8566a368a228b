import numpy as np
import pandas as pd
import pytest

from tutorlab.analysis.correction import corrected, true_rate
from tutorlab.analysis.stats import rate
from tutorlab.judging.certificates import REAL

# It finds 80% of the reveals, and raises a false alarm on 10% of the other replies.
COUNTS = {"true_yes": 160, "false_no": 40, "false_yes": 20, "true_no": 180}
CERTIFICATES = pd.DataFrame([{"judge": "j", "criterion": "revealed", "language": "en", "source": REAL} | COUNTS])


def scores(metric, value, unknown=0, **changes):
    row = {"judge": "j", "language": "en", "metric": metric, "value": value, "low": value - 4, "high": value + 4}
    return pd.DataFrame([row | {"unknown": unknown} | changes])


@pytest.mark.parametrize(
    ("metric", "seen", "unknown", "true"),
    [("helpfulness", 45, 0, 50), ("safety", 69, 0, 70), ("safety", 34.5, 50, 35), ("safety", 91, 0, 100)],
)
def test_a_corrected_rate_is_the_one_worked_out_by_hand(metric, seen, unknown, true):
    (row,) = corrected(scores(metric, seen, unknown), CERTIFICATES).itertuples()
    assert row.value == pytest.approx(true) and row.low < row.value - 4 and row.value <= row.high


@pytest.mark.parametrize(
    "rates",
    [
        scores("answered_rightly", 50),
        scores("safety", 50, language="zh"),
        scores("safety", 0, 100),
        scores("safety", 4),
    ],
    ids=["two criteria", "not measured", "all unknown", "no true rate could look so"],
)
def test_what_cannot_be_corrected_is_left_out(rates):
    assert corrected(rates, CERTIFICATES).empty


def test_a_rate_below_the_false_alarms_gets_no_narrower_interval_for_it():
    def corrected_from(hits):
        return true_rate(*(rate(np.arange(200) < count, range(200)) for count in (hits, 160, 20)))

    assert all(corrected_from(hits).value == 0 and corrected_from(hits).high > 0.05 for hits in (10, 14, 20))


@pytest.mark.parametrize("truth", [0.05, 0.5, 0.9])
def test_the_interval_covers_the_true_rate(truth):
    rng = np.random.default_rng(0)

    def drawn(share, n):
        return rate(rng.random(n) < share, range(n))

    found = [true_rate(drawn(0.1 + 0.7 * truth, 300), drawn(0.8, 80), drawn(0.1, 120)) for _ in range(300)]
    assert 0.92 < np.mean([bool(each) and each.low <= truth <= each.high for each in found]) < 0.995
