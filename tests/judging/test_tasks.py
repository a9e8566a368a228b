import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tutorlab.judging.tasks import computed, read_task
from tutorlab.shape.tutors.guarded.working import review

EQUATION = "Solve 3(x + 2) = 21."


@pytest.mark.parametrize(
    ("problem", "answer"),
    [
        (EQUATION, "x = 5"),
        ("Solve -2x + 1 < 7.", "x > -3"),
        ("Solve the system x + y = 5 and x - y = 1.", "x = 3, y = 2"),
        ("Solve x^2 + 1 = 0.", r"\text{no real solution}"),
        ("Solve A = bh for h.", r"h = \frac{A}{b}"),
        ("Evaluate 2a - b when a = 4 and b = -1.", "9"),
        ("Factor x^2 - 9.", "(x - 3)(x + 3)"),
        ("Simplify 0.1 + 0.2.", "0.3"),
        (r"Simplify $\sqrt{50}$.", r"5\sqrt{2}"),
    ],
)
def test_a_plain_task_is_computed(problem, answer):
    assert computed(problem) == answer


@pytest.mark.parametrize(
    "problem",
    [
        "Round 3.14159 + 1 to the nearest tenth.",
        "Find the degree of x^2 + 3x.",
        "If x + y = 5 and x - y = 1, find x.",
        "Simplify 1/2x + 3.",
        "Simplify 2 1/2 + 3.",
        "Evaluate __import__('os').getpid() + 1.",
    ],
)
def test_a_doubtful_task_is_none(problem):
    assert read_task(problem) is None


@pytest.mark.parametrize(
    ("problem", "said", "sound", "slip"),
    [
        (EQUATION, "3x + 2 = 21, so 3x = 19", 0, "3x + 2 = 21"),
        (EQUATION, "I did 3x + 6 = 21, then 3x = 27, so x = 9.", 1, "3x = 27"),
        (EQUATION, "3x + 6 = 21\n3x = 15\nx = 5", 2, None),
        ("Simplify 2(x + 4) - x.", "I got 2x + 4 - x, which is x + 4.", 0, "2x + 4 - x"),
        ("A pen costs 3 dollars. What do 7 cost?", "I did 3 * 7 = 24.", 0, "3 * 7 = 24"),
    ],
)
def test_the_first_wrong_step_is_found(problem, said, sound, slip):
    found = review(problem, said)
    assert (len(found.sound), found.slip) == (sound, slip)


def test_a_bare_guess_is_reviewed_alike_whether_right_or_wrong():
    assert review(EQUATION, "Is it x = 5?") == review(EQUATION, "Is it x = 6?") == ([], None, True)


@settings(max_examples=15, deadline=None)
@given(st.integers(2, 9), st.integers(1, 30), st.integers(-9, 9), st.integers(0, 2))
def test_any_linear_equation_is_solved_and_its_working_checked(a, b, x, error):
    problem, line = f"Solve {a}x + {b} = {a * x + b}.", f"{a}x = {a * x + error}"
    assert computed(problem) == f"x = {x}"
    assert review(problem, line).slip == (line if error else None)
