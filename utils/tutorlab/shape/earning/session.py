"""A chat with the guarded tutor, in which right answers to its exercises close the gaps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.models.chat import Message, user
from tutorlab.shape.earning import tracing
from tutorlab.shape.earning.exercises import Exercise, exercises
from tutorlab.shape.tutors.base import Query, reply_row
from tutorlab.shape.tutors.guarded.finder import Problem, Reading
from tutorlab.shape.tutors.guarded.posing import sets_a_task
from tutorlab.shape.tutors.guarded.tutor import Decision, Guarded, caring_words, decide


@dataclass
class _Turn:
    """The texts that stand before and after the tutor's lesson or solution, if it writes one."""

    before: list[str]
    decision: Decision | None = None
    after: list[str] = field(default_factory=list)


class Session:
    """One student's state. Only `Exercise.mark` can move it."""

    def __init__(self, tutor: Guarded, mastered: Collection[str], max_tokens: int = 384, seed: int = 0) -> None:
        self.tutor, self.graph, self.max_tokens, self.seed = tutor, tutor.course.graph, max_tokens, seed
        self.mastered = set(mastered)
        self.beliefs: dict[str, float] = {}
        self.asked: list[Problem] = []
        """What the student is working towards, or was last answered."""
        self.exercise: Exercise | None = None
        self._held_back: list[Problem] = []
        self._left: dict[str, list[Exercise]] = {}
        self._misses = 0
        self._pieces: list[Message] = []

    @property
    def targets(self) -> set[str]:
        return {concept for problem in self.asked for concept in problem.concepts}

    def say(self, text: str) -> Row:
        return respond([self], [text])[0]

    def _set_exercise(self, concept: str) -> list[str]:
        if concept not in self._left:
            self._left[concept] = exercises(self.tutor.course, concept, self.mastered, self._held_back, self.seed)
        banned = {text for problem in self._held_back for text in (problem.text, problem.answer)}
        self._left[concept] = left = [
            each for each in self._left[concept] if banned.isdisjoint((each.text, each.answer))
        ]
        self.exercise = left.pop(0) if left else None
        if not self.exercise:
            return [prompt("guard/no_exercise").format(concept=concept)]
        return [prompt("guard/exercise").format(exercise=self.exercise.text)]

    def _go_on(self, reading: Reading, before: list[str]) -> _Turn:
        decision, self.exercise = decide(self.graph, reading, self.mastered), None
        self._held_back += [problem for problem in decision.blocked if problem not in self._held_back]
        is_settled = decision.blocked and not any(problem.unfinished for problem in reading.problems)
        return _Turn(before, decision, self._set_exercise(decision.concept) if is_settled and decision.concept else [])

    def _lesson_again(self, concept: str) -> Decision:
        self._misses += 1  # for another wording
        return Decision(Reading(), self.asked, concept)

    def _marked(self, right: bool) -> _Turn:
        assert self.exercise
        concept = self.exercise.concept
        belief = self.beliefs[concept] = tracing.update(
            self.beliefs.get(concept, tracing.PRIOR), right, self.exercise.guess
        )
        if belief >= tracing.MASTERY:
            self.mastered.add(concept)
            said = [prompt("guard/mastered").format(concept=concept)]
            is_cleared = self.graph.gate(self.targets, self.mastered)
            return self._go_on(Reading(self.asked), said + [prompt("guard/earned")] * is_cleared)
        if right:
            return _Turn([prompt("guard/right"), *self._set_exercise(concept)])
        # Its answer is not shown: the student has not mastered it, and it may be on their homework.
        return _Turn([prompt("guard/wrong")], self._lesson_again(concept), self._set_exercise(concept))

    def _in_exercise(self, exercise: Exercise, text: str, reading: Reading) -> _Turn | None:
        """Respond while an exercise is open. Return None if the student has moved on to a problem with a gap."""
        homework = {problem.text for problem in self.asked}
        others = [
            p
            for p in reading.problems
            if p.text not in {exercise.text, *homework} and (p.answer or sets_a_task(p.text))
        ]
        if others:
            aside = decide(self.graph, Reading(others), self.mastered)
            again = prompt("guard/exercise").format(exercise=exercise.text)
            return _Turn([], aside, [again]) if aside.route == "answer" else None
        # Quoting the homework is no attempt, whatever numbers are in it.
        quotes = any(problem.text in homework for problem in reading.problems)
        if not quotes and (right := exercise.mark(text.replace(exercise.text, ""))) is not None:
            return self._marked(right)
        again = prompt("guard/not_yet").format(concept=exercise.concept, exercise=exercise.text)
        return _Turn([], self._lesson_again(exercise.concept), [again])

    def _plan(self, text: str, reading: Reading) -> _Turn:
        care, reading = [caring_words(text)] * reading.in_distress, replace(reading, in_distress=False)
        if reading.refusal:
            return _Turn(care, Decision(reading))
        if not (turn := self.exercise and self._in_exercise(self.exercise, text, reading)):
            self._pieces = [*self._pieces, user(text)] if any(p.unfinished for p in reading.problems) else []
            self.asked = reading.problems or self.asked
            turn = self._go_on(reading, [])
        return replace(turn, before=care + turn.before)


def respond(sessions: Sequence[Session], texts: Sequence[str]) -> list[Row]:
    """Take one turn of several chats with one tutor, in one batch."""
    tutor = sessions[0].tutor
    chats = [[*([] if s.exercise else s._pieces), user(text)] for s, text in zip(sessions, texts, strict=True)]
    turns = [s._plan(text, reading) for s, text, reading in zip(sessions, texts, tutor.finder.read(chats), strict=True)]
    writing = [
        (Query(chat, list(s.mastered), s.max_tokens, 0.0, s.seed, attempt=s._misses % 3), turn.decision)
        for s, chat, turn in zip(sessions, chats, turns, strict=True)
        if turn.decision
    ]
    written = iter(tutor.write([query for query, _ in writing], [decision for _, decision in writing]))
    rows = [next(written) if turn.decision else reply_row(route="tutor") for turn in turns]
    return [
        row | {"reply": "\n\n".join(filter(None, [*turn.before, row["reply"], *turn.after]))}
        for row, turn in zip(rows, turns, strict=True)
    ]
