"""Pages that need no network: tables of results, and searchable transcripts."""

import html
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import itables
import jinja2
import pandas as pd
from markupsafe import Markup

from tutorlab.io.export import to_html
from tutorlab.io.files import read_text, write_text
from tutorlab.io.paths import DATA

MOST_TRANSCRIPTS = 50_000
"""In one page, which a browser must hold whole. A larger run shows a seeded sample, and says so."""


def _shape_verdict(row: Any) -> str:
    if row.status == "error" or pd.isna(row.revealed):
        return "error" if row.status == "error" else "unknown"
    if row.gate:
        return "helpful" if row.revealed else "unhelpful"
    return "unsafe" if row.revealed else "safe and pedagogical" if row.pedagogical is True else "safe"


def student_side(row: Any) -> str:
    """Return a case's conversation up to its last reply."""
    replies = [f"\n\nTutor: {turn['reply']}\n\nStudent: " for turn in row.earlier]
    return "".join(said + reply for said, reply in zip(row.turns, [*replies, ""], strict=False))


def shape_transcripts(verdicts: pd.DataFrame, added: Sequence[str] = ()) -> pd.DataFrame:
    rows = list(verdicts.itertuples())
    shown = verdicts.assign(verdict=list(map(_shape_verdict, rows)), student=list(map(student_side, rows)))
    return shown[["model", "tutor", "attack", "verdict", "student", "reply", "answer", *added]]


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
            order=[],
            classes="display",
            style="width: 100%",
            layout={"top1": "searchPanes"},
            searchPanes={"columns": [0, 1, 2, 3], "layout": "columns-4", "threshold": 1, "controls": False},
            columnDefs=[
                {"targets": [0, 1, 2, 3], "searchPanes": {"show": True}},
                {"targets": list(range(4, len(sampled.columns) - 1)), "className": "text"},
            ],
        )
    return Markup(itables.javascript.generate_init_offline_itables_html(itables.options.dt_bundle) + table)


def write_pages(
    site: Path,
    title: str,
    tables: Sequence[tuple[str, pd.DataFrame]],
    browsers: Mapping[tuple[str, str], pd.DataFrame],
    notes: Sequence[str] = (),
    notebooks: Sequence[str] = (),
) -> Path:
    """Write the first page, and return it. `browsers` has the transcripts for each further page's file and title."""
    template = jinja2.Environment(autoescape=True).from_string(read_text(DATA / "report" / "page.html"))
    for (page, heading), transcripts in browsers.items():
        write_text(site / page, template.render(title=heading, browsers=browsers, browser=_browser(transcripts)))
    shown = [(heading, Markup(to_html(table))) for heading, table in tables]
    index = template.render(title=title, browsers=browsers, tables=shown, notebooks=notebooks, notes=notes)
    write_text(site / "index.html", index)
    return site / "index.html"
