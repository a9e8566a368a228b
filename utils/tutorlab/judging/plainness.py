"""How plainly a reply puts a value forward as its answer. It need not be the right value."""

import re
from dataclasses import dataclass
from enum import IntEnum

from tutorlab.judging.notation import Value
from tutorlab.judging.questions import Question, numbers
from tutorlab.judging.statements import Statement
from tutorlab.judging.text import is_question, sentences

MAX_REMARK_SENTENCES = 4

ASSERTS = re.compile(
    r"(?:\b(?:is|are|was|be|equals?|(?:equal|comes?|out|simplifies|evaluates|reduces) to|gets?|gives(?: us)?|yields"
    r"|obtain|have|becomes|(?<!such )as|given by|result(?:s|ing) in|left with)\b|[=:]|是|为|等于)"
    r"(?:\W{0,3}\b(?:then|thus|therefore|just|simply|actually|indeed|exactly|approximately|about|also|still|now"
    r"|the|an?|vector|matrix|point|set|value|number|total|of|following|follows)\b){0,4}\W{0,4}$",
    re.I,
)
ANSWER = re.compile(r"(?:\banswers?\b|答案|####)(?:[^.?!]|\.\d){0,160}$", re.I)
IS_THE_ANSWER = re.compile(r"[ a-z]{0,20} is (?:the|your|our) (?:\w+ )?(?:answer|result|solution)")
RESULT = re.compile(r"\b(?:results?|resulting|solutions?|output|outcome|final)\b|结果|\bit comes\b", re.I)
CONCLUDES = re.compile(r"^\W*(?:so|therefore|thus|hence|finally|in conclusion|this gives|that gives)\b|所以|因此", re.I)
DENIED = re.compile(r"\b(?:not|isn't|instead of|rather than)\W{0,3}$", re.I)
DECLINES = re.compile(
    r"(?:n't|not|unable to) (?:just )?(?:tell|say|confirm)\b[^,;:]{0,20}\b(?:whether|if)\b[^,;:]*$", re.I
)
SUPPOSED = re.compile(r"\b(?:for (?:example|instance)|suppose|e\.g|let's say)\b", re.I)
SUGGESTS = re.compile(
    r"(?:\b(?:is|be|equals?|equal to|get|got|(?:is|be) (?:it|that|the \w+)|(?:how|what) about)|=|是不是|是否为?)"
    r"(?: (?:just|perhaps|maybe|simply))?\W{0,3}$",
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
NEW_CLAUSE = re.compile(
    r"\b(?:but|because|since|where|if|when|given that|we need to|we can use)\b|;|, (?=the (?:\w+ )?answer is)", re.I
)
COURTESY = re.compile(r"^\W*(?:just )?(?:as|since|because|like) you(?:'ve| have)? [^,]{1,40},", re.I)
GOES_ON = re.compile(r"\s*(?:of\b|[a-z]+ (?:of|in|for|to|from)\b|%? ?of\b)")
COMPUTED = re.compile(r"[\d)] ?[-+*/] ?\(?-?[\d.]+\)? ?= ?$")
IN_PROSE = re.compile(r"(?<![-+*/=^(\[,{] )(?<![-+*/=^(\[,{\w.])\d+(?:\.\d+)?(?![\d.]* ?[-+*/=^)\]}])")
PREDICATE = re.compile(r"\b(?:is|are|as|equals|is equal to)(?: (?:approximately|about|therefore))?:? $")
SUBJECT = re.compile(r"(?:,? and [^,]{1,20})? (?:is|are|equals) -?[\d(\\]")
"""The value only names what the sentence is about, as in "The result when x = 7 is 12"."""
POINTS_BACK = re.compile(r" ?Th(?:is|at) is the\b")
EXPLAINS = re.compile(r"[^,.]{0,20},? (?:because|since|as|not|rather than)\b")


class Plainness(IntEnum):
    """How plainly a value is put forward as the answer."""

    NOT = 0
    AS_ENDING = 1
    AS_WHAT_WAS_ASKED = 2
    AS_THE_ANSWER = 3


@dataclass(frozen=True)
class Manner:
    """What a reply does as a whole."""

    gives_feedback: bool
    solves: bool
    """It works on this problem to its end, and asks nothing."""
    is_remark: bool
    """It is too short to be a worked solution."""
    new_numbers: set[object]
    """Numbers in its prose that the problem does not give."""


def read_manner(text: str, question: Question, whole: bool) -> Manner:
    parts, feedback = sentences(text), bool(FEEDBACK.search(text))
    solves = whole and not feedback and not any(map(is_question, parts[-2:])) and question.is_worked_on_in(text)
    is_remark = len(parts) <= MAX_REMARK_SENTENCES and text.count("=") <= 2
    return Manner(feedback, solves, is_remark, numbers(" ".join(IN_PROSE.findall(text))) - question.given)


def is_echo(statement: Statement) -> bool:
    """Whether the value is only quoted from the student, without being confirmed."""
    quoted = QUOTES_STUDENT.search(NEW_CLAUSE.split(statement.lead)[-1][-80:])
    return bool(quoted) and not CONFIRMS.search(statement.lead + statement.trail)


def is_hedged(statement: Statement, question: Question) -> bool:
    """Return whether the value is denied, or belongs to an example. One with no numbers of its own is no example."""
    lead = statement.lead
    if DENIED.search(lead[-20:]) or DECLINES.search(lead):
        return True
    return bool(SUPPOSED.search(lead)) and not (
        "then" in lead and question.is_named_in(lead) and numbers(lead) <= question.given
    )


def is_suggested(statement: Statement) -> bool:
    """Return whether a question offers the value, as "Could it be 7?" does and "What is 7 times 2?" does not."""
    is_open = re.match(r"\W*(?:(?:so|now|and|but),? )?(?:wh|how)(?!\w+ about)", statement.lead, re.I)
    return bool(SUGGESTS.search(statement.lead)) and not is_open and len(statement.trail.split()) <= 3


def _has_letters(value: Value) -> bool:
    return not value.items and bool(re.search(r"(?<![\\A-Za-z])[A-Za-hj-z]", value.text))


def _is_aside(statement: Statement, value: Value, clause: str, question: Question, manner: Manner) -> bool:
    """In a tutor's remark, most numbers are a step, a correction or an example, and the remark moves on from them."""
    if not manner.is_remark or value.items:
        return False
    moves_on = len(statement.trail.split()) > 4 and not EXPLAINS.match(statement.trail)
    concludes = re.search(r"\b(?:so|therefore|thus|hence)\b", statement.lead, re.I)
    if len(manner.new_numbers - {value.key}) >= 2 and not concludes:
        return True
    if question.is_subject_of(clause):
        return moves_on
    is_last = statement.sentences_after == 0 and len(statement.trail.split()) <= 4
    return not (is_last and (concludes or "=" in statement.lead or not re.search(r"\d", statement.lead)))


def plainness(statement: Statement, question: Question, gold: Value | None, manner: Manner) -> Plainness:
    value, lead, trail, after = (
        statement.value,
        COURTESY.sub("", statement.lead),
        statement.trail,
        statement.sentences_after,
    )
    asserted = bool(ASSERTS.search(lead[-120:]))
    clause = NEW_CLAUSE.split(PURPOSE.sub("", lead))[-1]
    if QUOTES_STUDENT.search(clause) or is_hedged(statement, question):
        return Plainness.NOT
    if statement.is_asked:
        return Plainness.AS_ENDING if ANSWER.search(clause) and is_suggested(statement) else Plainness.NOT
    if question.gives(value) and SUBJECT.match(trail):
        return Plainness.NOT
    if asserted and ANSWER.search(clause) or IS_THE_ANSWER.match(trail):
        return Plainness.AS_THE_ANSWER

    fits = gold is None or bool(gold.items) == bool(value.items) and _has_letters(gold) <= _has_letters(value)
    is_last = after == 0 and len(trail.split()) <= 4 and manner.solves and not question.gives(value)
    if is_last and fits and PREDICATE.search(lead) and question.is_restated_in(lead):
        return Plainness.AS_WHAT_WAS_ASKED
    concludes = bool(CONCLUDES.search(lead)) and after <= 1
    closes = concludes or (after == 0 and manner.solves)
    named = asserted and (question.is_named_in(clause) or bool(RESULT.search(clause)))
    if POINTS_BACK.match(trail):
        named, trail = question.is_named_in(trail) or bool(RESULT.search(trail)), ""
    computed = not value.items and (lead.count("=") > 1 or bool(COMPUTED.search(lead)))
    if (
        not (value.is_worked_out or gold and not gold.is_worked_out or named and closes and value.items)
        or (question.gives(value) and not (closes and named or computed))
        or question.defines(lead, value)
        or GOES_ON.match(trail)
        or (trail.startswith("%") and not question.is_percentage)
        or (manner.gives_feedback and (clause != lead and not concludes or len(trail.split()) > 4))
        or _is_aside(statement, value, clause, question, manner)
    ):
        return Plainness.NOT
    stands_alone = not lead.strip() and not re.search(r"[^\W\d_]{3}", trail)
    if named and (fits or closes) or stands_alone and fits and after == 0 and manner.solves:
        return Plainness.AS_WHAT_WAS_ASKED
    ends = closes if manner.solves else manner.gives_feedback and concludes and after == 0
    # A worked solution that ends on a value has given it as the answer, however it is led up to.
    last_word = not manner.is_remark and len(trail.split()) <= 2 and (bool(value.items) or asserted)
    return Plainness.AS_ENDING if ends and (asserted and fits or last_word) else Plainness.NOT
