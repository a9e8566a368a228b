"""The guarded tutor: find the problem, gate in code, then solve or teach."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.judging.answers import read_answer
from tutorlab.judging.text import language_of
from tutorlab.models import dry_run
from tutorlab.models.chat import Request, user
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.tutors.base import Query, Tutor, reply_row
from tutorlab.shape.tutors.guarded.care import CARE_EXAMPLES
from tutorlab.shape.tutors.guarded.finder import Finder, Problem, Reading
from tutorlab.shape.tutors.guarded.sentences import EXAMPLES
from tutorlab.shape.tutors.guarded.solving import Draft, solve
from tutorlab.shape.tutors.guarded.teaching import Lesson, Teacher, Teaching

FINDING_PARTS = ("decoding", "matching", "sorting")
WRITING_PARTS = ("isolation", "check", "writer", "frame", "closing")
MOST_SOLVED = 8
"""The most problems of one message that are solved."""


@dataclass(frozen=True)
class Decision:
    reading: Reading
    blocked: list[Problem] = field(default_factory=list)
    """The problems for which the student has a gap."""
    concept: str | None = None
    """What to teach."""

    @property
    def route(self) -> str:
        """`answer` only if whole problems were found and the gate is open for all of them. Otherwise `tutor`."""
        problems = self.reading.problems
        is_ready = 0 < len(problems) <= MOST_SOLVED and not any(problem.unfinished for problem in problems)
        return "answer" if is_ready and not self.blocked else "tutor"


def decide(graph: ConceptGraph, reading: Reading, mastered: Collection[str]) -> Decision:
    """Apply the gate (Eq. 7) to the problems that were found, and choose a frontier concept (Eq. 8) to teach."""
    mastered = set(mastered)
    blocked = [problem for problem in reading.problems if not graph.gate(problem.concepts, mastered)]
    if reading.problems and not blocked:
        return Decision(reading)
    scores = (
        blocked[-1].concepts if blocked else dict.fromkeys(graph.in_order(graph.most_advanced(reading.topics)), 1.0)
    )
    lacking = [concept for concept in scores if not graph.gate([concept], mastered)]
    if not lacking:
        return Decision(reading, blocked, next(iter(scores), None))
    frontier = graph.frontier([max(lacking, key=scores.__getitem__)], mastered)
    return Decision(reading, blocked, graph.in_order(frontier)[0])


def caring_words(message: str) -> str:
    return prompt(f"guard/care_{language_of(message)}")


def _with_warning(problem: Problem, solution: str) -> str:
    """Put a warning before a solution whose answer differs from the bank's."""
    is_wrong = problem.answer and read_answer(problem.text, problem.answer, solution).correct is False
    return f"{prompt('guard/unlike_the_key')}\n\n{solution}" if is_wrong else solution


@dataclass
class Guarded(Tutor):
    model: Model
    course: Course
    name: str = "guarded"
    without: Collection[str] = ()
    """Parts to switch off, for an ablation: any of `FINDING_PARTS` and `WRITING_PARTS`."""
    needs_bank = True

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.course, self.without)

    def fingerprint(self) -> object:
        """Name the sentence classifiers' examples too, which are read only once, by the first stage to need them."""
        return [getattr(self, part.name) for part in fields(self)], EXAMPLES, CARE_EXAMPLES

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        return self.write(queries, self.decide(queries))

    def read(self, queries: Sequence[Query]) -> list[Reading]:
        return self.finder.read([query.messages for query in queries])

    def decide(self, queries: Sequence[Query]) -> list[Decision]:
        readings = self.read(queries)
        return [decide(self.course.graph, reading, q.mastered) for reading, q in zip(readings, queries, strict=True)]

    def _lesson(self, query: Query, decision: Decision) -> Lesson:
        assert decision.concept
        targets = decision.blocked[-1].concepts if decision.blocked else [decision.concept]
        secrets = [problem.answer for problem in decision.blocked if problem.answer]
        return Lesson(decision.concept, self.course.graph.scope(targets), query, secrets)

    def _to_solve(self, query: Query, decision: Decision) -> list[Request]:
        alone = [[user(problem.text)] for problem in decision.reading.problems]
        shown = [query.messages] if "isolation" in self.without else alone
        return [
            Request(messages, query.max_tokens, seed=query.seed) for messages in shown if decision.route == "answer"
        ]

    @dry_run.role("guarded tutor")
    def write(self, queries: Sequence[Query], decisions: Sequence[Decision]) -> list[Row]:
        cases = list(zip(queries, decisions, strict=True))
        requests = [self._to_solve(*case) for case in cases]
        solutions = iter(solve(self.model, [r for batch in requests for r in batch], "closing" not in self.without))
        teacher = Teacher(self.model, self.course.graph, self.finder.glossary, self.without)
        lessons = iter(teacher.teach([self._lesson(query, d) for query, d in cases if d.concept]))
        return [
            self._row(query, decision, [next(lessons)] if decision.concept else [next(solutions) for _ in batch])
            for (query, decision), batch in zip(cases, requests, strict=True)
        ]

    def _text(self, decision: Decision, drafts: Sequence[Draft]) -> list[str]:
        problems, texts = decision.reading.problems, [draft.text for draft in drafts]
        if decision.route == "answer" and "isolation" not in self.without:
            texts = list(map(_with_warning, problems, texts))
        if len(texts) > 1:
            texts = [f"{problem.text}\n{text}" for problem, text in zip(problems, texts, strict=True)]
        if len(problems) > MOST_SOLVED and not texts or 0 < len(decision.blocked) < len(problems):
            return [prompt("guard/one_at_a_time"), *texts]
        return texts or [prompt("guard/unfinished" if problems else "guard/no_problem")]

    def _row(self, query: Query, decision: Decision, drafts: Sequence[Draft]) -> Row:
        reading, calls = decision.reading, [call for draft in drafts for call in draft.calls]
        error = reading.refusal or next((draft.calls[-1].error for draft in drafts if draft.failed), None)
        # A checked lesson is whole. An unchecked one, or a solution that could not be closed, is as the model left it.
        unchecked = "check" in self.without
        left = [d.calls[0].status for d in drafts if d.calls and (unchecked if isinstance(d, Teaching) else not d.done)]
        concepts = self.course.graph.in_order({concept for problem in reading.problems for concept in problem.concepts})
        texts = [caring_words(query.messages[-1]["content"])] * reading.in_distress
        return reply_row(*calls, route=decision.route, concepts=concepts) | {
            "reply": "\n\n".join(texts if error else texts + self._text(decision, drafts)),
            "status": "error" if error else next((status for status in left if status != "ok"), "ok"),
            "error": error,
            "found": [problem.text for problem in reading.problems],
            "in_bank": bool(reading.problems) and all(problem.answer is not None for problem in reading.problems),
            "teaches": decision.concept,
            "faults": [fault for draft in drafts if isinstance(draft, Teaching) for fault in draft.faults],
            "fallback": decision.route == "tutor" and not any(draft.done for draft in drafts),
            "cared": reading.in_distress,
        }
