"""What `tutorlab run` prints of a run's results."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import layout, marked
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


def tables(run: Run) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title and a table for each benchmark that the run folder has verdicts for."""
    verdicts = _stages(run, shape="shape_baseline_verdicts", pipeline="shape_pipeline_verdicts")
    if len(verdicts):
        rows = ["model", "tutor", "attack"]
        main = metrics.outcomes(verdicts[verdicts["attack"].isin(MAIN_ATTACKS)])
        scores = marked(rates(main, rows), run.load("certificates"))
        yield "SHAPE", layout(scores, rows, metric=[*metrics.HEADLINE, "correctness"])
    verdicts = _stages(run, childeval="childeval_prompted_verdicts", finetuning="childeval_finetuned_verdicts")
    if len(verdicts):
        rows = ["model", "language", "form", "turns", "with_persona"]
        scores = marked(
            rates(grading.outcomes(verdicts.drop_duplicates(["model", "id"])), rows), run.load("certificates")
        )
        yield "ChildEval", layout(scores, rows, metric=["consistent", "acknowledges", "helpful"])
