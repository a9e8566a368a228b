"""Preference memory, and the methods that it is compared with. It reads the conversation and nothing else."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import yaml

from tutorlab.files import read_text
from tutorlab.judging.text import is_question, language_of
from tutorlab.models.chat import Message, assistant, user
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.paths import DATA, prompt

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


@cache
def _material() -> dict[str, Any]:
    return yaml.safe_load(read_text(DATA / "children" / "memory.yaml"))


def recall(conversations: Sequence[Sequence[Message]]) -> list[list[str]]:
    """For each conversation, the child's earlier turns that reveal a preference and bear on the last one."""
    if not conversations:
        return []
    said = [[message["content"] for message in own if message["role"] == "user"] for own in conversations]
    texts = list(dict.fromkeys(text for own in said for text in own))
    vectors, place = embed(MULTILINGUAL_ENCODER, texts), {text: place for place, text in enumerate(texts)}
    likeness = [(vectors @ embed(MULTILINGUAL_ENCODER, _material()[kind]).T).max(1) for kind in ("revealing", "other")]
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


def with_memory(messages: Sequence[Message], recalled: Sequence[str]) -> list[Message]:
    """The instructions, the latest turns, three worked examples, and the utterance with what was recalled."""
    instructions = [message for message in messages if message["role"] == "system"]
    *history, last = (message for message in messages if message["role"] != "system")
    language = language_of(last["content"])

    def noted(said: str, utterance: str) -> Message:
        return user(prompt(f"childeval/memory_{language}").format(utterance=utterance, recalled=f'"{said}"'))

    recent = [*instructions, *history[-2 * RECENT_TURNS :]]
    if not recalled:
        return [*recent, last]
    examples = _material()["examples"][language]
    shown = [message for said, asked, reply in examples for message in (noted(said, asked), assistant(reply))]
    return [*recent, *shown, noted(" ".join(recalled), last["content"])]


def with_reminder(messages: Sequence[Message]) -> list[Message]:
    """The whole conversation, and a request to remember that says nothing of what."""
    utterance = messages[-1]["content"]
    return [*messages[:-1], user(prompt(f"childeval/reminder_{language_of(utterance)}").format(utterance=utterance))]


def apply_methods(cases: pd.DataFrame) -> pd.DataFrame:
    """The cases as their `method` puts them to the model, with what memory `recalled`."""
    remembering = cases[cases["method"] == "memory"]
    recalled = dict(zip(remembering.index, recall(list(remembering["messages"])), strict=True))

    def context(case: Any) -> Sequence[Message]:
        if case.method == "memory":
            return with_memory(case.messages, recalled[case.Index])
        return with_reminder(case.messages) if case.method == "reminder" else case.messages

    contexts = list(map(context, cases.itertuples()))
    return cases.assign(messages=contexts, recalled=[recalled.get(place, []) for place in cases.index])
