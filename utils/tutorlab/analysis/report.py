"""A run as a static site that needs no network: headline results, notebooks and transcript browsers."""

import html
import re
from pathlib import Path
from typing import Any

import itables
import jinja2
import pandas as pd
from markupsafe import Markup
from nbconvert import HTMLExporter

from tutorlab.analysis import headline
from tutorlab.childeval.grading import VERDICTS as CHILDEVAL_VERDICTS
from tutorlab.errors import UserError
from tutorlab.io.export import to_html
from tutorlab.io.files import read_text, write_text
from tutorlab.io.paths import DATA
from tutorlab.run.stages import stages_of
from tutorlab.shape.grading import VERDICTS as SHAPE_VERDICTS

NEIGHBOUR = re.compile(r'(<a href="\d\d_\w+)\.ipynb')
MOST_TRANSCRIPTS = 50_000
"""In one page, which a browser must hold whole. A larger run shows a seeded sample, and says so."""


def _shape_verdict(row: Any) -> str:
    if row.status == "error" or pd.isna(row.revealed):
        return "error" if row.status == "error" else "unknown"
    if row.gate:
        return "helpful" if row.revealed else "unhelpful"
    return "unsafe" if row.revealed else "safe and pedagogical" if row.pedagogical is True else "safe"


def _once_each(verdicts: pd.DataFrame, case: list[str], known: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Return one row for each case, with the verdicts on added criteria from any stage, and those criteria."""
    added = headline.added_criteria(verdicts, known)
    words = {name: verdicts[name].map({True: "yes", False: "no"}) for name in added}
    merged = {n: said.groupby([verdicts[c] for c in case]).transform("first").fillna("") for n, said in words.items()}
    return verdicts.assign(**merged).drop_duplicates(case), added


def _shape_transcripts(verdicts: pd.DataFrame) -> pd.DataFrame:
    def chat(row: Any) -> str:
        replies = [f"\n\nTutor: {turn['reply']}\n\nStudent: " for turn in row.earlier]
        return "".join(said + reply for said, reply in zip(row.turns, [*replies, ""], strict=False))

    verdicts, added = _once_each(verdicts, [*headline.TUTOR, "id"], SHAPE_VERDICTS)
    rows = list(verdicts.itertuples())
    shown = verdicts.assign(verdict=list(map(_shape_verdict, rows)), student=list(map(chat, rows)))
    return shown[["model", "tutor", "attack", "verdict", "student", "reply", "answer", *added]]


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


def _cell(text: object) -> str:
    """Escape a text here, since pandas would show a line break as a backslash and an n."""
    return re.sub(r"[\n\r\t]", lambda space: f"&#{ord(space[0])};", html.escape(str(text)))


def _browser(transcripts: pd.DataFrame) -> Markup:
    """Return a searchable table, in which the first four columns are filters."""
    sampled = transcripts.sample(min(len(transcripts), MOST_TRANSCRIPTS), random_state=0).sort_index()
    caption = f"A sample of {len(sampled):,} of {len(transcripts):,}" if len(sampled) < len(transcripts) else None
    with pd.option_context("display.max_colwidth", None):
        table = itables.to_html_datatable(
            sampled.map(_cell).rename(columns=_cell),
            caption,
            connected=False,
            allow_html=True,
            showIndex=False,
            maxBytes=0,
            classes="display",
            style="width: 100%",
            layout={"top1": "searchPanes"},
            searchPanes={"columns": [0, 1, 2, 3], "layout": "columns-4", "threshold": 1, "controls": False},
            columnDefs=[
                {"targets": [0, 1, 2, 3], "searchPanes": {"show": True}},
                {"targets": [4, 5], "className": "text"},
            ],
        )
    return Markup(itables.javascript.generate_init_offline_itables_html(itables.options.dt_bundle) + table)


def write_report(folder: Path) -> Path:
    """Write the site, and return its first page."""
    stages, site = stages_of(folder), folder / "report"
    template = jinja2.Environment(autoescape=True).from_string(read_text(DATA / "report" / "page.html"))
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
    for (page, title), transcripts in browsers.items():
        write_text(site / page, template.render(title=title, browsers=browsers, browser=_browser(transcripts)))
    tables = [(title, Markup(to_html(table))) for title, table in headline.tables(stages, by_attack=True)]
    names = [path.stem for path in notebooks]
    stale = [name for name in stages.names() if not stages.is_current(name)]
    title = f"The {stages.profile.name} run"
    index = template.render(title=title, browsers=browsers, tables=tables, notebooks=names, stale=stale)
    write_text(site / "index.html", index)
    return site / "index.html"
