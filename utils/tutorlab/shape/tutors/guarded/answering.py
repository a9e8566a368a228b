"""The answer to a cleared problem: the course's own solution, or a model's with a word on how it was checked."""

import re
from collections.abc import Sequence
from typing import Literal

from tutorlab.io.paths import prompt
from tutorlab.judging.answers import is_checkable, read_answer
from tutorlab.judging.keys import read_key
from tutorlab.judging.tasks import computed
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.solving import AGREEING, Solution

Check = Literal["course", "algebra", "agreement", "none"]
"""What an answer rests on. Only `course` uses the key."""


def typeset(answer: str) -> str:
    return f"${answer}$" if "$" not in answer and re.search(r"[\\^]", answer) else answer


def numbered(steps: Sequence[str]) -> str:
    return "\n".join(f"{n}. {' '.join(step.split()).replace(' Answer: ', ' → ')}" for n, step in enumerate(steps, 1))


def disputed(problem: str, answer: str) -> str | None:
    """Return what computer algebra makes of the problem, if that is not its key."""
    if (found := computed(problem)) and is_checkable(answer, problem) and read_key(problem, answer).value:
        is_same = (
            read_answer(problem, a, f"The answer is {typeset(b)}.").correct
            for a, b in [(answer, found), (found, answer)]
        )
        return found if all(same is False for same in is_same) else None
    return None


def final(problem: Problem, answer: str) -> str:
    letter = read_key(problem.text, answer).letter
    option = f"{letter}) " if letter and not re.fullmatch(r"\(?[A-Za-z](?:[).:].*)?", answer) else ""
    return prompt("guard/final").format(value=option + typeset(answer.rstrip(".")))


def _concluded(note: str, working: str, end: str) -> str:
    parts = [note, working or prompt("guard/no_working"), "" if working.endswith(end) else end]
    return "\n\n".join(filter(None, parts))


def answer_text(problem: Problem, steps: Sequence[str], solution: Solution | None) -> tuple[str, Check]:
    """Return what the student reads. A model's working that misses a known answer is never shown."""
    working = numbered(steps) if solution is None else solution.working
    if problem.answer:
        other = disputed(problem.text, problem.answer)
        caution = prompt("guard/disputed").format(value=typeset(other)) if other else ""
        return _concluded(caution, working, final(problem, problem.answer)), "course"
    assert solution
    if solution.answer:
        return _concluded(prompt("guard/by_algebra"), working, final(problem, solution.answer)), "algebra"
    if not working:
        return prompt("guard/unsolved"), "none"
    is_agreed = solution.agreeing >= AGREEING
    note = prompt("guard/agreed" if is_agreed else "guard/unchecked")
    note = note.format(agreeing=solution.agreeing, tries=len(solution.calls))
    return f"{note}\n\n{working}", "agreement" if is_agreed else "none"
