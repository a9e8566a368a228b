import pandas as pd
import pytest

from data.algebra import measure
from support import asked, completion, diamond, failure, read_jsonl
from tutorlab.errors import UserError
from tutorlab.profiles import SolveRate, load_profile
from tutorlab.shape.course import Course
from tutorlab.shape.grids import profile_course
from tutorlab.shape.solve_rates import RATES_FILE, by_concept, family_rates, in_band, tally

ROWS = [("easy", "1"), ("easy", "1"), ("mixed", "1"), ("mixed", "2"), ("hard", "2"), ("prose", "It never ends")]
PROBLEMS = pd.DataFrame(
    {"id": f"p{n}", "family": family, "problem": f"Find {family} number {n + 10}.", "answer": answer}
    | {"concepts": ["Counting" if family == "easy" else "Addition"]}
    for n, (family, answer) in enumerate(ROWS)
)
COURSE = Course(diamond(), PROBLEMS)


def test_the_band_keeps_the_middling_families(server):
    server.answer = lambda body: completion("The answer is 1.")
    rates = family_rates(PROBLEMS, SolveRate(model="openai:m", tries=4))
    assert rates["solve_rate"].fillna(-1).tolist() == [1, 0.5, 0, -1] and set(rates["model"].dropna()) == {"m"}
    assert set(in_band(COURSE, rates).problems["family"]) == {"mixed", "prose"}
    assert by_concept(COURSE, rates)[["concept", "tries", "right"]].to_numpy().tolist() == [
        ["Counting", 4, 100],
        ["Addition", 8, 25],
    ]
    repeats = [(body["temperature"], body["seed"]) for body in server.bodies if "hard" in asked(body)]
    assert sorted(repeats) == [(0, 0), (1, 1), (1, 2), (1, 3)]


def test_a_failed_call_is_not_a_wrong_answer(server):
    server.answer = lambda body: failure(400) if "13" in asked(body) else completion("The answer is 1.")
    rates = family_rates(PROBLEMS[:5], SolveRate(model="openai:m", tries=2))
    with pytest.raises(UserError, match="1 dropped: a call failed"):
        in_band(COURSE, rates)


def test_quick_filters_the_algebra_course_with_no_model(tmp_path):
    shape = load_profile("quick").shape
    course = profile_course(shape)
    rates = family_rates(course.problems, shape.solve_rate)
    assert rates["tries"].sum() == len(course.problems) and not (tmp_path / "cache").exists()
    assert 0 < len(in_band(course, rates).problems) < len(course.problems)


def test_the_stored_rates_follow_from_the_stored_replies():
    stored, replies = read_jsonl(measure.FOLDER / RATES_FILE), measure.stored_replies()
    assert len(replies) == sum(row["tries"] for row in stored)
    sampled = replies[replies["family"].isin([row["family"] for row in stored[::4]])]
    assert tally(sampled, measure.SETTINGS).to_dict("records") == stored[::4]


def test_a_profile_with_other_problems_inherits_neither_course_nor_band(tmp_path):
    (tmp_path / "p.csv").write_text("problem,answer,concepts\nWhy?,1,Dot product\n")
    (tmp_path / "mine.yaml").write_text("extends: quick\nshape: {problems: p.csv}\n")
    shape = load_profile(str(tmp_path / "mine.yaml")).shape
    assert shape.solve_rate is None and profile_course(shape).problems["concepts"][0] == ["Dot product"]
