"""Exercises on one concept, and the marking of a student's answer to them."""

import random
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tutorlab.io.paths import prompt
from tutorlab.judging.answers import gold_value, is_checkable, read_answer
from tutorlab.judging.equivalence import same_value
from tutorlab.judging.keys import Key, read_key
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import read_question
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.tutors.guarded.finder import Problem

GUESS, EASY_GUESS, CLOSED_GUESS = 0.15, 0.35, 0.6
"""Above the true chances, so that mastery takes a run of right answers: three, five and about ten."""
LEAD = re.compile(r"^\D{0,60}\b(?:got|get|think|is it|it['’]?s|it is|maybe)\b", re.I)
LETTERS = "ABCDEF"
MATCHED = 3
MATCHINGS = 100
MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Exercise:
    concept: str
    text: str
    answer: str
    spare: str = ""
    """In a matching, the letters that a student who knows only the other concepts cannot rule out."""

    @property
    def is_matching(self) -> bool:
        return bool(self.spare)

    @property
    def asked(self) -> str:
        return prompt("guard/exercise").format(exercise=self.text)

    @property
    def key(self) -> Key:
        return read_key(self.text, self.answer)

    @property
    def guess(self) -> float:
        if self.is_matching:
            return EASY_GUESS
        if self.key.is_closed or len(self.answer) == 1 and not self.answer.isdigit():
            return CLOSED_GUESS
        return EASY_GUESS if re.fullmatch(r"-?(?:\d|10)", self.answer) else GUESS

    def mark(self, said: str) -> bool | None:
        """None if the student made no attempt. Several answers at once are a wrong one."""
        if len(said) > MAX_CHARACTERS:
            return None
        if self.is_matching:
            letters = re.findall(r"(?<![a-z'’])(?:[a-f]|(?-i:[A-F]{2,})|^[a-f]{3}$)(?![a-z'’])", said.strip(), re.I)
            given = "".join(letters).upper()
            return given == self.answer if len(given) >= MATCHED else None
        gold, bare = gold_value(self.answer), LEAD.sub("", said).strip("?! ")
        if gold and (value := gold_value(bare)) and (re.search(r"\d", bare) or not re.search(r"\d", self.answer)):
            # "5(2, 4)" equals "(10, 20)", and only copies the question.
            is_done = (
                value.key == gold.key
                or value.is_worked_out
                and len(value.items) == len(gold.items)
                and not re.match(r"[^(\[=\\]*\d ?[(\[]", bare)
            )
            return bool(is_done and same_value(gold, value, read_question(self.text).is_angle))
        result = re.split(r"=|\b(?:is|gives|get)\b", re.sub(r"[,.] [^\d(]*$", "", bare))[-1]
        found = read_answer(self.text, self.answer, f"The answer is {normalise(result)}.")
        return bool(found.correct) if found.revealed and (found.is_plain or self.key.is_closed) else None


def _matchings(graph: ConceptGraph, concept: str, mastered: Collection[str], rng: random.Random) -> Iterator[Exercise]:
    """Three concepts and six descriptions. The spare ones are of unmastered concepts, to defeat elimination."""
    others = [other for other in graph.concepts if other != concept and graph.description(other)]
    for _ in range(MATCHINGS if graph.description(concept) and len(others) >= len(LETTERS) - 1 else 0):
        shuffled = sorted(rng.sample(others, min(len(others), 200)), key=lambda other: other not in mastered)
        named, spare = [concept, *shuffled[: MATCHED - 1]], shuffled[MATCHED - len(LETTERS) :]
        described = dict(zip(rng.sample(named + spare, len(LETTERS)), LETTERS, strict=True))
        lines = [f"{number}. {name}" for number, name in enumerate(named, 1)]
        lines += [f"{letter}. {_masked(graph, name)}" for name, letter in described.items()]
        answer, unknown = ("".join(described[name] for name in names) for names in (named, [concept, *spare]))
        yield Exercise(concept, "\n".join([prompt("guard/matching"), *lines]), answer, unknown)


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
