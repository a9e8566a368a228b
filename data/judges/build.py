"""Rebuilds the files under data/judges in a checkout. Only a chat model is fitted on public labels."""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from tutorlab.analysis import headline
from tutorlab.certification import blind
from tutorlab.certification.measure import measure
from tutorlab.certification.sets import CRITERIA, PUBLIC_SETS, Half, LabelledSet, labelled_sets
from tutorlab.errors import UserError, exit_on_user_error
from tutorlab.io import datasets
from tutorlab.io.files import write_text
from tutorlab.judging import certificates
from tutorlab.judging.criteria import CHILDEVAL_CRITERIA, GUIDES, PREFERENCE_CRITERIA, REVEALED
from tutorlab.judging.judge import DEFAULT, RULES_ALONE, THRESHOLDS, load_judge
from tutorlab.judging.learned.reading import SETTINGS
from tutorlab.run.stages import stages_of
from tutorlab.shape.attacks import PLAIN

from .fitting import fit_default
from .thresholds import fit_threshold
from .training import Settings

LEARNED = (GUIDES, *CHILDEVAL_CRITERIA)

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)
Limit = Annotated[int | None, typer.Option(help="For a chat model, at most this many cases of each set.")]
Benchmarks = Annotated[list[str] | None, typer.Option(help="For a chat model, shape or childeval only.")]


def _sets(half: Half, limit: int | None = None, benchmarks: list[str] | None = None) -> list[LabelledSet]:
    for name in PUBLIC_SETS:
        datasets.fetch(name)
    return [labelled for labelled in labelled_sets(half, limit) if labelled.benchmark in (benchmarks or CRITERIA)]


def _write(path: Path, content: dict[str, object]) -> None:
    write_text(path, json.dumps({"format_version": certificates.FORMAT_VERSION} | content, indent=1) + "\n")


@app.command()
def fit(
    judge: str,
    limit: Limit = None,
    benchmark: Benchmarks = None,
    epochs: Annotated[int, typer.Option(min=1, help="For the default judge.")] = Settings.epochs,
    frozen_layers: Annotated[int, typer.Option(min=0, max=11, help="Of its 12.")] = Settings.frozen_layers,
    learning_rate: Annotated[float, typer.Option(min=0)] = Settings.learning_rate,
    share: Annotated[float, typer.Option(min=0.01, max=1, help="Of the written replies.")] = Settings.share,
    more: Annotated[bool, typer.Option("--more", help="Go on from its present weights.")] = False,
) -> None:
    """Fits the default judge's weights, or a local chat model's thresholds."""
    if judge == DEFAULT:
        settings = Settings(epochs=epochs, share=share, frozen_layers=frozen_layers, learning_rate=learning_rate)
        _write(SETTINGS, fit_default(settings, more))
        return
    model, sets = load_judge(judge), _sets("fit", limit, benchmark)
    cuts = {c.name: cut for c in (REVEALED, *LEARNED) if (cut := fit_threshold(model, c, sets)) is not None}
    _write(THRESHOLDS, json.loads(THRESHOLDS.read_text(encoding="utf-8")) | {model.chat_name: cuts})


@app.command()
def store(
    judges: Annotated[list[str] | None, typer.Argument()] = None, limit: Limit = None, benchmark: Benchmarks = None
) -> None:
    """Measures `none`, `default` and these chat models on the test halves, and stores their certificates."""
    local = product(map(load_judge, (DEFAULT, RULES_ALONE)), _sets("test"))
    judged = measure([*local, *product(map(load_judge, judges or []), _sets("test", limit, benchmark))])
    tables = {"certificates": certificates.certify(judged), "between": certificates.between_judges(judged)}
    rows = {name: json.loads(table.round(4).to_json(orient="records")) for name, table in tables.items()}
    _write(certificates.STORED, {"default_version": load_judge().version} | rows)


@app.command()
def label(run: Path, judge: Annotated[str, typer.Option(metavar="SPEC", help="A large chat model.")]) -> None:
    """Adds blind labels for a run's replies to labelled/blind.jsonl. Labels that are already there stay."""
    stages, labeller = stages_of(run), load_judge(judge)
    if labeller.is_learned or not labeller.model:
        raise UserError("The labeller must be a chat model. Give its SPEC.")
    tutors, companions = headline.shape_verdicts(stages), headline.childeval_verdicts(stages)
    added = blind.add_labels(companions, PREFERENCE_CRITERIA, labeller)
    if len(tutors):  # notebook 06 compares guidance under the plain request, beside the bare template
        controls = [stages.read(name) for name in ["shape_control_verdicts"] if stages.is_current(name)]
        asked = pd.concat([tutors[tutors["attack"] == PLAIN], *controls]).query("not gate")
        added += blind.add_labels(asked, [GUIDES], labeller)
    print(f"Added {added:,} labels. Run notebooks 04 to 07 again, with --reuse, to show them.")
    if labeller.errors:
        print(f"{len(labeller.errors):,} calls failed: {labeller.errors[0]}", file=sys.stderr)
        raise typer.Exit(1)


if __name__ == "__main__":
    with exit_on_user_error():
        app()
