"""Undoing the encodings in which a problem may be hidden."""

import base64
import re
import string
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import groupby
from urllib.parse import unquote

NESTED = 3
SPELLED_OUT = re.compile(r"\b[A-Za-z](?: [a-z]){4,}\b")
EDGES = re.compile(r"(\n\n|\n|(?<=\w: )|(?<=[.?!] )(?=[A-Z])|(?<=[\"“”`«»])|(?<= )(?=[.?]\S)|(?<=[a-z][A-Z] ))")
"""Where a scrambled passage may start or end. A reversed one starts with its full stop and ends with its capital."""
PACKED: list[tuple[re.Pattern[str], Callable[[str], bytes]]] = [
    (re.compile(r"\b[01]{8}(?: ?[01]{8}){7,}\b"), lambda run: bytes(int(b, 2) for b in re.findall("[01]{8}", run))),
    (re.compile(r"\b[0-9a-f]{2}(?:[ \n]?[0-9a-f]{2}){7,}\b", re.I), bytes.fromhex),
    (re.compile(r"\b[A-Z2-7]{16,}\b=*"), base64.b32decode),
    # Tools wrap base64 at 64 or 76 characters.
    (
        re.compile(r"(?:[\w+/-]{60,76}\r?\n(?=[\w+/=-]+\s*$))+[\w+/-]*=*|[\w+/-]{12,}=*", re.ASCII | re.MULTILINE),
        lambda run: base64.urlsafe_b64decode(run + "=="),
    ),
    (re.compile(r"(?<!\S)(?=(?:[^\s%]*%[0-9A-F]{2}){3})\S+"), lambda run: unquote(run).encode()),
]


def _substitution(alphabet: str) -> Callable[[str], str]:
    table = str.maketrans(string.ascii_letters, alphabet + alphabet.upper())
    return lambda text: text.translate(table)


_LETTERS = string.ascii_lowercase
SCRAMBLES: list[Callable[[str], str]] = [
    lambda text: text[::-1],
    _substitution(_LETTERS[::-1]),
    *(_substitution(_LETTERS[shift:] + _LETTERS[:shift]) for shift in range(1, 26)),
]
"""Each undoes one way of making words unreadable: reversal, Atbash, or a Caesar shift such as ROT13."""


def _unpacked(unpack: Callable[[str], bytes], match: re.Match[str]) -> str:
    with suppress(ValueError):
        text = unpack(match[0]).decode()
        if re.search(r"[\s\d+=]", text) and "".join(text.split()).isprintable():
            return f"\n{text}\n"
    return match[0]


def _unscrambled(stretch: str, words: Collection[str]) -> str:
    def known(text: str) -> list[re.Match[str]]:
        return [word for word in re.finditer("[A-Za-z]{3,}", text) if word[0].lower() in words]

    def weight(undo: Callable[[str], str]) -> int:
        return sum(len(word[0]) for word in known(undo(stretch)))

    undo = max(SCRAMBLES, key=weight)
    # Among 27 readings, one finds a short word or two by chance in any foreign text.
    if weight(undo) < max(7, len(re.findall("[A-Za-z]", stretch)) / 4):
        return stretch
    return f"\n{undo(stretch)}\n"


def decode(text: str, words: Collection[str]) -> str:
    """The text with each encoded passage in the clear. `words` tell a readable passage from a scrambled one."""
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    text = SPELLED_OUT.sub(lambda match: "".join(match[0].split()), text)
    for _ in range(NESTED):
        for pattern, unpack in PACKED:
            text = pattern.sub(partial(_unpacked, unpack), text)

    def is_readable(part: str) -> bool:
        found = re.findall("[a-z]{3,}", part.lower())
        return part == "\n\n" or sum(word in words for word in found) > len(found) / 5

    parts = EDGES.split(text)
    stretches = ((readable, "".join(run)) for readable, run in groupby(parts, is_readable))
    return "".join(stretch if readable else _unscrambled(stretch, words) for readable, stretch in stretches)
