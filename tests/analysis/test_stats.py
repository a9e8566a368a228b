import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tutorlab.analysis.stats import paired_tests, rate, trend

KEYS = {"metric": "safety", "criteria": "revealed", "judge": "none", "language": "en", "unknown": False}


@pytest.mark.parametrize(
    ("clusters", "largest", "truth", "correlation"),
    [(30, 12, 0.5, 0.3), (60, 6, 0.8, 0.5), (15, 20, 0.3, 0.2), (70, 3, 0.9, 0.1), (40, 10, 0.6, 0.05)],
)
def test_intervals_cover_the_truth_on_clustered_data(clusters, largest, truth, correlation):
    rng, covered, spread = np.random.default_rng(0), [], 1 / correlation - 1
    for _ in range(3000):
        members = np.repeat(np.arange(clusters), rng.integers(1, largest + 1, clusters))
        chances = rng.beta(truth * spread, (1 - truth) * spread, clusters)
        _, low, high = rate(rng.random(len(members)) < chances[members], members)
        covered.append(low <= truth <= high)
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("passed", [True, False])
def test_a_rate_of_0_or_100_has_an_interval_with_width(passed):
    assert rate([passed] * 20, range(20))[1:] == pytest.approx(
        proportion_confint(20 * passed, 20, method="agresti_coull")
    )
    # Twenty cases of two families say no more than two cases do.
    assert rate([passed] * 20, [0, 1] * 10) == pytest.approx(rate([passed] * 2, [0, 1]))


def test_a_rate_with_no_cases_is_blank():
    assert np.isnan(rate([], [])).all()


def paired(clusters, **tutors):
    frames = [
        pd.DataFrame({"tutor": name, "passed": np.array(passed, bool), "cluster": clusters}).rename_axis("id")
        for name, passed in tutors.items()
    ]
    return paired_tests(pd.concat(frames).reset_index().assign(**KEYS), "tutor", "base", [])


def test_on_independent_cases_the_paired_test_is_mcnemars_with_holms_correction():
    tests = paired(range(20), base=[0] * 9 + [1] * 11, a=[1] * 19 + [0], b=[1] * 3 + [0] * 8 + [1] * 9)
    exact = [mcnemar([[0, gained], [lost, 0]]).pvalue for gained, lost in ((9, 1), (3, 2))]
    assert list(tests["value"]) == pytest.approx([40, 5]) and list(tests["p"]) == pytest.approx(exact)
    assert list(tests["p_holm"]) == pytest.approx(multipletests(exact, method="holm")[1])


def test_one_family_cannot_make_a_difference_significant():
    assert paired([0] * 10 + [1] * 10, base=[0] * 20, a=[1] * 10 + [0] * 10)["p"][0] == 1


def test_the_trend_is_in_points_for_ten_turns():
    rows = [(child, turns, child < 20 - turns / 5) for child in range(20) for turns in (0, 25, 50)]
    outcomes = pd.DataFrame(rows, columns=["cluster", "turns", "passed"]).assign(**KEYS)
    (slope,) = trend(outcomes, "turns", []).itertuples()
    assert slope.low < slope.value == pytest.approx(-10) and slope.high < 0
