"""Sentences, questions, languages and word stems."""

import re
from functools import lru_cache
from typing import Literal

import simplemma

HAN = re.compile(r"[\u4e00-\u9fff]")
SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’)*]*\s+|(?<=[。！？])|\n+")
TERMS = {"bases": "basis", "axes": "axis"}
"""Plurals that mean something else in everyday English."""


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return an English word without its inflection.

    A suffix-stripping stemmer would go too far: it takes "diagonal" for "diagonalization".
    """
    if not simplemma.is_known(word, lang="en"):  # a technical term, such as "eigenspaces"
        return re.sub(r"(?<=\w\w[^s])s$", "", word)
    return TERMS.get(word) or simplemma.lemmatize(word, lang="en").lower()


def language_of(text: str) -> Literal["en", "zh"]:
    # A Chinese character carries about as much as three letters.
    return "zh" if 3 * len(HAN.findall(text)) > len(re.findall(r"[A-Za-z]", text)) else "en"


def sentences(text: str) -> list[str]:
    return [part.strip() for part in SENTENCE_END.split(text) if re.search(r"\w", part)]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’)*!！ $").endswith(("?", "？"))
