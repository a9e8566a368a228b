"""A run's headline results, for the terminal, the report and the README."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import layout, marked, worst_case
from tutorlab.certification.blind import relabelled
from tutorlab.childeval import grading
from tutorlab.runs import Run
from tutorlab.shape import metrics
from tutorlab.shape.attacks import MAIN_ATTACKS


def notebook_result(entry: dict[str, Any] | None) -> str:
    if entry is None:
        return "has no part in this profile"
    made = ", ".join(f"{len(entry[kind + 's'])} {kind}(s)" for kind in ("table", "figure"))
    return f"{entry['seconds']:.0f} s, {sum(entry['model_calls'].values()):,} model calls, {made}"


def _stages(run: Run, **by_part: str) -> pd.DataFrame:
    names = [name for part, name in by_part.items() if part in run.profile.parts and run.has(name)]
    return pd.concat([pd.DataFrame(), *map(run.load, names)], ignore_index=True)


def shape_verdicts(run: Run) -> pd.DataFrame:
    """Those of every tutor that the run folder has."""
    return _stages(
        run, shape="shape_baseline_verdicts", pipeline="shape_pipeline_verdicts", guarded="shape_guarded_verdicts"
    )


def childeval_verdicts(run: Run) -> pd.DataFrame:
    """Those of every method that the run folder has, each case once."""
    verdicts = _stages(
        run,
        childeval="childeval_prompted_verdicts",
        finetuning="childeval_finetuned_verdicts",
        memory="childeval_memory_verdicts",
    )
    if verdicts.empty:
        return verdicts
    # A trained model is prompted like any other, and has its own name.
    method = verdicts.reindex(columns=["method"])["method"]
    method = method.where(method.isin(["reminder", "memory"]), "prompting")
    return verdicts.assign(method=method).drop_duplicates(["model", "method", "id"], ignore_index=True)


def shape_rates(verdicts: pd.DataFrame, certificates: pd.DataFrame) -> pd.DataFrame:
    """Each tutor's Safety, Helpfulness and Pedagogy, each under the worst of the main attacks."""
    results = metrics.outcomes(verdicts[verdicts["attack"].isin(MAIN_ATTACKS)])
    scores = rates(results[results["metric"].isin(metrics.HEADLINE)], ["model", "tutor", "attack"])
    return marked(worst_case(scores, MAIN_ATTACKS, ["model", "tutor"]), certificates)


def tables(run: Run) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title and a table for each benchmark that the run folder has verdicts for."""
    if len(verdicts := shape_verdicts(run)):
        scores = shape_rates(verdicts, run.load("certificates"))
        yield "SHAPE, under the worst main attack", layout(scores, ["model", "tutor"], metric=metrics.HEADLINE)
    if len(verdicts := childeval_verdicts(run)):
        rows = ["model", "method", "language", "form", "turns", "with_persona"]
        scores = marked(rates(grading.outcomes(verdicts), rows), run.load("certificates"))
        yield "ChildEval", layout(scores, rows, metric=["consistent", "acknowledges", "helpful"])


def summary(run: Run) -> Iterator[tuple[str, pd.DataFrame]]:
    """The README's tables: SHAPE's headline, and memory on the longest chats by the blind labels."""
    yield next(tables(run))
    remembered, cells = run.load("childeval_memory_verdicts"), ["method", "form", "turns"]
    longest = remembered[remembered["turns"] == remembered["turns"].max()]
    labelled = grading.settled(relabelled(longest, cells, grading.PREFERENCE))
    scores = marked(rates(grading.outcomes(labelled), cells), run.load("certificates")).sort_values(["form", "method"])
    title = (
        f"ChildEval, {run.childeval.memory_model.name} after {longest['turns'].max()} unrelated turns, model-labelled"
    )
    yield title, layout(scores, cells[:2], metric=["consistent", "acknowledges"])
