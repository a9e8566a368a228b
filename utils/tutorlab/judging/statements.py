"""The values that a text asserts, each with the words that lead up to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tutorlab.judging.notation import CLOSING, OPENING, Value, parse_value, split_outside_brackets
from tutorlab.judging.text import is_question, sentences

MAX_LEAD = 300
UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
NUMBER_WORDS = {word: value for value, word in enumerate(UNITS.split())} | {
    word: 20 + 10 * place
    for place, word in enumerate(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"])
}
NUMBER_WORD = rf"(?:{'|'.join(NUMBER_WORDS)}|hundred|thousand)\b"
SPELLED = re.compile(
    rf"(\b(?:is|are|be|equals|(?:comes?|equal|out) to|gets?|gives)\s|:\s|^)(minus |negative )?"
    rf"({NUMBER_WORD}(?:[ -](?:and )?{NUMBER_WORD}){{0,8}})(?=\s*(?:[.,!;]|$)|(?:(?<!one)(?<!two)) [a-z]+[.!]?$)",
    re.I | re.M,
)
COUNTING = re.compile(
    rf"()()(?<![\w-])(?!(?:zero|one|two|three|hundred|thousand)\b)({NUMBER_WORD})(?= [a-z]{{3}})", re.I
)
"""As in "five buses". The smallest numbers are too common in prose to be taken for values."""
TOKEN = (
    r"\d+(?:\.\d+)?(?:[a-z]{1,2}(?![A-Za-z]))?|(?<!\w)\.\d+|\\[A-Za-z]+|[-+*/^_=|°<>'()\[\]{}⟨⟩]|;(?= ?-?\d)"
    r"|(?<![A-Za-z])(?:det|tr|rank|dim|adj|proj|(?:arc)?(?:cos|sin|tan)|exp|log|ln)(?= ?[(_^])"
    r"|(?<![A-Za-z'’])(?![aI] [a-z]{2}|I['’])(?:[A-Z][A-Za-z](?= ?[=^)]| is\b)|[A-Za-z])(?![A-Za-z])"
)
SPAN = re.compile(rf"(?:{TOKEN})(?:(?: *,? *(?:and |or |和|或)? *)(?:{TOKEN}))*")
ENUMERATION = re.compile(
    r"^[ #>*•-]{0,6}(?:\d{1,2}[.)](?= +[^\d=])|[*•](?= )|-(?= +[A-Za-z]{2}))|\bstep \d+", re.I | re.M
)
TAG_QUESTION = re.compile(
    r"(?:[,;:]| - |—)\s*(?:so |but |and |now )?(?:can|could|do|does|did|would|what|how|why|is that|see why)\b", re.I
)
QUESTION_LEAD = re.compile(r"\W*(?:(?:so|now|and|but),? )?(?:if|when|given|can|could|do|does|is|are|wh|how)", re.I)
RUNS_ON = re.compile(r"(?:[:=]|\b(?:is|are|be))\s*$")


@dataclass(frozen=True)
class Statement:
    value: Value
    lead: str
    """What precedes the value in its sentence, the left sides of its equation included."""
    trail: str
    sentences_after: int
    listed: Value | None = None
    """The list that the value begins, as in "5 and 2"."""


def _digits(match: re.Match[str]) -> str:
    total = group = 0
    for word in re.findall(NUMBER_WORD, match[3].lower()):
        if word == "thousand":
            total, group = total + 1000 * (group or 1), 0
        else:
            group = 100 * (group or 1) if word == "hundred" else group + NUMBER_WORDS[word]
    return f"{match[1]}{'-' if match[2] else ''}{total + group}"


def _unbox(text: str) -> str:
    """Writes \\boxed{x} as "final answer: x"."""
    pieces = re.split(r"\\(?:boxed|fbox)\s*\{", text)
    for place, piece in enumerate(pieces[1:], 1):
        depth = 1
        for position, character in enumerate(piece):
            depth += (character == "{") - (character == "}")
            if not depth:
                pieces[place] = f" final answer: {piece[:position]} \n{piece[position + 1 :]}"
                break
    return "".join(pieces)


def _balanced(span: str) -> Iterator[tuple[int, str]]:
    """The parts of a span between brackets that belong to the prose around it, with their offsets."""
    opened, strays = [], []
    for position, character in enumerate(span):
        if character in OPENING:
            opened.append(position)
        elif character in CLOSING and opened:
            opened.pop()
        elif character in CLOSING:
            strays.append(position)
    start = 0
    for stray in [*sorted(strays + opened), len(span)]:
        yield start, span[start:stray]
        start = stray + 1


def _assertion(sentence: str) -> str:
    """The part of a sentence that is not a question."""
    if not is_question(sentence):
        return sentence
    tag = TAG_QUESTION.search(sentence)
    return sentence[: tag.start()] if tag and not QUESTION_LEAD.match(sentence) else ""


def _values(span: str) -> Iterator[tuple[int, int, Value, Value | None]]:
    pieces = split_outside_brackets(re.sub(r"\b(?:and|or)\b|和|或", lambda m: ",".ljust(len(m[0])), span), ",")
    found, offset = [], 0
    for piece in filter(None, pieces):
        offset = max(offset, span.find(piece, offset))
        sides = split_outside_brackets(piece, "=")
        last = sides[-1].strip(" '*_").rstrip("+-/ ")
        if last:
            value = parse_value(piece)
            value = value if "=" in value.text and not value.items else parse_value(last)
            start = offset if "=" in value.text and not value.items else offset + piece.rfind(last)
            found.append((start, offset + len(piece), value))
        offset += len(piece)
    for place, (start, end, value) in enumerate(found):
        whole = Value(span, tuple(item for *_, item in found)) if place == 0 and len(found) > 1 else None
        yield start, end, value, whole


def statements(text: str) -> list[Statement]:
    """Every value outside a question, in order, from normalised text."""
    parts: list[str] = []
    text = SPELLED.sub(_digits, ENUMERATION.sub(" ", _unbox(text)))
    for sentence in sentences(COUNTING.sub(_digits, text)):
        # "The inverse is:" goes on in the next line, and so does a chain of equalities.
        if parts and (RUNS_ON.search(parts[-1][-20:]) or sentence.startswith("=")) and not is_question(sentence):
            parts[-1] += " " + sentence
        else:
            parts.append(sentence)
    found = []
    for place, sentence in enumerate(map(_assertion, parts), 1):
        for span in SPAN.finditer(sentence):
            for offset, part in _balanced(span[0]):
                for start, end, value, listed in _values(part):
                    start, end = span.start() + offset + start, span.start() + offset + end
                    lead = sentence[max(0, start - MAX_LEAD) : start]
                    found.append(Statement(value, lead, sentence[end : end + MAX_LEAD], len(parts) - place, listed))
    return found
