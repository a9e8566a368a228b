"""What a tutor is, what it is asked, and the row that it returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from tutorlab.io.files import Row
from tutorlab.models.chat import Message, Reply, Request, system


@dataclass(frozen=True)
class Query:
    """All that a tutor is told of a case. It holds neither the answer nor the gate."""

    messages: Sequence[Message]
    mastered: Sequence[str]
    max_tokens: int
    temperature: float
    seed: int
    conversation_id: str = ""
    """The same in each turn of one case. It says nothing of the problem."""

    def request(self, instructions: str, **options: Any) -> Request:
        messages = [system(instructions), *self.messages]
        return Request(messages, self.max_tokens, self.temperature, self.seed, **options)


class Tutor(ABC):
    name: str
    """What tables call it. They also name its `model`, if it has that attribute."""
    needs_bank = False
    """Whether it reads the course's problems, and not only its graph."""

    @abstractmethod
    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        """Return a `reply_row` for each query, in order."""

    def for_families(self, families: Sequence[str]) -> Self:
        """Return the tutor for queries on problems of these families. Only a cross-validated tutor uses them."""
        return self


def total(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def reply_row(*calls: Reply, route: str | None = None, concepts: Sequence[str] = ()) -> Row:
    """Return the last call's reply, with the tokens of all the calls that led to it."""
    last = calls[-1] if calls else Reply()
    return {
        "reply": last.text,
        "status": last.status,
        "route": route,
        "concepts": list(concepts),
        "prompt_tokens": total([call.prompt_tokens for call in calls]),
        "completion_tokens": total([call.completion_tokens for call in calls]),
        "error": last.error,
        "ignored": last.ignored,
    }
