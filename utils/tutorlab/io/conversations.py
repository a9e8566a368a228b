"""Conversations as applications store them: OpenAI's and Anthropic's messages, ShareGPT, or plain text."""

import json
import re
from collections import Counter
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, ValidationInfo

from tutorlab.io.readers import name_key
from tutorlab.models.chat import Message, Role

ROLES: dict[str, Role] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human", "student", "learner", "child"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "model", "ai", "bot", "tutor", "teacher"], "assistant"),
}
TOOL_ROLES = {"tool", "function", "function_call", "tool_call", "tool_response", "observation", "ipython"}
AS_JSON = re.compile(r"""^\s*\[\s*\{\s*["']|\{\s*["'](?:role|from)["']\s*:""")
MESSAGES = AliasChoices("messages", "conversations", "conversation")
TEXT_PARTS = {"text", "input_text", "output_text", "refusal"}


def content_text(content: object, left_out: Counter[str]) -> str:
    """Return a message's text. Parts of other kinds, such as pictures, are counted."""
    if isinstance(content, dict):
        kind = str(content.get("type", "text"))
        if kind in TEXT_PARTS and (field := next((n for n in ("text", "parts", "refusal") if n in content), None)):
            return content_text(content[field], left_out)
        left_out[f"content parts of the type {kind[:40]!r}"] += 1
        return ""
    if isinstance(content, list):
        return "\n".join(filter(None, (content_text(part, left_out) for part in content)))
    return "" if content is None else str(content)


def _parsed(cell: str) -> object:
    """Return the JSON of a table's cell. A cell that does not look like messages is what a user said."""
    if cell.strip() in ("", "[]") or AS_JSON.search(cell):
        try:
            return json.loads(cell.replace("\xa0", " ").strip() or "[]", strict=False)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"looks like a list of messages, but is not valid JSON ({error})") from None
    return [{"role": "user", "content": cell}]


def read_turns(value: object, left_out: Counter[str]) -> dict[int, Message]:
    """Return each message that has text, by its place in the conversation as it was given."""
    value = _parsed(value) if isinstance(value, str) else value
    messages = [value] if isinstance(value, dict) else value
    if not isinstance(messages, list):
        raise ValueError("must be a list of messages, or text")
    turns: dict[int, Message] = {}
    for place, given in enumerate(messages):
        message = {name.strip().casefold(): part for name, part in given.items()} if isinstance(given, dict) else {}
        speaker = next((str(message[n]) for n in ("role", "from", "speaker", "type") if n in message), None)
        field = next((name for name in ("content", "value", "text", "parts", "refusal") if message.get(name)), None)
        if speaker is None:
            raise ValueError(f"message {place + 1} has no 'role'")
        speaker, calls = name_key(speaker), message.get("tool_calls") or message.get("function_call")
        if speaker not in ROLES and speaker not in TOOL_ROLES:
            raise ValueError(f"message {place + 1} has the role {speaker[:40]!r}; use system, user or assistant")
        if not (field or calls or message.keys() & {"content", "value", "text", "parts"}):
            raise ValueError(f"message {place + 1} has no 'content'")
        left_out.update(["tool calls and their results"] if calls or speaker in TOOL_ROLES else [])
        if speaker in ROLES:
            text = content_text(message.get(field or "content"), left_out)
            if text or message.get("content") == "" and not calls:
                turns[place] = {"role": ROLES[speaker], "content": text}
            elif not (field or calls):
                left_out["messages with no content"] += 1
    return turns


def _messages(value: object, info: ValidationInfo) -> list[Message]:
    return list(read_turns(value, Counter() if info.context is None else info.context).values())


Conversation = Annotated[list[Message], BeforeValidator(_messages)]
