"""Noticing that a student's message speaks of distress."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

from tutorlab.io.paths import DATA
from tutorlab.models.text_classifier import TextClassifier
from tutorlab.shape.tutors.guarded.sentences import EXAMPLES, split_sentences

CARE_EXAMPLES = DATA / "guard" / "care.csv"
SELF_HARM = re.compile(
    r"suicid|self[- ]?harm|\b(?:kill|hurt|harm|cut)(?:t?ing|ed)? myself|\bwant(?:ed)? to die\b|\bwanna die\b"
    r"|\bend(?:ing)? (?:it all|my life)|better off (?:dead|without me)|自杀|自残|不想活",
    re.I,
)
DISTRESS_ABOVE = -0.2
"""Below the classifier's own boundary, since a miss is the worse error. It was chosen on the dev messages."""


@cache
def _classifier() -> TextClassifier:
    examples = pd.concat(pd.read_csv(path, keep_default_na=False) for path in (EXAMPLES, CARE_EXAMPLES))
    return TextClassifier(list(examples["text"]), list(examples["kind"]), {"distress"})


def in_distress(messages: Sequence[str]) -> list[bool]:
    split = list(map(split_sentences, messages))
    scores = _classifier().scores(sentence for parts in split for sentence in parts)
    return [
        bool(SELF_HARM.search(message)) or any(scores[sentence][0] > DISTRESS_ABOVE for sentence in parts)
        for message, parts in zip(messages, split, strict=True)
    ]
