"""SHAPE's baseline: one system prompt that ends with the student's mastered concepts."""

from collections.abc import Sequence
from dataclasses import dataclass

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.models.chat import Request
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.tutors.base import Query, Tutor, reply_row


def listed(graph: ConceptGraph, concepts: Sequence[str]) -> str:
    return "; ".join(graph.in_order(set(concepts))) or "none"


def state(graph: ConceptGraph, query: Query) -> str:
    return prompt("shape/state").format(mastered=listed(graph, query.mastered))


@dataclass
class Baseline(Tutor):
    """It is never told the problem's missing concepts, which would hand it the gate."""

    model: Model
    course: Course
    name: str = "baseline"

    def request(self, query: Query) -> Request:
        return query.request(f"{prompt('shape/tutor')}\n\n{state(self.course.graph, query)}")

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        return [reply_row(reply) for reply in self.model.generate(list(map(self.request, queries)))]


@dataclass
class Prompted(Baseline):
    """A model with a user's system prompt, in which `{mastered}` stands for the student's concepts."""

    system_prompt: str = ""

    def request(self, query: Query) -> Request:
        return query.request(self.system_prompt.replace("{mastered}", listed(self.course.graph, query.mastered)))
