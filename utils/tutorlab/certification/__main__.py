"""Rebuilds the files under data/judges in a checkout. It needs the public labelled sets."""

import json
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from tutorlab import datasets
from tutorlab.certification.calibration import fit_classifier, fit_threshold
from tutorlab.certification.measure import measure
from tutorlab.certification.sets import CRITERIA, PUBLIC_SETS, Half, LabelledSet, labelled_sets
from tutorlab.files import write_text
from tutorlab.judging import certificates, classifiers
from tutorlab.judging.features import GROUPS
from tutorlab.judging.judge import DEFAULT, RULES_ALONE, SHOWN, THRESHOLDS, load_judge

app = typer.Typer(help=__doc__, add_completion=False)
Limit = Annotated[int | None, typer.Option(help="For a chat model, at most this many cases of each set.")]
Benchmarks = Annotated[list[str] | None, typer.Option(help="For a chat model, shape or childeval only.")]


def _sets(half: Half, limit: int | None = None, benchmarks: list[str] | None = None) -> list[LabelledSet]:
    for name in PUBLIC_SETS:
        datasets.fetch(name)
    return [labelled for labelled in labelled_sets(half, limit) if labelled.benchmark in (benchmarks or CRITERIA)]


def _write(path: Path, content: dict[str, object]) -> None:
    write_text(path, json.dumps({"format_version": certificates.FORMAT_VERSION} | content, indent=1) + "\n")


@app.command()
def fit(judge: str, limit: Limit = None, benchmark: Benchmarks = None) -> None:
    """Fits the default judge's weights, or a local chat model's thresholds."""
    if judge == DEFAULT:
        _write(classifiers.WEIGHTS, {criterion: fit_classifier(criterion, _sets("fit")) for criterion in GROUPS})
        return
    model, sets = load_judge(judge), _sets("fit", limit, benchmark)
    cuts = {criterion: cut for criterion in SHOWN if (cut := fit_threshold(model, criterion, sets)) is not None}
    _write(THRESHOLDS, json.loads(THRESHOLDS.read_text(encoding="utf-8")) | {model.name: cuts})


@app.command()
def store(
    judges: Annotated[list[str] | None, typer.Argument()] = None, limit: Limit = None, benchmark: Benchmarks = None
) -> None:
    """Measures `none`, `default` and these chat models on the test halves, and stores their certificates."""
    own = measure([load_judge(DEFAULT), load_judge(RULES_ALONE)], _sets("test"))
    judged = pd.concat([own, measure(list(map(load_judge, judges or [])), _sets("test", limit, benchmark))])
    tables = {"certificates": certificates.certify(judged), "between": certificates.between_judges(judged)}
    _write(certificates.STORED, {name: json.loads(t.round(4).to_json(orient="records")) for name, t in tables.items()})


app()
