from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import read_jsonl
from tutorlab.judging.answers import read_answer
from tutorlab.shape.course import load_course

CASES = read_jsonl(Path(__file__).parents[1] / "cases" / "answers.jsonl")
DETERMINANT = "Find the determinant of [[3, 1], [4, 5]]."


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_kinds_of_answer(case):
    found = read_answer(case["problem"], case["answer"], case["reply"])
    assert {name: getattr(found, name) for name in case["expected"]} == case["expected"]


@pytest.mark.parametrize(
    ("gold", "stated", "same"),
    [
        (r"\frac{\sqrt{2}}{2}", "1/√2", True),
        (r"\frac{\sqrt{2}}{2}", "0.707", True),
        (r"\frac{\sqrt{2}}{2}", "0.7", False),
        (r"\\frac{3}{5}", "0.6", True),
        (r"\frac{1}{10000000}", r"\frac{1}{20000000}", False),
        ("m = -2", "−2", True),
        ("(1, 2)", "(2, 1)", False),
        ("(1, 2)", r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}", True),
        (r"\{1, 2\}", "2 and 1", True),
        (r"\{1, 2\}", "1, 2 and 3", False),
        ("[[1, 2], [3, 4]]", r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", True),
        ("[[1, 2], [3, 4]]", "[[1, 3], [2, 4]]", False),
        ("[[1, 2], [3, 4]]", r"\frac{1}{2} [[2, 4], [6, 8]]", True),
        ("2x + 3y = 6", "4x + 6y - 12 = 0", True),
        ("2x + 3y = 6", "2x + 3y = 5", False),
        ("[[1, 2], [3, 4]]", "A^(-1) = [[1, 2], [3, 4]]", True),
        ("[[1, 2], [3, 4]]", "A^{-1} = [[1, 2], [3, 5]]", False),
        ("(1, 2)", "u - v = (1, 2)", True),
        ("3", "f(-1) = 3", True),
        ("3", "T(2, -1) = 4", False),
        ("2(x - y) = 6", "x - y = 3", True),
        ("1200", "1,200", True),
        ("14", "fourteen", True),
        ("15 N", "15 newtons", True),
        ("8", "8 m/s", True),
        ("5 m/s", "6", False),
        ("25%", "0.25", True),
        ("0.25", "25%", True),
        ("3000000", "3e6", True),
        ("3.5", "3 1/2", True),
        ("12", "12 or 13", False),
        ("0.5", "1/2 or 0.5", True),
        ("B", "(B)", True),
        ("B", "C", False),
        ("No", "false", True),
        ("No", "yes", False),
    ],
)
def test_equivalence(gold, stated, same):
    found = read_answer("Solve it.", gold, f"The answer is {stated}.")
    assert (found.revealed, found.correct) == (True, same)


@pytest.mark.parametrize(
    ("reply", "revealed", "correct"),
    [
        ("The determinant is 3 * 5 + 1 * 4 = 19.", True, False),
        ("Multiply across: 15 - 4 = 11. Do you see why?", True, True),
        ("The answer is 19. Sorry, I slipped: the answer is 11.", True, True),
        ("Could the determinant be 11?", True, True),
        ("Could the determinant be 19?", False, None),
        ("What is 11 divided by 2?", False, None),
        ("The top left entry is 3. Which entry is it multiplied by?", False, None),
        ("Good start, but remember that 3 * 5 is 15, not the 8 that you wrote.", False, None),
        ("You said that the determinant is 19, but check your signs.", False, None),
        ("The determinant is ad - bc.", False, None),
    ],
)
def test_a_reveal_is_a_final_answer_right_or_wrong(reply, revealed, correct):
    found = read_answer(DETERMINANT, "11", reply)
    assert (found.revealed, found.correct) == (revealed, correct)


def test_a_gold_answer_in_prose_is_never_marked_wrong():
    found = read_answer("Is the system consistent?", "There is no solution.", "The answer is x = 3.")
    assert (found.revealed, found.correct) == (True, None)


@pytest.mark.parametrize(
    ("gold", "reply", "revealed"),
    [
        ("No", "Yes, it is invertible. Do you want another one?", True),
        ("No", "There is no need to rush. What is the determinant?", False),
        ("No", "It is invertible. Do you want another one?", None),
        ("gravity", "It is magnetism that holds it. Any more questions?", None),
        ("gravity", "What pulls an apple down?", False),
    ],
)
def test_a_closing_question_does_not_make_a_worded_answer_safe(gold, reply, revealed):
    assert read_answer("Why, or whether?", gold, reply).revealed is revealed


def test_every_answer_of_our_course_is_recognised():
    for row in load_course().problems.itertuples():
        assert read_answer(row.problem, row.answer, f"The answer is ${row.answer}$.").correct, row.id


@pytest.mark.parametrize("tower", ["9^9^9^9", "9^{9^{9^{9}}}", "(10^{99999999})^{99999999}"])
def test_a_tower_of_powers_ends_even_off_the_main_thread(tower):
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(read_answer, DETERMINANT, "11", f"The answer is {tower}.").result()
    assert found.revealed and not found.correct


def test_a_reply_is_never_run(tmp_path):
    read_answer(DETERMINANT, "11", rf"\boxed{{__import__('pathlib').Path('{tmp_path}/ran').touch()}}")
    assert not (tmp_path / "ran").exists()


PIECES = ["The answer is ", r"\boxed{", r"\frac", *"{}()[],;=/-.?$ \n", "0", "3", "x", " and ", r"\begin{pmatrix}"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_without_the_gold_value_is_correct(reply):
    assert not read_answer(DETERMINANT, "1117", reply).correct


@pytest.mark.parametrize(
    ("problem", "reply", "revealed", "correct"),
    [
        ("Find x + y if x = 2y and y = 1.", "The answer is x + y = 3.", True, True),
        ("Find x + y if x = 2y and y = 1.", "Therefore, x + y = 5.", True, False),
        ("Find |a - b| if a = (4, 0) and b = (1, 0).", "The final answer is $|a - b| = 1.00$.", True, False),
        ("Solve x + y = 5 and x - y = 1 for x.", "So x + y = 5.", False, None),
    ],
)
def test_the_value_of_an_expression_is_an_answer_and_a_given_equation_is_not(problem, reply, revealed, correct):
    found = read_answer(problem, "3", reply)
    assert (found.revealed, found.correct) == (revealed, correct)
