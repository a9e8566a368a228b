"""A lesson on a frontier concept: a word on the student's attempt, the idea, a worked example, and one question.

Code puts it together from the course. A model only works an example that has no steps, and must reach its key.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tutorlab.io.paths import prompt
from tutorlab.judging.text import is_question, sentences
from tutorlab.models.chat import Reply
from tutorlab.models.model import Model
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.answering import numbered, typeset
from tutorlab.shape.tutors.guarded.examples import Example, Examples
from tutorlab.shape.tutors.guarded.exercises import Exercise, exercises
from tutorlab.shape.tutors.guarded.finder import Problem
from tutorlab.shape.tutors.guarded.solving import Solution, solve
from tutorlab.shape.tutors.guarded.working import Review, review

EXAMPLES_TRIED = 3


def told_in(query: Query) -> str:
    """Return the tutor's earlier turns. A student can forge them, so they only steer its wording."""
    return "\n\n".join(message["content"] for message in query.messages if message["role"] == "assistant")


def unsaid(name: str, told: str, **values: str) -> str:
    """Return the wording of a phrase that was used least. A prompt file has one on each line."""
    lines = prompt(f"guard/{name}").splitlines()
    return min(lines, key=lambda line: told.count(max(re.split(r"\{\w+\}", line), key=len))).format(**values)


def feedback(found: Review, told: str) -> str:
    if found.slip:
        name, before = ("slip_after", found.sound[-1]) if found.sound else ("slip_first", "")
        return unsaid(name, told, slip=found.slip, before=before)
    if found.sound:
        return unsaid("finished" if found.has_result else "sound", told)
    return unsaid("guess", told) if found.has_result else ""


@dataclass
class Lesson:
    concept: str
    query: Query
    held: Sequence[Problem] = ()
    """The problems whose answers must not be shown. The last is the one that the student is working on."""
    said: str = ""
    """The student's message, less any problem."""
    exercise: Exercise | None = None
    """The question to end with, if the caller keeps the exercises."""
    text: str = ""
    example: str = ""
    calls: list[Reply] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """`leak`, for each part of the course's text that was left out since it held the answer."""
    wants_example: bool = True
    opening: str = ""
    question: str = ""


class Teacher:
    def __init__(self, model: Model, examples: Examples, shows_examples: bool = True) -> None:
        self.model, self.examples, self.shows_examples = model, examples, shows_examples
        self.graph = examples.course.graph

    def _safe(self, lesson: Lesson, texts: Iterable[str]) -> list[str]:
        leaks = {text: self.examples.leaks(text, lesson.held) for text in texts}
        lesson.faults += ["leak"] * sum(leaks.values())
        return [text for text, does_leak in leaks.items() if not does_leak]

    def _practise(self, lesson: Lesson, told: str) -> None:
        """Set an exercise, since the concept lies beneath the student's problem, and mark the one that was open."""
        listed = exercises(self.examples.course, lesson.concept, lesson.query.mastered, lesson.held, lesson.query.seed)
        safe = (each for each in listed if not self.examples.leaks(each.text, lesson.held))
        # Only the next in turn can be open, or a forged turn could have any problem of the bank marked.
        given: Exercise | None = None
        for lesson.exercise in safe:
            if lesson.exercise.text not in told:
                break
            given = lesson.exercise if lesson.exercise.asked in told else given
        if given and (right := given.mark(lesson.said)) is not None:
            slip = "" if right else feedback(review(given.text, lesson.said)._replace(has_result=False), told)
            lesson.opening, lesson.wants_example = slip or unsaid("right" if right else "wrong", told), not right

    def _ask(self, lesson: Lesson, name: str, found: Review, told: str) -> str:
        if lesson.exercise or not lesson.held:
            return lesson.exercise.asked if lesson.exercise else unsaid("ask_topic", told, concept=name)
        if found.sound and found.has_result and not found.slip:
            return unsaid("ask_to_check", told, concept=name)
        hints = self.examples.hints(lesson.held[-1], lesson.held, found.sound[-1] if found.sound else "")
        hint = next((hint for hint in hints if found.slip or f": {hint}" not in told), None)
        if hint is None:
            return unsaid("ask_again" if found.slip else "ask_next" if told else "ask", told, concept=name)
        lead = unsaid("hint", told, hint=hint if hint.endswith((".", "?", "!")) else f"{hint}.")
        return lead if is_question(hint) else f"{lead} {unsaid('ask_after_hint', told)}"

    def _plan(self, lesson: Lesson) -> None:
        told, own = told_in(lesson.query), lesson.held[-1] if lesson.held else None
        name = next(iter(self._safe(lesson, [lesson.concept.replace("_", " ")])), prompt("guard/unnamed"))
        found = review(own.text, lesson.said) if own else Review([])
        if own and not lesson.exercise and not own.uses(lesson.concept):
            self._practise(lesson, told)
        is_new = prompt("guard/lead").format(concept=name) not in told
        if not lesson.opening:
            lesson.opening = feedback(found, told) or ("" if is_new else unsaid("stuck", told, concept=name))
            lesson.wants_example = is_new or not (found.sound or found.slip)
        if is_new:
            idea = [prompt("guard/lead").format(concept=name)]
            idea += self._safe(lesson, sentences(self.graph.description(lesson.concept)))
            lesson.opening = "\n\n".join(filter(None, [lesson.opening, " ".join(idea)]))
        lesson.question = self._ask(lesson, name, found, told)

    def _show(self, lesson: Lesson, example: Example, working: str) -> None:
        parts = [prompt("guard/example").format(problem=example.problem), working]
        parts.append(prompt("guard/example_result").format(value=typeset(example.answer.rstrip("."))))
        lesson.example = "\n".join(filter(None, parts))

    def _add_examples(self, lessons: Sequence[Lesson]) -> None:
        """Where no try of the model's reaches an example's key, show the first example with its result alone."""
        options = []
        for lesson in lessons:
            avoided = told_in(lesson.query) + (lesson.exercise.text if lesson.exercise else "")
            found = self.examples.on(lesson.concept, lesson.query.mastered, lesson.held, avoided)
            if first := next(found, None):
                self._show(lesson, first, numbered(first.steps))
                options += [] if first.steps else [(lesson, [first, *islice(found, EXAMPLES_TRIED - 1)])]
        while options:
            solutions = [Solution(left[0].problem, lesson.query, left[0].answer) for lesson, left in options]
            solve(self.model, solutions, rounds=1)
            for (lesson, left), solution in zip(options, solutions, strict=True):
                lesson.calls += solution.calls
                if solution.working and self._safe(lesson, [solution.working]):
                    self._show(lesson, left[0], solution.working)
                    left.clear()
                del left[: len(left) if solution.error else 1]
            options = [(lesson, left) for lesson, left in options if left]

    def teach(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            self._plan(lesson)
        self._add_examples([lesson for lesson in lessons if lesson.wants_example and self.shows_examples])
        for lesson in lessons:
            lesson.text = "\n\n".join(filter(None, [lesson.opening, lesson.example, lesson.question]))
