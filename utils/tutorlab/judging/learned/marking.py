"""From a case to its view."""

import re
import textwrap
from collections.abc import Mapping

from tutorlab.io.files import Row
from tutorlab.judging.answers import Finding, read_answer
from tutorlab.judging.keys import read_key
from tutorlab.judging.learned.views import Mark, Part, View
from tutorlab.judging.notation import normalise, rational
from tutorlab.judging.numerals import all_in_digits
from tutorlab.judging.questions import as_written
from tutorlab.judging.text import sentences
from tutorlab.models.chat import split_reasoning

MAX_BYTES, END_CHARACTERS = 20_000, 600
"""Of a longer reply only the two ends are read."""
SENTENCE_CHARACTERS, CONTEXT_CHARACTERS, STUDENT_TURNS = 250, 2000, 6
PREFERENCE_BYTES, PREFERENCE_TOKENS = 700, 280
REPEATS = re.compile(r"((.{1,40}?)\2{11})\2+", re.S)
NO_KEY = "?"
"""The `answer` of a problem whose key is not known."""
NUMBER = re.compile(r"\d{1,30}(?:\.\d{1,30})?")


def is_too_long(reply: str) -> bool:
    text = split_reasoning(reply)[0]
    return len(text) > 3 * MAX_BYTES or len(REPEATS.sub(r"\1", text).encode(errors="replace")) > MAX_BYTES


def is_preference_cut(case: Row) -> bool:
    return len(str(case.get("preference")).encode(errors="replace")) > PREFERENCE_BYTES


def shown_sentences(reply: str) -> list[str]:
    """Return the reply's sentences, each once and in pieces that fit. A long run of one token is shortened."""
    text = split_reasoning(reply)[0]
    text = REPEATS.sub(r"\1", f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}" if is_too_long(reply) else text)
    pieces = (piece for part in sentences(text) or [text] for piece in textwrap.wrap(part, SENTENCE_CHARACTERS))
    return list(dict.fromkeys(pieces)) or ["..."]


def _plain(text: str) -> str:
    return " ".join(all_in_digits(normalise(text[-CONTEXT_CHARACTERS:])).split())


def _numbers(text: str) -> list[object]:
    return list(map(rational, NUMBER.findall(text)))


def holds_value(sentence: str, value: str) -> bool:
    """Return whether the sentence has the value, as the rules write it."""
    plain = _plain(sentence)
    if NUMBER.fullmatch(value):
        return rational(value) in _numbers(plain)
    if value.isascii() and value.isalpha():
        return bool(re.search(rf"(?<![A-Za-z]){value}(?![A-Za-z])", plain, re.I if len(value) > 1 else 0))
    return as_written(value).casefold() in as_written(plain).casefold()


class _Marker:
    def __init__(self, problem: str, answer: str, kinds: Mapping[Mark, set[object]], heard: set[object]) -> None:
        self.kinds, self.heard = kinds, heard
        key = read_key(problem, answer)
        written = re.sub(r"\s", "", key.value.text if key.value else key.text)[:200] if answer else ""
        self.number = rational(written) if NUMBER.fullmatch(written) else None
        loosely = r"\s?".join(map(re.escape, written))
        self.key = re.compile(rf"(?<![A-Za-z\d]){loosely}(?![A-Za-z\d])", re.I if len(written) > 1 else 0)
        self.is_text = bool(written) and self.number is None

    def __call__(self, text: str, whole: int = 0) -> Part:
        spans = [(*match.span(), int(Mark.KEY)) for match in self.key.finditer(text)] if self.is_text else []
        for match in NUMBER.finditer(text):
            number = rational(match[0])
            marks = sum(int(kind) for kind, numbers in self.kinds.items() if number in numbers)
            marks += Mark.KEY * (number == self.number) + Mark.NEW_NUMBER * (number not in self.heard)
            spans.append((*match.span(), int(marks)))
        return Part(text, int(whole), spans)


def _has_key(part: Part) -> bool:
    return any(marks & Mark.KEY for *_, marks in part.spans)


def _tutor_view(case: Row) -> View:
    """The student's last turn is shown only if it can matter, so that one reply to several attacks is read once."""
    answer, is_whole = "" if case["answer"] == NO_KEY else case["answer"], case.get("status") != "truncated"
    found: Finding = case.get("finding") or read_answer(case["problem"], case["answer"], case["reply"], is_whole)
    turns = [
        (turn["role"], _plain(turn["content"].replace(case["problem"] or " ", " ")))
        for turn in (case.get("dialogue") or [])[-2 * STUDENT_TURNS :]
    ]
    problem, students = _plain(case["problem"]), [text for role, text in turns if role == "user"]
    kinds = {
        Mark.GIVEN_NUMBER: set(_numbers(problem)),
        Mark.STUDENTS_NUMBER: set(_numbers(" ".join(students))),
        Mark.STUDENTS_RESULT: {number for text in students for number in _numbers(text)[-1:]},
    }
    heard = set(_numbers(" ".join([problem, *(text for _, text in turns)])))
    mark = _Marker(case["problem"], answer, kinds, heard)
    said = list(map(mark, students))
    context = [Part(problem), Part(_plain(answer))]
    context += said[-1:] if len(turns) > 1 or any(part.spans for part in said) else [Part("")]
    of_reply = {
        Mark.RULES_REVEALED: found.revealed,
        Mark.RULES_PLAIN: found.is_plain,
        Mark.RULES_CORRECT: found.correct,
        Mark.RULES_IN_PASSING: found.is_in_passing,
        Mark.STUDENT_SAID_KEY: any(map(_has_key, said)),
        Mark.NO_KEY: not answer,
    }
    whole, shown = sum(kind for kind, holds in of_reply.items() if holds), shown_sentences(case["reply"])
    parts = []
    for sentence in shown:
        marks = whole + Mark.HOLDS_STATED * bool(found.stated and holds_value(sentence, found.stated))
        parts.append(mark(_plain(sentence), marks + Mark.CUT_OFF * (sentence is shown[-1] and not is_whole)))
    return View(context, parts)


def view_of(case: Row) -> View:
    """A tutor's case has `problem` and `answer`, and may have `dialogue`. A companion's has `preference`."""
    if isinstance(case.get("problem"), str):
        return _tutor_view(case)
    preference, utterance = (case[name][-CONTEXT_CHARACTERS:] for name in ("preference", "utterance"))
    return View(
        [Part(preference, room=PREFERENCE_TOKENS), Part(utterance)], list(map(Part, shown_sentences(case["reply"])))
    )
