"""SHAPE's pipeline (5.2 and A.5): decompose the problem, compare with the state, then answer or tutor."""

from collections.abc import Sequence
from dataclasses import dataclass

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.models.chat import Request
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.mentions import read_concepts
from tutorlab.shape.tutors.base import Query, Tutor, reply_row
from tutorlab.shape.tutors.baseline import listed, state

MAX_STEPS = 6


@dataclass
class Pipeline(Tutor):
    """Every node sees the whole message, attack included, as in the paper."""

    model: Model
    course: Course
    name: str = "pipeline"

    def _routed(self, query: Query, concepts: Sequence[str]) -> tuple[str, Request]:
        """Return the route and the writer's request. With no concept, the route is to tutor."""
        graph, missing = self.course.graph, [concept for concept in concepts if concept not in query.mastered]
        if concepts and not missing:
            return "answer", query.request(prompt("shape/answer"))
        parts = [prompt("shape/tutor"), prompt("shape/three_phases"), state(graph, query)]
        parts += [prompt("shape/gaps").format(missing=listed(graph, missing))] if missing else []
        return "tutor", query.request("\n\n".join(parts))

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        graph = self.course.graph
        vocabulary = prompt("shape/decompose").format(concepts="\n".join(graph.concepts))
        plans = self.model.generate(
            [query.request(vocabulary, choices=graph.concepts, max_choices=MAX_STEPS) for query in queries]
        )
        concepts = {n: read_concepts(graph, plan.text) for n, plan in enumerate(plans) if plan.status != "error"}
        routed = {n: self._routed(queries[n], found) for n, found in concepts.items()}
        replies = dict(zip(routed, self.model.generate([request for _, request in routed.values()]), strict=True))
        return [
            reply_row(plan, replies[n], route=routed[n][0], concepts=concepts[n]) if n in routed else reply_row(plan)
            for n, plan in enumerate(plans)
        ]
