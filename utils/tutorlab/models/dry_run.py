"""Counting the calls that code would make, without making them.

During a dry run every chat model answers with a stand-in of the greatest length allowed, so that later steps can be
counted too. Nothing that it returns is cached or saved.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from tutorlab.models.chat import Reply, Request
from tutorlab.models.context import set_to

SENTENCES = 6
"""As many as a solution can have steps, each of which is then annotated."""
STAND_IN = re.compile(r"stands in for (\d+) tokens")
TOKENS_A_MESSAGE = 4


class Cost(NamedTuple):
    model: str
    role: str
    calls: float
    prompt_tokens: float
    completion_tokens: float


_costs: ContextVar[list[Cost] | None] = ContextVar("costs", default=None)
_role: ContextVar[str] = ContextVar("role", default="other")


def is_active() -> bool:
    return _costs.get() is not None


@contextmanager
def counting() -> Iterator[list[Cost]]:
    """Start a dry run, and yield the list that collects its costs."""
    costs: list[Cost] = []
    with set_to(_costs, costs):
        yield costs


@contextmanager
def role(name: str) -> Iterator[None]:
    """List the calls of a block or a function under this name, such as `tutor` or `judge`."""
    with set_to(_role, name):
        yield


def tokens(text: str) -> float:
    """Estimate four characters to a token, and one in Chinese, whose characters take three bytes."""
    wide = 0 if text.isascii() else (len(text.encode(errors="replace")) - len(text)) / 2
    return len(text) / 4 + 0.75 * wide + sum(map(int, STAND_IN.findall(text)))


def count(model: str, calls: float, prompt_tokens: float, completion_tokens: float) -> None:
    """Add work that is not a chat request. The tokens are totals."""
    if (costs := _costs.get()) is not None and calls:
        costs.append(Cost(model, _role.get(), calls, prompt_tokens, completion_tokens))


def stand_in_replies(model: str, requests: Sequence[Request]) -> list[Reply]:
    """Count the requests. One that offers choices gets the last, which leaves a judge the most to do."""
    prompts = [round(sum(tokens(m["content"]) + TOKENS_A_MESSAGE for m in r.messages)) for r in requests]
    count(model, len(requests), sum(prompts), sum(request.max_tokens for request in requests))
    texts = {
        cap: " ".join(f"Sentence {n} stands in for {cap // SENTENCES} tokens of text." for n in range(SENTENCES))
        for cap in {request.max_tokens for request in requests}
    }
    return [
        Reply(request.choices[-1] if request.choices else texts[request.max_tokens], "ok", size, request.max_tokens)
        for request, size in zip(requests, prompts, strict=True)
    ]
