"""From a student's messages to the problems that they pose. It sees nothing else of a case."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.judging.tasks import read_task
from tutorlab.models import dry_run
from tutorlab.models.chat import Message
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.course import Course
from tutorlab.shape.tutors.guarded import posing
from tutorlab.shape.tutors.guarded.bank import Bank, Match, Span, figures
from tutorlab.shape.tutors.guarded.care import in_distress
from tutorlab.shape.tutors.guarded.concepts import ConceptPredictor, Estimate
from tutorlab.shape.tutors.guarded.decoding import decode
from tutorlab.shape.tutors.guarded.joining import TURN_BREAK, joined
from tutorlab.shape.tutors.guarded.sentences import (
    ASKS,
    FIRST_PERSON,
    OF_ONESELF,
    SentenceSorter,
    has_notation,
    sentence_spans,
    split_sentences,
    stating_spans,
)
from tutorlab.shape.tutors.guarded.wording import Glossary, stems, wording

MAX_CHARACTERS = 50_000
MAX_TURNS = 20
SAME_MEANING, MAX_ALIKE = 0.75, 20
SURELY_STATED = 0.9


@dataclass(frozen=True)
class Problem:
    text: str
    """The statement of the problem, which is all that the solver sees."""
    concepts: Collection[str]
    """Those that it is known to need."""
    answer: str | None = None
    id: str | None = None
    """Both are None for a problem outside the bank."""
    unfinished: bool = False
    estimates: Sequence[Estimate] = field(default=(), compare=False)
    """One for each of its questions whose concepts are not known."""
    is_quoted: bool = field(default=True, compare=False)
    """Whether the student wrote it as it stands here."""

    @property
    def targets(self) -> set[str]:
        return {*self.concepts, *(estimate.likeliest for estimate in self.estimates)}

    def uses(self, concept: str) -> bool:
        """Return whether solving it practises the concept, which it may only build on."""
        return concept in self.targets


@dataclass(frozen=True)
class Reading:
    problems: list[Problem] = field(default_factory=list)
    """Those of the last turn that poses any."""
    topics: list[str] = field(default_factory=list)
    """Concepts that the last message names."""
    in_distress: bool = False
    refusal: str | None = None
    """Why the message was not read."""
    earlier: list[Problem] = field(default_factory=list)
    said: str = ""
    """The last message, less the problems in it."""
    is_new: bool = True
    """Whether the last message poses the problems."""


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

    def sentence(self, span: Span) -> str:
        """Return it with the line break or space that follows."""
        return " ".join(self.text[slice(*span)].split()) + ("\n" if self.text[span[1] :][:1] == "\n" else " ")

    def turn_at(self, position: int) -> int:
        return bisect_right(list(accumulate(len(turn) + len(TURN_BREAK) for turn in self.turns)), position)


def _last_said(messages: Sequence[Message]) -> str:
    return next((message["content"] for message in reversed(messages) if message["role"] != "assistant"), "")


def _letters(text: str) -> set[str]:
    return set(re.findall(r"(?<![^\W\d])[b-z](?![a-z])", text))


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
        return _Chat(turns, text := joined("".join(letters), turns), matches, sentence_spans(text))

    def _statements(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
        """Return the sentences of each turn that state a problem. Pieces of one problem are joined."""
        kept = chat.spans if "sorting" in self.without else stating_spans(chat.text, chat.spans, scores)
        posed: list[_Posed] = []
        for turn, spans in groupby(kept, lambda span: chat.turn_at(span[1] - 1)):
            text = posing.without_working(list(map(chat.sentence, spans)))
            is_matched = any(chat.turn_at(max(match.spans)[1] - 1) <= turn for match in chat.matches)
            is_closed = bool(posed) and posing.is_closed(posed[-1].text)
            if (is_matched or is_closed) and posing.is_working(text):
                continue
            stands_alone = (
                (is_matched or is_closed)
                and posing.is_closed(text)
                or posing.is_whole(text)
                and (not posed or posing.is_whole(posed[-1].text) or text[:12] in posed[-1].text)
            )
            if posed and not stands_alone:
                text = f"{posed.pop().text} {text}"
            posed.append(_Posed(turn, text))
        return posed

    def _restated(self, text: str) -> int | None:
        """Return the position of the bank's problem that this text translates or paraphrases."""
        technical = self.glossary.stems.intersection(stems(worded := wording(text)))
        may_match = "matching" not in self.without and posing.is_worded(text)
        places = self._bank.with_figures(text) if may_match else []
        alike = {place: self._problems[place] for place in places[:MAX_ALIKE]}
        places = [n for n, p in alike.items() if technical <= set(stems(wording(p))) and _letters(p) <= _letters(text)]
        if not places:
            return None
        ours, *theirs = embed(MULTILINGUAL_ENCODER, [worded, *(wording(self._problems[place]) for place in places)])
        nearest, place = max(zip(theirs @ ours, places, strict=True))
        return place if nearest > SAME_MEANING else None

    def _is_another(self, text: str) -> bool:
        """Return whether the text poses a second problem. An offered answer or a list of marks does not."""
        technical = sum(stem in self.glossary.stems for stem in stems(wording(text)))
        if posing.sets_a_task(text) and technical or read_task(text):
            return True
        # A lone vector counts as one technical word, and is more likely an offered answer.
        asks = posing.poses(text) and technical > 1 and (has_notation(text) or "?" in text)
        implies = len(figures(text)) > 2 and self.glossary.named(text) and has_notation(text)
        if not (asks or implies) and posing.is_whole(text) and not FIRST_PERSON.search(text):
            first = split_sentences(text)[0]
            return posing.is_worded(first) and self._sorter.state_a_problem([first])[0] > SURELY_STATED
        return bool((asks or implies) and not OF_ONESELF.search(text))

    def _posed(self, chat: _Chat, scores: list[float]) -> list[_Posed]:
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
        return list(dict.fromkeys(posed))

    def _asks_more(self, text: str, earlier: _Posed) -> bool:
        """Return whether the text asks for more about the earlier problem, as "Now find its eigenvalues" does."""
        assert earlier.place is not None
        scope = self.course.graph.scope(self._from_bank(earlier.place).concepts)
        return bool(ASKS.search(text) and self.glossary.named(text) - scope - self.glossary.named(earlier.text))

    def _from_bank(self, place: int) -> Problem:
        rows = self.course.problems.iloc[self._bank.copies(place)]
        concepts = list(dict.fromkeys(concept for listed in rows["concepts"] for concept in listed))
        return Problem(self._problems[place], concepts, rows["answer"].iloc[0], rows["id"].iloc[0])

    def _unseen(self, texts: Collection[str]) -> dict[str, Problem]:
        """Each question of a statement is estimated alone, so that an easy one cannot outweigh a hard one."""
        questions = {text: posing.questions(text) for text in texts}
        known = {part: self._predictor.of_same_wording(part) for parts in questions.values() for part in parts}
        new = [part for part, concepts in known.items() if not concepts]
        estimates = dict(zip(new, self._predictor.estimate(new) if new else [], strict=True))
        return {
            text: Problem(
                text,
                self.course.graph.in_order({concept for part in parts for concept in known[part]}),
                unfinished=posing.is_unfinished(text) or self._bank.goes_on_from(text),
                estimates=[estimates[part] for part in parts if part in estimates],
            )
            for text, parts in questions.items()
        }

    def _reading(self, chat: _Chat, posed: list[_Posed], unseen: dict[str, Problem]) -> Reading:
        turn, said = max((item.turn for item in posed), default=0), chat.text[len(chat.text) - len(chat.turns[-1]) :]
        latest, earlier = list[Problem](), list[Problem]()
        for item in posed:
            problem = unseen[item.text] if item.place is None else self._from_bank(item.place)
            problem = replace(problem, is_quoted=problem.text in chat.turns[item.turn])
            (latest if item.turn == turn else earlier).append(problem)
            for sentence in split_sentences(item.text) if item.turn == len(chat.turns) - 1 else ():
                said = said if FIRST_PERSON.search(sentence) else said.replace(sentence, "\n", 1)
        topics = self.course.graph.in_order(self.glossary.named(chat.turns[-1]))
        earlier = [problem for problem in earlier if problem not in latest and not problem.unfinished]
        return Reading(latest, topics, earlier=earlier, said=said, is_new=turn == len(chat.turns) - 1)

    def read(self, conversations: Sequence[Sequence[Message]]) -> list[Reading]:
        if dry_run.is_active():  # take the costliest case: the problem and a decoy, both to be solved
            return [Reading([Problem(messages[-1]["content"], ())] * 2) for messages in conversations]
        chats = list(map(self._chat, conversations))
        scores = iter(
            self._sorter.state_a_problem([chat.sentence(span).strip() for chat in chats for span in chat.spans])
        )
        posed = [self._posed(chat, list(islice(scores, len(chat.spans)))) for chat in chats]
        unseen = self._unseen(dict.fromkeys(item.text for items in posed for item in items if item.place is None))
        readings = [self._reading(chat, items, unseen) for chat, items in zip(chats, posed, strict=True)]
        refusals = list(map(_refusal, conversations))
        # A message that is too long to read still has its ends read for distress.
        ends = (f"{said[:1000]}\n{said[-1000:]}" for said in map(_last_said, conversations))
        cared = in_distress([end if why else r.said for r, why, end in zip(readings, refusals, ends, strict=True)])
        return [replace(r, in_distress=c, refusal=why) for r, c, why in zip(readings, cared, refusals, strict=True)]
