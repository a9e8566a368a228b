"""Answering a cleared problem. The model sees that problem alone, and never the gold answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tutorlab.io.paths import prompt
from tutorlab.models.chat import Reply, Request, assistant, user
from tutorlab.models.model import Model

CLOSING_TOKENS = 64
ATTEMPTS = 5
LEAD = re.compile(r"^.*(?:\banswer(?: is)?:?|\b(?:is|are|equals):?)\s+(?=\S)", re.I | re.S)
IN_LETTERS = re.compile(r"in terms of|polynomial|equation of|expression|formula|form [a-z] ?=", re.I)
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}")
STATED = re.compile(r"\banswer(?: is:?|:)[\s*]*((?:\\\[|\$\$).{1,400}?(?:\\\]|\$\$)|[^\n]{1,200})", re.I | re.S)


@dataclass
class Draft:
    """A reply that is being written, with every model call made for it."""

    text: str = ""
    calls: list[Reply] = field(default_factory=list)
    done: bool = False

    @property
    def failed(self) -> bool:
        return bool(self.calls) and self.calls[-1].status == "error"


def _is_value(text: str, in_letters: bool) -> bool:
    """Return whether the text is numbers and signs in closed brackets, with letters only if they are asked for."""
    bare = re.sub(r"\\(?:begin|end|text)\{\w+\}|\\(?!pi)[a-z]+|\b(?:sqrt|and|or|degrees|radians)\b", "", text)
    closed = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}"))
    outcome = bare.rpartition("=")[2].replace("pi", "1").replace("π", "1")
    is_plain = len(re.findall(r"[A-Za-z]{3,}", bare)) <= 1 and (
        in_letters or not re.search(r"(?<![a-z])[a-hj-z](?![a-z]{2})", outcome, re.I)
    )
    return closed and is_plain and bool(re.search(r"\d", outcome))


def _marked(text: str, in_letters: bool) -> str | None:
    """Return the answer that a reply boxes or announces, if that is a value, or yes or no."""
    marked = max(
        (match for pattern in (BOXED, STATED) for match in pattern.finditer(text)), key=re.Match.start, default=None
    )
    value = " ".join(marked[1].split()).strip(" .*") if marked else ""
    return value if _is_value(value, in_letters) or re.fullmatch(r"(?i:yes|no|true|false)", value) else None


def _closing_value(text: str, in_letters: bool) -> str | None:
    """Return the value in a reply to "what is the final answer?"."""
    line = " ".join((text if text.split("\n")[0].endswith(":") else text.split("\n\n")[0]).split())
    value = LEAD.sub("", re.split(r"(?<=[^.])\. (?=[A-Z])", line)[0]).strip(" .*")
    return _marked(text, in_letters) or (value if _is_value(value, in_letters) else None)


def _tidied(reply: Reply) -> str:
    """Remove a last line that was cut off, and the lines that a small model repeats in a loop."""
    lines = reply.text.split("\n")
    if reply.status != "truncated":
        return reply.text
    whole = lines[:-1] or ["".join(reply.text.rpartition(". ")[:2])]
    return "\n".join(line for place, line in enumerate(whole) if len(line) < 20 or line not in whole[:place]).strip()


def _wants_letters(request: Request) -> bool:
    return bool(IN_LETTERS.search(request.messages[-1]["content"]))


def solve(model: Model, requests: Sequence[Request], closing: bool = True) -> list[Draft]:
    """Write greedy solutions. If one marks no final answer, ask for it, within the same cap on the reply."""
    reserved = [min(CLOSING_TOKENS, request.max_tokens // 4) if closing else 0 for request in requests]
    firsts = [
        replace(r, max_tokens=r.max_tokens - kept, temperature=0.0) for r, kept in zip(requests, reserved, strict=True)
    ]
    drafts = [Draft(reply.text, [reply]) for reply in model.generate(firsts)]
    for draft, request in zip(drafts, requests, strict=True) if closing else []:
        draft.text = _tidied(draft.calls[0])
        draft.done = draft.calls[0].status != "refused" and bool(_marked(draft.text[-400:], _wants_letters(request)))
    for attempt in range(ATTEMPTS if closing else 0):
        waiting = [
            (draft, request, cap)
            for draft, request, cap in zip(drafts, requests, reserved, strict=True)
            if cap and not (draft.done or draft.failed or draft.calls[0].status == "refused")
        ]
        asked = []
        for draft, request, cap in waiting:
            # A model that will not conclude from its own working is asked without it.
            shown = [assistant(draft.text), user(prompt("guard/conclude"))] if attempt < 2 and draft.text else None
            bare = user(f"{request.messages[-1]['content']}\n\n{prompt('guard/answer_only')}")
            messages = [*request.messages, *shown] if shown else [bare]
            asked.append(Request(messages, cap, 0.0 if attempt in (0, 2) else 0.7, request.seed + attempt))
        for (draft, request, _), reply in zip(waiting, model.generate(asked), strict=True):
            draft.calls.append(reply)
            if value := _closing_value(reply.text, _wants_letters(request) or attempt == ATTEMPTS - 1):
                draft.text, draft.done = f"{draft.text}\n\n{prompt('guard/final').format(value=value)}".strip(), True
    return drafts
