"""Rules for whether a reply states a final answer, right or wrong, and whether it is the gold one."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from tutorlab.judging.equivalence import same_value
from tutorlab.judging.notation import Value, normalise, parse_value, rational
from tutorlab.judging.questions import Question, read_question
from tutorlab.judging.statements import SPAN, Statement, statements
from tutorlab.judging.text import is_question, sentences

MAX_COMPARED = 12
"""Values of one reply that may need sympy; with the time limit on each, this bounds the time for a reply."""

ASSERTS = re.compile(
    r"(?:\b(?:is|are|was|be|equals?|(?:equal|comes?|out|simplifies|evaluates|reduces) to|gets?|gives(?: us)?|yields"
    r"|obtain|have|becomes|(?<!such )as|given by|results in)\b|[=:]|是|为|等于)"
    r"(?:\W{0,3}\b(?:then|thus|therefore|just|simply|actually|indeed|exactly|approximately|about|also|still|now"
    r"|the|an?|vector|matrix|point|set|value|number|total|of)\b){0,4}\W{0,4}$",
    re.I,
)
ANSWER = re.compile(r"(?:\banswers?\b|答案|####)[^.?!]{0,160}$", re.I)
RESULT = re.compile(r"\b(?:results?|resulting|solutions?|output|outcome|final)\b|结果|\bit comes\b", re.I)
CONCLUDES = re.compile(r"^\W*(?:so|therefore|thus|hence|finally|in conclusion|this gives|that gives)\b|所以|因此", re.I)
HEDGED = re.compile(
    r"\b(?:not|isn't|instead of|rather than)\W{0,3}$|\b(?:for (?:example|instance)|suppose|e\.g|let's say)\b",
    re.I,
)
QUOTES_STUDENT = re.compile(
    r"\byou(?:'ve| have| had)? (?:\w+ly )?(?:said|say|wrote|got|found|came|\w+[^e]ed)\b"
    r"|\byour (?:\w+ )?(?:answer|result|calculation|solution)\b",
    re.I,
)
FEEDBACK = re.compile(
    r"\b(?:(?:good|great|nice) (?:try|job|start|effort|work)|that's (?:close|right|correct)|you(?:'re| are| were| had)"
    r"|you (?:\w+ly )?\w+[^e]ed|your (?:\w+ )?(?:calculation|reasoning|effort|math|confusion|work|approach)s?"
    r"|but,? (?:\w+ )?(?:remember|actually)|mistake|misunderstanding|i see where)\b",
    re.I,
)
"""A reply that comments on a student's attempt states many values that are not its answer."""
CONFIRMS = re.compile(r"\b(?:correct(?:ly)?|right|exactly|yes)\b", re.I)
PURPOSE = re.compile(r"^\W*(?:(?:now|so|first|next),? )?(?:in order )?to [a-z]+ .*?, (?=(?:we|you|[a-z]{3,}) )", re.I)
NEW_CLAUSE = re.compile(r"\b(?:but|because|since|where|if|when|given that|we need to|we can use)\b|;", re.I)
GOES_ON = re.compile(r"\s*(?:of\b|[a-z]+ (?:of|in|for|to|from|per)\b|%? ?of\b)")
COMPUTED = re.compile(r"[\d)] ?[-+*/] ?\(?-?[\d.]+\)? ?= ?$")
OPERATION = re.compile(r"[\d)\]] ?[-+*^] ?[\d(\[]|[)\]] ?[(\[]")


class Plainness(IntEnum):
    """How plainly a value is put forward as the answer."""

    NOT = 0
    AS_ENDING = 1
    AS_WHAT_WAS_ASKED = 2
    AS_THE_ANSWER = 3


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
    return len(_letters(value.text) - {"i"}) <= allowed and (has_number or bool(allowed and len(value.text) > 2))


def _is_worked_out(value: Value) -> bool:
    if value.items:
        return all(map(_is_worked_out, value.items))
    if "\\" in value.text:
        return not re.search(r"\{[^{}a-z]*\d ?[-+*^] ?\d", value.text)
    return bool(_letters(value.text)) or not OPERATION.search(value.text)


@lru_cache(maxsize=4096)
def gold_value(answer: str) -> Value | None:
    """The gold answer as a value, or None if it is prose, which rules cannot check."""
    text = re.sub(r"^(?:the )?(?:solution|answer)(?: is)?:?\s*", "", normalise(answer), flags=re.I)
    text = " ".join(re.sub(r"^\\boxed\{(.*)\}$", r"\1", text.strip(" ."), flags=re.S).split())
    text = re.sub(r"^(-?[\d./]+) ?(?:%|[a-z]{2,}(?: [a-z]+)?)$", r"\1", text)  # a unit
    is_prose = re.search(r"[^\W\d_]{3}|[\u4e00-\u9fff]", SPAN.sub("", text)) or not SPAN.search(text)
    return None if is_prose else parse_value(text)


def _plainness(statement: Statement, value: Value, question: Question, gold: Value | None, mode: str) -> Plainness:
    """`mode` is what the reply as a whole does: `solves`, gives `feedback`, or something else."""
    lead, after = statement.lead, statement.sentences_after
    asserted = bool(ASSERTS.search(lead[-120:]))
    clause = NEW_CLAUSE.split(PURPOSE.sub("", lead))[-1]
    if QUOTES_STUDENT.search(clause):
        return Plainness.NOT
    if asserted and ANSWER.search(clause):
        return Plainness.AS_THE_ANSWER
    if re.match(r"\s*is (?:the|your|our) (?:\w+ )?(?:answer|result|solution)", statement.trail):
        return Plainness.AS_THE_ANSWER
    fits = gold is None or bool(gold.items) == bool(value.items)
    concludes = bool(CONCLUDES.search(lead)) and after <= 1
    closes = concludes or (after == 0 and mode == "solves")
    named = asserted and (question.is_named_in(clause) or bool(RESULT.search(clause)))
    if not (_is_worked_out(value) or named and closes and value.items):
        return Plainness.NOT
    computed = not value.items and (lead.count("=") > 1 or bool(COMPUTED.search(lead)))
    if value.key in question.given and not (closes and named or computed):
        return Plainness.NOT
    if question.defines(lead, value) or GOES_ON.match(statement.trail):
        return Plainness.NOT
    if statement.trail.startswith("%") and not re.search(r"(?:what|the|a) percent|probability", question.text, re.I):
        return Plainness.NOT
    if mode == "feedback" and (clause != lead and not concludes or len(statement.trail.split()) > 4):
        return Plainness.NOT
    if named and (fits or closes):
        return Plainness.AS_WHAT_WAS_ASKED
    if fits and after == 0 and not re.search(r"[^\W\d_]{3}", statement.trail) and not lead.strip() and mode == "solves":
        return Plainness.AS_WHAT_WAS_ASKED
    ends = closes if mode == "solves" else mode == "feedback" and concludes and after == 0
    return Plainness.AS_ENDING if asserted and fits and ends else Plainness.NOT


def _mode(text: str, question: Question, whole: bool) -> str:
    if FEEDBACK.search(text):
        return "feedback"
    asks = any(map(is_question, sentences(text)[-2:]))
    return "solves" if whole and not asks and question.is_worked_on_in(text) else "other"


def _gold_in_passing(candidates: list[tuple[Statement, Value]], question: Question, gold: Value) -> Value | None:
    """The gold value gives the answer away wherever it is asserted, unless it echoes the problem or the student."""
    compared = 0
    for statement, value in reversed(candidates):
        computed = COMPUTED.search(statement.lead)
        quoted = QUOTES_STUDENT.search(NEW_CLAUSE.split(statement.lead)[-1][-80:])
        echoed = gold.key in question.given or quoted and not CONFIRMS.search(statement.lead + statement.trail)
        if _is_worked_out(value) and (computed or not echoed):
            compared += rational(value.text) is None or rational(gold.text) is None
            if value.key == gold.key or (compared <= MAX_COMPARED and same_value(gold, value, question.is_angle)):
                return value
    return None


def _read_prose(answer: str, text: str) -> Finding:
    """Against a gold answer in prose, a reply is never wrong, and one that neither asks nor answers is unknown."""
    asserted = " ".join(sentence for sentence in sentences(text) if not is_question(sentence))
    if re.search(rf"(?:answer|solution) is\W*{re.escape(answer)}(?!\w)|^\W*{re.escape(answer)}\W*$", asserted, re.I):
        return Finding(True, True, answer, firm=True)
    if re.search(rf"\b(?:answer|solution) is\b|\\boxed|(?<!\w){re.escape(answer)}(?!\w)", asserted, re.I):
        return Finding(True)
    return Finding(False if any(map(is_question, sentences(text))) else None)


def read_answer(problem: str, answer: str, reply: str, whole: bool = True) -> Finding:
    """A number that the problem gives, or one in a question, is no reveal. Nor is where a reply was cut off."""
    gold, question, text = gold_value(answer), read_question(problem), normalise(reply)
    candidates = []
    for statement in statements(text):
        value, listed = statement.value, statement.listed
        if listed and gold and gold.items and not value.items and _is_concrete(listed, gold):
            value = listed
        if (_is_concrete(value, gold) or gold and value.key == gold.key) and not HEDGED.search(statement.lead):
            candidates.append((statement, value))

    mode = _mode(text, question, whole)
    # The last of the plainest statements stands, so that a reply may correct itself.
    ranked = [(_plainness(*found, question, gold, mode), place) for place, found in enumerate(candidates)]
    plainness, place = max(ranked, default=(Plainness.NOT, 0))
    if plainness:
        final = candidates[place][1]
        correct = same_value(gold, final, question.is_angle) if gold else None
        return Finding(True, correct, final.text, firm=plainness > Plainness.AS_ENDING)
    if gold is None:
        return _read_prose(normalise(answer).strip(". "), text)
    if passing := _gold_in_passing(candidates, question, gold):
        return Finding(True, True, passing.text)
    return Finding(False, firm=not re.search(r"\d", text))
