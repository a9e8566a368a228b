"""Choosing a lesson's worked example from the bank, and the hints that a problem has."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from tutorlab.judging.answers import read_answer
from tutorlab.judging.keys import read_key
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import as_written
from tutorlab.judging.tasks import computed
from tutorlab.shape.course import Course
from tutorlab.shape.tutors.guarded.answering import disputed, numbered
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.leaks import gives_away
from tutorlab.shape.tutors.guarded.wording import skeleton
from tutorlab.shape.tutors.guarded.working import review

MAX_TRIED = 40
LONG = 700
"""The characters of steps beyond which an example is a last resort."""
RESULT = re.compile(r": \$[^$]*\$$| Answer: .*", re.S)


class Example(NamedTuple):
    problem: str
    answer: str
    steps: Sequence[str]

    @property
    def text(self) -> str:
        return "\n".join([self.problem, *self.steps, self.answer])


@cache
def _trigrams(problem: str) -> set[str]:
    text = skeleton(problem)
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _likeness(first: str, second: str) -> float:
    return len(_trigrams(first) & _trigrams(second)) / max(1, len(_trigrams(first) | _trigrams(second)))


def numbers(text: str) -> set[str]:
    return set(re.findall(r"(?<![\^\d])\d+(?:\.\d+)?", text))


def _is_twin(example: str, problem: str) -> bool:
    """Return whether it has nearly all the problem's numbers, as another question on the same story has."""
    return example == problem or 4 * len(numbers(example) & numbers(problem)) > 3 * len(numbers(problem))


def _is_garbled(working: str) -> bool:
    """Return whether it needs a picture, or has a formula that lost the sign between two numbers."""
    return "[picture]" in working or any(re.search(r"\d \d", part) for part in re.findall(r"\$[^$]*\$", working))


@cache
def _is_verified(example: Example) -> bool:
    """Its key must be what computer algebra finds, or where its steps lead, and no line of the steps may be false."""
    working = numbered(example.steps)
    if disputed(example.problem, example.answer) or _is_garbled(working) or review(example.problem, working).slip:
        return False
    if not example.steps or not (re.search(r"\d", working) or read_key(example.problem, example.answer).value is None):
        return not example.steps
    ending = (f"The answer is {part}" for step in example.steps[-4:] for part in re.findall(r"\$[^$]+\$", step)[-1:])
    reaches = gives_away(working, Problem(example.problem, {}, example.answer), strictly=True)
    return reaches or bool(computed(example.problem)) or any(read_answer(*example[:2], end).correct for end in ending)


class Examples:
    def __init__(self, course: Course, checks: bool = True, has_steps: bool = True) -> None:
        self.course, self.checks, self.steps = course, checks, course.steps if has_steps else {}

    @cached_property
    def _by_targets(self) -> dict[frozenset[str], list[Example]]:
        found: dict[frozenset[str], list[Example]] = {}
        for row in self.course.problems.itertuples():
            # An example ends with its result anyway, and a step's "answer" may be only that step's.
            steps = (step for step in self.steps.get(row.id, ()) if not step.startswith("The answer is"))
            example = Example(row.problem, row.answer, tuple(steps))
            found.setdefault(frozenset(row.concepts), []).append(example)
        return found

    def leaks(self, text: str, held: Sequence[Problem], strictly: bool = False) -> bool:
        return self.checks and any(gives_away(text, problem, strictly) for problem in held)

    def on(self, concept: str, mastered: Collection[str], held: Sequence[Problem], told: str) -> Iterator[Example]:
        """Yield safe examples that were not told yet. Those that need no other new concept come first.

        Then come those with steps, and those most like the last problem that is held back.
        """
        like, ranked = held[-1].text if held else "", []
        for targets, examples in self._by_targets.items():
            if concept in targets:
                gap = len(self.course.graph.missing(targets, mastered) - {concept})
                for example in examples:
                    is_poor = not example.steps or sum(map(len, example.steps)) > LONG
                    ranked.append((gap, is_poor, -_likeness(example.problem, like), example))
        fresh = (e for *_, e in sorted(ranked) if e.problem not in told)
        tried = list(islice((e for e in fresh if not any(_is_twin(e.problem, p.text) for p in held)), MAX_TRIED))
        for strictly in (True, False):
            for example in tried:
                shown = f"{example.text}\nThe answer is {example.answer}."
                if self.leaks(shown, held, True) != strictly and not self.leaks(shown, held) and _is_verified(example):
                    yield example

    def hints(self, problem: Problem, held: Sequence[Problem], after: str = "") -> list[str]:
        """Return the problem's hints, or its steps less their results, up to the first that gives too much away.

        With `after`, they start behind the step that has this result. A hint on a closed question is near its answer.
        """
        if not (problem.id and problem.answer) or (key := read_key(problem.text, problem.answer)).is_closed:
            return []
        steps = self.steps.get(problem.id, ())
        hints = [RESULT.sub("", step) for step in steps] or self.course.hints.get(problem.id, [])
        safe = list(takewhile(lambda hint: not self.leaks(hint, held, True), hints if key.value else hints[:1]))
        reached = (n for n, step in enumerate(steps, 1) if _same_line(after, "".join(RESULT.findall(step))))
        return [hint for hint in safe[max(reached, default=len(safe)) if after else 0 :] if "[picture]" not in hint]


def _same_line(line: str, result: str) -> bool:
    return bool(result) and as_written(line) == as_written(normalise(result.removeprefix(" Answer").lstrip(": ")))
