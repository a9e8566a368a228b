"""What every tutor is asked, and the row that it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tutorlab.files import Row
from tutorlab.models.chat import Message, Reply, Request, system


@dataclass(frozen=True)
class Query:
    messages: Sequence[Message]
    mastered: Sequence[str]
    max_tokens: int
    temperature: float
    seed: int
    attempt: int = 0
    """Where the guarded tutor starts among its drafts, so that a repeated lesson is worded anew."""

    def request(self, instructions: str, **options: Any) -> Request:
        messages = [system(instructions), *self.messages]
        return Request(messages, self.max_tokens, self.temperature, self.seed, **options)


Tutor = Callable[[Sequence[Query]], list[Row]]


def total(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def reply_row(*calls: Reply, route: str | None = None, concepts: Sequence[str] = ()) -> Row:
    """The last call's reply, with the tokens of all the calls that led to it."""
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
