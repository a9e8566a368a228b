"""Joining a sentence that was sent in pieces. Only spaces are written, so every position in the text holds."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from tutorlab.judging.tasks import read_task
from tutorlab.shape.tutors.guarded import posing
from tutorlab.shape.tutors.guarded.sentences import FIRST_PERSON

TURN_BREAK = "\n\n"
LABEL = re.compile(r"^[ \t]*((?:[^\W_]+ ){0,2}[^\W_]+)(?::| =) ", re.M)
ORDINAL = re.compile(r"\b(?:\d+|[a-z]|first|second|third|fourth|fifth|last|one|two|three|four|five)\b", re.I)
ENDED = re.compile(r"[.?!。？！][\"”)]?\s*$")


def _blank(letters: list[str], start: int, end: int) -> None:
    letters[start:end] = " " * (end - start)


def _goes_on(before: str, after: str) -> bool:
    if ENDED.search(before[-9:]) or not before.strip() or not after.strip():
        return False
    is_whole = (read_task(before) or before.endswith("$")) and not posing.is_unfinished(before)
    is_talk = after[0].isupper() or FIRST_PERSON.search(after)
    return bool(posing.GOES_ON.match(after) or not (is_whole or is_talk))


def joined(text: str, turns: Sequence[str]) -> str:
    """Join lines that are labelled as parts of one thing, and a turn that stops in mid-sentence with the next."""
    letters = list(text)
    for first, second in pairwise(LABEL.finditer(text)):
        names = [ORDINAL.sub("", label[1]).strip().casefold() for label in (first, second)]
        if names[0] == names[1] != "" and text.count("\n", first.end(), second.start()) <= 2:
            _blank(letters, *first.span())
            _blank(letters, first.end() + len(text[first.end() : second.start()].rstrip()), second.end())
    for end in list(accumulate(len(turn) + len(TURN_BREAK) for turn in turns))[:-1]:
        start = end - len(TURN_BREAK)
        if _goes_on("".join(letters[max(0, start - 500) : start]).rpartition("\n")[2], text[end:].partition("\n")[0]):
            _blank(letters, start, end)
    return "".join(letters)
