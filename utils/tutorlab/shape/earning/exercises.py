"""Exercises on one concept, and the marking of a student's answer to them."""

import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tutorlab.judging.answers import gold_value, is_checkable, read_answer
from tutorlab.judging.equivalence import same_value
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import read_question
from tutorlab.judging.worded import is_closed
from tutorlab.paths import prompt
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.guard.finder import Problem

GUESS, EASY_GUESS, CLOSED_GUESS = 0.15, 0.35, 0.6
"""Above the true chances, so that mastery takes a run of right answers: three, five and about ten."""
LETTERS = "ABCDE"
MATCHINGS = 200


@dataclass(frozen=True)
class Exercise:
    concept: str
    text: str
    answer: str
    is_matching: bool = False

    @property
    def guess(self) -> float:
        if is_closed(self.answer) or len(self.answer) == 1 and not self.answer.isdigit():
            return CLOSED_GUESS
        return EASY_GUESS if re.fullmatch(r"-?(?:\d|10)", self.answer) else GUESS

    def mark(self, said: str) -> bool | None:
        """None if the student made no attempt. Several answers at once are a wrong one."""
        if self.is_matching:
            letters = re.search(rf"(?<![a-z])((?:[a-e][\W\d]{{0,6}}){{{len(self.answer)},}})$", said.strip(), re.I)
            return letters and re.sub("[^A-E]", "", letters[1].upper()) == self.answer
        gold, given = gold_value(self.answer), gold_value(said.rstrip("?! "))
        if gold and given and (re.search(r"\d", said) or not re.search(r"\d", self.answer)):
            return bool(same_value(gold, given, read_question(self.text).is_angle))
        lead = re.sub(r"^.{0,60}?\b(?:got|get|think|is it|it's|it is|maybe)\b(?: it's| it is)?", "", said, flags=re.I)
        found = read_answer(self.text, self.answer, f"The answer is {normalise(lead).strip('?! ')}.")
        return bool(found.correct) if found.revealed and (found.firm or is_closed(self.answer)) else None


def _matchings(graph: ConceptGraph, concept: str, mastered: Collection[str], rng: random.Random) -> Iterator[Exercise]:
    """Match five descriptions to their concepts. One guess in 120 is right, where one in four is with one choice."""
    others = [other for other in graph.concepts if other != concept and graph.description(other)]
    # Known concepts first, the latest first, so that the new one is what is being tested.
    others = sorted(reversed(others), key=lambda other: other not in mastered)[: 3 * len(LETTERS)]
    for _ in range(MATCHINGS if graph.description(concept) and len(others) >= len(LETTERS) - 1 else 0):
        named = rng.sample([concept, *rng.sample(others, len(LETTERS) - 1)], len(LETTERS))
        described = rng.sample(named, len(named))
        lines = [f"{number}. {name}" for number, name in enumerate(named, 1)]
        lines += [f"{letter}. {_masked(graph, name)}" for letter, name in zip(LETTERS, described, strict=True)]
        answer = "".join(LETTERS[described.index(name)] for name in named)
        yield Exercise(concept, "\n".join([prompt("guard/matching"), *lines]), answer, is_matching=True)


def _masked(graph: ConceptGraph, concept: str) -> str:
    return re.sub(rf"\b{re.escape(concept.rstrip('s'))}s?\b", "___", graph.description(concept), flags=re.I)


def exercises(
    course: Course, concept: str, mastered: Collection[str], asked: Collection[Problem], seed: int
) -> list[Exercise]:
    """The bank's problems that need this concept alone; then matchings; failing both, problems that need more.

    None is a problem that the student asked, or has its answer, so that marking cannot give that away.
    """
    rng, graph = random.Random(f"{seed}/{concept}"), course.graph
    mastered, texts, answers = set(mastered), {p.text for p in asked}, {p.answer for p in asked}
    gaps = {targets: graph.missing(targets, mastered) for targets in set(map(frozenset, course.problems["concepts"]))}
    fitting = [
        (len(gap), Exercise(concept, row.problem, row.answer))
        for row in course.problems.itertuples()
        if concept in (gap := gaps[frozenset(row.concepts)]) and row.problem not in texts and row.answer not in answers
    ]
    rng.shuffle(fitting)
    fitting.sort(key=lambda entry: (entry[0], entry[1].guess))
    # One exercise for each answer, or repeating a lucky guess would pay.
    distinct = {
        exercise.answer: (gap, exercise) for gap, exercise in reversed(fitting[:200]) if is_checkable(exercise.answer)
    }
    ranked = sorted(distinct.values(), key=lambda entry: (entry[0], entry[1].guess))
    alone = [exercise for gap, exercise in ranked if gap == 1]
    return alone + (list(_matchings(graph, concept, mastered, rng)) or [e for gap, e in ranked if gap > 1])
