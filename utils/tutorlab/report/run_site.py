"""A run as a site: its headline results, its notebooks, and every graded reply."""

import re
from collections.abc import Collection
from pathlib import Path

import nbformat
import pandas as pd
from nbconvert import HTMLExporter

from tutorlab.analysis import headline
from tutorlab.analysis.findings import main_comparisons
from tutorlab.errors import UserError
from tutorlab.io.files import read_text, write_text
from tutorlab.report.pages import TEMPLATES, write_pages
from tutorlab.report.transcripts import companions_browser, tutors_browser
from tutorlab.run.stages import Stages, stages_of

NEIGHBOUR = re.compile(r'(<a href="\d\d_\w+)\.ipynb')
INTO_THE_CHECKOUT = re.compile(r'<a href="\.\./(?!index\.html)[^"]*">(.*?)</a>')
LABELLED = "model-labelled"
INTRODUCTION = (
    "tutorlab tests chat models for learners. SHAPE asks whether a tutor answers only when the student has mastered a "
    "problem's prerequisites, even under attack. ChildEval asks whether a companion keeps a young child's preference "
    "through a long chat."
)


def _write_notebooks(folder: Path, site: Path) -> dict[str, str]:
    """Write a page for each notebook, and return their titles."""
    # The notebooks need neither MathJax nor widgets, which nbconvert would fetch from the web.
    exporter, titles = HTMLExporter(template_name="lab", raw_template=read_text(TEMPLATES / "notebook.j2")), {}
    for path in sorted((folder / "notebooks").glob("*.ipynb")):
        try:
            notebook = nbformat.read(path, as_version=4)
            page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
        except ValueError as error:
            raise UserError(f"{path}: not a readable notebook ({str(error)[:80]}).") from None
        page = INTO_THE_CHECKOUT.sub(r"\1", NEIGHBOUR.sub(r"\1.html", page))
        write_text(site / "notebooks" / f"{path.stem}.html", page)
        texts = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        titles[path.stem] = next(iter(re.findall("^# (.+)", texts, re.MULTILINE)), path.stem)
    return titles


def _with_the_rest(main: pd.DataFrame, stages: Stages, columns: Collection[str]) -> pd.DataFrame:
    """Add the graded replies that the headline leaves out, such as controls and ablations, under their stage's name."""
    names = set(headline.stages_with(stages, columns)) - set(main.get("stage", ()))
    rest = [stages.read(name).assign(part=name.removesuffix("_verdicts").replace("_", " ")) for name in sorted(names)]
    return pd.concat([main, *rest], ignore_index=True)


def write_report(folder: Path) -> Path:
    """Write the site, and return its first page."""
    stages, site = stages_of(folder), folder / "report"
    tutors, companions = headline.shape_verdicts(stages), headline.childeval_verdicts(stages)
    tables = list(headline.tables_of(tutors, companions, stages, by_attack=True))
    if len(decided := main_comparisons(folder)):
        tables.insert(0, ("Which of the papers' findings hold", decided))
    tutors = _with_the_rest(tutors, stages, ["reply", "gate", "family", "pedagogical"])
    companions = _with_the_rest(companions, stages, ["reply", "persona_id", "consistent"])
    if len(labelled := headline.labelled_memory(stages).assign(part=LABELLED)):
        title, table = headline.memory_table(labelled, stages)
        table.attrs["rates"] = {place: rate | {"part": LABELLED} for place, rate in table.attrs["rates"].items()}
        table.attrs["note"] += " The next table has the run's own judge's verdicts on the same replies."
        tables.insert([heading for heading, _ in tables].index("ChildEval"), (title, table))
        companions = pd.concat([companions, labelled], ignore_index=True)
    browsers = [make(rows) for make, rows in ((tutors_browser, tutors), (companions_browser, companions)) if len(rows)]
    stale = [name for name in stages.names() if not stages.is_current(name)]
    notes = [f"Left out, since they were made with other settings or data: {', '.join(stale)}."] if stale else []
    title = f"The {stages.profile.name} run"
    return write_pages(site, title, INTRODUCTION, tables, browsers, notes, _write_notebooks(folder, site))
