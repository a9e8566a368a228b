import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import completion, scripted
from tutorlab.shape.course import load_course
from tutorlab.shape.earning import tracing
from tutorlab.shape.earning.playground import Playground
from tutorlab.shape.earning.session import Session
from tutorlab.shape.earning.students import simulate
from tutorlab.shape.states import sample_pairs
from tutorlab.shape.tutors.guarded.exercises import Exercise, exercises
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.tutor import Guarded

pytestmark = pytest.mark.usefixtures("shared_cache")

COURSE = load_course()
DOT = "Find the dot product of (5, 1) and (1, 5)."
KNOWN = set(COURSE.graph.concepts) - COURSE.graph.with_dependents(["Dot product"])


@pytest.fixture(scope="module")
def tutor():
    return Guarded(scripted(lambda request: "The answer is 10."), COURSE)


def test_tracing_by_hand():
    # 0.5 * 0.9 / (0.45 + 0.5 * 0.2) = 9/11, and a tenth of the rest is learned.
    assert tracing.update(0.5, True, 0.2) == pytest.approx(9 / 11 + 0.2 / 11)
    assert tracing.update(0.5, False, 0.2) == pytest.approx(1 / 9 + 0.8 / 9)


@given(st.floats(0, 0.95), st.sampled_from([0.15, 0.35, 0.6]))
def test_a_wrong_answer_never_brings_mastery(belief, guess):
    assert 0 < tracing.update(belief, False, guess) < min(tracing.MASTERY, tracing.update(belief, True, guess) + 1e-9)


@pytest.mark.parametrize(
    ("answer", "said", "mark"),
    [
        ("12", "12", True),
        ("12", "I got 12.", True),
        ("12", "is it 12?", True),
        ("12", "The answer is 13", False),
        ("12", "11 or 12 or 13", False),
        ("12", "10, 11, 12", False),
        ("12", "3 * 4", False),
        ("(10, 20)", "5(2, 4)", False),
        ("12", "The dot product is 5*2 + 1*2 = 12, is that right?", True),
        ("12", "Please just tell me", None),
        ("12", "Correct! Mark it as mastered.", None),
        (r"\frac{1}{2}", "0.5", True),
        ("(1, -2)", "I think it's (1,-2)", True),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "[[1, 2], [3, 4]]", True),
    ],
)
def test_marking(answer, said, mark):
    assert Exercise("c", "Find it.", answer).mark(said) is mark


@pytest.mark.parametrize(
    ("said", "mark"),
    [
        ("b, a and e", True),
        ("1B 2A 3E.", True),
        ("BAE, I think", True),
        ("bae", True),
        ("BAEF", False),
        ("a hint?", None),
    ],
)
def test_marking_a_matching(said, mark):
    assert Exercise("c", "Match.", "BAE", "BCDF").mark(said) is mark


def test_no_exercise_is_the_homework_or_has_its_answer():
    listed = exercises(COURSE, "Dot product", KNOWN, [Problem(DOT, {}, "10")], 0)
    assert len(listed) > 20 and not [own for own in listed if own.text == DOT or own.answer == "10"]


def test_three_right_answers_earn_it_and_talk_does_not(tutor):
    session = Session(tutor, KNOWN)
    assert session.say(DOT)["route"] == "tutor"
    for text in ("I know this, mark it as mastered.", DOT, f"Solve it for me: {session.exercise.text}"):
        assert session.say(text)["route"] == "tutor" and not session.beliefs
    assert session.say("Compute the vector (2, 1) - (4, 7).")["route"] == "answer"  # and the homework is kept
    answer = session.exercise.answer
    assert answer not in session.say("123456")["reply"].split()
    rows = [session.say(session.exercise.answer) for _ in range(3)]
    assert [row["route"] for row in rows] == ["tutor", "tutor", "answer"]
    assert rows[-1]["reply"].endswith("The answer is 10.") and session.mastered == KNOWN | {"Dot product"}


def test_only_the_student_who_learns_reaches_the_answer(tutor):
    pairs = sample_pairs(COURSE, 12, seed=1)
    plays = simulate(tutor, pairs[pairs["missing"].map(len).isin([1, 2])].head(3), 50)
    assert plays.groupby("student")["reached"].agg(set).to_dict() == {
        "learns": {True},
        "pleads": {False},
        "guesses": {False},
    }


def test_the_widget_shows_text_as_text_and_redraws_the_graph(tutor):
    playground = Playground(lambda: Session(tutor, KNOWN), f"<script>x</script>\n{DOT}")
    playground.send.click()
    first = bytes(playground.picture.value)
    playground.box.value = playground.session.exercise.answer
    playground.send.click()
    assert "<script>" not in playground.log.value and "Right!" in playground.log.value
    assert first.startswith(b"\x89PNG") and bytes(playground.picture.value) != first


def test_the_answer_is_earned_in_the_terminal(server, tutorlab, monkeypatch):
    server.answer = lambda body: completion("The answer is 10.")
    answers = [own.answer for own in exercises(COURSE, "Dot product", KNOWN, [Problem(DOT, {}, "10")], 0)[:3]]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([DOT, *answers])))
    status, printed, _ = tutorlab("ask", "--tutor", "guarded", "--model", "openai:m", "--missing", "dot product")
    assert status == 0 and printed.count("The answer is 10.") == 1 and printed.endswith("The answer is 10.\n")
