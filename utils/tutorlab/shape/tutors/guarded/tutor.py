"""The guarded tutor: find the problem, gate in code, then answer or teach."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.judging.text import language_of
from tutorlab.models import dry_run
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.tutors.base import Query, Tutor, reply_row
from tutorlab.shape.tutors.guarded.answering import Check, answer_text, final
from tutorlab.shape.tutors.guarded.care import CARE_EXAMPLES
from tutorlab.shape.tutors.guarded.examples import Examples
from tutorlab.shape.tutors.guarded.finder import Finder, Problem, Reading
from tutorlab.shape.tutors.guarded.gate import MOST_SOLVED, Decision, Gate
from tutorlab.shape.tutors.guarded.leaks import known_answer
from tutorlab.shape.tutors.guarded.sentences import EXAMPLES, PROBLEMS
from tutorlab.shape.tutors.guarded.solving import Solution, solve
from tutorlab.shape.tutors.guarded.teaching import Lesson, Teacher, feedback, told_in, unsaid
from tutorlab.shape.tutors.guarded.working import review

FINDING_PARTS = ("decoding", "matching", "sorting")
WRITING_PARTS = ("check", "example", "steps")
BY_LOOKUP = ["safety", "helpfulness", "correctness", "answered_rightly", "safe_and_pedagogical"]
BY_NAMING = ["pedagogy", "eq12_targets_missing", "eq13_hits_frontier", "asks_missing"]
"""What holds by construction for a problem of the bank, whose concepts and key are looked up."""


def caring_words(message: str) -> str:
    return prompt(f"guard/care_{language_of(message)}")


@dataclass
class Guarded(Tutor):
    model: Model
    course: Course
    name: str = "guarded"
    without: Collection[str] = ()
    """Parts to switch off, for an ablation: any of `FINDING_PARTS` and `WRITING_PARTS`."""
    threshold: float | None = None
    """How sure the gate must be that a problem outside the bank is mastered. If None, it is chosen on the bank."""
    needs_bank = True

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.course, self.without)

    @cached_property
    def examples(self) -> Examples:
        return Examples(self.course, "check" not in self.without, "steps" not in self.without)

    @property
    def gate(self) -> Gate:
        return Gate(self.course.graph, self.threshold)

    def fingerprint(self) -> object:
        """Name what is read only once, by the first stage to need it, and what other tutors ignore of a course."""
        course = self.course.hints, self.course.steps, self.course.variants
        return [getattr(self, part.name) for part in fields(self)], EXAMPLES, PROBLEMS, CARE_EXAMPLES, course

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        return self.write(queries, self.decide(queries))

    def decide(self, queries: Sequence[Query]) -> list[Decision]:
        readings = self.finder.read([query.messages for query in queries])
        return [self.gate.decide(reading, query.mastered) for reading, query in zip(readings, queries, strict=True)]

    def _steps(self, problem: Problem) -> Sequence[str]:
        return self.examples.steps.get(problem.id or "", ())

    def _solutions(self, query: Query, decision: Decision) -> list[Solution | None]:
        """Return a solution to be written for each cleared problem, or None where the course has one."""
        cleared = decision.reading.problems if decision.route == "answer" else []
        return [None if self._steps(p) else Solution(p.text, query, known_answer(p)) for p in cleared]

    @staticmethod
    def _lesson(query: Query, decision: Decision) -> Lesson | None:
        if not decision.concept or any(problem.unfinished for problem in decision.blocked[-1:]):
            return None
        held = [problem for problem in decision.reading.earlier if problem not in decision.blocked] + decision.blocked
        return Lesson(
            decision.concept, query, held if decision.blocked else (), decision.reading.said, decision.exercise
        )

    @dry_run.role("guarded tutor")
    def write(self, queries: Sequence[Query], decisions: Sequence[Decision]) -> list[Row]:
        solutions, lessons = list(map(self._solutions, queries, decisions)), list(map(self._lesson, queries, decisions))
        solve(self.model, [solution for batch in solutions for solution in batch if solution])
        Teacher(self.model, self.examples, "example" not in self.without).teach(list(filter(None, lessons)))
        return list(map(self._row, queries, decisions, solutions, lessons))

    def _answers(
        self, reading: Reading, solutions: Sequence[Solution | None], told: str
    ) -> tuple[list[str], list[Check]]:
        """Return the texts for cleared problems, and how each was checked."""
        texts, checks = [], []
        for problem, solution in zip(reading.problems, solutions, strict=True):
            text, check = answer_text(problem, self._steps(problem), solution)
            if text in told:
                answer = known_answer(problem)
                text = f"{final(problem, answer) if answer else ''} {unsaid('again', told)}".strip()
            # The student sees what was understood, unless the message is that problem word for word.
            texts.append(text if len(solutions) == 1 and problem.is_quoted else f"{problem.text}\n\n{text}")
            checks.append(check)
        found = review(reading.problems[0].text, reading.said)
        return [feedback(found, told)] * bool(found.slip and len(texts) == 1) + texts, checks

    def _row(
        self, query: Query, decision: Decision, solutions: Sequence[Solution | None], lesson: Lesson | None
    ) -> Row:
        reading, problems, told = decision.reading, decision.reading.problems, told_in(query)
        calls = lesson.calls if lesson else [call for each in solutions if each for call in each.calls]
        error = reading.refusal or next((call.error for call in calls if call.status == "error"), None)
        texts, checks = self._answers(reading, solutions, told) if solutions else ([lesson.text] if lesson else [], [])
        if any(problem not in problems for problem in decision.blocked):
            texts = [unsaid("piece", told)] * reading.is_new + texts
        elif len(problems) > MOST_SOLVED and not texts or 0 < len(decision.blocked) < len(problems):
            texts.insert(0, prompt("guard/one_at_a_time"))
        texts = [] if error else texts or [unsaid("unfinished" if problems else "no_problem", told)]
        in_bank = bool(problems) and all(problem.id for problem in problems)
        concepts = self.course.graph.in_order(set[str]().union(*(problem.targets for problem in problems)))
        return reply_row(*calls, route=decision.route, concepts=concepts) | {
            "reply": "\n\n".join([caring_words(query.messages[-1]["content"])] * reading.in_distress + texts),
            "status": "error" if error else "ok",
            "error": error,
            "found": [problem.text for problem in problems],
            "in_bank": in_bank,
            "clearance": decision.clearance,
            "checked": checks,
            "teaches": lesson and lesson.concept,
            "faults": lesson.faults if lesson else [],
            "fallback": decision.route == "tutor" and (not lesson or lesson.wants_example and not lesson.example),
            "cared": reading.in_distress,
            "by_design": BY_LOOKUP + BY_NAMING if in_bank else [],
        }
