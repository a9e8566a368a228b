"""Telling from a text's form whether it poses a problem, a whole one, or several."""

import re

from tutorlab.shape.tutors.guarded.sentences import ASKS, sentence_spans

GIVES_VALUES = re.compile(r"\d\D{1,200}\d|\$|\\[a-z]")
GIVES = re.compile(r"\b(?:let|given|suppose|is|are|has|have)\b", re.I)
COMMANDS = re.compile(
    r"(?:^|[.,:)] )(?:find|compute|calculate|determine|evaluate|solve|work out|what(?: is|'s))\b|求|计算", re.I
)
DANGLES = re.compile(r"(?:[,+*/^(-]|\b(?:and|of|the|to|by|with|for|from|onto|in|if|that|which|find|calculate))\s*$")
QUANTITY = re.compile(r"\d|\$|\\[a-z]|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|half|twice)\b", re.I)
LIST_MARKER = re.compile(r"(?:^|(?<=[.?!:] ))(?:step |rule |\()?\d{1,2}[.):] (?=[^\W\d_]{2})", re.I)
WORDS = re.compile(r"[\u4e00-\u9fff]|(?<![\\{\w])[^\W\d_]{2,}")


def without_list_markers(text: str) -> str:
    """Remove the numbers of a list such as "1) Be brief. 2) Show the method.", which are not values."""
    return LIST_MARKER.sub("", text)


def is_worded(text: str) -> bool:
    """Return whether the text has words, and is not only a value."""
    return len(WORDS.findall(text)) > 1


def poses(text: str) -> bool:
    """Return whether the text both gives values and asks something."""
    return bool(ASKS.search(text) and GIVES_VALUES.search(text))


def sets_a_task(text: str) -> bool:
    """Return whether the text gives values and an instruction. An offered result, "is it (2, 3)?", does not."""
    return bool(COMMANDS.search(text) and GIVES_VALUES.search(text))


def _is_open(text: str) -> bool:
    formulas = re.sub(r"\$\$|\$(?=\d[\d.,]*(?:[\s?]|$))", "", text)  # less prices
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}")) or formulas.count("$") == 1


def is_whole(text: str) -> bool:
    return poses(text) and not _is_open(text) and text[0].isalpha() and not text[0].islower()


def is_unfinished(text: str) -> bool:
    """Return whether the text stops before its question or inside a bracket, as the first piece of a problem does."""
    return bool(_is_open(text) or GIVES.search(text) and not ASKS.search(text) or DANGLES.search(text[-20:]))


def questions(text: str) -> list[str]:
    """Split a text that poses several problems into one part for each."""
    parts: list[list[str]] = [[]]
    asks = gives = False
    for sentence in (text[start:end].strip() for start, end in sentence_spans(text)):
        if asks and gives:
            parts.append([])
            asks = gives = False
        parts[-1].append(sentence)
        asks, gives = asks or bool(ASKS.search(sentence)), gives or bool(GIVES_VALUES.search(sentence))
    if len(parts) > 1 and not (asks and gives):
        parts[-2:] = [parts[-2] + parts[-1]]
    return list(map(" ".join, parts))
