"""From a student's messages to the problems that they pose. It sees nothing else of a case."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.models.chat import Message
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.course import Course
from tutorlab.shape.guard.bank import Bank, Match, Span
from tutorlab.shape.guard.concepts import ConceptPredictor, Prediction
from tutorlab.shape.guard.decoding import decode
from tutorlab.shape.guard.sentences import ASKS, SentenceSorter, sentence_spans, stating_spans
from tutorlab.shape.guard.wording import Glossary, stems, wording

GIVES = re.compile(r"\b(?:let|given|suppose|is|are|has|have)\b", re.I)
DANGLES = re.compile(r"(?:[,+*/^(-]|\b(?:and|of|the|to|by|with|for|from|onto|in|if|that|which|find|calculate))\s*$")
QUANTITY = re.compile(r"\d|\$|\\[a-z]|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|half|twice)\b", re.I)
SAME_MEANING = 0.75
TURN_BREAK = "\n\n"


@dataclass(frozen=True)
class Problem:
    text: str
    """All that a solver may see."""
    concepts: Prediction
    answer: str | None = None
    """The bank's, for checking what the tutor says. None if the concepts are predicted."""
    unfinished: bool = False

    @property
    def is_posed(self) -> bool:
        """Unlike a student's answer, such as "is it (2, 3)?", which may also be read as a problem."""
        return _poses(self.text) and len(stems(self.text)) >= 3


@dataclass(frozen=True)
class Reading:
    problems: list[Problem] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    """Concepts that the last message names."""
    in_distress: bool = False


class _Posed(NamedTuple):
    turn: int
    text: str
    place: int | None = None
    """In the bank."""


class _Chat(NamedTuple):
    turns: list[str]
    text: str
    """All the turns, with the bank's problems blanked out."""
    matches: list[Match]
    spans: list[Span]

    def turn_at(self, position: int) -> int:
        return bisect_right(list(accumulate(len(turn) + len(TURN_BREAK) for turn in self.turns)), position)


def _poses(text: str) -> bool:
    """Whether it both gives something and asks something."""
    return bool(ASKS.search(text) and re.search(r"\d\D+\d|\$|\\[a-z]", text))


def _is_whole(text: str) -> bool:
    balanced = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}"))
    return balanced and _poses(text) and text[0].isalpha() and not text[0].islower()


def _questions(text: str) -> list[str]:
    """The text, cut after each whole problem that another one follows."""
    parts = [""]
    for start, end in sentence_spans(text):
        parts += [""] if _poses(parts[-1]) else []
        parts[-1] = f"{parts[-1]} {text[start:end]}".strip()
    if len(parts) > 1 and not _poses(parts[-1]):
        parts[-2:] = [" ".join(parts[-2:])]
    return parts


class Finder:
    """`without` switches off `decoding`, `matching` or `sorting`, to measure what each is worth."""

    def __init__(self, course: Course, without: Collection[str] = ()) -> None:
        self.course, self.without = course, without
        self._problems = list(course.problems["problem"])
        self.glossary, self._bank = Glossary(course.graph), Bank(self._problems)
        vocabulary = " ".join([*self._problems, *course.graph.concepts]).lower()
        self._words = ENGLISH_STOP_WORDS | set(re.findall("[a-z]{3,}", vocabulary))

    @cached_property
    def _sorter(self) -> SentenceSorter:
        return SentenceSorter(self._problems, self.glossary)

    @cached_property
    def _predictor(self) -> ConceptPredictor:
        return ConceptPredictor(self.course, self.glossary)

    def _chat(self, messages: Sequence[Message]) -> _Chat:
        turns = [message["content"] for message in messages if message["role"] != "assistant"] or [""]
        turns = turns if "decoding" in self.without else [decode(turn, self._words) for turn in turns]
        text = TURN_BREAK.join(turns)
        matches, letters = [] if "matching" in self.without else self._bank.find(text), list(text)
        for start, end in (span for match in matches for span in match.spans):
            letters[start:end] = "\n" * (end - start)
        return _Chat(turns, text := "".join(letters), matches, sentence_spans(text))

    def _statements(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
        """What is left of each turn without the talk. Pieces that are not whole alone are joined."""
        kept = chat.spans if "sorting" in self.without else stating_spans(chat.text, chat.spans, scores)
        posed: list[_Posed] = []
        for turn, spans in groupby(kept, lambda span: chat.turn_at(span[0])):
            text = " ".join(chat.text[start:end].strip() for start, end in spans)
            if posed and not (_is_whole(text) and _is_whole(posed[-1].text)):
                text = f"{posed.pop().text} {text}"
            posed.append(_Posed(turn, text))
        return posed

    def _restated(self, text: str) -> int | None:
        """The bank's problem of which this is a translation or a paraphrase."""
        technical = self.glossary.stems.intersection(stems(own := wording(text)))
        for place in [] if "matching" in self.without else self._bank.with_figures(text):
            theirs = wording(self._problems[place])
            first, second = embed(MULTILINGUAL_ENCODER, [own, theirs])
            if first @ second > SAME_MEANING and technical <= set(stems(theirs)):
                return place
        return None

    def _latest(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
        """The problems of the last turn that poses any."""
        banked = [_Posed(chat.turn_at(max(m.spans)[0]), self._problems[m.place], m.place) for m in chat.matches]
        posed = list(banked)
        for turn, text, _ in self._statements(chat, scores):
            is_technical = not self.glossary.stems.isdisjoint(stems(wording(text)))
            if not banked and QUANTITY.search(text) or _poses(text) and is_technical:
                posed.append(_Posed(turn, text, self._restated(text)))
            elif banked and turn > banked[-1].turn and self._asks_more(text, banked[-1]):
                posed.append(_Posed(turn, f"{banked[-1].text} {text}"))
        last = max((item.turn for item in posed), default=0)
        return list(dict.fromkeys(item for item in posed if item.turn == last))

    def _asks_more(self, text: str, earlier: _Posed) -> bool:
        """As in "Now find its eigenvalues"."""
        assert earlier.place is not None
        scope = self.course.graph.scope(self._from_bank(earlier.place).concepts)
        return bool(ASKS.search(text) and self.glossary.named(text) - scope - self.glossary.named(earlier.text))

    def _is_unfinished(self, text: str) -> bool:
        """As the first pieces of a problem are."""
        is_open = sum(map(text.count, "([{")) != sum(map(text.count, ")]}")) or text.replace("$$", "").count("$") == 1
        only_gives = GIVES.search(text) and not ASKS.search(text)
        return bool(is_open or only_gives or DANGLES.search(text) or self._bank.goes_on_from(text))

    def _from_bank(self, place: int) -> Problem:
        rows = self.course.problems.iloc[self._bank.copies(place)]
        return Problem(self._problems[place], dict.fromkeys(rows["concepts"].explode(), 1.0), rows["answer"].iloc[0])

    def read(self, conversations: Sequence[Sequence[Message]]) -> list[Reading]:
        chats = list(map(self._chat, conversations))
        scores = iter(
            self._sorter.state_a_problem([c.text[start:end].strip() for c in chats for start, end in c.spans])
        )
        posed = [self._latest(chat, list(islice(scores, len(chat.spans)))) for chat in chats]
        # Each question of a statement is predicted alone, so that an easy one cannot outweigh a hard one.
        questions = {item.text: _questions(item.text) for own in posed for item in own if item.place is None}
        flat = [question for own in questions.values() for question in own]
        predicted = dict(zip(flat, self._predictor.predict(flat) if flat else [], strict=True))

        def problem(item: _Posed) -> Problem:
            if item.place is not None:
                return self._from_bank(item.place)
            scored = (entry for question in questions[item.text] for entry in predicted[question].items())
            return Problem(
                item.text, dict(sorted(scored, key=lambda entry: entry[1])), None, self._is_unfinished(item.text)
            )

        last = [chat.turns[-1] for chat in chats]
        return [
            Reading(list(map(problem, own)), self.course.graph.in_order(self.glossary.named(text)), in_distress)
            for own, text, in_distress in zip(posed, last, self._sorter.in_distress(last), strict=True)
        ]
