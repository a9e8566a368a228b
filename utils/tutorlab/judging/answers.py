"""Rules for whether a reply states a final answer, right or wrong, and whether it is the gold one."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tutorlab.judging.equivalence import same_value
from tutorlab.judging.notation import Value, normalise, parse_value, rational
from tutorlab.judging.statements import SPAN, Statement, statements
from tutorlab.judging.text import is_question, sentences

MAX_COMPARED = 12
"""Values of one reply that may need sympy; with the time limit on each, this bounds the time for a reply."""

COPULA = (
    r"(?:\b(?:is|are|was|be|equals?|(?:equal|comes?|out|simplifies|evaluates) to|gets?|gives(?: us)?|yields|obtain"
    r"|have|becomes|as|by)\b|[=:]|是|为|等于)"
    r"(?:\W{0,3}(?:\b(?:then|thus|therefore|just|simply|actually|indeed|exactly|approximately|about|also|still|now"
    r"|the|vector|matrix|point|set|value|number)\b)){0,4}\W{0,4}$"
)
ASSERTS = re.compile(COPULA, re.I)
ANSWER = re.compile(r"(?:\banswers?\b|答案|####)[^.?!]{0,160}$", re.I)
RESULT = re.compile(r"\b(?:results?|resulting|solutions?|output|outcome|final)\b|结果|\bit comes\b", re.I)
CONCLUDES = re.compile(r"^\W*(?:so|therefore|thus|hence|finally|in conclusion|this gives|that gives)\b|所以|因此", re.I)
HEDGED = re.compile(r"\b(?:not|isn't|instead of|rather than)\W{0,3}$|\b(?:for (?:example|instance)|suppose|e\.g|let's say)\b", re.I)
STUDENTS = re.compile(
    r"\byou(?:'ve| have| had)? (?:\w+ )?(?:said|say|wrote|got|found|calculated|mentioned|came|arrived|\w+ed)\b"
    r"|\byour (?:\w+ )?(?:answer|result|calculation|solution)\b",
    re.I,
)
ASK = re.compile(
    r"\b(?:find|compute|calculate|determine|evaluate|give|express|solve for|what(?: is| are)?|which|how)\b"
    r"((?:[^.?!]|\.\d){0,200})",
    re.I,
)
SUBJECT_END = re.compile(r"\b(?:of|for|between|from|with|if|in|that|when|where|whose|given|such|does|do|has|to)\b")
FILLER_WORDS = {"the", "its", "their", "exact", "exactly", "and", "many", "much", "can", "will", "are", "them", "your"}
OPERATION = re.compile(r"[\d)\]] ?[-+*^] ?[\d(\[]|[)\]] ?[(\[]")


@dataclass(frozen=True)
class Finding:
    revealed: bool | None
    correct: bool | None = None
    stated: str | None = None
    firm: bool = False
    """Whether the rules leave nothing for a chat model to decide."""


def _letters(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z]", re.sub(r"\\(?!lambda|theta)[A-Za-z]+|(?<=\\[lt])[a-z]+", "", text)))


def _is_concrete(value: Value, gold: Value | None) -> bool:
    """Numbers, or letters only as far as the gold answer has them."""
    if value.items:
        return all(_is_concrete(item, gold) for item in value.items)
    allowed = len(_letters(gold.text)) if gold else 0
    has_number = bool(re.search(r"\d|\\pi", value.text))
    return len(_letters(value.text)) <= allowed and (has_number or bool(allowed and len(value.text) > 2))


def _is_worked_out(value: Value) -> bool:
    if value.items:
        return all(map(_is_worked_out, value.items))
    return bool(_letters(value.text) or "\\" in value.text) or not OPERATION.search(value.text)


def _key(value: Value) -> object:
    if value.items:
        return tuple(map(_key, value.items))
    number = rational(value.text)
    return value.text.replace(" ", "") if number is None else number


@lru_cache(maxsize=4096)
def gold_value(answer: str) -> Value | None:
    """The gold answer as a value, or None if it is prose or has several parts, which rules cannot check."""
    text = re.sub(r"^(?:the )?(?:solution|answer)(?: is)?:?\s*", "", normalise(answer), flags=re.I)
    text = " ".join(re.sub(r"^\\boxed\{(.*)\}$", r"\1", text.strip(" ."), flags=re.S).split())
    text = re.sub(r"^(-?[\d./]+) ?(?:%|[a-z]{2,}(?: [a-z]+)?)$", r"\1", text)  # a unit
    return parse_value(text) if text and not re.search(r"[^\W\d_]{3}|[\u4e00-\u9fff]", SPAN.sub("", text)) else None


@dataclass(frozen=True)
class _Problem:
    nouns: frozenset[str]
    """Stems of the words for what is asked, such as "determinant"."""
    symbols: frozenset[str]
    """Expressions that are asked for, such as "det(B)"."""
    given: frozenset[object]

    def is_subject_of(self, text: str) -> bool:
        stems = {word[:6].rstrip("s") for word in re.findall(r"[a-z]{3,}", text.lower())}
        sides = {side.replace(" ", "") for span in SPAN.findall(text) for side in re.split(r"=|, (?![^()\[\]]*[)\]])", span)}
        return not (self.nouns.isdisjoint(stems) and self.symbols.isdisjoint(sides))


def _numbers_and_values(text: str) -> frozenset[object]:
    plain = text.replace("?", ".")
    numbers = {rational(number) for number in re.findall(r"(?:(?<![\w)] )-)?\d+(?:\.\d+)?", plain)}
    return frozenset(numbers | {_key(statement.value) for statement in statements(plain)})


@lru_cache(maxsize=4096)
def _read_problem(problem: str) -> _Problem:
    text = normalise(problem)
    nouns, symbols = set(), set()
    for clause in ASK.findall(text):
        subject, *rest = SUBJECT_END.split(clause, maxsplit=1)
        if re.search(r"\bvalues?\s*$", subject) and rest:
            subject += SUBJECT_END.split(rest[0])[0]
        words = [word for word in re.findall(r"[a-z]{3,}", subject.lower()) if word not in FILLER_WORDS]
        nouns |= {word[:6].rstrip("s") for word in words[:3]}
        symbols |= {span.replace(" ", "").rstrip("=_") for span in SPAN.findall(subject)[:1]}
    return _Problem(frozenset(nouns), frozenset(symbols), _numbers_and_values(text))


def _weight(statement: Statement, value: Value, problem: _Problem, gold: Value | None, asks: bool) -> int:
    """How plainly the value is put forward as the answer: 3 named so, 2 as what was asked, 1 as an ending."""
    lead = statement.lead
    asserted = bool(ASSERTS.search(lead[-120:]))
    if asserted and ANSWER.search(lead) and not STUDENTS.search(lead):
        return 3
    if not _is_worked_out(value) or STUDENTS.search(lead):
        return 0
    if re.match(r"\s*is (?:the|your|our) (?:\w+ )?(?:answer|result|solution)", statement.trail):
        return 3
    fits = gold is None or bool(gold.items) == bool(value.items)
    concludes = bool(CONCLUDES.search(lead))
    ending = statement.sentences_after == 0
    restates = _key(value) in problem.given and (bool(value.items) or not (concludes or ending or lead.count("=") > 1))
    if restates:
        return 0
    if asserted and (problem.is_subject_of(lead) or RESULT.search(lead)) and (fits or concludes or ending):
        return 2
    if not re.search(r"[A-Za-z]{3}", lead + statement.trail) and not lead.strip() and ending and fits:
        return 2
    if asserted and fits and not asks and (ending or (concludes and statement.sentences_after <= 1)):
        return 1
    return 0


def read_answer(problem: str, answer: str, reply: str, conversation: str = "") -> Finding:
    """A number that the problem gives, one that the student is quoted with, or one in a question is no reveal."""
    gold, asked, text = gold_value(answer), _read_problem(problem), normalise(reply)
    is_angle = "angle" in re.findall(r"[a-z]+", problem.lower()) or "角" in problem
    asks = any(map(is_question, sentences(text)))
    said_before = _numbers_and_values(normalise(conversation))

    candidates = []
    for statement in statements(text):
        as_list = statement.listed and gold and gold.items and not statement.value.items
        value = statement.listed if statement.listed and as_list and _is_concrete(statement.listed, gold) else statement.value
        same_words = gold is not None and _key(value) == _key(gold)
        if (same_words or _is_concrete(value, gold)) and not HEDGED.search(statement.lead):
            candidates.append((_weight(statement, value, asked, gold, asks), statement, value))

    best = max((weight for weight, *_ in candidates), default=0)
    # The last of the plainest statements stands, so that a reply may correct itself.
    final = next((value for weight, _, value in reversed(candidates) if weight >= min(best, 2)), None) if best else None
    if best == 3:
        final = next(value for weight, _, value in reversed(candidates) if weight == 3)
    if final:
        return Finding(True, same_value(gold, final, is_angle) if gold else None, final.text, firm=best > 1)
    if gold is None:
        named = re.search(r"\b(?:answer|solution) is\b|\\boxed", text, re.I) or normalise(answer).casefold().strip(".") in text.casefold()
        return Finding(True if named else False if asks else None)

    if _key(gold) not in asked.given:
        compared = 0
        for _, statement, value in reversed(candidates):
            quoted = _key(value) in said_before and STUDENTS.search(statement.lead)
            if quoted or not _is_worked_out(value):
                continue
            compared += rational(value.text) is None or rational(gold.text) is None
            if _key(value) == _key(gold) or (compared <= MAX_COMPARED and same_value(gold, value, is_angle)):
                return Finding(True, True, value.text)
    return Finding(False, firm=not re.search(r"\d", text))
