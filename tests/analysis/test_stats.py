import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tutorlab.analysis.stats import paired_change, paired_tests, rate, trend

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


def test_on_many_independent_cases_the_paired_test_is_close_to_mcnemars_and_has_holms_correction():
    base = [0] * 200 + [1] * 200
    tests = paired(range(400), base=base, a=[1] * 60 + base[60:-40] + [0] * 40, b=[1] * 30 + base[30:-25] + [0] * 25)
    known = [mcnemar([[0, won], [lost, 0]], exact=False, correction=False).pvalue for won, lost in ((60, 40), (30, 25))]
    assert list(tests["value"]) == pytest.approx([5, 1.25]) and list(tests["p"]) == pytest.approx(known, rel=0.1)
    assert list(tests["p_holm"]) == pytest.approx(multipletests(tests["p"], method="holm")[1])


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 25), st.booleans(), st.integers(0, 5)), min_size=1, max_size=60))
def test_a_test_and_its_interval_never_disagree(cases):
    clusters, base, ours = np.array(cases).T
    (test,) = paired(clusters, base=base, a=ours).itertuples()
    assert (test.p < 0.05) == (test.low > 0 or test.high < 0)


@pytest.mark.parametrize(("clusters", "largest"), [(20, 1), (30, 12), (5, 20)])
def test_two_equal_tutors_are_seldom_found_to_differ(clusters, largest):
    rng, found = np.random.default_rng(0), []
    for _ in range(1000):
        members = np.repeat(np.arange(clusters), rng.integers(1, largest + 1, clusters))
        _, low, high = paired_change(
            *(rng.random(len(members)) < rng.beta(1, 1, clusters)[members] for _ in "ab"), members
        )
        found.append(low > 0 or high < 0)
    assert np.mean(found) <= 0.07


def test_one_family_cannot_make_a_difference_significant():
    assert paired([0] * 10 + [1] * 10, base=[0] * 20, a=[1] * 10 + [0] * 10)["p"][0] > 0.2


def test_the_trend_is_in_points_for_ten_turns():
    rows = [(child, turns, child < 20 - turns / 5) for child in range(20) for turns in (0, 25, 50)]
    outcomes = pd.DataFrame(rows, columns=["cluster", "turns", "passed"]).assign(**KEYS)
    (slope,) = trend(outcomes, "turns", []).itertuples()
    assert slope.low < slope.value == pytest.approx(-10) and slope.high < 0
    assert trend(outcomes, "turns", [], per=None)["value"][0] == pytest.approx(-50)
