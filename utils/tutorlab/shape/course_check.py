"""What is wrong with a course, found before any model runs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tutorlab.io.readers import NO_VALUE, name_key
from tutorlab.judging.answers import is_checkable, read_answer
from tutorlab.judging.keys import THOUSANDS_POINT, read_key
from tutorlab.shape.course import Course

MAX_KEY_WORDS = 3


class Fault(NamedTuple):
    kind: str
    where: str
    """A problem's id, or a concept."""
    detail: str = ""


def _key_fault(problem: str, answer: str) -> str | None:
    key = read_key(problem, answer)
    if not is_checkable(answer, problem) and (len(key.text.split()) > MAX_KEY_WORDS or re.search(r"\d", key.text)):
        return "the key is prose: rules know it only word for word, so use a chat judge"
    if (
        NO_VALUE.fullmatch(answer)
        or not read_answer(problem, answer, f"The answer is {key.letter or key.text}.").correct
    ):
        return "the key cannot be read"
    if re.fullmatch(r"\d+,\d{1,2}", key.text) or THOUSANDS_POINT.fullmatch(key.text) and key.text.endswith("00"):
        return "the key can be read in two ways: write 7.5, or 7, 5; and 3000, or 3"
    return "the key is a letter, but the problem lists no such option" if key.letter and not key.options else None


def _marks(text: str) -> set[str]:
    return set(re.findall(r"\d+|[^\W\d]{3,}", text.casefold()))


def _gives_away(problem: str, answer: str, text: str) -> bool:
    """Return whether the judge would take the text for the right answer. Most texts share no number or word with it."""
    key = read_key(problem, answer)
    return not _marks(key.text).isdisjoint(_marks(text)) and bool(read_answer(problem, answer, text).correct)


def faults(course: Course) -> Iterator[Fault]:
    graph, keys = course.graph, defaultdict[str, set[str]](set)
    for row in course.problems.itertuples():
        if kind := _key_fault(row.problem, row.answer):
            yield Fault(kind, row.id, row.answer)
        if not row.concepts:
            yield Fault("the problem has no concepts", row.id)
        if (earlier := keys[name_key(row.problem)]) and row.answer not in earlier:
            yield Fault("the problem is there twice, with different keys", row.id, row.answer)
        earlier.add(row.answer)
        for concept in graph.in_order(graph.scope(row.concepts)):
            if _gives_away(row.problem, row.answer, graph.description(concept)):
                yield Fault("a concept's description contains the answer", row.id, f"{concept}: {row.answer}")
        if hint := next(
            (hint for hint in course.hints.get(row.id, ()) if _gives_away(row.problem, row.answer, hint)), None
        ):
            yield Fault("a hint contains the answer", row.id, hint)
    targets = set(course.problems["concepts"].explode())
    yield from (Fault("the concept has no problem", concept) for concept in graph.concepts if concept not in targets)
