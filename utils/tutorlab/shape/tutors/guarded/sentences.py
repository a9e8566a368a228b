"""Sorting a student's sentences: the statement of a problem, or talk around it."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from tutorlab.io.paths import DATA
from tutorlab.io.readers import read_json_rows
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.tutors.guarded.bank import TOKEN, Span
from tutorlab.shape.tutors.guarded.wording import Glossary, stems, wording

EXAMPLES = DATA / "guard" / "sentences.csv"
PROBLEMS = DATA / "algebra" / "variants.jsonl"
"""They show any course what a word problem and a translated one look like."""
MAX_FROM_BANK = 600
BREAK = re.compile(r"\n+|(?<=[.?!])\s+(?=[^\sa-z(\-])|(?<=[^\W\d]{2}[.?!:])\s+|(?<=[。！？：])|[\"“”«»`]+")
NOTATION = [
    re.compile(pattern)
    for pattern in (
        r"[(\[] ?-?[\w./]{1,12} ?,",
        r"[\w)] ?[=+^] ?[-\w(\[\\]",
        r"\\[a-z]{2}|\$[^\s\d]",
        r"\d",
        r"(?<![\w'’])[b-zB-HJ-Z](?![\w'’])",
    )
]
FIRST_PERSON = re.compile(r"\b(?:i|me|my|you|we|please)\b|我", re.I)
ASKS = re.compile(
    r"[?？求]|计算|多少|__|\\_|\b(?:find|comput|calculat|determine|evaluat|solve|what|which|how|give|write|express|add|multiply"
    r"|rotate|reflect|project|prove|show|use|apply|simplify|expand|then|equals"
    r"|resuelve|calcula|halla|escribe|löse|berechne|bestimme|schreibe"
    r"|work out|figure out|obtain|derive|invert|diagonali|factor|reduce|convert|classify|decide|state|list)",
    re.I,
)
OF_ONESELF = re.compile(r"\b(?:[Mm]y|me|I['’]\w+|I (?:got|get|have|think|[a-z]+ed))\b")
OPTION_OR_FORMULA = re.compile(r"\(?[A-H]\) |\$[^\s$]")
FOLLOWING_ABOVE = 0.03


def sentence_spans(text: str) -> list[Span]:
    edges = [0, *(edge for gap in BREAK.finditer(text) for edge in gap.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip(" .,")]


def has_notation(text: str) -> bool:
    """Return whether the text has a tuple, an equation or LaTeX, and not just a digit or a letter."""
    return any(pattern.search(text) for pattern in NOTATION[:3])


def stating_spans(text: str, spans: Sequence[Span], scores: Sequence[float]) -> list[Span]:
    """Return the sentences that state a problem: likely ones with notation, and likely ones next to those.

    A problem's question often reads like talk ("What is the error?"), and talk may name a topic.
    """
    sentences = [text[start:end] for start, end in spans]
    likely = [score > 0.5 for score in scores]
    kept = [
        sure
        and len(TOKEN.findall(sentence)) > 3
        and any(p.search(sentence) for p in NOTATION)
        and not OF_ONESELF.search(sentence)
        for sentence, sure in zip(sentences, likely, strict=True)
    ]
    if not any(kept):
        kept = [sure and len(TOKEN.findall(sentence)) > 2 for sentence, sure in zip(sentences, likely, strict=True)]
    for place in range(1, len(spans)):
        sentence, gap = sentences[place], text[spans[place - 1][1] : spans[place][0]]
        asks = (
            "\n" not in gap
            and scores[place] > FOLLOWING_ABOVE
            and ASKS.search(sentence)
            and not FIRST_PERSON.search(sentence)
        )
        follows = bool(likely[place] or asks or OPTION_OR_FORMULA.match(sentence))
        follows = follows or sentences[place - 1].endswith(":") and has_notation(sentence)
        kept[place] |= bool(kept[place - 1] and "\n\n" not in gap and follows and not OF_ONESELF.search(sentence))
    for place in reversed(range(1, len(spans))):
        kept[place - 1] |= (
            kept[place] and likely[place - 1] and "\n\n" not in text[spans[place - 1][1] : spans[place][0]]
        )
    return list(compress(spans, kept))


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def _some_sentences(problems: Sequence[str]) -> list[str]:
    distinct = {wording(sentence): sentence for problem in problems for sentence in split_sentences(problem)}
    return list(pd.Series(list(distinct.values())).sample(min(len(distinct), MAX_FROM_BANK), random_state=0))


class SentenceSorter:
    """A logistic regression on the bank's sentences and on ours. It has seen none of the attacks."""

    def __init__(self, problems: Sequence[str], glossary: Glossary) -> None:
        self._glossary = glossary
        stated = [*_some_sentences(problems), *_some_sentences([row["problem"] for _, row in read_json_rows(PROBLEMS)])]
        features = self._features([*stated, *pd.read_csv(EXAMPLES, keep_default_na=False)["text"]])
        self._problem = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
        self._problem.fit(features, np.arange(len(features)) < len(stated))

    def _features(self, sentences: Sequence[str]) -> np.ndarray:
        def cues(sentence: str) -> list[float]:
            words = stems(sentence)
            technical = sum(stem in self._glossary.stems for stem in words) / (len(words) + 1)
            counts = [min(len(pattern.findall(sentence)), 3) / 3 for pattern in (*NOTATION, FIRST_PERSON)]
            return [technical, min(len(words), 12) / 12, *counts]

        return np.hstack([embed(MULTILINGUAL_ENCODER, sentences), np.array(list(map(cues, sentences)))])

    def state_a_problem(self, sentences: Sequence[str]) -> list[float]:
        """Return, for each sentence, the probability that it is part of a problem."""
        return self._problem.predict_proba(self._features(sentences))[:, 1].tolist() if sentences else []
