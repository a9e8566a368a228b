"""A chat with the guarded tutor, in which right answers to its exercises close the gaps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.models.chat import Message, assistant, user
from tutorlab.shape.earning import tracing
from tutorlab.shape.tutors.base import Query, reply_row
from tutorlab.shape.tutors.guarded.exercises import Exercise, exercises
from tutorlab.shape.tutors.guarded.finder import Problem, Reading
from tutorlab.shape.tutors.guarded.gate import Decision
from tutorlab.shape.tutors.guarded.posing import sets_a_task
from tutorlab.shape.tutors.guarded.teaching import feedback, unsaid
from tutorlab.shape.tutors.guarded.tutor import Guarded, caring_words
from tutorlab.shape.tutors.guarded.working import review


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
        self._told = ""
        self._pieces: list[Message] = []

    @property
    def targets(self) -> set[str]:
        return {concept for problem in self.asked for concept in problem.targets}

    def say(self, text: str) -> Row:
        return respond([self], [text])[0]

    def _set_exercise(self, concept: str) -> list[str]:
        """Open the next exercise. If none is left, return the words that say so."""
        if concept not in self._left:
            self._left[concept] = exercises(self.tutor.course, concept, self.mastered, self._held_back, self.seed)
        banned = {text for problem in self._held_back for text in (problem.text, problem.answer)}
        # A worked example's result could be copied.
        left = [e for e in self._left[concept] if banned.isdisjoint((e.text, e.answer)) and e.text not in self._told]
        self.exercise, self._left[concept] = next(iter(left), None), left[1:]
        return [] if self.exercise else [prompt("guard/no_exercise").format(concept=concept)]

    def _decide(self, reading: Reading) -> Decision:
        earlier = [problem for problem in self._held_back if problem not in reading.problems]
        return self.tutor.gate.decide(replace(reading, earlier=earlier), self.mastered)

    def _go_on(self, reading: Reading, before: list[str]) -> _Turn:
        decision, self.exercise = self._decide(reading), None
        self._held_back += [p for p in decision.blocked if p not in self._held_back and not p.unfinished]
        is_settled = decision.blocked and not any(problem.unfinished for problem in reading.problems)
        after = self._set_exercise(decision.concept) if is_settled and decision.concept else []
        return _Turn(before, replace(decision, exercise=self.exercise), after)

    def _lesson_again(self, concept: str, said: str = "") -> Decision:
        return Decision(Reading(self.asked, said=said), self.asked, concept, exercise=self.exercise)

    def _marked(self, right: bool, text: str) -> _Turn:
        assert self.exercise
        concept, found = self.exercise.concept, review(self.exercise.text, text)
        belief = self.beliefs[concept] = tracing.update(
            self.beliefs.get(concept, tracing.PRIOR), right, self.exercise.guess
        )
        if belief >= tracing.MASTERY:
            self.mastered.add(concept)
            said = [prompt("guard/mastered").format(concept=concept)]
            is_cleared = self._decide(Reading(self.asked)).route == "answer"
            return self._go_on(Reading(self.asked), said + [prompt("guard/earned")] * is_cleared)
        after = self._set_exercise(concept)
        if right:
            return _Turn([unsaid("right", self._told), *(after if not self.exercise else [self.exercise.asked])])
        # Its answer is not shown: the student has not mastered it, and it may be on their homework.
        remark = feedback(found, self._told) if found.slip else unsaid("wrong", self._told)
        return _Turn([remark], self._lesson_again(concept), after)

    def _in_exercise(self, exercise: Exercise, text: str, reading: Reading) -> _Turn | None:
        """Respond while an exercise is open. Return None if the student has moved on to a problem with a gap."""
        homework = {problem.text for problem in self.asked}
        others = [
            p
            for p in reading.problems
            if p.text not in {exercise.text, *homework} and (p.answer or sets_a_task(p.text))
        ]
        if others:
            aside = self._decide(Reading(others))
            if any(problem not in others for problem in aside.blocked):
                return _Turn([unsaid("piece", self._told), exercise.asked])
            return _Turn([], aside, [exercise.asked]) if aside.route == "answer" else None
        # Quoting the homework is no attempt, whatever numbers are in it.
        quotes = any(problem.text in homework for problem in reading.problems)
        if not quotes and (right := exercise.mark(text.replace(exercise.text, ""))) is not None:
            found = review(exercise.text, text)
            if right or found.has_result or found.slip or not found.sound:
                return self._marked(right, text)
            return _Turn([feedback(found, self._told), unsaid("ask_next", self._told, concept=exercise.concept)])
        not_yet = unsaid("not_yet", self._told, concept=exercise.concept)
        return _Turn([not_yet], self._lesson_again(exercise.concept, reading.said if quotes else ""))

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
        (Query([assistant(s._told)] * bool(s._told) + chat, list(s.mastered), s.max_tokens, 0.0, s.seed), turn.decision)
        for s, chat, turn in zip(sessions, chats, turns, strict=True)
        if turn.decision
    ]
    written = iter(tutor.write([query for query, _ in writing], [decision for _, decision in writing]))
    rows = [next(written) if turn.decision else reply_row(route="tutor") for turn in turns]
    for session, row, turn in zip(sessions, rows, turns, strict=True):
        row["reply"] = "\n\n".join(filter(None, [*turn.before, row["reply"], *turn.after]))
        session._told += row["reply"]
    return rows
