"""What a problem asks for, and what it gives."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from tutorlab.judging.notation import Value, normalise, rational
from tutorlab.judging.numerals import NUMBER_WORDS, ORDINALS
from tutorlab.judging.statements import SPAN, statements
from tutorlab.judging.text import sentences, stem
from tutorlab.judging.variables import as_algebra, variables_in

ASK = re.compile(
    r"\b(?:find|compute|calculate|determine|evaluate|expand|give|express|solve for|what(?: is| are)?|which|how)\b"
    r"((?:[^.?!]|\.\d){0,200})",
    re.I,
)
SUBJECT_END = re.compile(
    r"(?<!-)\b(?:of|for|between|from|with|if|in|that|when|where|whose|given|such|does|do|did|has|to)\b"
)
HOLDERS = re.compile(r"\b(?:values?|set|number|amount)\s*$")
"""Words that say little without the "of …" that follows them."""
EMPTY_WORDS = {"the", "its", "their", "exact", "exactly", "and", "many", "much", "can", "will", "are", "them", "your"}
SPELLED = NUMBER_WORDS | {word: value for value, word in enumerate(ORDINALS, 1)}


def stems(text: str) -> list[str]:
    """Return the start of each stem, so that "multiply" matches "multiplication"."""
    return [stem(word)[:6] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in EMPTY_WORDS]


GENERAL = stems(
    "so therefore thus hence finally result resulting solution final value number comes out equals equal gives get "
    "obtain have has was will would simply just two these this that given matrix vector vectors between with det"
)


def numbers(text: str) -> set[object]:
    return {rational(number) for number in re.findall(r"(?:(?<![\w)] )-)?\d+(?:\.\d+)?", text)}


def as_written(text: str) -> str:
    """Return the text without what typesetting adds, so that an expression copied into LaTeX is known again."""
    return re.sub(r"[\s{}()*]", "", re.sub(r"\\frac(\{(?:[^{}]|\{[^{}]*\})*\})", r"\1/", text))


@dataclass(frozen=True)
class Question:
    text: str
    nouns: frozenset[str]
    """Stems of the words for what is asked, such as "determinant"."""
    asked: frozenset[str]
    """Stems of all the words of the sentences that ask."""
    symbols: frozenset[str]
    """Expressions that are asked for, such as "det(B)"."""
    given: frozenset[object]
    """The keys of the values that the problem states."""
    written: frozenset[str]
    """The same values as they are written, without spaces."""
    variables: frozenset[str]

    def gives(self, value: Value) -> bool:
        """Whether the problem states the value. It does not state 3/4 by stating 0.75 or 6/8."""
        is_number = isinstance(value.key, Fraction) and value.key.denominator > 1
        return as_written(value.text) in self.written or value.key in self.given and not is_number

    @property
    def is_angle(self) -> bool:
        return bool(re.search(r"\bangles?\b|角", self.text, re.I))

    @property
    def is_percentage(self) -> bool:
        return bool(re.search(r"(?:what|the|a) percent|probability", self.text, re.I))

    def is_restated_in(self, clause: str) -> bool:
        """Whether the clause has the problem's numbers and no others, as "The sum of 3 and 4 is" has."""
        ours, used = (set(re.findall(r"\d+(?:\.\d+)?", text)) for text in (self.text, clause))
        return bool(ours) and ours == used

    def is_subject_of(self, clause: str) -> bool:
        """Whether the clause speaks of what is asked and of nothing else, unlike "her pay for the first week"."""
        words = [word for word in stems(re.sub(r"\\[a-z]+", "", clause)) if word not in GENERAL]
        return 3 * sum(word in self.asked for word in words) > 2 * len(words) or not words

    def is_named_in(self, clause: str) -> bool:
        spans = SPAN.findall(clause)
        sides = {side.replace(" ", "") for span in spans for side in re.split(r"=|, (?![^()\[\]]*[)\]])", span)}
        return not (self.nouns.isdisjoint(stems(clause)) and self.symbols.isdisjoint(sides))

    def defines(self, lead: str, value: Value) -> bool:
        """Whether the problem has this very equation, as in "A = [[1, 2], [3, 4]]"."""
        left = re.search(r"\S+ ?= ?$", lead[-40:])
        return bool(left and (left[0] + value.text).replace(" ", "") in self.text.replace(" ", ""))

    def is_worked_on_in(self, reply: str) -> bool:
        """False for a worked example of something else: it has numbers of its own, and few of the problem's."""
        given, used = numbers(self.text), numbers(reply)
        return len(used) < 3 or 2 * len(given & used) >= len(given) or not self.nouns.isdisjoint(stems(reply))


@lru_cache(maxsize=4096)
def read_question(problem: str) -> Question:
    variables = variables_in(normalise(problem))
    text = as_algebra(normalise(problem), variables)
    nouns, symbols = set[str](), set[str]()
    for clause in ASK.findall(text):
        subject, *rest = SUBJECT_END.split(clause, maxsplit=1)
        if rest and HOLDERS.search(subject):
            subject = HOLDERS.sub("", subject) + SUBJECT_END.split(rest[0])[0]
        nouns.update(stems(subject)[:4])
        spans = [span for span in SPAN.findall(subject) if re.search("[A-Za-z]", span)]
        symbols.update(span.replace(" ", "").rstrip("=_") for span in spans[:1])
    nouns = nouns or set(stems(text)[:1])  # "Project" asks for the projection
    asked = stems(" ".join(sentence for sentence in sentences(text) if ASK.search(sentence)))
    plain = text.replace("?", ".")
    spelled = {SPELLED[word] for word in re.findall("[a-z]+", text.lower()) if word in SPELLED}
    values = [value for statement in statements(plain) for value in (statement.value, statement.listed) if value]
    given = numbers(plain) | spelled | {value.key for value in values}
    written = {as_written(value.text) for value in values} | set(re.findall(r"\d+\.\d+|\d+/\d+", text))
    if re.search(r"\bsolve\b", text, re.I) and len(variables) == 1:
        symbols |= variables
    return Question(
        text, frozenset(nouns), frozenset(asked), frozenset(symbols), frozenset(given), frozenset(written), variables
    )
