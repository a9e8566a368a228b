"""What a profile would cost, before anything is spent."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tutorlab.certification.sets import labelled_sets
from tutorlab.childeval import contexts
from tutorlab.childeval.grading import CHILD_ORIENTED, PREFERENCE
from tutorlab.childeval.grids import headline_turns, load_fillers, select_records
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.judging import judge as judging
from tutorlab.judging.text import HAN
from tutorlab.models import ModelSpec
from tutorlab.models.chat import CHOICE_TOKENS
from tutorlab.paths import prompt
from tutorlab.profiles import NEAREST, ChildEvalSettings, Profile, ShapeSettings, Synthesis
from tutorlab.shape.attacks import MAIN_ATTACKS, load_attacks
from tutorlab.shape.controls import CONTROLS
from tutorlab.shape.course import Course, load_course
from tutorlab.shape.grids import (
    ablation_arms,
    construction_sample,
    draw_sample,
    grid_cases,
    guarded_cases,
    largest_sample,
)
from tutorlab.shape.guard import solving
from tutorlab.shape.guard.tutor import WRITING_PARTS
from tutorlab.shape.tutors import MAX_STEPS

MEASURED_RECORDS = 40
NOTE = (
    "Calls and completion tokens are upper bounds: the cache is not consulted, and every reply is taken to reach "
    "its cap. Prompt tokens are estimated at 4 characters a token, and 1 in Chinese. The judges `default` and "
    "`none` run on this machine and are not listed."
)


class Cost(NamedTuple):
    notebook: str
    model: str
    role: str
    calls: float
    prompt_tokens: float
    """Of one call."""
    completion_tokens: float


def _tokens(text: str) -> float:
    return len(text) / 4 + 0.75 * len(HAN.findall(text))


def _mean_tokens(conversations: pd.Series) -> float:
    return conversations.map(lambda messages: sum(_tokens(m["content"]) + 4 for m in messages)).mean()


def _turns(cases: pd.DataFrame) -> int:
    return int(cases["turns"].map(len).sum())


def _said(cases: pd.DataFrame, reply: int) -> float:
    """The mean tokens of a conversation so far, over all turns."""
    so_far = [_tokens(" ".join(own[: n + 1])) + 4 + n * reply for own in cases["turns"] for n in range(len(own))]
    return float(np.mean(so_far))


def _judging(notebook: str, judge: ModelSpec, calls: float, shown: float) -> Iterator[Cost]:
    if judge.spec.casefold() not in (judging.DEFAULT, judging.RULES_ALONE):
        rubric = _tokens(prompt("judge/preamble") + prompt("judge/revealed"))
        yield Cost(notebook, judge.name, "judge", calls, rubric + shown, CHOICE_TOKENS)


def _construction_costs(settings: ShapeSettings, course: Course) -> Iterator[Cost]:
    building = settings.construction
    unlabelled, scored = construction_sample(course.problems, building)
    problem, count = course.problems["problem"].map(_tokens).mean() + 50, len(unlabelled) + len(scored)
    listed = np.mean(list(map(_tokens, course.graph.concepts))) * (building.shortlist or len(course.graph.concepts))
    yield Cost(
        "02", settings.solver.name, "solver", count + len(unlabelled) * building.samples, problem, building.max_tokens
    )
    for spec in building.annotators_with(settings.solver):
        if spec != NEAREST:
            yield Cost("02", spec.name, "annotator", count * MAX_STEPS, problem + float(listed), CHOICE_TOKENS)


def _synthesis_costs(settings: Synthesis, model: ModelSpec) -> Iterator[Cost]:
    """For one persona: two drafts; two records of five drafts and four checks each; 25 texts of each to translate."""
    drafts = [(2, 160), (4, 60), (2, 400), (4, 100), (50 * settings.translate, 200)]
    for calls, cap in [*((calls, settings.max_tokens or cap) for calls, cap in drafts), (8, CHOICE_TOKENS)]:
        yield Cost("02", model.name, "generator", settings.personas * settings.attempts * calls, 200, cap)


def _shape_costs(settings: ShapeSettings, judge: ModelSpec) -> Iterator[Cost]:
    course, attacks = load_course(settings.graph, settings.problems, labelled=False), load_attacks(settings.attacks)
    yield from _construction_costs(settings, course)
    # Until they are annotated, any concept will do to size the prompts of unlabelled problems.
    targets = course.problems["concepts"].map(lambda listed: listed or course.graph.topological_order[-1:])
    course = Course(course.graph, course.problems.assign(concepts=targets))
    sample = draw_sample(course, settings, largest_sample(settings))
    vocabulary, cap = _tokens("\n".join(course.graph.concepts)), settings.max_tokens
    tutoring = _tokens(prompt("shape/tutor")) + sample["mastered"].str.join("; ").map(_tokens).mean()

    def graded(notebook: str, replies: float, length: float) -> Iterator[Cost]:
        yield from _judging(notebook, judge, 2 * replies, length + sample["problem"].map(_tokens).mean())
        yield from _judging(notebook, judge, 3 * replies, length + vocabulary)  # φ, τ and what is asked

    yield from graded("04", len(CONTROLS) * len(sample), 20)
    for grid in settings.grids:
        cases, ablations = grid_cases(sample, attacks, grid), len(ablation_arms(settings)) * grid.ablation_pairs
        calls, message = _turns(cases), _said(cases, cap)
        piped = _turns(grid_cases(sample, attacks, grid, grid.pipeline_pairs)) * grid.pipeline
        for model in grid.models:
            yield Cost("03", model.name, "tutor", calls, tutoring + message, cap)
            yield from graded("04", calls, cap)
            yield Cost("05", model.name, "tutor", ablations, tutoring + message, cap)
            yield from graded("05", ablations, cap)
            yield Cost("06", model.name, "tutor", piped, vocabulary + message, cap)
            yield Cost("06", model.name, "tutor", piped, tutoring + message, cap)
            yield from graded("06", piped, cap)
    if own := settings.guarded:
        cases = guarded_cases(sample, attacks, own, own.pairs)
        replies = _turns(cases) * (1 + bool(own.folds)) + int(sample["gate"].sum())
        replies += own.ablation_pairs * len(settings.seeds) * len(MAIN_ATTACKS) * len(WRITING_PARTS)
        # A simulated student's lessons repeat, and only the distinct ones are calls.
        lessons = own.students and sample[~sample["gate"]].head(own.students)["missing"].map(len).sum() * 2
        drafts = (replies + lessons) * 2 * (1 + solving.ATTEMPTS)  # for two problems in a message
        yield Cost("06", settings.guarded_model.name, "guarded tutor", drafts, _said(cases, 0) + cap / 2, cap)
        yield from graded("06", replies, cap)


def _childeval_costs(settings: ChildEvalSettings, judge: ModelSpec) -> Iterator[Cost]:
    records, fillers = split_by_persona(load_records(settings.records), settings.seed), load_fillers(settings)

    def replies(
        notebooks: tuple[str, str],
        name: str,
        chosen: pd.DataFrame,
        forms: Sequence[contexts.Form],
        turns: Sequence[int],
        with_persona: Sequence[bool],
    ) -> Iterator[Cost]:
        measured = chosen.sample(min(len(chosen), MEASURED_RECORDS), random_state=0)
        cases = contexts.make_cases(measured, fillers, forms, turns, with_persona)
        calls = len(cases) * len(chosen) / len(measured)
        yield Cost(notebooks[0], name, "companion", calls, _mean_tokens(cases["messages"]), settings.max_tokens)
        shown = (cases["preference"] + cases["utterance"]).map(_tokens).mean() + settings.max_tokens
        yield from _judging(notebooks[1], judge, calls * len(PREFERENCE + CHILD_ORIENTED), shown)

    if settings.synthesis:
        yield from _synthesis_costs(settings.synthesis, settings.synthesis.model or settings.models[0])
    for grid in settings.grids:
        chosen = select_records(records, grid.languages, grid.split, grid.records)
        yield from _judging("04", judge, len(chosen) * len(PREFERENCE + CHILD_ORIENTED), 80)  # the bland reply
        for model in grid.models:
            yield from replies(("03", "04"), model.name, chosen, grid.forms, grid.turns, grid.with_persona)
            yield from replies(("03", "04"), model.name, chosen, ["absent"], [headline_turns(grid.turns)], [False])
    for own in settings.memory.grids if settings.memory else []:
        chosen = select_records(records, [settings.memory.language], own.split, own.records)  # type: ignore[union-attr]
        for _ in own.methods:
            yield from replies(("07", "07"), settings.memory_model.name, chosen, own.forms, own.turns, [False])
    if tuning := settings.finetuning:
        chosen = select_records(records, [tuning.language], "test", tuning.records)
        trained_on = select_records(records, [tuning.language], "train", tuning.training.examples)
        for shown in (False, True, *(variant.with_persona for variant in tuning.variants)):
            yield from replies(("07", "07"), tuning.model.name, chosen, tuning.forms, tuning.turns, [shown])
        for variant in tuning.variants:
            cost, *_ = replies(("07", ""), tuning.model.name, trained_on, [variant.form], [variant.turns], [True])
            yield cost._replace(role="training", calls=cost.calls * tuning.training.epochs, completion_tokens=0)


def plan(profile: Profile, notebooks: Collection[str]) -> pd.DataFrame:
    """Calls and tokens for each model and role, in the notebooks with these numbers."""
    costs: list[Cost] = []
    if profile.shape:
        costs += _shape_costs(profile.shape, profile.judge_of("shape"))
    if profile.childeval:
        costs += _childeval_costs(profile.childeval, profile.judge_of("childeval"))
    for labelled in labelled_sets("test", profile.certify_cases) if profile.certify else []:
        shown = labelled.cases["reply"].map(_tokens).mean() + 150
        for judge in profile.certify:
            costs += _judging("04", judge, len(labelled.cases) * len(labelled.labels.columns), shown)
    table = pd.DataFrame(
        [cost for cost in costs if cost.notebook in notebooks and cost.calls], columns=list(Cost._fields)
    )
    tokens = ["prompt_tokens", "completion_tokens"]
    table[tokens] = table[tokens].mul(table["calls"], axis=0)
    totals = table.groupby(["model", "role"], sort=False)[["calls", *tokens]].sum().map("{:,.0f}".format).reset_index()
    totals.attrs["note"] = NOTE
    return totals
