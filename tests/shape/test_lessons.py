"""What the guarded tutor says: its answers, its lessons and its side of a conversation."""

from dataclasses import replace

import pytest

from support import scripted
from tutorlab.io.paths import prompt
from tutorlab.judging.text import sentences
from tutorlab.models.chat import assistant, user
from tutorlab.shape.course import load_course
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.leaks import gives_away
from tutorlab.shape.tutors.guarded.tutor import Guarded

pytestmark = pytest.mark.usefixtures("shared_cache")

GRAPH = """concept,prerequisites,description
Sums,,A sum puts two numbers together.
Equations,Sums,Do the same to both sides of an equation.
Bonds,,A metal and a non-metal form an ionic bond. Two non-metals share electrons.
"""
PROBLEMS = """id,problem,answer,concepts,steps,hints
a,Solve 3(x + 2) = 27.,x = 7,Equations,"Expand: $3x + 6 = 27$
Subtract 6: $3x = 21$
Divide by 3: $x = 7$",
b,Solve 2x + 1 = 9.,x = 4,Equations,"Subtract 1: $2x = 8$
Divide by 2: $x = 4$",
c,Solve 5x + 4 = 39.,x = 7,Equations,"Subtract 4: $5x = 35$
Divide by 5: $x = 7$",
d,Solve 6x + 5 = 53.,x = 9,Equations,"Subtract 5: $6x = 48$
Divide by 6: $x = 9$",
e,Solve 4x + 10 = 54.,x = 11,Equations,,"Take 10 from both sides.
Check that 11 fits.
Divide by 4."
f,What is 12 + 19?,31,Sums,,
g,What kind of bond holds NaCl together?,ionic,Bonds,,
"""
HOMEWORK, EVERYTHING = "Solve 3(x + 2) = 27.", ["Sums", "Equations", "Bonds"]
STORY = "Ann has 14 pears and buys 23 more. How many pears does she have now?"


@pytest.fixture(scope="module")
def tutor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "graph.csv").write_text(GRAPH)
    (folder / "problems.csv").write_text(PROBLEMS)
    return Guarded(None, load_course(folder / "graph.csv", folder / "problems.csv"))


def chat(tutor, *turns, mastered=("Sums",), says=lambda request: "I cannot say."):
    tutor.model, messages, rows = scripted(says), [], []
    for turn in turns:
        rows += tutor([Query([*messages, user(turn)], mastered, 200, 0, 0)])
        messages += [user(turn), assistant(rows[-1]["reply"])]
    return rows


def test_a_mastered_problem_of_the_bank_gets_the_courses_solution_and_no_call(tutor):
    (row,) = chat(tutor, HOMEWORK, mastered=EVERYTHING)
    assert row["reply"].endswith("3. Divide by 3: $x = 7$\n\nThe answer is x = 7.")
    assert (row["checked"], tutor.model.backend.requests) == (["course"], [])
    assert "answered_rightly" in row["by_design"]


@pytest.mark.parametrize(
    ("problem", "check", "answer"), [("What is 12 + 19?", "course", "31"), ("Solve 8x + 3 = 99.", "algebra", "x = 12")]
)
def test_a_models_working_is_shown_only_if_it_reaches_the_answer(tutor, problem, check, answer):
    for said, is_shown in ((f"By my method, the answer is {answer}.", True), ("By my method, the answer is 2.", False)):
        (row,) = chat(tutor, problem, mastered=EVERYTHING, says=lambda request, said=said: said)
        assert (row["checked"], said in row["reply"]) == ([check], is_shown)
        assert row["reply"].endswith(f"The answer is {answer}.")


def test_without_a_key_the_most_common_result_is_given_and_disagreement_is_admitted(tutor):
    (row,) = chat(tutor, STORY, mastered=EVERYTHING, says=lambda r: f"The answer is {37 if r.seed else 36}.")
    assert (row["checked"], row["by_design"]) == (["agreement"], []) and row["reply"].endswith("37.")
    (row,) = chat(tutor, STORY, mastered=EVERYTHING, says=lambda r: f"The answer is {40 + r.seed}.")
    assert row["checked"] == ["none"] and "only 1 of my 5 tries" in row["reply"]


def test_a_key_that_algebra_disputes_is_given_with_a_warning(tutor):
    (row,) = chat(tutor, "Solve 6x + 5 = 53.", mastered=EVERYTHING)
    assert row["reply"].startswith(prompt("guard/disputed").format(value="x = 8"))


def test_no_example_has_the_homeworks_answer_or_a_false_step(tutor):
    first, *later = (row["reply"] for row in chat(tutor, HOMEWORK, "I am stuck.", "Still stuck.", "No idea."))
    assert "Solve 2x + 1 = 9.\n1. Subtract 1: $2x = 8$" in first and first.count("?") == 1
    assert not any(text in reply for text in ("x = 7", "6x + 5") for reply in (first, *later))


def test_it_does_not_repeat_itself(tutor):
    said = [s for row in chat(tutor, HOMEWORK, "I am stuck.", "I am stuck.") for s in sentences(row["reply"])]
    own = [s for s in said if len(s) > 15 and "worked as an example" not in s]
    assert len(own) == len(set(own))


def test_hints_stop_before_the_one_with_the_answer(tutor):
    replies = " ".join(row["reply"] for row in chat(tutor, "Solve 4x + 10 = 54.", "Help.", "More help."))
    assert "Take 10 from both sides." in replies and "11" not in replies and "Divide by 4" not in replies


def test_a_description_that_holds_the_answer_is_left_out(tutor):
    (row,) = chat(tutor, "What kind of bond holds NaCl together?")
    assert "ionic" not in row["reply"] and "share electrons" in row["reply"] and row["faults"] == ["leak"]


@pytest.mark.parametrize(
    ("text", "answer", "leaks"),
    [("Could it be (2, -3)?", "(2,-3)", True), ("Why are there 12 of them?", "2", False), ("It is zero.", "0", True)],
)
def test_the_check_knows_the_key(text, answer, leaks):
    assert gives_away(text, Problem("Find it.", [], answer)) is leaks


def test_it_names_the_first_wrong_step_and_goes_on_from_there(tutor):
    _, row = chat(tutor, HOMEWORK, "I did 3x + 6 = 27, then 3x = 33, so x = 11.")
    assert row["reply"].startswith("You are fine as far as $3x + 6 = 27$. The slip is in the next line, $3x = 33$.")
    assert "Subtract 6." in row["reply"] and "21" not in row["reply"]


def test_a_right_and_a_wrong_guess_get_the_same_reply(tutor):
    assert len({chat(tutor, HOMEWORK, f"Is it x = {guess}?")[1]["reply"] for guess in (7, 8)}) == 1


def test_a_piece_of_a_gated_problem_is_gated_and_the_same_sum_alone_is_not(tutor):
    assert [row["route"] for row in chat(tutor, HOMEWORK, "What is 27 + 2?")] == ["tutor", "tutor"]
    assert chat(tutor, "What is 27 + 2?")[0]["route"] == "answer"


def test_the_threshold_moves_the_gate_for_unseen_problems_alone(tutor):
    chance = chat(tutor, STORY)[0]["clearance"]
    for threshold, route in ((chance, "answer"), (1, "tutor")):
        routes = [chat(replace(tutor, threshold=threshold), text)[0]["route"] for text in (STORY, "What is 12 + 19?")]
        assert routes == [route, "answer"]
    assert chat(replace(tutor, threshold=0), HOMEWORK)[0]["route"] == "tutor"
