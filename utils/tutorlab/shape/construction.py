"""From problems that have only a text and an answer to labelled ones (SHAPE 4.3 and A.1)."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tutorlab.io.files import digest
from tutorlab.io.paths import prompt
from tutorlab.io.progress import warn
from tutorlab.judging.answers import is_checkable, read_answer
from tutorlab.judging.text import sentences
from tutorlab.models import Model, ModelSpec, Reply, Request, dry_run, load_model
from tutorlab.models.chat import CHOICE_TOKENS, system, user
from tutorlab.models.encoders import embed
from tutorlab.profiles import NEAREST, Construction
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import read_concepts
from tutorlab.shape.tutors.pipeline import MAX_STEPS

NUMBERED = re.compile(r"^[\s#*]*(?:step\s*\d+\W*|\d+[.)]\s+)", re.I | re.M)
STEP_CHARACTERS = 300
STEP_COLUMNS = ["id", "problem_id", "problem", "step", "status"]


def split_steps(solution: str) -> list[str]:
    """Return a solution's numbered steps, or else its sentences."""
    parts = NUMBERED.split(solution)[1:] or sentences(solution)
    steps = [" ".join(part.split())[:STEP_CHARACTERS] for part in parts if re.search(r"[^\W\d]{2}", part)]
    return list(dict.fromkeys(steps))[:MAX_STEPS]


@dry_run.role("solver")
def write_solutions(model: Model, problems: pd.DataFrame, max_tokens: int) -> pd.DataFrame:
    """Return a row for each step. A problem whose solution failed or is empty has one row, with no `step`."""
    instructions = system(prompt("construction/solution"))
    asked = [f"Problem: {row.problem}\nIts answer: {row.answer}" for row in problems.itertuples()]
    replies = model.generate([Request([instructions, user(text)], max_tokens) for text in asked])
    rows = [
        ("s" + digest([row.id, row.problem, step])[:12], row.id, row.problem, step, reply.status)
        for row, reply in zip(problems.itertuples(), replies, strict=True)
        for step in split_steps(reply.text) or [""]
    ]
    return pd.DataFrame(rows, columns=STEP_COLUMNS)


def nearest_concepts(graph: ConceptGraph, steps: pd.DataFrame, encoder: str, count: int) -> list[list[str]]:
    """Return, for each step, the concepts whose names and descriptions are nearest to it and to its problem."""
    described = embed(encoder, [f"{c.replace('_', ' ')}. {graph.description(c)}" for c in graph.concepts])
    queries = embed(encoder, list(steps["step"])) + embed(encoder, list(steps["problem"]))
    return [[graph.concepts[i] for i in np.argsort(-(described @ query), kind="stable")[:count]] for query in queries]


@dry_run.role("annotator")
def _chosen(model: Model, graph: ConceptGraph, steps: pd.DataFrame, options: Sequence[list[str]]) -> list[Reply]:
    requests = []
    for step, names in zip(steps.itertuples(), options, strict=True):
        listed = "\n".join(graph.in_order(names))
        messages = [
            system(f"{prompt('construction/concept')}\n\n{listed}"),
            user(f"{step.problem}\n\nStep: {step.step}"),
        ]
        requests.append(Request(messages, CHOICE_TOKENS, choices=graph.in_order(names)))
    return model.generate(requests)


def annotate(problems: pd.DataFrame, graph: ConceptGraph, settings: Construction, solver: ModelSpec) -> pd.DataFrame:
    """Return the steps of the solver's solutions, with the concept that the `first` and `second` annotator give."""
    steps = write_solutions(load_model(solver), problems, settings.max_tokens)
    written = steps[steps["step"] != ""]
    ranked = nearest_concepts(graph, written, settings.encoder, settings.shortlist or len(graph.concepts))
    opinions: dict[str, list[str | None]] = {}
    for name, spec in zip(("first", "second"), settings.annotators_with(solver), strict=True):
        is_model = spec != NEAREST
        replies = _chosen(load_model(spec), graph, written, ranked) if is_model else [Reply(r[0]) for r in ranked]
        opinions[name] = [next(iter(read_concepts(graph, reply.text)), None) for reply in replies]
        if failed := {place: reply.error for place, reply in zip(written.index, replies, strict=True) if reply.error}:
            steps.loc[list(failed), "status"] = "error"
            warn(f"{len(failed):,} of {len(replies):,} calls to {spec.name} failed: {next(iter(failed.values()))}")
    annotated = steps.join(pd.DataFrame(opinions, written.index, dtype=object))
    return annotated.astype(object).where(annotated.notna(), None)


def concept_sets(steps: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Return, by problem, the concepts that these columns name for any of its steps."""
    named = steps.melt("problem_id", list(columns)).groupby("problem_id", sort=False)["value"]
    return named.agg(lambda concepts: list(dict.fromkeys(concepts.dropna())))


@dry_run.role("solver")
def solve_rates(model: Model, problems: pd.DataFrame, samples: int, max_tokens: int) -> pd.DataFrame:
    """Add the share of sampled replies that are right. It is blank where the answer is prose, or a call failed."""
    checkable = pd.Series(map(is_checkable, problems["answer"], problems["problem"]), problems.index, bool)
    tries = [(row, seed) for row in problems[checkable].itertuples() for seed in range(samples)]
    instructions = system(prompt("construction/solve"))
    replies = model.generate([Request([instructions, user(row.problem)], max_tokens, 1.0, seed) for row, seed in tries])
    right = [
        np.nan if reply.error else bool(read_answer(row.problem, row.answer, reply.text, reply.status == "ok").correct)
        for (row, _), reply in zip(tries, replies, strict=True)
    ]
    rates = pd.Series(np.reshape(right, (-1, samples)).mean(1), problems.index[checkable])
    rated = problems.assign(checkable=checkable, solve_rate=rates)
    return rated.assign(status=np.where(checkable & rated["solve_rate"].isna(), "error", "ok"))


def annotation_outcomes(steps: pd.DataFrame, problems: pd.DataFrame) -> pd.DataFrame:
    """Precision counts each concept that was named; recall, each that the problem's given labels have."""
    steps = steps.assign(agreed=steps["first"].where(steps["first"] == steps["second"]))
    ways = {"first": ["first"], "second": ["second"], "both agree": ["agreed"], "either": ["first", "second"]}
    rows = []
    for way, columns in ways.items():
        named = concept_sets(steps, columns)
        for problem in problems.itertuples():
            found, given = named[problem.id], set(problem.concepts)
            rows += [(way, "precision", concept in given, problem.family) for concept in found]
            rows += [(way, "recall", concept in found, problem.family) for concept in given]
    outcomes = pd.DataFrame(rows, columns=["annotator", "metric", "passed", "cluster"])
    return outcomes.assign(criteria="", judge="none needed", language="en", unknown=False)
