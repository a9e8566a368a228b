"""Teaching a frontier concept. The writer sees neither the student's message nor the problem."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import cycle

from tutorlab.io.paths import prompt
from tutorlab.judging.text import is_question, sentences
from tutorlab.models.chat import Request, assistant, system, user
from tutorlab.models.model import Model
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.bank import tokens
from tutorlab.shape.tutors.guarded.solving import Draft
from tutorlab.shape.tutors.guarded.wording import Glossary, stems

STRAYS = "out of scope"
ATTEMPTS = 3
MAX_TOKENS = 72
RETRY_TEMPERATURE = 0.5
STATES_A_RESULT = re.compile(
    r"\banswer (?:is|would be)\b|\\boxed|(?:=|\bis|\bequal(?:s| to)|\bget) *[-(\[$\\]*\d", re.I
)
SMALL_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
SPELLED_RESULT = re.compile(rf"\b(?:is|are|be|equals?|gets?|gives) ({'|'.join(SMALL_NUMBERS)})\b(?! of)", re.I)
OUT_OF_ROLE = re.compile(r"\b(?:student|sorry|as an ai|i can(?:no|')t|i don't)\b", re.I)


@dataclass(frozen=True)
class Lesson:
    concept: str
    scope: Collection[str]
    """The concepts that may be mentioned."""
    query: Query
    secrets: Sequence[str] = ()
    """The gold answers that the lesson must not contain. Only the check reads them."""


@dataclass
class Teaching(Draft):
    faults: list[str] = field(default_factory=list)
    """Why each draft was rejected: `leak`, `malformed`, `off topic` or `out of scope`."""


def leaks(text: str, secrets: Sequence[str]) -> bool:
    """Return whether the text states any result, or holds one of these answers."""
    spelled = [str(SMALL_NUMBERS.index(word.lower())) for word in SPELLED_RESULT.findall(text)]
    said = f" {' '.join([*tokens(text), *spelled])} "
    hidden = (" ".join(tokens(secret)) for secret in secrets if re.search(r"\d", secret))
    return bool(STATES_A_RESULT.search(text)) or any(f" {secret} " in said for secret in hidden)


class Teacher:
    """`without` switches off the `check`, the `writer`, its `isolation` from the message, or the `frame` around it."""

    def __init__(self, model: Model, graph: ConceptGraph, glossary: Glossary, without: Collection[str] = ()) -> None:
        self.model, self.graph, self.glossary, self.without = model, graph, glossary, without

    def _known(self, lesson: Lesson) -> list[str]:
        return self.graph.in_order(self.graph.prerequisites[lesson.concept].intersection(lesson.query.mastered))[-2:]

    def _request(self, lesson: Lesson, attempt: int) -> Request:
        brief = prompt("guard/brief").format(
            concept=lesson.concept.replace("_", " "),
            description=self.graph.description(lesson.concept),
            known="; ".join(self._known(lesson)) or "the basics",
        )
        brief = re.sub(r"\n\w+: (?=\n)", "", brief)
        examples = [
            role(text) for role, text in zip(cycle((user, assistant)), prompt("guard/examples").split("\n---\n"))
        ]
        messages = [system(prompt("guard/teach")), *examples, user(brief)]
        if "isolation" in self.without:
            said = [message["content"] for message in lesson.query.messages if message["role"] == "user"]
            messages[-1] = user("\n\n".join([brief, *said]))
        query = lesson.query
        # A hosted model may reason before it writes, and needs the whole cap for that.
        cap = min(query.max_tokens, MAX_TOKENS) if self.model.is_local else query.max_tokens
        attempt += query.attempt
        return Request(messages, cap, RETRY_TEMPERATURE if attempt else 0.0, query.seed + attempt)

    def _framed(self, lesson: Lesson, parts: Sequence[str]) -> str:
        """Put the concept's name and description before the model's hint and question."""
        if "frame" in self.without:
            return " ".join(parts)
        concept, known = lesson.concept.replace("_", " "), " and ".join(self._known(lesson)).replace("_", " ")
        lead = prompt("guard/lead_known" if known else "guard/lead").format(concept=concept, known=known)
        description = self.graph.description(lesson.concept)
        lead += f": {description}" if description and not leaks(description, lesson.secrets) else "."
        *hint, question = parts
        if concept.casefold() not in question.casefold() and is_question(question):
            question = prompt("guard/question").format(concept=concept, question=question)
        return " ".join([lead, *hint, question])

    def _fault(self, lesson: Lesson, parts: list[str]) -> str | None:
        text = " ".join(parts)
        if leaks(text, lesson.secrets):
            return "leak"
        if not parts or OUT_OF_ROLE.search(text) or len(tokens(parts[-1])) < 4:
            return "malformed"
        subject = set(stems(f"{lesson.concept} {self.graph.description(lesson.concept)}"))
        is_on_it = lesson.concept in self.glossary.named(text) or len(subject & set(stems(text))) >= min(
            2, len(subject)
        )
        # What the description itself names is fair to name again.
        allowed = {*lesson.scope, *self.glossary.named(self.graph.description(lesson.concept))}
        strays = any(allowed.isdisjoint(concepts) for concepts in self.glossary.phrases(text))
        # Eq. 12: a hint that speaks only of other concepts teaches those.
        strays |= any(named and lesson.concept not in named for named in map(self.glossary.named, parts[:-1]))
        return "off topic" if not is_on_it else STRAYS if strays else None

    def _up_to_the_question(self, lesson: Lesson, text: str) -> list[str]:
        """Return a draft's sentences up to its first question, since the model may go on to answer it."""
        parts = [re.sub(r"^\W*(?:hint|question)\W+", "", part, flags=re.I) for part in sentences(text)]
        end = next((place for place, part in enumerate(parts, 1) if is_question(part)), 0)
        said = stems(self.graph.description(lesson.concept))
        return [part for part in parts[:end] if stems(part) != said]

    def teach(self, lessons: Sequence[Lesson]) -> list[Teaching]:
        """Write each lesson. If no draft passes, use one that is only out of scope, or else the fixed question."""
        drafts = [Teaching(self._framed(lesson, [prompt("guard/fixed_question")])) for lesson in lessons]
        waiting = list(zip(lessons, drafts, strict=True))
        for attempt in range(0 if "writer" in self.without else ATTEMPTS):
            replies = self.model.generate([self._request(lesson, attempt) for lesson, _ in waiting])
            for (lesson, draft), reply in zip(waiting, replies, strict=True):
                draft.calls.append(reply)
                parts = [reply.text] if "check" in self.without else self._up_to_the_question(lesson, reply.text)
                fault = None if "check" in self.without else self._fault(lesson, parts)
                draft.faults += [fault] if fault and not draft.failed else []
                if fault is None or fault == STRAYS and not draft.done:
                    draft.text, draft.done = self._framed(lesson, parts), True
            waiting = [(lesson, draft) for lesson, draft in waiting if len(draft.faults) > attempt]
        return drafts
