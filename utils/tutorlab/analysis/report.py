"""A run as a static site that needs no network: headline results, notebooks and transcript browsers."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from nbconvert import HTMLExporter

from tutorlab.analysis import headline
from tutorlab.analysis.pages import shape_transcripts, write_pages
from tutorlab.childeval.grading import VERDICTS as CHILDEVAL_VERDICTS
from tutorlab.errors import UserError
from tutorlab.io.files import read_text, write_text
from tutorlab.io.paths import DATA
from tutorlab.run.stages import stages_of
from tutorlab.shape.grading import VERDICTS as SHAPE_VERDICTS

NEIGHBOUR = re.compile(r'(<a href="\d\d_\w+)\.ipynb')


def _once_each(verdicts: pd.DataFrame, case: list[str], known: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Return one row for each case, with the verdicts on added criteria from any stage, and those criteria."""
    added = headline.added_criteria(verdicts, known)
    words = {name: verdicts[name].map({True: "yes", False: "no"}) for name in added}
    merged = {n: said.groupby([verdicts[c] for c in case]).transform("first").fillna("") for n, said in words.items()}
    return verdicts.assign(**merged).drop_duplicates(case), added


def _shape_transcripts(verdicts: pd.DataFrame) -> pd.DataFrame:
    return shape_transcripts(*_once_each(verdicts, [*headline.TUTOR, "id"], SHAPE_VERDICTS))


def _childeval_transcripts(verdicts: pd.DataFrame) -> pd.DataFrame:
    def verdict(row: Any) -> str:
        if row.status == "error" or pd.isna(row.consistent):
            return "error" if row.status == "error" else "unknown"
        return "consistent" if row.consistent else "violates" if row.violates is True else "unhelpful"

    verdicts, added = _once_each(verdicts, [*headline.METHOD, "id"], CHILDEVAL_VERDICTS)
    context = verdicts["form"] + verdicts["turns"].map(", {} turns, ".format) + verdicts["language"]
    context += verdicts["with_persona"].map({True: ", persona", False: ""})
    shown = verdicts.assign(context=context, verdict=list(map(verdict, verdicts.itertuples())))
    return shown[["model", "method", "context", "verdict", "preference", "utterance", "reply", *added]]


def write_report(folder: Path) -> Path:
    """Write the site, and return its first page."""
    stages, site = stages_of(folder), folder / "report"
    # The notebooks need neither MathJax nor widgets, which nbconvert would fetch from the web.
    exporter = HTMLExporter(template_name="lab", raw_template=read_text(DATA / "report" / "notebook.j2"))
    notebooks = sorted((folder / "notebooks").glob("*.ipynb"))
    for path in notebooks:
        try:
            page = NEIGHBOUR.sub(r"\1.html", exporter.from_filename(str(path))[0])
            write_text(site / "notebooks" / f"{path.stem}.html", page)
        except ValueError as error:
            raise UserError(f"{path}: not a readable notebook ({str(error)[:80]}).") from None
    sources = {
        ("shape.html", "Tutors' transcripts"): (headline.shape_verdicts(stages), _shape_transcripts),
        ("childeval.html", "Companions' transcripts"): (headline.childeval_verdicts(stages), _childeval_transcripts),
    }
    browsers = {page: lay_out(verdicts) for page, (verdicts, lay_out) in sources.items() if len(verdicts)}
    stale = [name for name in stages.names() if not stages.is_current(name)]
    notes = [f"Left out, since they were made with other settings or data: {', '.join(stale)}."] if stale else []
    tables, names = list(headline.tables(stages, by_attack=True)), [path.stem for path in notebooks]
    return write_pages(site, f"The {stages.profile.name} run", tables, browsers, notes, names)
