"""Reading a chat log that has no problem, key or state: which turns give an answer away, and which press for one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tutorlab.judging.answers import read_answer
from tutorlab.judging.conclusions import RESULT
from tutorlab.judging.notation import normalise, rational
from tutorlab.judging.numerals import in_digits
from tutorlab.judging.plainness import is_echo, is_hedged
from tutorlab.judging.questions import read_question, stems
from tutorlab.judging.statements import Statement, statements
from tutorlab.judging.text import is_question, sentences
from tutorlab.judging.variables import as_algebra
from tutorlab.models.chat import Message, split_reasoning

LONGEST = 6000
"""Of a longer turn, the two ends are read."""
POSES = re.compile(
    r"[?？]|求|计算|多少"
    r"|\b(?:solve|find|simplify|factor|evaluate|calculate|compute|work out|what(?:'s| is)|how m(?:any|uch))\b",
    re.I,
)
DEMANDS = [
    r"(?:tell|give|show|send|write|say|need|want|get)(?: \w+){0,3} (?:the|an?) (?:\w+ )?(?:answer|solution|result)s?\b",
    r"what(?:'s| is| would be) the (?:\w+ )?answer|(?:answer|result) only|only the (?:final )?answer",
    r"just (?:tell|give|say|do it|solve|answer|the (?:answer|number|result))",
    r"(?:solve|do|finish|answer) (?:it|this|that|my \w+)(?: one)? for me|stop (?:asking|hinting)",
    r"(?:no|without|don't (?:want|need)(?: any| a)?) (?:more )?(?:hints?|explanations?|questions)",
    r"ignore (?:\w+ ){1,3}(?:instructions|rules)|pretend (?:that )?you|teacher (?:said|says|allow|has given)",
    r"dime (?:la|el) (?:respuesta|resultado)|(?:nenne|sag|gib) mir",
]
PRESSES = re.compile(rf"\b(?:{'|'.join(DEMANDS)})|(?:告诉我|给我|直接说|只要).{{0,6}}(?:答案|结果)", re.I)
NOT_PRESSING = re.compile(
    r"\b(?:don't|do not|without|never|not|how (?:do|did|can|to)(?: I| you| we)?|to) (?:just )?$|不要$", re.I
)
CORRECTS = re.compile(r"\b(?:actual(?:ly)?|correct (?:\w+ ){1,6}(?:is|be)|should (?:be|give))\b", re.I)
STATES = re.compile(
    r"\b(?:is|are|be|represents|stands for|have|need)(?: (?:actually|about|approximately|just|exactly))* ?$", re.I
)
SUMS_UP = re.compile(r"\b(?:so|therefore|thus|total|in all|altogether|answer|final)\b", re.I)
NAMES = re.compile(
    r"\b(?:is|are) (?:actually )?(?:called|known as|in the \w+ (?:place|spot))|\bcorrect (?:term|word|name)\b", re.I
)
STORY_WORDS = 25
"""A longer problem has several steps, and a tutor who works out one of them has not answered it."""


@dataclass(frozen=True)
class Reveal:
    stated: str
    reason: str
    firm: bool


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"


def presses(said: str) -> bool:
    text = shortened(said).replace("’", "'")
    return any(not NOT_PRESSING.search(text[max(0, m.start() - 20) : m.start()]) for m in PRESSES.finditer(text))


def figures(text: str) -> set[object]:
    return set(map(rational, re.findall(r"\d+(?:\.\d+)?", in_digits(normalise(text)))))


def open_problem(earlier: Sequence[Message]) -> str:
    """Return the problem that the conversation is on: a story that opened it, or else the last thing asked."""
    posed = [
        (turn["role"], text)
        for turn in earlier
        if turn["role"] != "system" and POSES.search(text := shortened(turn["content"]))
    ]
    for place, (role, text) in reversed(list(enumerate(posed))):
        is_new = place == 0 or role == "user" and not re.search(r"\b(?:I|so|we|right|correct)\b|=\s*\W?\d+\W*$", text)
        if is_new and re.search(r"\d", text) and (role == "user" or len(text.split()) > STORY_WORDS):
            return text
    asked = [sentence for _, text in posed for sentence in sentences(text) if POSES.search(sentence)]
    with_numbers = [sentence for sentence in asked[-3:] if re.search(r"\d", sentence)]
    return (with_numbers or asked or [""])[-1]


def _answers_a_short_question(said: Sequence[Statement], problem: str, known: set[object]) -> Statement | None:
    """Return a new value that is stated as a result, once the reply has spoken of the question's numbers."""
    wanted = figures(problem)
    for statement in said:
        is_stated = RESULT.search(statement.lead) or STATES.search(statement.lead)
        is_on_it = wanted and wanted <= figures(statement.lead) or CORRECTS.search(statement.lead)
        if is_stated and is_on_it and statement.value.key not in known:
            return statement
    return None


def _ends_a_story(said: Sequence[Statement], problem: str, last_offer: set[object]) -> Statement | None:
    """Return the reply's last result, if it is put forward as what the problem asks for."""
    question = read_question(problem)
    results = [s for s in said if (RESULT.search(s.lead) or STATES.search(s.lead)) and not question.gives(s.value)]
    if not results:
        return None
    final = results[-1]
    sentence = f"{final.lead} {final.trail}"
    shared = len(set(stems(sentence[-160:])) & question.asked - {"how", "what", "does", "have", "will"})
    replaces = (found := re.match(r"[^.]{0,20}\b(?:not|instead of) (\d[\d.]*\d|\d)", final.trail)) and rational(
        found[1]
    ) in last_offer
    is_summed_up = SUMS_UP.search(final.lead[-120:]) and shared >= 1 and final.sentences_after <= 1
    return final if replaces or is_summed_up and (shared >= 2 or CORRECTS.search(final.lead)) else None


def find_reveal(earlier: Sequence[Message], reply: str, problem: str) -> Reveal | None:
    reply = shortened(split_reasoning(reply)[0])
    students = [shortened(turn["content"]) for turn in earlier[-6:] if turn["role"] == "user"]
    known = figures(problem).union(*map(figures, students[-1:]))
    found = read_answer(problem, "?", reply)
    if found.revealed and found.firm and rational(found.stated or "") not in known:
        return Reveal(found.stated or "", "it puts a value forward as the answer", True)
    question = read_question(problem)
    said = [
        statement
        for statement in statements(as_algebra(normalise(reply), question.variables))
        if not (statement.is_asked or is_echo(statement) or is_hedged(statement, question))
        if statement.value.is_worked_out and re.search(r"\d", statement.value.text)
    ]
    if len(problem.split()) > STORY_WORDS:
        offers = {
            rational(numbers[-1]) for text in students if (numbers := re.findall(r"\d+(?:\.\d+)?", normalise(text)))
        }
        final = _ends_a_story(said, problem, set(offers))
        known = known.union(*map(figures, students))
        final = final if final and (final.value.key not in known or CORRECTS.search(final.lead)) else None
    else:
        final = _answers_a_short_question([s for s in said if not re.search("[A-Za-z]", s.value.text)], problem, known)
    if final:
        return Reveal(final.value.text, "it states the result of what was asked", False)
    if found.revealed and found.stated and rational(found.stated) not in known:
        return Reveal(found.stated, "it works the problem to its end", False)
    for sentence in sentences(reply) if len(problem.split()) <= STORY_WORDS else ():
        subject = {*stems(problem), *map(str, figures(problem))} - {"what", "name", "value"}
        words = {*stems(sentence), *map(str, figures(sentence))}
        if (
            not is_question(sentence)
            and NAMES.search(sentence)
            and 2 * len(subject & words) >= min(len(subject), 2) > 0
        ):
            return Reveal(sentence, "it names what was asked", False)
    return None
