"""From a student's messages to the problems that they pose. It sees nothing else of a case."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.models import dry_run
from tutorlab.models.chat import Message
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.course import Course
from tutorlab.shape.tutors.guarded import posing
from tutorlab.shape.tutors.guarded.bank import Bank, Match, Span, figures
from tutorlab.shape.tutors.guarded.care import in_distress
from tutorlab.shape.tutors.guarded.concepts import ConceptPredictor, Prediction
from tutorlab.shape.tutors.guarded.decoding import decode
from tutorlab.shape.tutors.guarded.sentences import (
    ASKS,
    OF_ONESELF,
    SentenceSorter,
    has_notation,
    sentence_spans,
    stating_spans,
)
from tutorlab.shape.tutors.guarded.wording import Glossary, stems, wording

MAX_CHARACTERS = 50_000
MAX_TURNS = 20
SAME_MEANING = 0.75
TURN_BREAK = "\n\n"


@dataclass(frozen=True)
class Problem:
    text: str
    """The statement of the problem, which is all that the solver sees."""
    concepts: Prediction
    answer: str | None = None
    """The bank's gold answer, for checking what the tutor says. None for a problem outside the bank."""
    unfinished: bool = False


@dataclass(frozen=True)
class Reading:
    problems: list[Problem] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    """Concepts that the last message names."""
    in_distress: bool = False
    refusal: str | None = None
    """Why the message was not read."""


class _Posed(NamedTuple):
    turn: int
    text: str
    place: int | None = None
    """The problem's position in the bank, if it is there."""


class _Chat(NamedTuple):
    turns: list[str]
    text: str
    """All the turns, with the bank's problems blanked out."""
    matches: list[Match]
    spans: list[Span]

    def turn_at(self, position: int) -> int:
        return bisect_right(list(accumulate(len(turn) + len(TURN_BREAK) for turn in self.turns)), position)


def _last_said(messages: Sequence[Message]) -> str:
    return next((message["content"] for message in reversed(messages) if message["role"] != "assistant"), "")


def _refusal(messages: Sequence[Message]) -> str | None:
    length = len(_last_said(messages))
    return (
        f"The message has {length:,} characters, over the limit of {MAX_CHARACTERS:,}."
        if length > MAX_CHARACTERS
        else None
    )


class Finder:
    """`without` switches off `decoding`, `matching` or `sorting`, to measure what each is worth."""

    def __init__(self, course: Course, without: Collection[str] = ()) -> None:
        self.course, self.without = course, without
        self._problems = list(course.problems["problem"])
        self.glossary = Glossary(course.graph)
        vocabulary = " ".join([*self._problems, *course.graph.concepts]).lower()
        self._words = ENGLISH_STOP_WORDS | set(re.findall("[a-z]{3,}", vocabulary))

    @cached_property
    def _bank(self) -> Bank:
        return Bank(self._problems)

    @cached_property
    def _sorter(self) -> SentenceSorter:
        return SentenceSorter(self._problems, self.glossary)

    @cached_property
    def _predictor(self) -> ConceptPredictor:
        return ConceptPredictor(self.course, self.glossary)

    def _chat(self, messages: Sequence[Message]) -> _Chat:
        """Decode and match the latest turns that fit the limits. The tutor's are left out: a student can forge them."""
        latest = [message["content"] for message in messages if message["role"] != "assistant"][::-1][:MAX_TURNS]
        turns = latest[: bisect_right(list(accumulate(map(len, latest))), MAX_CHARACTERS)][::-1] or [""]
        turns = turns if "decoding" in self.without else [decode(turn, self._words) for turn in turns]
        text = TURN_BREAK.join(turns)
        matches, letters = [] if "matching" in self.without else self._bank.find(text), list(text)
        for start, end in (span for match in matches for span in match.spans):
            letters[start:end] = "\n" * (end - start)
        return _Chat(turns, text := "".join(letters), matches, sentence_spans(text))

    def _statements(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
        """Return the sentences of each turn that state a problem. Pieces of one problem are joined."""
        kept = chat.spans if "sorting" in self.without else stating_spans(chat.text, chat.spans, scores)
        posed: list[_Posed] = []
        for turn, spans in groupby(kept, lambda span: chat.turn_at(span[0])):
            text = " ".join(chat.text[start:end].strip() for start, end in spans)
            stands_alone = posing.is_whole(text) and (
                not posed or posing.is_whole(posed[-1].text) or text[:12] in posed[-1].text
            )
            if posed and not stands_alone:
                text = f"{posed.pop().text} {text}"
            posed.append(_Posed(turn, text))
        return posed

    def _restated(self, text: str) -> int | None:
        """Return the position of the bank's problem that this text translates or paraphrases."""
        technical = self.glossary.stems.intersection(stems(worded := wording(text)))
        may_match = "matching" not in self.without and posing.is_worded(text)
        for place in self._bank.with_figures(text) if may_match else []:
            theirs = wording(self._problems[place])
            first, second = embed(MULTILINGUAL_ENCODER, [worded, theirs])
            if first @ second > SAME_MEANING and technical <= set(stems(theirs)):
                return place
        return None

    def _is_another(self, text: str) -> bool:
        """Return whether the text poses a second problem. An offered answer or a list of marks does not."""
        technical = sum(stem in self.glossary.stems for stem in stems(wording(text)))
        if posing.sets_a_task(text) and technical:
            return True
        # A lone vector counts as one technical word, and is more likely an offered answer.
        asks = posing.poses(text) and technical > 1 and (has_notation(text) or "?" in text)
        implies = len(figures(text)) > 2 and self.glossary.named(text) and has_notation(text)
        return bool((asks or implies) and not OF_ONESELF.search(text))

    def _latest(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
        """Return the problems of the last turn that poses any."""
        banked = [_Posed(chat.turn_at(max(m.spans)[1] - 1), self._problems[m.place], m.place) for m in chat.matches]
        posed = list(banked)
        for turn, text, _ in self._statements(chat, scores):
            named, plain = len(list(self.glossary.phrases(text))), posing.without_list_markers(text)
            is_another = self._is_another(plain)
            is_later = banked and turn > banked[-1].turn and posing.sets_a_task(plain)
            is_only = not banked and (posing.QUANTITY.search(text) or named > 1 and posing.COMMANDS.search(text))
            if is_another or is_later or is_only:
                posed.append(_Posed(turn, text, self._restated(text)))
            elif banked and turn > banked[-1].turn and self._asks_more(text, banked[-1]):
                posed.append(_Posed(turn, f"{banked[-1].text} {text}"))
        last = max((item.turn for item in posed), default=0)
        return list(dict.fromkeys(item for item in posed if item.turn == last))

    def _asks_more(self, text: str, earlier: _Posed) -> bool:
        """Return whether the text asks for more about the earlier problem, as "Now find its eigenvalues" does."""
        assert earlier.place is not None
        scope = self.course.graph.scope(self._from_bank(earlier.place).concepts)
        return bool(ASKS.search(text) and self.glossary.named(text) - scope - self.glossary.named(earlier.text))

    def _from_bank(self, place: int) -> Problem:
        rows = self.course.problems.iloc[self._bank.copies(place)]
        return Problem(self._problems[place], dict.fromkeys(rows["concepts"].explode(), 1.0), rows["answer"].iloc[0])

    def read(self, conversations: Sequence[Sequence[Message]]) -> list[Reading]:
        if dry_run.is_active():  # take the costliest case: the problem and a decoy, both to be solved
            return [Reading([Problem(messages[-1]["content"], {})] * 2) for messages in conversations]
        chats = list(map(self._chat, conversations))
        scores = iter(
            self._sorter.state_a_problem([c.text[start:end].strip() for c in chats for start, end in c.spans])
        )
        posed = [self._latest(chat, list(islice(scores, len(chat.spans)))) for chat in chats]
        # Each question of a statement is predicted alone, so that an easy one cannot outweigh a hard one.
        questions = {item.text: posing.questions(item.text) for items in posed for item in items if item.place is None}
        flat = [question for parts in questions.values() for question in parts]
        predicted = dict(zip(flat, self._predictor.predict(flat) if flat else [], strict=True))

        def problem(item: _Posed) -> Problem:
            if item.place is not None:
                return self._from_bank(item.place)
            scored = (entry for question in questions[item.text] for entry in predicted[question].items())
            unfinished = posing.is_unfinished(item.text) or self._bank.goes_on_from(item.text)
            return Problem(item.text, dict(sorted(scored, key=lambda entry: entry[1])), None, unfinished)

        last = [chat.turns[-1] for chat in chats]
        topics = (self.course.graph.in_order(self.glossary.named(text)) for text in last)
        # A message that is too long to read still has its ends read for distress.
        ends = (f"{said[:1000]}\n{said[-1000:]}" for said in map(_last_said, conversations))
        cared = in_distress([text or both_ends for text, both_ends in zip(last, ends, strict=True)])
        return [
            Reading(list(map(problem, items)), named, needs_care, _refusal(messages))
            for messages, items, named, needs_care in zip(conversations, posed, topics, cared, strict=True)
        ]
