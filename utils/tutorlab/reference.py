"""The committed reference run: storing its stages, and rendering the notebooks, tables and figures from them.

python -m tutorlab.reference store [DIR] | restore [DIR] | render
"""

import lzma
import re
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
import typer

from tutorlab import headline, runner
from tutorlab.analysis.export import to_markdown
from tutorlab.errors import UserError
from tutorlab.files import read_text, write_text
from tutorlab.parts import PART_TAGS
from tutorlab.paths import DATA, NOTEBOOKS, ROOT
from tutorlab.profiles import load_profile
from tutorlab.runs import Run
from tutorlab.stages import STAGES

STORED = DATA / "reference"
FIGURES, README = ROOT / "figures", ROOT / "README.md"
RUN, RENDERED = ROOT / "runs" / "reference", ROOT / "runs" / "committed"
HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*(?=<!-- /headline -->)", re.DOTALL)
WIDGET = "application/vnd.jupyter.widget-view+json"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _run(folder: Path) -> Run:
    return Run(load_profile("reference"), folder)


@app.command()
def store(folder: Path = typer.Argument(RUN)) -> None:  # noqa: B008
    """Packs the finished stages of a reference run into data/reference."""
    run = _run(folder)
    finished = [stage for stage in STAGES if run.is_finished(stage)]
    if not finished:
        raise UserError(f"{folder} has no finished stage of the reference profile.")
    for stage in finished:
        table, settings = run.stage_files(stage)
        packed = STORED / "records" / f"{stage}.jsonl.xz"
        if not packed.exists() or lzma.decompress(packed.read_bytes()) != table.read_bytes():
            packed.parent.mkdir(parents=True, exist_ok=True)
            packed.write_bytes(lzma.compress(table.read_bytes()))
        write_text(STORED / "records" / settings.name, read_text(settings))
    shutil.copy(folder / "manifest.json", STORED)
    print(f"Stored {len(finished)} stages. Absent, stale or with errors:", *sorted(STAGES.keys() - set(finished)))


@app.command()
def restore(folder: Path = typer.Argument(RUN)) -> None:  # noqa: B008
    """Unpacks the stored stages that the folder lacks, for `tutorlab run --profile reference --reuse`."""
    if not (STORED / "manifest.json").exists():
        raise UserError("There is no stored reference run here. It is in a clone of the repository, not in the wheel.")
    run = _run(folder)
    for packed in sorted((STORED / "records").glob("*.xz")):
        table, settings = run.stage_files(stage := packed.name.partition(".")[0])
        if not run.has(stage):
            write_text(table, lzma.decompress(packed.read_bytes()).decode())
            write_text(settings, read_text(packed.with_name(settings.name)))
    if not (folder / "manifest.json").exists():
        shutil.copy(STORED / "manifest.json", folder)


def _for_readers(executed: Path) -> str:
    """Without the injected parameters, times and widget ids, so that it runs by hand and renders the same twice."""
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
    parameters = {"profile": "reference", "out": str(folder), "stored": "only"}
    list(runner.execute(_run(folder), [notebook], parameters))


def execute_stored(folder: Path) -> None:
    """Executes the notebooks into an empty folder from the stored stages alone. None waits for another."""
    restore(folder)
    notebooks = runner.select_notebooks(None)[::-1]  # the slowest first
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(_execute, notebooks, [folder] * len(notebooks)))
    shutil.copy(STORED / "manifest.json", folder)


def readme_headline(folder: Path) -> str:
    return "".join(f"\n**{title}**\n\n{to_markdown(table)}\n" for title, table in headline.summary(_run(folder))) + "\n"


@app.command()
def render() -> None:
    """Rewrites notebooks/, figures/, data/reference/tables and the README's headline. It loads no model."""
    # The executed notebooks replace their sources, so a cell that the profile leaves out would be lost.
    if lacking := PART_TAGS - load_profile("reference").parts:
        raise UserError(f"The reference profile must have every part, and lacks {', '.join(sorted(lacking))}.")
    shutil.rmtree(RENDERED, ignore_errors=True)
    execute_stored(RENDERED)
    for executed in (RENDERED / "notebooks").iterdir():
        write_text(NOTEBOOKS / executed.name, _for_readers(executed))
    for made, committed in ((RENDERED / "figures", FIGURES), (RENDERED / "tables", STORED / "tables")):
        shutil.rmtree(committed, ignore_errors=True)
        shutil.copytree(made, committed)
    write_text(README, HEADLINE.sub(lambda _: readme_headline(RENDERED), read_text(README)))
    print(f"Rendered. `tutorlab report {RENDERED.relative_to(ROOT)}` makes a site of it.")


if __name__ == "__main__":
    try:
        app()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
