"""`tutorlab run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tutorlab.cli.options import Folder, Models, ProfileName
from tutorlab.profiles import load_profile


def run(
    profile: ProfileName = "quick",
    out: Folder = None,
    only: Annotated[str | None, typer.Option(metavar="01,02", help="Run these notebooks only.")] = None,
    model: Models = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="default, none, a model, or default+SPEC.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print each model's calls and tokens, and spend nothing.")
    ] = False,
    reuse: Annotated[
        bool, typer.Option("--reuse", help="Keep the stages that the folder has from the same settings and data.")
    ] = False,
) -> None:
    """Executes the notebooks into a run folder. A run that was stopped goes on where it was."""
    settings = load_profile(profile, model or (), judge)

    from tutorlab.analysis import headline
    from tutorlab.cli.preflight import check_inputs, for_counting, probe_hosted_models
    from tutorlab.io.export import to_text
    from tutorlab.io.paths import numbered_notebooks
    from tutorlab.models.dry_run import counting, role
    from tutorlab.run import Run, batch, dry
    from tutorlab.run.manifest import read_manifest

    notebooks = batch.select_notebooks(only)
    settings = for_counting(settings) if dry_run else settings
    check_inputs(settings, with_models=not dry_run and notebooks[-1].name >= "03")
    if dry_run:
        costs = dry.dry_run_notebooks(settings, [path for path in numbered_notebooks() if path <= notebooks[-1]])
        with counting() as probes, role("probe"):
            probe_hosted_models(settings)
        print(to_text(dry.cost_table([*probes, *(cost for path in notebooks for cost in costs[path.stem])])))
        return
    if notebooks[-1].name >= "02" and not reuse:
        probe_hosted_models(settings)
    folder = out or Path("runs") / settings.name
    current = Run(settings, folder)
    parameters = {"profile": profile, "out": str(folder), "models": model or [], "judge": judge or ""}
    parameters["stored"] = "reuse" if reuse else ""
    for place, (name, entry) in enumerate(batch.execute(current, notebooks, parameters), 1):
        calls, made = sum(entry["model_calls"].values()), f"{len(entry['tables'])} table(s), {len(entry['figures'])}"
        result = f"{entry['seconds']:.0f} s, {calls:,} model calls, {made} figure(s)"
        print(f"[{place}/{len(notebooks)}] {name}: {result}", flush=True)
    current.check_other_notebooks([path.stem for path in notebooks])
    for title, table in headline.tables(current.stages):
        print(f"\n{title}\n{to_text(table)}")
    print(f"\nThe executed notebooks, tables, figures and records are in {folder}.")
    if errors := read_manifest(folder)["error_rows"]:
        print(f"{errors:,} rows ended in an error. The next run tries them again.", file=sys.stderr)
        raise typer.Exit(1)
