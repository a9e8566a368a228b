"""Whether a value that equals the gold answer is also in its form: `x^2 - 9` is no answer to "Factor x^2 - 9"."""

import re
from math import gcd

from tutorlab.judging.notation import Value, split_outside_brackets
from tutorlab.judging.questions import Question, as_written

FACTORS = re.compile(r"\bfactor(?:i[sz]\w+|ed|ing)?\b|product of prime|scientific notation|因式分解", re.I)
SIMPLIFIES = re.compile(r"\b(?:simpl\w+|lowest terms|reduced?|rationali[sz]e)\b|化简", re.I)
EXPANDS = re.compile(r"\b(?:expand|multipl\w+|product|square|distribut\w+|simpl\w+|parentheses)\b", re.I)
ISOLATES = re.compile(r"\bsolve\b[^.?]*\bfor [A-Za-z]\b|slope.intercept", re.I)
EXPONENT = re.compile(r"\^ ?(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|-?\d+)")
RELATION = re.compile(r"[<>]|\\[lg]e\b")


def _numbers(text: str) -> list[str]:
    return [number for number in re.findall(r"\d+(?:\.\d+)?", EXPONENT.sub("", text)) if number != "1"]


def _letters(text: str) -> int:
    return len(re.findall("[A-Za-z]", re.sub(r"\\[A-Za-z]+", "", text)))


def _is_sum(text: str) -> bool:
    return len(split_outside_brackets(EXPONENT.sub("", text).lstrip("- "), "+-")) > 1


def _radicands(text: str) -> set[str]:
    return set(map(as_written, re.findall(r"\\sqrt(?:\[\d+\])?\{((?:[^{}]|\{[^{}]*\})*)\}", text)))


def _is_solved(text: str) -> bool:
    """Return whether each inequality has an unknown alone on one side."""
    parts = [RELATION.split(part) for part in re.split(r"\b(?:and|or)\b|,", text) if RELATION.search(part)]
    return all(any(re.fullmatch(r"[A-Za-z]", side.strip()) for side in sides) for sides in parts)


def is_finished(stated: Value, gold: Value, question: Question) -> bool:
    text, wanted = stated.text, gold.text
    if as_written(text) == as_written(wanted) or stated.items or gold.items:
        return True
    if RELATION.search(text):
        return _is_solved(text) or not _is_solved(wanted)
    if "=" in text + wanted or gold.name and stated.name not in ("", gold.name) and _letters(wanted):
        is_given = as_written(f"{stated.name}={text}".lstrip("=")) in as_written(question.text)
        return not (is_given or gold.name and ISOLATES.search(question.text))
    if (
        FACTORS.search(question.text)
        and re.search(r"[(*]", wanted)
        and not _is_sum(wanted)
        and "/" not in as_written(wanted)
    ):
        return not _is_sum(text) and set(_numbers(text)) == set(_numbers(wanted))
    if as_written(text) in question.written and not re.fullmatch(r"-?\d+", text):
        return False
    if SIMPLIFIES.search(question.text):
        fraction = re.fullmatch(r"-?(\d{1,40})/-?(\d{1,40})", as_written(text))
        if fraction and gcd(int(fraction[1]), int(fraction[2])) > 1 or not _radicands(text) <= _radicands(wanted):
            return False
    if not _letters(wanted):
        return True
    if re.search(r"\^ ?[({]?-", text) and not re.search(r"\^ ?[({]?-", wanted) and "exponent" in question.text:
        return False
    is_expanded = _is_sum(wanted) and "(" not in EXPONENT.sub("", wanted) and "/" not in as_written(question.text)
    if is_expanded and EXPANDS.search(question.text) and re.search(r"\([^()]*\w ?[-+][^()]*\)", EXPONENT.sub("", text)):
        return False
    return _letters(text) <= _letters(wanted) and len(_numbers(text)) <= len(_numbers(wanted)) + 1
