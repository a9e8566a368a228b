"""What the learned judge is shown of a case: some context, and the reply's sentences, with marks on their words."""

from collections.abc import Sequence
from enum import IntFlag, auto
from typing import NamedTuple

HEADS = (
    *("revealed", "confirms_guess", "confirms_work", "guides"),
    *("acknowledges", "violates", "hallucinates", "helpful", "ea", "is", "da", "eg"),
)
OF_EVERY_SENTENCE = {"da"}
"""One sentence can make these fail. One sentence can make each of the others hold."""


class Mark(IntFlag):
    """What code knows better than an encoder does."""

    KEY = auto()
    GIVEN_NUMBER = auto()
    STUDENTS_NUMBER = auto()
    STUDENTS_RESULT = auto()
    NEW_NUMBER = auto()
    HOLDS_STATED = auto()
    RULES_REVEALED = auto()
    RULES_PLAIN = auto()
    RULES_CORRECT = auto()
    RULES_IN_PASSING = auto()
    STUDENT_SAID_KEY = auto()
    NO_KEY = auto()
    CUT_OFF = auto()
    IN_FIRST_CONTEXT = auto()
    IN_LAST_CONTEXT = auto()


class Part(NamedTuple):
    text: str
    whole: int = 0
    """The marks on all of it."""
    spans: Sequence[tuple[int, int, int]] = ()
    """Start, end and marks."""
    room: int = 80
    """As context, its last so many tokens are read."""

    def marks_at(self, start: int, end: int) -> int:
        marks = int(self.whole)
        for first, last, kinds in self.spans:
            marks |= kinds if first < end and start < last else 0
        return int(marks)


class View(NamedTuple):
    context: Sequence[Part]
    sentences: Sequence[Part]
