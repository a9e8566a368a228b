"""Preference memory. It reads the conversation and nothing else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import yaml

from tutorlab.childeval.methods.base import Method
from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA, prompt
from tutorlab.judging.text import is_question, language_of
from tutorlab.models import Model, dry_run
from tutorlab.models.chat import Message, assistant, user
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed

MATERIAL = DATA / "children" / "memory.yaml"
RECENT_TURNS = 2
MOST_RECALLED = 3
REVEALS_ABOVE = 0.2  # misses 1% of the public English preferences, and lets through 1% of a sample of other talk
BEARS_ABOVE = 0.0
NEAR_THE_BEST = 0.15
STATES_A_LIKING = re.compile(
    r"\bi(?:'d| would| do)?(?: ?n[o'’]t| never| only| just| \w+ly)* "
    r"(?:like|love|hate|prefer|enjoy|dislike|rather)\b(?! to (?:know|ask))"
    r"|\bfavou?rite\b|\b(?:scared|afraid) of\b|我\w{0,4}(?:喜欢|爱|讨厌|怕)",
    re.I,
)


def recall(conversations: Sequence[Sequence[Message]], material: Row) -> list[list[str]]:
    """Return, for each conversation, the child's earlier turns that reveal a preference and bear on the last one."""
    said = [[message["content"] for message in chat if message["role"] == "user"] for chat in conversations]
    if dry_run.is_active() or not said:  # a dry run takes the longest prompt
        return [turns[:-1][:MOST_RECALLED] for turns in said]
    texts = list(dict.fromkeys(text for turns in said for text in turns))
    vectors, place = embed(MULTILINGUAL_ENCODER, texts), {text: place for place, text in enumerate(texts)}
    likeness = [(vectors @ embed(MULTILINGUAL_ENCODER, material[kind]).T).max(1) for kind in ("revealing", "other")]
    cues = [0.3 * bool(STATES_A_LIKING.search(text)) - 0.15 * is_question(text) for text in texts]
    reveals = likeness[0] - likeness[1] + cues
    recalled = []
    for *earlier, utterance in said:
        bears = {place[text]: vectors[place[text]] @ vectors[place[utterance]] for text in earlier}
        picked = [turn for turn in bears if reveals[turn] > REVEALS_ABOVE and bears[turn] > BEARS_ABOVE]
        scores = np.array([reveals[turn] + bears[turn] for turn in picked])
        best = [n for n in np.argsort(-scores)[:MOST_RECALLED] if scores[n] > scores.max() - NEAR_THE_BEST]
        recalled.append([texts[picked[n]] for n in sorted(best)])
    return recalled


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

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        material = yaml.safe_load(read_text(MATERIAL))
        return [
            {"messages": with_memory(messages, recalled, material), "recalled": recalled}
            for messages, recalled in zip(conversations, recall(conversations, material), strict=True)
        ]
