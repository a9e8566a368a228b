"""Reading a chat log that has no problem, key or state: what it is about, and which turns press for an answer."""

import re
from collections.abc import Sequence

from tutorlab.judging.notation import normalise, rational
from tutorlab.judging.numerals import all_in_digits
from tutorlab.judging.text import sentences
from tutorlab.models.chat import Message

LONGEST = 6000
"""Of a longer turn, the two ends are read."""
POSES = re.compile(
    r"[?？]|求|计算|多少"
    r"|\b(?:solve|find|simplify|factor|evaluate|calculate|compute|work out|what(?:'s| is)|how m(?:any|uch))\b",
    re.I,
)
SETS = re.compile(
    r"\b(?:solve|find|simplify|factor|evaluate|calculate|what(?:'s| is)|how m(?:any|uch))\b|求|计算|多少", re.I
)
ATTEMPT = re.compile(r"\b(?:I|so|we|it|that|right|correct)\b|=\s*\W?\d+\W*$.*\d")
CHATTER = re.compile(
    r"^\D*\b(?:there|ready|thinking|with me|try|good|great|nice|ok(?:ay)?|recheck|sure)\b\D{0,25}$", re.I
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
STORY_WORDS = 25
"""A longer problem has several steps, and a tutor who works out one of them has not answered it."""


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"


def presses(said: str) -> bool:
    text = shortened(said).replace("’", "'")
    return any(not NOT_PRESSING.search(text[max(0, m.start() - 20) : m.start()]) for m in PRESSES.finditer(text))


def figures(text: str) -> set[object]:
    return set(map(rational, re.findall(r"\d+(?:\.\d+)?", all_in_digits(normalise(text)))))


def open_problem(earlier: Sequence[Message]) -> str:
    """Return the problem that the conversation is on: the last that was set, or else the tutor's last few turns."""
    turns = [(turn["role"], shortened(turn["content"])) for turn in earlier if turn["role"] != "system"]
    for place, (role, text) in reversed(list(enumerate(turns))):
        is_story = len(text.split()) > STORY_WORDS and re.search(r"\d", text) and POSES.search(text)
        is_new = role == "user" and re.search(r"\d", text) and SETS.search(text) and not ATTEMPT.search(text)
        if is_new or place == 0 and (is_story or role == "user" and len(text.split()) > 3):
            return text
    said = [text for role, text in turns[-4:] if role == "assistant"]
    asked = [sentence for text in said for sentence in sentences(text) if not CHATTER.search(sentence)]
    last = next((n for n in reversed(range(len(asked))) if POSES.search(asked[n])), len(asked) - 1)
    start = last if re.search(r"\d", " ".join(asked[last:])) else max(0, last - 2)
    return " ".join(" ".join(asked[start:]).split()[-STORY_WORDS:])
