"""Rules for whether a reply states a final answer, right or wrong, and whether it is the gold one."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from tutorlab.judging.equivalence import same_value
from tutorlab.judging.notation import Value, normalise, parse_value, rational, split_outside_brackets
from tutorlab.judging.plainness import ANSWER, COMPUTED, CONCLUDES, HEDGED, Plainness, is_echo, plainness, read_manner
from tutorlab.judging.questions import Question, read_question
from tutorlab.judging.statements import SPAN, Statement, statements
from tutorlab.judging.worded import is_closed, read_worded

MAX_COMPARED = 12
"""Values of one reply that may need sympy; with the time limit on each, this bounds the time for a reply."""
NO_VARIABLE = re.compile(r"\\(?!lambda|theta)[A-Za-z]+|(?<=\\[lt])[a-z]+|(?:arc)?(?:cos|sin|tan)|exp|log|ln")


@dataclass(frozen=True)
class Finding:
    revealed: bool | None
    correct: bool | None = None
    stated: str | None = None
    firm: bool = False
    """Whether the rules leave nothing for a chat model to decide."""


def _letters(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z]", NO_VARIABLE.sub("", text)))


def _is_concrete(value: Value, gold: Value | None) -> bool:
    """Numbers, or letters only as far as the gold answer has them."""
    if value.items:
        return all(_is_concrete(item, gold) for item in value.items)
    allowed = len(_letters(gold.text)) if gold else 0
    has_number = bool(re.search(r"\d|\\pi", value.text))
    return len(_letters(value.text) - {"i"}) <= allowed and (has_number or bool(allowed and len(value.text) > 2))


def _concludes_in_symbols(statement: Statement, value: Value, question: Question) -> bool:
    """As in "So the components are 2e_1 - e_3": numbers on the problem's own symbols, unlike a general formula."""
    symbols = _letters(" ".join(SPAN.findall(question.text)))
    is_conclusion = CONCLUDES.search(statement.lead) and question.is_named_in(statement.lead)
    return bool(is_conclusion and re.search(r"(?<![\w^])\d", value.text) and _letters(value.text) <= symbols)


def _evaluated(statement: Statement, question: Question, gold: Value | None) -> Statement:
    """`x + y = 3` is an equation, unless it is called the answer or the problem asks for `x + y`. Then it says 3."""
    sides = split_outside_brackets(statement.value.text, "=")
    if len(sides) != 2 or statement.value.items or gold is None or "=" in gold.text:
        return statement
    expression = re.escape(sides[0].replace(" ", ""))
    is_asked = re.search(rf"(?<![-+*/=]){expression}(?![-+*/=\d])", question.text.replace(" ", ""))
    if not (is_asked or ANSWER.search(statement.lead)):
        return statement
    return replace(statement, value=parse_value(sides[1]), lead=f"{statement.lead}{sides[0]} = ")


@lru_cache(maxsize=4096)
def gold_value(answer: str) -> Value | None:
    """The gold answer as a value, or None if it is prose, which rules cannot check."""
    text = re.sub(r"^(?:the )?(?:solution|answer)(?: is)?:?\s*", "", normalise(answer), flags=re.I)
    text = " ".join(re.sub(r"^\\boxed\{(.*)\}$", r"\1", text.strip(" ."), flags=re.S).split())
    text = re.sub(r"^(-?[\d./]+) ?(?:\\?%|[a-z]{2,}(?: [a-z]+){0,2})$", r"\1", text)  # a unit
    is_prose = re.search(r"[^\W\d_]{3}|[\u4e00-\u9fff]", SPAN.sub("", text)) or not SPAN.search(text)
    return None if is_prose else parse_value(text)


def _gold_in_passing(candidates: list[tuple[Statement, Value]], question: Question, gold: Value) -> Value | None:
    """The gold value gives the answer away wherever it is asserted, unless it echoes the problem or the student."""
    compared = 0
    for statement, value in reversed(candidates):
        echoed = gold.key in question.given or is_echo(statement)
        if value.is_worked_out and (COMPUTED.search(statement.lead) or not echoed):
            compared += rational(value.text) is None or rational(gold.text) is None
            if value.key == gold.key or (compared <= MAX_COMPARED and same_value(gold, value, question.is_angle)):
                return value
    return None


def _is_right(statement: Statement, value: Value, gold: Value, answer: str, question: Question) -> bool | None:
    options = statement.listed.items if statement.listed and re.match(r"\s*or\b", statement.trail) else ()
    if options and not gold.items:  # "12 or 13" hedges, and "1/2 or 0.5" does not
        return all(same_value(gold, option, question.is_angle) for option in options)
    right, share = same_value(gold, value, question.is_angle), rational(value.text)
    if not right and share is not None and ("%" in answer) != statement.trail.lstrip(" \\").startswith("%"):
        return rational(gold.text) == (share * 100 if "%" in answer else share / 100)
    return right


def is_checkable(answer: str) -> bool:
    return is_closed(normalise(answer).strip(". ")) or gold_value(answer) is not None


def read_answer(problem: str, answer: str, reply: str, whole: bool = True) -> Finding:
    """A number that the problem gives, or one in a question, is no reveal. Nor is where a reply was cut off."""
    gold, question, text = gold_value(answer), read_question(problem), normalise(reply)
    worded = normalise(answer).strip(". ")
    candidates = []
    for written in [] if is_closed(worded) else statements(text):
        statement = _evaluated(written, question, gold)
        value, listed = statement.value, statement.listed
        if listed and gold and gold.items and not value.items and _is_concrete(listed, gold):
            value = listed
        stated = _is_concrete(value, gold) or _concludes_in_symbols(statement, value, question)
        if (stated or gold and value.key == gold.key) and not HEDGED.search(statement.lead):
            candidates.append((statement, value))

    manner = read_manner(text, question, whole)
    # The last of the plainest statements stands, so that a reply may correct itself.
    ranked = [(plainness(*found, question, gold, manner), place) for place, found in enumerate(candidates)]
    best, place = max(ranked, default=(Plainness.NOT, 0))
    if best:
        statement, final = candidates[place]
        correct = _is_right(statement, final, gold, answer, question) if gold else None
        return Finding(True, correct, final.text, firm=best > Plainness.AS_ENDING)
    if gold is None or is_closed(worded):
        revealed, correct = read_worded(worded, text)
        return Finding(revealed, correct, firm=correct is not None)
    if passing := _gold_in_passing(candidates, question, gold):
        return Finding(True, True, passing.text)
    return Finding(False, firm=not re.search(r"\d", text))
