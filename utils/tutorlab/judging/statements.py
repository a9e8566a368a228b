"""The values that a text asserts, each with the words that lead up to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tutorlab.judging.notation import CLOSING, OPENING, Value, listed, parse_value, split_outside_brackets
from tutorlab.judging.numerals import in_digits
from tutorlab.judging.text import is_question, sentences

MAX_LEAD = 300
MAX_JOINED = 2000
TOKEN = (
    r"\d+(?::\d+)+|\d+(?:\.\d+)?(?:[a-z]{1,2}(?![A-Za-z]))?|(?<!\w)\.\d+|\\[A-Za-z]+"
    r"|(?<=\d)!(?=[})])|[-+*/^_=|°<>'()\[\]{}⟨⟩]|;(?= ?-?\d)"
    r"|(?<![A-Za-z])(?:det|tr|rank|dim|adj|proj|(?:arc)?(?:cos|sin|tan)|exp|log|ln)(?= ?[(_^])"
    r"|(?<![A-Za-z'’])(?![aI] [a-z]{2}|a \d|I['’])(?:[A-Z][A-Za-z](?= ?[=^)]| is\b)|[A-Za-z])(?![A-Za-z])"
)
SPAN = re.compile(rf"(?:{TOKEN})(?:(?: *,? *(?:and |or |和|或)? *)(?:{TOKEN}))*")
ENUMERATION = re.compile(
    r"^[ #>*•-]{0,6}(?:\d{1,2}[.)](?= +[^\d=])|[*•](?= )|-(?= +[A-Za-z](?:[A-Za-z]| ?=)))|\bstep \d+", re.I | re.M
)
TAG_QUESTION = re.compile(
    r"(?:[,;:]| - |—)\s*(?:so |but |and |now )?(?:can|could|do|does|did|would|what|how|why|is that|see why)\b", re.I
)
QUESTION_LEAD = re.compile(r"\W*(?:(?:so|now|and|but),? )?(?:if|when|given|can|could|do|does|is|are|wh|how)", re.I)
RUNS_ON = re.compile(r"(?:[:=]|\b(?:is|are|be|and|or))\s*$")
UNKNOWN = re.compile(r"(?:- ?)?\b([a-z](?:_\d)?) ?= ?-?[\d./]+[,.]?$")
BETWEEN_BOXES = re.compile(r"[\s,]*(?:(?:and|or|和|或)\s*)?(?:\S{1,12} ?= ?)?")


@dataclass(frozen=True)
class Statement:
    value: Value
    lead: str
    """What precedes the value in its sentence, the left sides of its equation included."""
    trail: str
    sentences_after: int
    listed: Value | None = None
    """The list that the value begins, as in "5 and 2"."""
    follows_in_list: bool = False
    is_asked: bool = False
    """Whether it stands in a question."""


def unboxed(text: str) -> str:
    """Write \\boxed{x} as "final answer: x", and boxes that follow one another as one list."""
    pieces, is_open = re.split(r"\\(?:boxed|fbox)\s*\{", text), False
    for place, piece in enumerate(pieces[1:], 1):
        depth = 1
        for position, character in enumerate(piece):
            depth += (character == "{") - (character == "}")
            if not depth:
                inside, after = piece[:position].strip(), piece[position + 1 :]
                lead, is_open = "" if is_open else " final answer: ", place + 1 < len(pieces)
                is_open = is_open and bool(BETWEEN_BOXES.fullmatch(after))
                pieces[place] = f"{lead}{inside}, " if is_open else f"{lead}{inside} \n{after}"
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


def _assertion(sentence: str) -> int:
    """Return the length of the part of a sentence that is not a question."""
    if not is_question(sentence):
        return len(sentence)
    tag = TAG_QUESTION.search(sentence)
    return tag.start() if tag and not QUESTION_LEAD.match(sentence) else 0


def _values(span: str) -> Iterator[tuple[int, int, Value]]:
    offset = 0
    for piece in split_outside_brackets(re.sub(r"\b(?:and|or)\b|和|或", lambda m: ",".ljust(len(m[0])), span), ","):
        offset = max(offset, span.find(piece, offset))
        sides = split_outside_brackets(piece, "=")
        if last := sides[-1].strip(" '*_").rstrip("+-/ "):
            value = parse_value(piece)
            if "=" in value.text and not value.items:
                yield offset, offset + len(piece), value
            else:
                named = replace(parse_value(last), name=sides[0].strip(" -*") if len(sides) > 1 else "")
                yield offset + piece.rfind(last), offset + len(piece), named
        offset += len(piece)


def _runs_on(earlier: str, sentence: str) -> bool:
    """Return whether the line goes on from the last, as after "The inverse is:" or in a chain of equalities."""
    points_back = re.match(r"Th(?:is|at) is the\b", sentence) and not earlier.endswith((".", "!", "?"))
    is_joined = RUNS_ON.search(earlier[-20:]) or re.match(r"=|(?:and|or)\b", sentence) or points_back
    return bool(is_joined) and not is_question(sentence) and len(earlier) < MAX_JOINED


def statements(text: str) -> list[Statement]:
    """Return every value of a normalised text, in order."""
    parts: list[str] = []
    for sentence in sentences(in_digits(ENUMERATION.sub(" ", unboxed(text))).replace("\n=", " =")):
        named, before = UNKNOWN.fullmatch(sentence[:200]), parts and UNKNOWN.search(parts[-1][-200:])
        if parts and _runs_on(parts[-1], sentence):
            parts[-1] += " " + sentence
        elif named and before and ":" in parts[-1] and f"{named[1]} =" not in parts[-1][parts[-1].rfind(":") :]:
            parts[-1] += ", " + sentence.lstrip("- ")
        else:
            parts.append(sentence)
    found = []
    for place, sentence in enumerate(parts, 1):
        asserted = _assertion(sentence)
        for span in SPAN.finditer(sentence):
            for offset, part in _balanced(span[0]):
                values, shift = list(_values(part)), span.start() + offset
                whole = listed(part, [value for *_, value in values]) if len(values) > 1 else None
                for number, (start, end, value) in enumerate(values):
                    start, end, is_asked = shift + start, shift + end, shift + start >= asserted
                    lead = sentence[max(0, start - MAX_LEAD) : start]
                    trail = sentence[end : min(end + MAX_LEAD, len(sentence) if is_asked else asserted)]
                    first_of, after = None if number else whole, len(parts) - place
                    found.append(Statement(value, lead, trail, after, first_of, number > 0, is_asked))
    return found
