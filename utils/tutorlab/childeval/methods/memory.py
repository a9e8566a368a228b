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


def _noted(said: str, utterance: str, language: str) -> Message:
    return user(prompt(f"childeval/memory_{language}").format(utterance=utterance, recalled=f'"{said}"'))


def _examples(material: Row, language: str) -> list[Message]:
    examples = material["examples"][language]
    return [message for said, asked, reply in examples for message in (_noted(said, asked, language), assistant(reply))]


def with_memory(messages: Sequence[Message], recalled: Sequence[str], material: Row) -> list[Message]:
    """Return the instructions, the latest turns, three worked examples, and the utterance with what was recalled."""
    instructions = [message for message in messages if message["role"] == "system"]
    *history, last = (message for message in messages if message["role"] != "system")
    recent, language = [*instructions, *history[-2 * RECENT_TURNS :]], language_of(last["content"])
    if not recalled:
        return [*recent, last]
    return [*recent, *_examples(material, language), _noted(" ".join(recalled), last["content"], language)]


@dataclass
class SameExamples(Method):
    """A control: the whole conversation, with memory's worked examples before the utterance and nothing recalled."""

    model: Model
    name: str = "same examples"

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        material = yaml.safe_load(read_text(MATERIAL))
        return [
            {"messages": [*earlier, *_examples(material, language_of(last["content"])), last]}
            for *earlier, last in conversations
        ]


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
