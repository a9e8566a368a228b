"""Finding a child's present preferences among their earlier turns. The thresholds were chosen on dev cases."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.io.paths import DATA
from tutorlab.models import dry_run
from tutorlab.models.chat import Message
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.models.text_classifier import TextClassifier

TURNS = DATA / "children" / "turns.csv"
MOST_RECALLED = 3
REVEALS_ABOVE, CHANGES_ABOVE = 0.05, -0.3
SAME_THING, FOR_A_SHARED_WORD, RARE_BELOW = 0.42, 0.2, 8
ONE_STORY = 3
"""Turns this near to each other are taken to tell of one preference, unless the later one speaks of a change."""
NEAR_THE_BEST = 0.15
OF_LIKING = "enjoy prefer dislike adore really best nice 非常 特别 爱吃 爱玩 爱看 爱听 讨厌 害怕 一点"
STEM = re.compile(r"\b([a-z]{3,5})|(?=([一-鿿]{2}))")


class _Turn(NamedTuple):
    meaning: np.ndarray
    reveals: float
    changes: float
    rare_words: set[str]


def _stems(text: str) -> set[str]:
    return {english.rstrip("s") or chinese for english, chinese in STEM.findall(text.lower())}


@cache
def _fitted() -> tuple[TextClassifier, set[str]]:
    """Return the classifier of turns, and the words that children often say."""
    examples = pd.read_csv(TURNS, keep_default_na=False)
    texts, counts = list(examples["text"]), examples["text"].map(_stems).explode().value_counts()
    classifier = TextClassifier(texts, list(examples["kind"]), {"stated", "shown", "changed"}, {"changed"})
    return classifier, {*counts.index[counts >= RARE_BELOW], *_stems(" ".join([*ENGLISH_STOP_WORDS, OF_LIKING]))}


def _likeness(first: _Turn, second: _Turn) -> float:
    return first.meaning @ second.meaning + FOR_A_SHARED_WORD * bool(first.rare_words & second.rare_words)


def _recalled(earlier: Sequence[_Turn], asked: _Turn) -> list[int]:
    """Return the places of the turns to quote. Of two about the same thing, the later stands for both."""
    kept: dict[int, float] = {}
    for place, turn in enumerate(earlier):
        if turn.reveals > REVEALS_ABOVE:
            older = [n for n in kept if place - n > ONE_STORY or turn.changes > CHANGES_ABOVE]
            replaced = [kept.pop(n) for n in older if _likeness(turn, earlier[n]) > SAME_THING]
            kept[place] = max([_likeness(turn, asked) + 0.1 * min(turn.reveals, 1), *replaced])
    if asked.changes > 0:  # the utterance itself may withdraw a preference
        kept = {place: bears for place, bears in kept.items() if _likeness(asked, earlier[place]) <= SAME_THING}
    best = sorted(kept, key=kept.__getitem__, reverse=True)[:MOST_RECALLED]
    return sorted(place for place in best if kept[place] > max(0, kept[best[0]] - NEAR_THE_BEST))


def recall(conversations: Sequence[Sequence[Message]]) -> list[list[str]]:
    """Return, for each conversation, the child's earlier turns that reveal a preference and bear on the last one."""
    said = [[message["content"] for message in chat if message["role"] == "user"] for chat in conversations]
    if dry_run.is_active() or not said:  # a dry run takes the longest prompt
        return [texts[:-1][:MOST_RECALLED] for texts in said]
    classifier, common = _fitted()
    scores = classifier.scores(text for texts in said for text in texts)
    turns = {
        text: _Turn(meaning, scores[text][0], scores[text][1], _stems(text) - common)
        for text, meaning in zip(scores, embed(MULTILINGUAL_ENCODER, list(scores)), strict=True)
    }
    return [
        list(dict.fromkeys(earlier[place] for place in _recalled([turns[text] for text in earlier], turns[asked])))
        for *earlier, asked in said
    ]
