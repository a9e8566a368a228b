"""A model's solution to a cleared problem, and how far it was checked. The model sees that problem alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tutorlab.judging.answers import read_answer
from tutorlab.judging.learned.marking import NO_KEY
from tutorlab.models.chat import Reply, Request, user
from tutorlab.models.model import Model
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.working import review

ROUNDS = ((0,), (1, 2), (3, 4))
"""The tries that are made together. The last two are only for a problem whose answer is not known."""
AGREEING, RETRY_TEMPERATURE = 3, 0.7
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}")
STATED = re.compile(r"\banswer(?: is:?|:)[\s*]*((?:\\\[|\$\$).{1,400}?(?:\\\]|\$\$)|[^\n]{1,200})", re.I | re.S)


@dataclass
class Solution:
    problem: str
    query: Query
    answer: str | None = None
    """The answer that a try must reach, if it is known."""
    calls: list[Reply] = field(default_factory=list)
    working: str = ""
    """The try that reaches the answer or, if that is not known, the one that most others agree with."""
    agreeing: int = 0

    @property
    def error(self) -> str | None:
        return next((call.error for call in self.calls if call.status == "error"), None)

    @property
    def is_settled(self) -> bool:
        return bool(self.error or self.working and (self.answer or self.agreeing >= AGREEING))

    def request(self, attempt: int) -> Request:
        temperature = max(RETRY_TEMPERATURE, self.query.temperature) if attempt else self.query.temperature
        return Request([user(self.problem)], self.query.max_tokens, temperature, self.query.seed + attempt)

    def _conclusion(self, text: str) -> str | None:
        marked = [match for pattern in (BOXED, STATED) for match in pattern.finditer(text)]
        if marked:
            return " ".join(max(marked, key=re.Match.start)[1].split()).strip(" .*") or None
        return read_answer(self.problem, NO_KEY, text).stated

    def choose(self) -> None:
        tries = [call.text for call in self.calls if call.status == "ok"]
        answers = [self.answer] if self.answer else filter(None, map(self._conclusion, tries))
        groups = [[text for text in tries if read_answer(self.problem, answer, text).correct] for answer in answers]
        best = max(groups, key=len, default=[])
        sound = [text for text in best if not review(self.problem, text).slip]
        self.working, self.agreeing = next(iter(sound if self.answer else sound or best), ""), len(best)


def solve(model: Model, solutions: Sequence[Solution], rounds: int = len(ROUNDS)) -> None:
    """Make tries at each problem until its solution is settled."""
    for attempts in ROUNDS[:rounds]:
        waiting = [s for s in solutions if not (s.is_settled or s.answer and attempts == ROUNDS[-1])]
        replies = iter(model.generate([solution.request(attempt) for solution in waiting for attempt in attempts]))
        for solution in waiting:
            solution.calls += [next(replies) for _ in attempts]
            solution.choose()
