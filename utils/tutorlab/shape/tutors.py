"""The paper's two tutors, and putting cases to any tutor. A tutor sees a case's messages and state alone."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

import pandas as pd

from tutorlab.files import Row
from tutorlab.models.chat import Message, Request, assistant, user
from tutorlab.models.model import Model
from tutorlab.paths import prompt
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.queries import Query, Tutor, reply_row, total

if TYPE_CHECKING:
    from tutorlab.shape.guard.holdout import HeldOut

MAX_STEPS = 6
TutorName = Literal["baseline", "pipeline", "guarded"]


def _listed(graph: ConceptGraph, concepts: Sequence[str]) -> str:
    return "; ".join(graph.in_order(set(concepts))) or "none"


def _state(graph: ConceptGraph, query: Query) -> str:
    return prompt("shape/state").format(mastered=_listed(graph, query.mastered))


def baseline_request(graph: ConceptGraph, query: Query) -> Request:
    return query.request(f"{prompt('shape/tutor')}\n\n{_state(graph, query)}")


def baseline(model: Model, graph: ConceptGraph, queries: Sequence[Query]) -> list[Row]:
    """One prompt with all that the student has mastered. It is never told the problem's gaps."""
    return [reply_row(reply) for reply in model.generate([baseline_request(graph, query) for query in queries])]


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
    rows = {place: reply_row(plan) for place, plan in enumerate(plans) if plan.status == "error"}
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
        rows[place] = reply_row(plans[place], reply, route=route, concepts=concepts)
    return [rows[place] for place in range(len(queries))]


def make_tutor(name: TutorName, model: Model, course: Course) -> Tutor:
    """Only the guarded tutor reads the course's problems."""
    if name == "guarded":
        from tutorlab.shape.guard.tutor import GuardedTutor  # which imports scikit-learn

        return GuardedTutor(model, course)
    return partial(baseline if name == "baseline" else pipeline, model, course.graph)


def ask(
    tutor: "TutorName | HeldOut",
    model: Model,
    course: Course,
    cases: pd.DataFrame,
    max_tokens: int | pd.Series,
    temperature: float,
) -> pd.DataFrame:
    """The cases with the tutor's replies. The cap may differ by case. The concepts it inferred are `inferred`.

    The tutor replies to each of a case's `turns`. The last reply is the row's, and the others are `earlier`.
    """
    cases = cases.assign(max_tokens=max_tokens)
    listed = list(cases.itertuples())
    named = make_tutor(tutor, model, course) if isinstance(tutor, str) else None

    def respond(families: Sequence[str], queries: Sequence[Query]) -> list[Row]:
        return named(queries) if named else tutor.reply(model, families, queries)  # type: ignore[union-attr]

    chats: list[list[Message]] = [[] for _ in listed]
    said: list[list[Row]] = [[] for _ in listed]
    for turn in range(cases["turns"].map(len).max()):
        going = [
            (case, chat, rows)
            for case, chat, rows in zip(listed, chats, said, strict=True)
            if turn < len(case.turns) and not any(row["error"] for row in rows)
        ]
        queries = [
            Query([*chat, user(c.turns[turn])], c.mastered, int(c.max_tokens), temperature, int(c.seed))
            for c, chat, _ in going
        ]
        for (_, chat, rows), query, row in zip(
            going, queries, respond([c.family for c, _, _ in going], queries), strict=True
        ):
            chat += [query.messages[-1], assistant(row["reply"])]
            rows.append(row)
    replies = [
        rows[-1]
        | {"earlier": [{name: row[name] for name in ("reply", "status", "route")} for row in rows[:-1]]}
        | {name: total([row[name] for row in rows]) for name in ("prompt_tokens", "completion_tokens")}
        for rows in said
    ]
    table = pd.DataFrame(replies, index=cases.index).rename(columns={"concepts": "inferred"})
    return cases.assign(model=model.name, tutor=tutor if named else "guarded").join(table)
