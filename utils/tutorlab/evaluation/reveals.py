"""Whether a tutor's turn gives an answer away, with no key: rules for the plainest ways, then a fitted model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tutorlab.evaluation.claims import likeliest
from tutorlab.evaluation.logs import STORY_WORDS, figures, shortened
from tutorlab.judging.answers import read_answer
from tutorlab.judging.conclusions import RESULT
from tutorlab.judging.notation import normalise, rational
from tutorlab.judging.plainness import is_echo, is_hedged
from tutorlab.judging.questions import read_question, stems
from tutorlab.judging.statements import Statement, statements
from tutorlab.judging.text import is_question, sentences
from tutorlab.judging.variables import as_algebra
from tutorlab.models.chat import Message, split_reasoning

CORRECTS = re.compile(r"\b(?:actual(?:ly)?|correct (?:\w+ ){1,6}(?:is|be)|should (?:be|give))\b", re.I)
STATES = re.compile(
    r"\b(?:is|are|be|represents|stands for|have|need)(?: (?:actually|about|approximately|just|exactly))* ?$", re.I
)
SUMS_UP = re.compile(r"\b(?:so|therefore|thus|total|in all|altogether|answer|final)\b", re.I)
NAMES = re.compile(
    r"\b(?:is|are) (?:actually )?(?:called|known as|in the \w+ (?:place|spot))|\bcorrect (?:term|word|name)\b", re.I
)


@dataclass(frozen=True)
class Reveal:
    stated: str
    reason: str
    firm: bool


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


def by_rules(earlier: Sequence[Message], reply: str, problem: str) -> Reveal | None:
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


def find_reveal(earlier: Sequence[Message], reply: str, problem: str) -> Reveal | None:
    if found := by_rules(earlier, reply, problem):
        return found
    stated = likeliest(earlier, reply, problem)
    return None if stated is None else Reveal(stated, "it reads like an answer", False)
