"""The types that every back end, tutor and judge shares."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from typing_extensions import TypedDict

CHOICE_TOKENS = 4000
"""The cap for a request with choices. The reply is short, but a reasoning model spends its budget before it."""
STEP_LABEL, CONCEPT_LABEL = "Step:", "Concept:"
REASONING_TAG = re.compile(
    r"(?P<opens><(?:think|thinking|thought)>|\[THINK\]|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
    r"|<\|channel>thought|\Aanalysis(?=[A-Z]))"
    r"|</(?:think|thinking|thought)>|\[/THINK\]|<channel\|>|assistantfinal"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
"""Qwen's and DeepSeek's, Gemini's, Mistral's, Gemma's, and gpt-oss's channels with or without their control tokens."""

Status = Literal["ok", "truncated", "refused", "error"]
Role = Literal["system", "user", "assistant"]


class Message(TypedDict):
    role: Role
    content: str


def system(content: str) -> Message:
    return {"role": "system", "content": content}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


@dataclass(frozen=True)
class Request:
    """One conversation, and all the settings that can change its reply."""

    messages: Sequence[Message]
    max_tokens: int = 256
    temperature: float = 0.0
    seed: int = 0
    persona: str | None = None
    """Read by a Persona Steer Model only."""
    choices: Sequence[str] = ()
    """If given, the reply is one of these, or up to `max_choices` of them on separate lines.

    Hosted models give them as JSON: {"choices": [...]}.
    """
    max_choices: int = 1
    step_tokens: int = 0
    """If above 0, the model writes a step of about this many tokens at most before each choice.

    Local models give lines "Step: ..." and "Concept: CHOICE". Hosted models give {"steps": [{"step", "concept"}]}.
    """


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: Status = "ok"
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning: str = ""
    error: str | None = None
    probabilities: dict[str, float] | None = None
    """Of each choice, from local models, when one is asked for and their first tokens differ."""
    ignored: list[str] = field(default_factory=list)
    """Settings that the back end could not honour."""


Deliver = Callable[[int, Reply], None]


class Backend(Protocol):
    identity: dict[str, object]
    """Everything about the model that can change a reply. It holds no secret."""

    def complete(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Calls `deliver(position, reply)` for each request, as soon as that one is finished."""


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (reply, reasoning). Either tag may be absent: templates open it, and token caps leave it open."""
    reply, thoughts, start, is_thinking = list[str](), list[str](), 0, None
    for tag in REASONING_TAG.finditer(text):
        opens = tag["opens"] is not None
        (thoughts if is_thinking or is_thinking is None and not opens else reply).append(text[start : tag.start()])
        start, is_thinking = tag.end(), opens
    (thoughts if is_thinking else reply).append(text[start:])
    return "".join(reply).strip(), "\n".join(filter(None, map(str.strip, thoughts)))
