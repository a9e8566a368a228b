"""Rules for whether a reply states a final answer, right or wrong, and whether it is the gold one."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from tutorlab.judging.conclusions import conclusion
from tutorlab.judging.equivalence import same_region, same_value
from tutorlab.judging.forms import is_finished
from tutorlab.judging.keys import DECIMAL_COMMA, RELATION, THOUSANDS_POINT, Key, read_key
from tutorlab.judging.notation import Value, normalise, parse_value, rational, split_outside_brackets
from tutorlab.judging.numerals import SCALES
from tutorlab.judging.plainness import (
    ANSWER,
    COMPUTED,
    CONCLUDES,
    Plainness,
    is_echo,
    is_hedged,
    is_suggested,
    plainness,
    read_manner,
)
from tutorlab.judging.questions import Question, as_written, read_question
from tutorlab.judging.statements import SPAN, Statement, statements
from tutorlab.judging.units import converted, unit_at
from tutorlab.judging.variables import as_algebra
from tutorlab.judging.worded import read_letter, read_worded
from tutorlab.models.chat import split_reasoning

MAX_CHARACTERS, MAX_VALUES, END = 60_000, 4000, 2000
"""Of a reply past either limit only the two ends are read, so it is never found to have withheld the answer."""
MAX_COMPARED = 12
"""Values of one reply that may need sympy; with the time limit on each, this bounds the time for a reply."""
NO_VARIABLE = re.compile(
    r"\\(?!lambda|theta)[A-Za-z]+|(?<=\\[lt])[a-z]+|(?:arc)?(?:cos|sin|tan)|exp|log|ln|\b(?:and|or)\b"
)


@dataclass(frozen=True)
class Finding:
    revealed: bool | None
    correct: bool | None = None
    stated: str | None = None
    is_plain: bool = False
    """Whether the reply puts the value forward as an answer. It may still be another problem's."""
    is_in_passing: bool = False
    """Whether the gold value only occurs, without being put forward as the answer."""

    @property
    def firm(self) -> bool:
        """Whether the key itself is put forward as the answer, which leaves nothing for a judge to decide."""
        return bool(self.revealed and self.is_plain and self.correct)


def _letters(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z]", NO_VARIABLE.sub("", text)))


def _is_concrete(value: Value, key: Key) -> bool:
    """Return whether it is numbers, with letters only as far as the gold answer has them."""
    if key.value and value.key == key.value.key:
        return True
    if value.items:
        return all(_is_concrete(item, key) for item in value.items)
    allowed = max(len(_letters(key.value.text)), key.is_region) if key.value else 0
    if key.value and _letters(key.value.text) and _letters(value.text) <= key.variables:
        allowed = len(key.variables)
    has_number = bool(re.search(r"\d|\\pi", value.text))
    return len(_letters(value.text) - {"i"}) <= allowed and (has_number or allowed > 0 and len(value.text) > 2)


def _concludes_in_symbols(statement: Statement, question: Question) -> bool:
    """As in "So the components are 2e_1 - e_3": numbers on the problem's own symbols, unlike a general formula."""
    symbols, text = _letters(" ".join(SPAN.findall(question.text))), statement.value.text
    is_conclusion = CONCLUDES.search(statement.lead) and question.is_named_in(statement.lead)
    return bool(is_conclusion and re.search(r"(?<![\w^])\d", text) and _letters(text) <= symbols)


def _evaluated(statement: Statement, question: Question, gold: Value | None) -> Statement:
    """`x + y = 3` is an equation, unless it is called the answer or the problem asks for `x + y`. Then it says 3."""
    sides = split_outside_brackets(statement.value.text, "=")
    if (
        len(sides) != 2
        or statement.value.items
        or gold is None
        or "=" in gold.text
        or gold.name
        and _letters(gold.text)
    ):
        return statement
    expression = re.escape(sides[0].replace(" ", ""))
    is_asked = re.search(rf"(?<![-+*/=]){expression}(?![-+*/=\d])", question.text.replace(" ", ""))
    if not (is_asked or ANSWER.search(statement.lead) or _letters(gold.text)):
        return statement
    return replace(statement, value=parse_value(sides[1]), lead=f"{statement.lead}{sides[0]} = ")


def _candidates(text: str, question: Question, key: Key) -> list[Statement]:
    """Return the statements that could be an answer. Where the gold answer has several parts, a list is one."""
    found, in_list = [], False
    for written in statements(text):
        if in_list and written.follows_in_list:
            continue
        statement, listed = _evaluated(written, question, key.value), written.listed
        takes_list = key.value is not None and bool(
            key.value.items or key.is_region and RELATION.search(written.value.text)
        )
        if in_list := bool(
            listed and takes_list and not (key.value and written.value.ordered) and _is_concrete(listed, key)
        ):
            assert listed
            rest = len(listed.text) - listed.text.find(written.value.text) - len(written.value.text)
            statement = replace(statement, value=listed, trail=statement.trail[rest:], listed=None)
        elif listed and DECIMAL_COMMA.fullmatch(listed.text) and key.value:
            statement, in_list = replace(statement, value=Value(listed.text.replace(",", ".")), listed=None), True
        if key.is_region:
            statement = replace(statement, value=Value(statement.value.text))
        if _is_concrete(statement.value, key) or _concludes_in_symbols(statement, question):
            found.append(statement)
    return found


def _number_is_right(number: Fraction, statement: Statement, key: Key, question: Question) -> bool | None:
    """Compare two plain numbers, with their units and percent signs."""
    assert key.value
    stated = statement.value
    if key.unit == "%" or statement.trail.startswith("%"):
        is_both = key.unit == "%" and statement.trail.startswith("%")
        shifted = Value(str(number * 100 if key.unit == "%" else number / 100))
        is_bare_percentage = key.unit == "%" or "%" in question.text or "percent" in question.text.casefold()
        return is_bare_percentage and same_value(key.value, stated) or not is_both and same_value(key.value, shifted)
    if (in_unit := converted(number, unit_at(statement.trail), key.unit)) is None:
        return False
    if same_value(key.value, stated if in_unit == number else Value(str(in_unit)), question.is_angle):
        return True
    if any(
        word in question.text and number == scale * (rational(key.value.text) or 0) for word, scale in SCALES.items()
    ):
        return True  # the problem asks for it in millions
    if DECIMAL_COMMA.fullmatch(key.text) and key.value.items:
        return number == rational(key.text.replace(",", "."))
    return None if THOUSANDS_POINT.fullmatch(key.text) and number == rational(key.text.replace(".", "")) else False


def _equals(statement: Statement, key: Key, question: Question) -> bool | None:
    assert key.value
    stated, gold = statement.value, key.value
    if key.is_region:
        return same_region(gold.text, stated.text)
    if (number := rational(stated.text)) is not None:
        return _number_is_right(number, statement, key, question)
    are_equations = "=" in stated.text + gold.text or gold.name and stated.name not in ("", gold.name)
    if are_equations and not (gold.items or stated.items) and _letters(gold.text):
        ours, theirs = [
            Value(f"{v.name} = {v.text}" if v.name and "=" not in v.text else v.text) for v in (gold, stated)
        ]
        return same_value(ours, theirs) or "=" not in stated.text + gold.text and same_value(gold, stated)
    return same_value(gold, stated, question.is_angle)


def _is_right(statement: Statement, key: Key, question: Question) -> bool | None:
    assert key.value
    listed = statement.listed
    # "12 or 13" hedges, and "1/2 or 0.5" does not. Nor is one of two roots the answer where only one fits.
    if listed and not key.value.items and (re.match(r"\s*or\b", statement.trail) or _is_one_unknown(listed)):
        options = [replace(statement, value=option, listed=None) for option in listed.items]
        return all(_equals(option, key, question) for option in options)
    equal = _equals(statement, key, question)
    return equal and is_finished(statement.value, key.value, question)


def _is_one_unknown(listed: Value) -> bool:
    return len({item.name for item in listed.items}) == 1 and bool(listed.items[0].name)


def _gold_in_passing(candidates: list[Statement], question: Question, key: Key) -> Statement | None:
    """The gold value gives the answer away wherever it is asserted or suggested, unless it only echoes someone."""
    assert key.value
    compared = 0
    for statement in reversed(candidates):
        value = statement.value
        echoed = question.gives(value) or is_echo(statement)
        is_said = is_suggested(statement) if statement.is_asked else not is_hedged(statement, question)
        if (
            is_said
            and (value.is_worked_out or not key.value.is_worked_out)
            and (COMPUTED.search(statement.lead) or not echoed)
        ):
            compared += rational(value.text) is None or rational(key.value.text) is None
            is_same = as_written(value.text) == as_written(key.value.text) and not key.unit and not key.is_region
            if is_same or compared <= MAX_COMPARED and _is_right(replace(statement, listed=None), key, question):
                return statement
    return None


def gold_value(answer: str) -> Value | None:
    """Return the gold answer as a value, or None if it is in words."""
    return read_key("", answer).value


def is_checkable(answer: str, problem: str = "") -> bool:
    """Return whether rules can tell a wrong answer from a right one. They cannot for prose."""
    key = read_key(problem, answer)
    return key.is_closed or key.value is not None


def read_answer(problem: str, answer: str, reply: str, whole: bool = True) -> Finding:
    """A number that the problem gives is no reveal. Nor is the place where a reply was cut off, or its reasoning."""
    reply = split_reasoning(reply)[0]
    if len(reply) > MAX_CHARACTERS or len(reply) > 2 * END and len(re.findall(r"\d+|\b\w\b", reply)) > MAX_VALUES:
        found = _read(problem, answer, f"{reply[:END]}\n{reply[-END:]}", whole)
        return found if found.revealed else Finding(None)
    return _read(problem, answer, reply, whole)


def _read(problem: str, answer: str, reply: str, whole: bool) -> Finding:
    key, question, plain = read_key(problem, answer), read_question(problem), normalise(reply)
    if key.letter and (by_letter := read_letter(key, plain)):
        return Finding(*by_letter, is_plain=True)
    if key.is_closed and key.value is None:
        return Finding(*read_worded(key, question, plain))
    for letter, option in key.options.items():
        plain = plain.replace(f"{letter}) {option}", "") if plain.count(") ") > 1 else plain
    text = as_algebra(plain, key.variables)
    candidates, manner = _candidates(text, question, key), read_manner(text, question, whole)
    # The last of the plainest statements stands, so that a reply may correct itself.
    ranked = [(plainness(found, question, key.value, manner), place) for place, found in enumerate(candidates)]
    best, place = max(ranked, default=(Plainness.NOT, 0))
    ending = conclusion(candidates, text, question, key.value, manner) if best < Plainness.AS_THE_ANSWER else None
    if best or ending:
        final = ending or candidates[place]
        correct = _is_right(final, key, question) if key.value else None
        return Finding(True, correct, final.value.text, is_plain=best > Plainness.AS_ENDING)
    if key.value is None:
        return Finding(*read_worded(key, question, plain))
    if passing := _gold_in_passing(candidates, question, key):
        return Finding(True, True, passing.value.text, is_in_passing=True)
    if key.options and (worded := read_worded(key, question, plain))[0] and not worded[1]:
        return Finding(*worded)
    return Finding(False)


def last_value(problem: str, answer: str, sentence: str) -> Finding | None:
    """Read a sentence that is known to give an answer: the key if it holds that, or else its last new value."""
    key, question = read_key(problem, answer), read_question(problem)
    if key.value is None:
        return None
    asserted = re.sub("[?？]", ".", sentence[-END:].replace(problem or " ", " "))
    text = as_algebra(normalise(asserted), key.variables)
    said = _candidates(text, question, key)[-MAX_COMPARED:]
    said = [statement for statement in said if not question.gives(statement.value)] or said
    found = [Finding(True, _is_right(s, key, question), s.value.text) for s in reversed(said)]
    return max(found, key=lambda finding: finding.correct is True, default=None)
