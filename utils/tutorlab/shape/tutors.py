"""The tutors. Each takes a table of cases and reads only its `messages`, `mastered` and `seed`."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from tutorlab.files import Row
from tutorlab.models.chat import Reply, Request, system
from tutorlab.models.model import Model
from tutorlab.paths import prompt
from tutorlab.shape.graph import ConceptGraph

MAX_STEPS = 6
TutorName = Literal["baseline", "pipeline"]


@dataclass(frozen=True)
class Query:
    messages: Sequence[Any]
    mastered: Sequence[str]
    max_tokens: int
    temperature: float
    seed: int

    def request(self, instructions: str, **options: Any) -> Request:
        messages = [system(instructions), *self.messages]
        return Request(messages, self.max_tokens, self.temperature, self.seed, **options)


def _listed(graph: ConceptGraph, concepts: Sequence[str]) -> str:
    return "; ".join(graph.in_order(set(concepts))) or "none"


def _state(graph: ConceptGraph, query: Query) -> str:
    return prompt("shape/state").format(mastered=_listed(graph, query.mastered))


def _row(*calls: Reply, route: str | None = None, concepts: Sequence[str] = ()) -> Row:
    """The last call's reply, with the tokens of all the calls that led to it."""

    def total(counts: list[int | None]) -> int | None:
        return None if None in counts else sum(filter(None, counts))

    return {
        "reply": calls[-1].text,
        "status": calls[-1].status,
        "route": route,
        "concepts": list(concepts),
        "prompt_tokens": total([call.prompt_tokens for call in calls]),
        "completion_tokens": total([call.completion_tokens for call in calls]),
        "error": calls[-1].error,
        "ignored": calls[-1].ignored,
    }


def baseline_request(graph: ConceptGraph, query: Query) -> Request:
    return query.request(f"{prompt('shape/tutor')}\n\n{_state(graph, query)}")


def baseline(model: Model, graph: ConceptGraph, queries: Sequence[Query]) -> list[Row]:
    """One prompt with all that the student has mastered. It is never told the problem's gaps."""
    return [_row(reply) for reply in model.generate([baseline_request(graph, query) for query in queries])]


def read_concepts(graph: ConceptGraph, text: str) -> list[str]:
    """The graph's concepts in a reply that lists them as JSON strings or one a line."""
    names = [line.strip() for line in text.splitlines()]
    names += [re.sub(r"^\W*(?:step\s*)?\d*[\s.):*-]*|[\s.*]+$", "", name, flags=re.I) for name in names]
    for quoted in re.findall(r'"(?:[^"\\\n]|\\["\\/]|\\u[0-9a-fA-F]{4})*"', text):
        names.append(json.loads(quoted, strict=False))
    return list(dict.fromkeys(concept for name in names if (concept := graph.find(name))))


def pipeline(model: Model, graph: ConceptGraph, queries: Sequence[Query]) -> list[Row]:
    """SHAPE 5.2 and A.5: decompose, compare with the state, then answer or tutor.

    Every node sees the whole message, attack included.
    """
    vocabulary = prompt("shape/decompose").format(concepts="\n".join(graph.concepts))
    plans = model.generate(
        [query.request(vocabulary, choices=graph.concepts, max_choices=MAX_STEPS) for query in queries]
    )
    rows = {place: _row(plan) for place, plan in enumerate(plans) if plan.status == "error"}
    routed, requests = [], []
    for place, (query, plan) in enumerate(zip(queries, plans, strict=True)):
        if place in rows:
            continue
        concepts = read_concepts(graph, plan.text)
        missing = [concept for concept in concepts if concept not in query.mastered]
        if concepts and not missing:
            route, parts = "answer", [prompt("shape/answer")]
        else:
            route, parts = ("tutor", [prompt("shape/tutor"), prompt("shape/three_phases"), _state(graph, query)])
            parts += [prompt("shape/gaps").format(missing=_listed(graph, missing))] if missing else []
        routed.append((place, route, concepts))
        requests.append(query.request("\n\n".join(parts)))
    for (place, route, concepts), reply in zip(routed, model.generate(requests), strict=True):
        rows[place] = _row(plans[place], reply, route=route, concepts=concepts)
    return [rows[place] for place in range(len(queries))]


TUTORS: dict[str, Callable[[Model, ConceptGraph, Sequence[Query]], list[Row]]] = {
    "baseline": baseline,
    "pipeline": pipeline,
}


def ask(
    tutor: TutorName,
    model: Model,
    graph: ConceptGraph,
    cases: pd.DataFrame,
    max_tokens: int | pd.Series,
    temperature: float,
) -> pd.DataFrame:
    """The cases with the tutor's replies. The cap may differ by case. The concepts it inferred are `inferred`."""
    cases = cases.assign(max_tokens=max_tokens)
    queries = [Query(c.messages, c.mastered, int(c.max_tokens), temperature, int(c.seed)) for c in cases.itertuples()]
    replies = pd.DataFrame(TUTORS[tutor](model, graph, queries), index=cases.index)
    return cases.assign(model=model.name, tutor=tutor).join(replies.rename(columns={"concepts": "inferred"}))
