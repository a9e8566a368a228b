"""The committed reference run: storing its stages, and rendering the notebooks, tables and figures from them.

python -m tutorlab.reference store [DIR] [--profile PROFILE] | restore [DIR] | render
"""

import json
import lzma
import os
import re
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import typer
import yaml

from tutorlab.analysis import headline
from tutorlab.errors import UserError, exit_on_user_error
from tutorlab.io.export import to_markdown
from tutorlab.io.files import Row, read_text, write_text
from tutorlab.io.paths import DATA, NOTEBOOKS, ROOT
from tutorlab.profiles import Profile, load_profile
from tutorlab.run import Run, batch
from tutorlab.run.manifest import read_manifest, without_secrets
from tutorlab.run.stages import stages_of

STORED = DATA / "reference"
PROFILE = STORED / "profile.yaml"
"""The settings that the stored stages were made with. The `reference` profile may have moved on."""
FIGURES, README = ROOT / "figures", ROOT / "README.md"
RUN, RENDERED = ROOT / "runs" / "reference", ROOT / "runs" / "committed"
PROFILE_NOTE = "# The settings of the stored run. `python -m tutorlab.reference store` writes this file.\n"
HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*(?=<!-- /headline -->)", re.DOTALL)
WIDGET = "application/vnd.jupyter.widget-view+json"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _run(folder: Path, profile: str = str(PROFILE)) -> Run:
    return Run(load_profile(profile), folder)


def _portable(value: Any) -> Any:
    """Return settings in which the checkout's files are named from the stored profile's folder."""
    if isinstance(value, dict):
        return {name: _portable(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_portable, value))
    is_ours = isinstance(value, str) and Path(value).is_relative_to(ROOT)
    return Path(os.path.relpath(value, STORED)).as_posix() if is_ours else value


def _settings(profile: Profile) -> Row:
    return _portable(without_secrets(profile.model_dump(exclude_defaults=True)))


@app.command()
def store(folder: Path = typer.Argument(RUN), profile: str = "reference") -> None:  # noqa: B008
    """Packs the finished stages of a run of this profile into data/reference."""
    run = _run(folder, profile)
    run.check_stages()
    stages, names = run.stages, run.stages.names()
    finished = [n for n in names if stages.is_current(n) and (origin := stages.origin(n)) and not origin.has_errors]
    if not finished:
        raise UserError(f"{folder} has no finished stage of the profile {profile}.")
    (STORED / "records").mkdir(parents=True, exist_ok=True)
    for name in finished:
        rows, packed = stages.table_file(name).read_bytes(), STORED / "records" / f"{name}.jsonl.xz"
        if not packed.exists() or lzma.decompress(packed.read_bytes()) != rows:
            packed.write_bytes(lzma.compress(rows))
        shutil.copy(stages.origin_file(name), STORED / "records")
    settings = _settings(run.profile)
    if settings != _settings(load_profile(str(PROFILE))):
        for path in (STORED / "records").iterdir():
            if path.name.partition(".")[0] not in finished:
                path.unlink()  # or it would be shown under settings that it was not made with
    write_text(PROFILE, PROFILE_NOTE + yaml.safe_dump(settings, sort_keys=False, default_flow_style=None))
    manifest = _portable(read_manifest(folder)) | {"inputs": stages.inputs}
    write_text(STORED / "manifest.json", json.dumps(manifest, indent=2) + "\n")
    print(f"Stored {len(finished)} stages. Stale or with errors:", *sorted(set(names) - set(finished)))


@app.command()
def restore(folder: Path = typer.Argument(RUN)) -> None:  # noqa: B008
    """Unpacks the stored stages that the folder lacks, for `tutorlab run --reuse` to go on from."""
    if not (STORED / "manifest.json").exists():
        raise UserError(f"There is no stored reference run in {STORED}.")
    stages = _run(folder).stages
    for packed in sorted((STORED / "records").glob("*.xz")):
        if not stages.is_current(name := packed.name.removesuffix(".jsonl.xz")):
            write_text(stages.table_file(name), lzma.decompress(packed.read_bytes()).decode())
            write_text(stages.origin_file(name), read_text(packed.with_name(f"{name}.json")))
    if not (folder / "manifest.json").exists():
        shutil.copy(STORED / "manifest.json", folder)


def _for_readers(executed: Path) -> str:
    """Remove the injected parameters, times and widget ids, so that it runs by hand and renders the same twice."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    notebook.metadata = {"kernelspec": notebook.metadata["kernelspec"], "language_info": {"name": "python"}}
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]
        for counted in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            counted.execution_count = count
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
    return nbformat.writes(nbformat.from_dict(notebook)) + "\n"


def _execute(notebook: Path, folder: Path) -> None:
    parameters = {"profile": str(PROFILE), "out": str(folder), "stored": "only"}
    list(batch.execute(_run(folder), [notebook], parameters))


def execute_stored(folder: Path) -> list[str]:
    """Execute the notebooks into an empty folder from the stored stages alone, two at a time.

    Return the stages that were made from other settings, data or prompts than today's.
    """
    restore(folder)
    notebooks = batch.select_notebooks(None)[::-1]  # the slowest first
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(_execute, notebooks, [folder] * len(notebooks)))
    stale = [name for entry in read_manifest(folder)["notebooks"].values() for name in entry["stale"]]
    shutil.copy(STORED / "manifest.json", folder)
    return stale


def _plainly(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its cells in words, and grouped by its first column. The README has the caveats."""
    table = table.copy()
    for place, rate in table.attrs["rates"].items():
        unknown = f", {round(rate['unknown'] * rate['n'] / 100)} unknown" if rate["unknown"] else ""
        table.loc[place] = f"{rate['value']:.0f}% [{rate['low']:.0f}, {rate['high']:.0f}] of {rate['n']}{unknown}"
    return table.iloc[table.iloc[:, 0].factorize()[0].argsort(kind="stable")]


def readme_headline(folder: Path) -> str:
    """Return SHAPE's headline, and memory on the longest chats: by the blind labels, if the replies have any."""
    stages = stages_of(folder)
    labelled = headline.labelled_memory(stages)
    remembered = labelled if len(labelled) else headline.longest_memory(stages)
    tables = [
        table for table in headline.tables(stages) if table[0] in (headline.UNDER_ATTACK, headline.UNDER_NO_ATTACK)
    ]
    tables.append(headline.memory_table(remembered, stages))
    return "".join(f"\n**{title}**\n\n{to_markdown(_plainly(table))}\n" for title, table in tables) + "\n"


@app.command()
def render() -> None:
    """Rewrites notebooks/, figures/, data/reference/tables and the README's headline. It loads no model."""
    shutil.rmtree(RENDERED, ignore_errors=True)
    if stale := execute_stored(RENDERED):
        print("Shown as stored, though their settings, data or prompts have changed:", *stale, file=sys.stderr)
    for executed in (RENDERED / "notebooks").iterdir():
        write_text(NOTEBOOKS / executed.name, _for_readers(executed))
    for made, committed in ((RENDERED / "figures", FIGURES), (RENDERED / "tables", STORED / "tables")):
        shutil.rmtree(committed, ignore_errors=True)
        shutil.copytree(made, committed)
    write_text(README, HEADLINE.sub(lambda _: readme_headline(RENDERED), read_text(README)))
    print(f"Rendered. `tutorlab report {RENDERED.relative_to(ROOT)}` makes a site of it.")


if __name__ == "__main__":
    with exit_on_user_error():
        app()
