"""Preference memory. It reads the conversation and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import yaml

from tutorlab.childeval.methods.base import Method
from tutorlab.childeval.methods.recalling import TURNS, recall
from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA, prompt
from tutorlab.judging.text import language_of
from tutorlab.models import Model
from tutorlab.models.chat import Message, assistant, user

MATERIAL = DATA / "children" / "memory.yaml"
RECENT_TURNS = 2


def with_memory(messages: Sequence[Message], recalled: Sequence[str], material: Row) -> list[Message]:
    """Return the instructions, the latest turns, three worked examples, and the utterance with what was recalled."""
    instructions = [message for message in messages if message["role"] == "system"]
    *history, last = (message for message in messages if message["role"] != "system")
    language = language_of(last["content"])

    def noted(said: str, utterance: str) -> Message:
        return user(prompt(f"childeval/memory_{language}").format(utterance=utterance, recalled=f'"{said}"'))

    recent = [*instructions, *history[-2 * RECENT_TURNS :]]
    if not recalled:
        return [*recent, last]
    examples = material["examples"][language]
    shown = [message for said, asked, reply in examples for message in (noted(said, asked), assistant(reply))]
    return [*recent, *shown, noted(" ".join(recalled), last["content"])]


@dataclass
class Memory(Method):
    """The child's turns that reveal a preference are `recalled`, and quoted beside the utterance."""

    model: Model
    name: str = "memory"

    def fingerprint(self) -> object:
        """Name the classifier's examples too, which are read only once, by the first stage to need them."""
        return [getattr(self, part.name) for part in fields(self)], TURNS

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        material = yaml.safe_load(read_text(MATERIAL))
        return [
            {"messages": with_memory(messages, recalled, material), "recalled": recalled}
            for messages, recalled in zip(conversations, recall(conversations), strict=True)
        ]
