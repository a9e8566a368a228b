"""What a text's form says of it: whether it poses a problem, a whole one, or several."""

import re

from tutorlab.shape.guard.sentences import ASKS, sentence_spans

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
    """The numbers of "1) Be brief. 2) Show the method." are no values."""
    return LIST_MARKER.sub("", text)


def is_worded(text: str) -> bool:
    """Unlike a bare value, which asks for nothing."""
    return len(WORDS.findall(text)) > 1


def poses(text: str) -> bool:
    """Whether it both gives something and asks something."""
    return bool(ASKS.search(text) and GIVES_VALUES.search(text))


def sets_a_task(text: str) -> bool:
    """Unlike a student's own result, such as "is it (2, 3)?", which also gives and asks."""
    return bool(COMMANDS.search(text) and GIVES_VALUES.search(text))


def _is_open(text: str) -> bool:
    formulas = re.sub(r"\$\$|\$(?=\d[\d.,]*(?:[\s?]|$))", "", text)  # less prices
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}")) or formulas.count("$") == 1


def is_whole(text: str) -> bool:
    return poses(text) and not _is_open(text) and text[0].isalpha() and not text[0].islower()


def is_unfinished(text: str) -> bool:
    """As the first pieces of a problem are."""
    return bool(_is_open(text) or GIVES.search(text) and not ASKS.search(text) or DANGLES.search(text[-20:]))


def questions(text: str) -> list[str]:
    """The text, cut after each problem that another one follows."""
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
