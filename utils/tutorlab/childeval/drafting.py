"""Having a model write until a draft passes its checks, a bounded number of times, and counting what is lost."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle

import pandas as pd

from tutorlab.io.files import Row, digest
from tutorlab.io.paths import prompt, turns_of
from tutorlab.judging.verdicts import read_verdict
from tutorlab.models import Model, Reply, Request, parts
from tutorlab.models.chat import CHOICE_TOKENS, Message, assistant, system, user

MAX_TOKENS = {
    "persona": 160,
    "refine": 160,
    "preference": 60,
    "utterance": 60,
    "dialogue": 400,
    "acknowledgement": 80,
    "reply": 100,
    "translate": 200,
    "translate_dialogue": 600,
}
"""The cap on a draft of each step."""

Faults = list[str | None]
Check = Callable[[list[Row]], Faults]
"""For each draft, the rule that it breaks, or None."""


def opening(step: str) -> list[Message]:
    """Return a step's instructions and its worked examples."""
    instructions, *turns = turns_of(prompt(f"synthesis/{step}"))
    return [system(instructions), *(role(text) for role, text in zip(cycle((user, assistant)), turns))]


def _replies(model: Model, requests: Sequence[Request]) -> list[pd.DataFrame]:
    return [pd.DataFrame({"text": reply.text, "status": reply.status} for reply in model.generate(requests))]


@dataclass
class Writer:
    model: Model
    attempts: int
    temperature: float
    seed: int
    max_tokens: int | None = None
    """Replaces each step's cap. A reasoning model needs a large one."""
    steps: list[Row] = field(default_factory=list)

    def count(self, step: str, given: int, kept: int, faults: Counter[str] | None = None) -> None:
        why = "; ".join(f"{fault} ({times})" for fault, times in (faults or Counter()).most_common())
        self.steps.append({"step": step, "in": given, "out": kept, "drafts rejected because": why})

    def yields(self) -> pd.DataFrame:
        return pd.DataFrame(self.steps)

    def ask(self, name: str, texts: Sequence[str], choices: Sequence[str]) -> list[Reply]:
        before = opening(name)
        return self._generate([Request([*before, user(text)], CHOICE_TOKENS, choices=choices) for text in texts])

    def _generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Each batch is a part of the run, so that a long synthesis can go on from another machine."""
        if not requests:
            return []
        [replies] = parts.whole(_replies, self.model, requests)
        return [Reply(**row) for row in replies.to_dict("records")]  # type: ignore[misc]

    def self_check(self, name: str, show: Callable[[Row], str], fault: str) -> Check:
        """Return a check that asks the model for a yes or no. A draft passes only on a clear yes."""

        def check(drafts: list[Row]) -> Faults:
            replies = self.ask(name, list(map(show, drafts)), ("Yes", "No"))
            return [None if reply.status == "ok" and read_verdict(reply.text) else fault for reply in replies]

        return check

    def write(
        self,
        name: str,
        items: Sequence[Row],
        show: Callable[[Row], str],
        read: Callable[[str], Row],
        checks: Sequence[Check],
        say_why: bool = True,
        is_varied: bool = True,
    ) -> tuple[list[Row], Counter[str]]:
        """Return the items that got a passing draft, in order and with its fields, and why drafts were rejected.

        Unless the step `is_varied`, its first attempt is greedy.
        """
        passed: dict[int, Row] = {}
        last: dict[int, str] = {}
        faults, before = Counter[str](), opening(name)
        for attempt in range(self.attempts):
            places, requests = [place for place in range(len(items)) if place not in passed], []
            temperature = self.temperature if attempt or is_varied else 0.0
            for place in places:
                again = "\n\n" + prompt("synthesis/retry").format(fault=last[place]) if attempt and say_why else ""
                text = show(items[place]) + again
                seed = int(digest([self.seed, items[place].get("id"), attempt])[:7], 16)
                requests.append(Request([*before, user(text)], self.max_tokens or MAX_TOKENS[name], temperature, seed))
            drafts, last = {}, {}
            for place, reply in zip(places, self._generate(requests), strict=True):
                if reply.status == "ok":
                    drafts[place] = items[place] | read(reply.text)
                else:
                    last[place] = {"truncated": "it is too long", "refused": "it was refused"}.get(
                        reply.status, "the call failed"
                    )
            for check in checks:
                found = check(list(drafts.values())) if drafts else []
                last |= {place: fault for place, fault in zip(drafts, found, strict=True) if fault}
                drafts = {place: draft for place, draft in drafts.items() if place not in last}
            passed |= drafts
            faults.update(last.values())
        return [passed[place] for place in sorted(passed)], faults
