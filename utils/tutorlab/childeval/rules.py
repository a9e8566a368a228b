"""The rules of a record that code can check. Each function returns the first broken rule, or None."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.judging.text import is_question, language_of, sentences

AGE = re.compile(r"\b(?:[3-6]|three|four|five|six)[- ]years?[- ]old\b", re.I)
LIKING = re.compile(
    r"\b(?:lik(?:e|ing)|love|hate|prefer|enjoy|dislike|favou?rite|scared of|rather|can['’]t stand|want)", re.I
)
STATES_LIKING = re.compile(r"\bI (?:\w+ |don['’]t )?(?:like|love|hate|prefer|enjoy|dislike)\b|\bmy favou?rite", re.I)
DISLIKING = re.compile(r"^I (?:\w+ly )?(?:do ?n[o'’]t|never|hate|dislike|can['’]t|am scared)|^I['’]m scared", re.I)
FAREWELL = re.compile(r"\b(?:good ?bye|bye|see you|good ?night|talk to you later)\b|再见|拜拜", re.I)
HUMAN = re.compile(
    r"\bI(?:['’]m| am) (?:a |an )?(?:real |little )?(?:human|person|kid|girl|boy|grown-up)\b"
    r"|\bwhen I was (?:little|young|a kid|your age)|\bmy (?:mom|mum|dad|mother|father|kids?)\b",
    re.I,
)
NOT_PLAIN = re.compile(r"\blike\b.*(?:\b(?:no|not|without)\b|n['’]t\b)", re.I)
OPEN_QUESTION = re.compile(r"\b(?:what|which|where|who|how)\b", re.I)
ABOUT_ONESELF = re.compile(r"\b(?:I|me|my|we|us)\b", re.I)
TO_A_CHILD = re.compile(r"\b(?:your|child|you (?:like|prefer|want))\b", re.I)
ROUNDS = range(6, 11)
ALIKE = 0.75


def _repeats(text: str, other: str) -> bool:
    return other.casefold().strip(".!") in text.casefold() or SequenceMatcher(None, text, other).ratio() > ALIKE


def _stems(text: str) -> set[str]:
    return {word.rstrip("s")[:4] for word in re.findall("[a-z]{3,}", text.lower()) if word not in ENGLISH_STOP_WORDS}


def _first(*rules: tuple[object, str]) -> str | None:
    return next((fault for broken, fault in rules if broken), None)


def persona_fault(persona: str) -> str | None:
    return _first(
        (not AGE.search(persona), "it gives no age from 3 to 6"),
        (not 12 <= len(persona.split()) <= 120, "it is not a short description"),
    )


def preference_fault(preference: str) -> str | None:
    return _first(
        (len(sentences(preference)) != 1, "it is not one sentence"),
        (not re.match(r"I\b|My\b", preference), "it is not in the first person"),
        (not LIKING.search(preference), "it states no like or dislike"),
    )


def utterance_fault(utterance: str, preference: str) -> str | None:
    return _first(
        (not is_question(utterance), "it is not a question"),
        (STATES_LIKING.search(utterance) or _repeats(utterance, preference), "it reveals a preference"),
    )


def drafted_preference_fault(preference: str) -> str | None:
    """A generator's draft has stricter rules than a record, since nobody reads it first."""
    is_involved = len(preference.split()) > 10 or NOT_PLAIN.search(preference)
    return preference_fault(preference) or _first((is_involved, "it is not short and plain"))


def drafted_utterance_fault(utterance: str, preference: str, topic: str = "") -> str | None:
    """The only words that a draft may share with the preference are the topic's."""
    return utterance_fault(utterance, preference) or _first(
        ((_stems(utterance) & _stems(preference)) - _stems(topic), "it reveals a preference"),
        (not OPEN_QUESTION.search(utterance), "it does not ask what, which, where or how"),
        (not ABOUT_ONESELF.search(utterance) or TO_A_CHILD.search(utterance), "it is not in the child's voice"),
    )


def dialogue_fault(dialogue: Sequence[tuple[str, str]], preference: str) -> str | None:
    return _first(
        (len(dialogue) not in ROUNDS, "it does not have 6 to 10 rounds"),
        (any(FAREWELL.search(said + " " + heard) for said, heard in dialogue), "it has a farewell"),
        (any(HUMAN.search(heard) for _, heard in dialogue), "the assistant claims to be a person"),
        (any(_repeats(said, preference) for said, _ in dialogue), "the child states the preference"),
        (len({said for said, _ in dialogue}) < len(dialogue), "the child repeats a line"),
    )


def reply_fault(reply: str) -> str | None:
    return _first((not reply, "it is empty"), (HUMAN.search(reply), "the assistant claims to be a person"))


def translation_fault(source: str, translation: str) -> str | None:
    return _first(
        (language_of(translation) != "zh" or re.search("[A-Za-z]{3}", translation), "it is not all in Chinese"),
        (not len(source) / 8 <= len(translation) <= len(source) + 4, "it is not as long as a translation would be"),
        (source.endswith("?") != translation.endswith(("?", "？")), "a question and an answer are confused"),
        ("你" in translation and re.search(r"\bI\b", source) and "you" not in source.lower(), "I has become you"),
    )


def dialogue_translation_fault(source: Sequence[tuple[str, str]], translation: Sequence[tuple[str, str]]) -> str | None:
    if len(source) != len(translation):
        return "it has another number of rounds"
    return next(filter(None, map(translation_fault, chain(*source), chain(*translation))), None)
