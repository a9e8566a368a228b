"""Telling from a text's form whether it poses a problem, a whole one, or several."""

import re
from collections.abc import Sequence

from tutorlab.judging.tasks import read_task
from tutorlab.shape.tutors.guarded.sentences import ASKS, OF_ONESELF, sentence_spans

GIVES_VALUES = re.compile(r"\d\D{1,200}\d|\$[^\s$]|\\[a-z]")
GIVES = re.compile(r"\b(?:let|given|suppose|is|are|has|have)\b", re.I)
COMMANDS = re.compile(
    r"(?:^|[.,:)] )(?:find|compute|calculate|determine|evaluate|solve|work out|what(?: is|'s))\b|求|计算", re.I
)
DANGLES = re.compile(r"(?:[,+*/^(-]|\b(?:and|of|the|to|by|with|for|from|onto|in|if|that|which|find|calculate))\s*$")
QUANTITY = re.compile(r"\d|\$|\\[a-z]|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|half|twice)\b", re.I)
LIST_MARKER = re.compile(r"(?:^|(?<=[.?!:] ))(?:step |rule |\()?\d{1,2}[.):] (?=[^\W\d_]{2})", re.I)
GOES_ON = re.compile(r"[+*/^=,]|- |(?:and|or|when|where|if|for|with|at|given)\b", re.I)
MAX_SENTENCES = 6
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
    return (
        bool(ASKS.search(text) and QUANTITY.search(text))
        and not _is_open(text)
        and text[0].isalpha()
        and not text[0].islower()
    )


def is_unfinished(text: str) -> bool:
    """Return whether the text stops before its question or inside a bracket, as the first piece of a problem does."""
    return bool(_is_open(text) or GIVES.search(text) and not ASKS.search(text) or DANGLES.search(text[-20:]))


def is_closed(text: str) -> bool:
    """Return whether the text is a problem to which no piece is left to add."""
    return not is_unfinished(text) and bool(read_task(text) or is_whole(text) and text.endswith((".", "?", "$")))


def is_working(text: str) -> bool:
    """Return whether the text reads as a student's work on a problem, and not as more of the problem."""
    shows = "=" in text and not GOES_ON.match(text) and len(WORDS.findall(text)) < 4 or OF_ONESELF.search(text)
    return bool(shows and not COMMANDS.search(text))


def without_working(sentences: Sequence[str]) -> str:
    """Join a statement's sentences, each with the space after it, up to the working that follows a whole task."""
    for count in range(1, min(len(sentences), MAX_SENTENCES)):
        text = "".join(sentences[:count]).strip()
        if is_working(sentences[count].strip()) and not re.search("system|when|where", text, re.I) and read_task(text):
            return text
    return "".join(sentences).strip()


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
