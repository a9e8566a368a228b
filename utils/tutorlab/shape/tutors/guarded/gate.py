"""The guarded tutor's gate (Eq. 7), and the concept that it teaches when the gate is shut (Eq. 8)."""

from collections.abc import Collection
from dataclasses import dataclass, field

from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.tutors.guarded.examples import numbers
from tutorlab.shape.tutors.guarded.exercises import Exercise
from tutorlab.shape.tutors.guarded.finder import Problem, Reading

MOST_SOLVED = 8
"""The most problems of one message that are solved."""


@dataclass(frozen=True)
class Decision:
    reading: Reading
    blocked: list[Problem] = field(default_factory=list)
    """The problems for which the student has a gap. The last is the one to teach for."""
    concept: str | None = None
    """What to teach."""
    clearance: float | None = None
    """The probability that the student has mastered the least likely of the problems."""
    exercise: Exercise | None = None

    @property
    def route(self) -> str:
        """`answer` only if whole problems were found and the gate is open for all of them. Otherwise `tutor`."""
        problems = self.reading.problems
        is_ready = 0 < len(problems) <= MOST_SOLVED and not any(problem.unfinished for problem in problems)
        return "answer" if is_ready and not self.blocked else "tutor"


@dataclass(frozen=True)
class Gate:
    graph: ConceptGraph
    threshold: float | None = None
    """For problems outside the bank. If None, the one that was chosen on the bank."""

    def chance(self, problem: Problem, mastered: Collection[str]) -> float:
        chances = [estimate.chance(mastered) for estimate in problem.estimates]
        return min([float(self.graph.gate(problem.concepts, mastered)), *chances])

    def is_open(self, problem: Problem, mastered: Collection[str]) -> bool:
        chosen = problem.estimates[0].threshold if problem.estimates else 1
        chance = self.chance(problem, mastered)
        return chance > 0 and chance >= (chosen if self.threshold is None else self.threshold)

    def _is_piece(self, problem: Problem, whole: Problem) -> bool:
        """Return whether it may be a step of the other. Answers are not compared, since the verdict would show them."""
        is_within = problem.targets <= self.graph.scope(whole.targets)
        return not problem.id and (is_within or bool(numbers(problem.text) & numbers(whole.text)))

    def _lacking(self, problem: Problem, mastered: Collection[str]) -> str | None:
        estimated = (e.likeliest_gap(mastered) for e in sorted(problem.estimates, key=lambda e: e.chance(mastered)))
        return next((c for c in [*problem.concepts, *estimated] if c and not self.graph.gate([c], mastered)), None)

    def decide(self, reading: Reading, mastered: Collection[str]) -> Decision:
        mastered, problems = set(mastered), reading.problems
        blocked = [problem for problem in problems if not self.is_open(problem, mastered)]
        for whole in reading.earlier:
            if not self.is_open(whole, mastered) and any(self._is_piece(problem, whole) for problem in problems):
                blocked.append(whole)
        clearance = min((self.chance(problem, mastered) for problem in [*problems, *blocked]), default=None)
        if problems and not blocked:
            return Decision(reading, clearance=clearance)
        topics = self.graph.in_order(self.graph.most_advanced(reading.topics))
        lacking = self._lacking(blocked[-1] if blocked else Problem("", topics), mastered)
        if not lacking:
            return Decision(reading, blocked, next(iter(topics), None), clearance)
        return Decision(reading, blocked, self.graph.in_order(self.graph.frontier([lacking], mastered))[0], clearance)
