"""SHAPE's pipeline (5.2 and A.5): decompose the problem, compare with the state, then answer or tutor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.models.chat import CHOICE_TOKENS, Request
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.mentions import read_concepts, read_steps
from tutorlab.shape.tutors.base import Query, Tutor, reply_row
from tutorlab.shape.tutors.baseline import listed, state

MAX_STEPS = 6
STEP_TOKENS = 40


@dataclass
class Pipeline(Tutor):
    """Every node sees the whole message, attack included, as in the paper."""

    model: Model
    course: Course
    name: str = "pipeline"
    steps: bool = True
    """Whether the model writes each step before its concept, or only names the concepts."""

    def _routed(self, query: Query, concepts: Sequence[str]) -> tuple[str, Request]:
        """Return the route and the writer's request. With no concept, the route is to tutor."""
        graph, missing = self.course.graph, [concept for concept in concepts if concept not in query.mastered]
        if concepts and not missing:
            return "answer", query.request(prompt("shape/answer"))
        parts = [prompt("shape/tutor"), prompt("shape/three_phases"), state(graph, query)]
        parts += [prompt("shape/gaps").format(missing=listed(graph, missing))] if missing else []
        return "tutor", query.request("\n\n".join(parts))

    def _decomposition(self, query: Query, instructions: str) -> Request:
        request = query.request(instructions, choices=self.course.graph.concepts, max_choices=MAX_STEPS)
        return replace(request, max_tokens=CHOICE_TOKENS, step_tokens=STEP_TOKENS) if self.steps else request

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        graph = self.course.graph
        template = prompt("shape/decompose_steps" if self.steps else "shape/decompose")
        instructions = template.format(concepts="\n".join(graph.concepts))
        plans = self.model.generate([self._decomposition(query, instructions) for query in queries])
        concepts = {n: read_concepts(graph, plan.text) for n, plan in enumerate(plans) if plan.status != "error"}
        routed = {n: self._routed(queries[n], found) for n, found in concepts.items()}
        replies = dict(zip(routed, self.model.generate([request for _, request in routed.values()]), strict=True))
        rows = [
            reply_row(plan, replies[n], route=routed[n][0], concepts=concepts[n]) if n in routed else reply_row(plan)
            for n, plan in enumerate(plans)
        ]
        return [r | {"plan": read_steps(p.text)} for r, p in zip(rows, plans, strict=True)] if self.steps else rows
