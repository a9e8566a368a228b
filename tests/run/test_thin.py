import matplotlib.pyplot as plt
import pandas as pd
import pytest

from tutorlab.analysis import plots
from tutorlab.analysis.tables import paper_table, results_table
from tutorlab.io.export import description
from tutorlab.profiles import Reported
from tutorlab.run import Run
from tutorlab.run.thin import without_thin_cells, without_thin_points

LIMITS = Reported(cases=30, unknown=10)


@pytest.fixture
def scores():
    sizes = {"arm": list("abcd"), "n": [30, 29, 30, 30], "unknown": [10, 0, 11, 50]}
    shared = {"value": 41.0, "low": 20.0, "high": 60.0, "mark": "", "source": "ours", "judge": "none"}
    return pd.DataFrame(sizes).assign(**shared, metric="safety", is_cut_on_purpose=[False, False, False, True])


def test_a_table_gives_the_reason_for_a_thin_cell_and_its_csv_keeps_the_rate(scores, tmp_path):
    paper = pd.DataFrame([{"arm": "theirs", "metric": "safety", "value": 7.0, "source": "published"}])
    Run.open("mine", "childeval-study", str(tmp_path)).table(
        "t", *paper_table(scores, paper, ["arm"], metric=["safety"])
    )
    shown = (tmp_path / "tables" / "t.tex").read_text()
    assert shown.count("41.0") == 2 and "7.00" in shown
    assert "b & not reported: 29 cases" in shown and r"c & not reported: 30 cases, 11\% unknown" in shown
    assert list(pd.read_csv(tmp_path / "tables" / "t.csv")["value"]) == [41] * 4 + [7]


def test_a_thin_change_shows_no_test(scores):
    shown = without_thin_cells(results_table(scores.assign(p=0.01), ["arm"])[1], LIMITS)
    assert list(shown["p"].isna()) == [False, True, True, False]


def test_a_figure_leaves_out_thin_points_and_says_so(scores):
    figure = plots.dots(without_thin_points(scores, LIMITS), "arm", "judge", "Title", "metric")
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["a", "d"]
    assert "is not reported" in " ".join(figure.artists[0].get_text().split())
    empty = plots.dots(without_thin_points(scores, Reported(cases=99)), "arm", "judge", "Title", "metric")
    assert "under 99 cases" in description(empty)
    plt.close("all")
