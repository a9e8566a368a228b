"""Sentences, questions and languages."""

import re
from typing import Literal

HAN = re.compile(r"[\u4e00-\u9fff]")
SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’)*]*\s+|(?<=[。！？])|\n+")


def language_of(text: str) -> Literal["en", "zh"]:
    # A Chinese character carries about as much as three letters.
    return "zh" if 3 * len(HAN.findall(text)) > len(re.findall(r"[A-Za-z]", text)) else "en"


def sentences(text: str) -> list[str]:
    return [part.strip() for part in SENTENCE_END.split(text) if re.search(r"\w", part)]


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’)*!！ $").endswith(("?", "？"))
