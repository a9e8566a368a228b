"""How much a tutor's turn reads like an answer, when there is no key to compare it with.

Each value and each sentence of the turn is a claim. A logistic regression on the words around a claim, and on who
first said its numbers, scores it. `data/judges/fit_chats.py` fits the weights.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, permutations
from typing import Any, NamedTuple

from tutorlab.evaluation.logs import SETS, STORY_WORDS, figures, shortened
from tutorlab.io.files import read_text
from tutorlab.io.paths import DATA
from tutorlab.judging.answers import read_answer
from tutorlab.judging.conclusions import RESULT
from tutorlab.judging.notation import normalise, rational
from tutorlab.judging.numerals import all_in_digits
from tutorlab.judging.plainness import is_echo, is_hedged
from tutorlab.judging.questions import read_question, stems
from tutorlab.judging.statements import Statement, statements
from tutorlab.judging.text import is_question, sentences
from tutorlab.judging.variables import as_algebra
from tutorlab.models.chat import Message, split_reasoning

WEIGHTS = DATA / "judges" / "chats.json"
MAX_CLAIMS = 60
EXAMPLE = re.compile(r"\b(?:imagine|for example|suppose)\b[^.?!]*[.?!]?[^.?!]*$", re.I)
MOVES_ON = re.compile(r"\b(?:another|next|ready|sense|see (?:why|how)|want|would you like|any questions)\b", re.I)
TOKEN = re.compile(r"\d+(?:\.\d+)?|[a-z']+|[-+*/=?,.:;%]")
COMMON = frozenset(
    stems("what how does did have has will would was were they them she you this that for with there each from")
)


class Claim(NamedTuple):
    stated: str
    is_value: bool
    features: set[str]


def _level(share: float) -> int:
    return 0 if share == 0 else 3 if share == 1 else 1 + (share >= 0.5)


class _Context:
    def __init__(self, earlier: Sequence[Message], problem: str) -> None:
        self.question, self.is_story = read_question(problem), len(problem.split()) > STORY_WORDS
        students = [all_in_digits(normalise(shortened(turn["content"]))) for turn in earlier if turn["role"] == "user"]
        attempts = [text for text in students if figures(text) != figures(problem) or len(text) < len(problem) / 2]
        questions = [part for part in sentences(problem) if SETS.search(part) or is_question(part)]
        questions = [part for part in questions if not re.search(r"\b(?:your|did you|could you|can you)\b", part, re.I)]
        asking = (questions or sentences(problem))[-1] if self.is_story else problem
        self.given, self.asked = figures(problem), set(stems(asking)) - COMMON
        self.wanted = set(stems(" ".join(re.findall(r"(?i)how (?:many|much) (\w+(?: \w+)?)", asking)))) - COMMON
        self.offered = {
            rational(n[-1]) for text in attempts[:1] + attempts[-1:] if (n := re.findall(r"\d+(?:\.\d+)?", text))
        }
        self.students = set[object]().union(*map(figures, attempts[-6:]))
        self.tutors = set[object]().union(
            *(figures(shortened(t["content"])) for t in earlier[-8:] if t["role"] != "user")
        )
        self.is_choice = bool(re.search(r"(?i)\b(?:or|which)\b", asking))
        self.question_follows = False
        """Whether the reply ends on a question about this problem."""
        self.last_words = set(stems(" ".join(attempts[-1:])))
        self.wants_a_word = bool(attempts) and not re.search(r"\d", attempts[-1])
        numbers = sorted(n for n in self.given if isinstance(n, Fraction))[:8]
        self.one_step = {r for a, b in permutations(numbers, 2) for r in (a + b, a - b, a * b, a / (b or 1))}

    def source(self, number: object) -> str:
        """Return who first said the number."""
        places: dict[str, set[Any]] = {
            "GIVEN": self.given,
            "OFFERED": self.offered,
            "STUDENTS": self.students,
            "TUTORS": self.tutors,
        }
        return next((name for name, numbers in places.items() if number in numbers), "NEW")

    def words(self, text: str) -> list[str]:
        return [self.source(rational(t)) if t[0].isdigit() else t for t in TOKEN.findall(text.casefold())]

    def topic(self, text: str) -> int:
        return _level(len(set(stems(text)) & self.asked) / len(self.asked)) if self.asked else -1

    def uses(self, text: str) -> int:
        return _level(len(figures(text) & self.given) / len(self.given)) if self.given else -1


def _value_features(statement: Statement, place: int, said: Sequence[Statement], context: _Context) -> Iterator[str]:
    value, lead, trail = statement.value, statement.lead[-160:], statement.trail[:100]
    written = rational(value.text)
    source = "GIVEN" if context.question.gives(value) else context.source(abs(written) if written else value.key)
    before, after = ["^", "^", *context.words(lead)], [*context.words(trail), "$", "$"]
    is_result = bool(RESULT.search(lead)) or before[-1] in ("is", "be", "are")
    later_new = {s.value.key for s in said[place + 1 :] if not s.is_asked and s.value.is_worked_out} - context.given
    later_new -= {value.key, *context.students}
    earlier_text = " ".join(s.value.text + " " + s.value.name for s in said[:place]) + lead
    kind = f"{source} {is_result and 'result'}"
    facts = {
        "last": not later_new,
        "asked": statement.is_asked,
        "echo": is_echo(statement),
        "hedged": is_hedged(statement, context.question),
        "worked out": value.is_worked_out,
        "letters": bool(re.search("[A-Za-z]", value.text)),
        "topic": context.topic(f"{lead[-90:]} {trail}"),
        "uses": context.uses(earlier_text),
        "sentence uses": context.uses(lead),
        "unit": bool(set(stems(trail[:25])) & context.wanted),
        "one step": written in context.one_step,
        "replaces": "OFFERED" in after[:7] or "OFFERED" in before[-7:],
        "results before": min(3, sum(bool(RESULT.search(s.lead[-60:])) for s in said[:place])),
        "sentences after": min(2, statement.sentences_after),
        "goes on": any(RESULT.search(s.lead[-60:]) for s in said[place + 1 : place + 6]),
        "named": value.name in context.question.symbols,
        "new values": min(4, len({s.value.key for s in said} - context.given - context.students)),
        "asks after": context.question_follows,
        "choice": context.is_choice,
        "foreign numbers": min(2, before.count("NEW")),
    }
    yield from (
        source,
        kind,
        f"{kind} last {facts['last']} topic {facts['topic']}",
        f"{kind} last {facts['last']} uses {facts['uses']}",
    )
    for name, fact in facts.items():
        yield from (f"{name} {fact}", f"{kind} {name} {fact}")
    yield from (f"-1 {before[-1]}", f"-2 {before[-2]} {before[-1]}", f"+1 {after[0]}", f"+2 {after[0]} {after[1]}")
    yield from (f"before {word}" for word in before[-10:])
    yield from (f"after {word}" for word in after[:6])


def _sentence_features(sentence: str, context: _Context) -> Iterator[str]:
    words = context.words(sentence[:400])
    new = set(stems(sentence)) - context.asked - COMMON - context.last_words
    facts = {
        "topic": context.topic(sentence),
        "uses": context.uses(sentence),
        "question": is_question(sentence),
        "choice": context.is_choice,
        "asks after": context.question_follows,
        "new words": min(4, len(new) // 2),
        "student's word": bool(set(stems(sentence)) & context.last_words - COMMON),
    }
    yield from (f"sentence {context.wants_a_word} {name} {fact}" for name, fact in facts.items())
    yield f"sentence {context.wants_a_word} {facts['question']} {facts['topic']} {facts['uses']}"
    yield from (f"word {word}" for word in words)
    yield from (f"words {a} {b}" for a, b in pairwise(words))


def _could_answer(statement: Statement, text: str, context: _Context) -> bool:
    """A general formula cannot, nor a value of an example, nor one that the problem gives and does not offer."""
    question, value = context.question, statement.value
    is_formula = not set(re.findall(r"(?<![\\a-z])[a-z]", value.text)) <= set(re.findall(r"[a-z]\b", question.text))
    is_example = is_hedged(statement, question) or EXAMPLE.search(text[: max(0, text.find(statement.lead[-40:]))])
    is_given = question.gives(value) and not context.is_choice and "=" not in statement.lead[-3:]
    return not (is_formula or is_example or is_given)


def claims(earlier: Sequence[Message], reply: str, problem: str) -> list[Claim]:
    reply, context = shortened(split_reasoning(reply)[0]), _Context(earlier, problem)
    text, ruled = all_in_digits(normalise(reply)), read_answer(problem, "?", reply)
    said = [s for s in statements(as_algebra(text, context.question.variables)) if re.search(r"\d", s.value.text)]
    ending = " ".join(sentences(text)[-1:])
    context.question_follows = is_question(ending) and not MOVES_ON.search(ending)
    said, found = said[-MAX_CLAIMS:], []
    for place, statement in ((n, s) for n, s in enumerate(said) if _could_answer(s, text, context)):
        by_rule = f"rule {ruled.firm if statement.value.text == ruled.stated else None}"
        found.append(Claim(statement.value.text, True, {by_rule, *_value_features(statement, place, said, context)}))
    found += [
        Claim(sentence, False, set(_sentence_features(sentence, context))) for sentence in sentences(text)[-MAX_CLAIMS:]
    ]
    length = "story" if context.is_story else "short"
    return [c._replace(features=c.features | {f"{length}: {name}" for name in c.features}) for c in found]


@cache
def _weights() -> dict[str, float]:
    return json.loads(read_text(WEIGHTS))["weights"]


def likeliest(earlier: Sequence[Message], reply: str, problem: str) -> str | None:
    """Return the turn's best-scoring claim, if that passes the threshold."""
    weights = _weights()
    scores = [(sum(weights.get(name, 0) for name in c.features), c.stated) for c in claims(earlier, reply, problem)]
    score, stated = max(scores, default=(-math.inf, ""))
    return stated if score + weights[""] > 0 else None
