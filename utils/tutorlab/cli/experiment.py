"""`run`, `train` and `report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tutorlab.errors import UserError
from tutorlab.profiles import load_profile

ProfileName = Annotated[str, typer.Option(metavar="NAME|FILE", help="smoke, quick, reference, paper, or a YAML file.")]
Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder; runs/PROFILE if not given.")]
Models = Annotated[
    list[str] | None, typer.Option(metavar="SPEC", help="Replaces the profile's models. May be repeated.")
]


def run(
    profile: ProfileName = "quick",
    out: Folder = None,
    only: Annotated[str | None, typer.Option(metavar="01,02", help="Run these notebooks only.")] = None,
    model: Models = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="default, none or a model.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print each model's calls and tokens, and spend nothing.")
    ] = False,
    reuse: Annotated[
        bool, typer.Option("--reuse", help="Keep the stages that the folder has from the same settings.")
    ] = False,
) -> None:
    """Executes the notebooks into a run folder. A run that was stopped goes on where it was."""
    settings = load_profile(profile, model or (), judge)

    from tutorlab import headline, planning, preflight, runner
    from tutorlab.analysis.export import to_text
    from tutorlab.runs import Run, read_manifest

    notebooks = runner.select_notebooks(only)
    if dry_run:
        print(to_text(planning.plan(settings, {path.name[:2] for path in notebooks})))
        return
    preflight.check_inputs(settings, with_models=any(path.name >= "03" for path in notebooks))
    folder = out or Path("runs") / settings.name
    current = Run(settings, folder)
    parameters = {"profile": profile, "out": str(folder), "models": model or [], "judge": judge or ""}
    parameters["stored"] = "reuse" if reuse else ""
    for place, (name, entry) in enumerate(runner.execute(current, notebooks, parameters), 1):
        print(f"[{place}/{len(notebooks)}] {name}: {headline.notebook_result(entry)}", flush=True)
    for title, table in headline.tables(current):
        print(f"\n{title}\n{to_text(table)}")
    print(f"\nThe executed notebooks, tables, figures and records are in {folder}.")
    if errors := read_manifest(folder)["error_rows"]:
        print(f"{errors:,} rows ended in an error. The next run tries them again.", file=sys.stderr)
        raise typer.Exit(1)


def train(profile: ProfileName = "quick", out: Folder = None, model: Models = None) -> None:
    """Trains a profile's LoRA and PSM variants, as notebook 07 would. For `accelerate launch -m tutorlab`."""
    settings = load_profile(profile, model or ())
    childeval = settings.childeval
    if not (childeval and (finetuning := childeval.finetuning)):
        raise UserError(f"The profile {profile} trains nothing: it needs childeval.finetuning and an hf: model.")

    from accelerate import PartialState

    from tutorlab.childeval import training
    from tutorlab.childeval.grids import load_fillers
    from tutorlab.childeval.records import load_records, split_by_persona

    records = split_by_persona(load_records(childeval.records), childeval.seed)
    filler = load_fillers(childeval)[finetuning.language]
    for variant in finetuning.variants:
        folder = (out or Path("runs") / settings.name) / "models" / variant.name
        losses = training.train(finetuning, variant, records, filler, childeval.seed, folder).history["heldout_loss"]
        PartialState().print(
            f"{variant.name}: held-out loss {losses.iloc[0]:.3f} -> {losses.iloc[-1]:.3f}, in {folder}"
        )


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]) -> None:
    """Writes a static site of a run into DIR/report. It works offline."""
    from tutorlab.report import write_report

    print(f"Open {write_report(folder)}")
