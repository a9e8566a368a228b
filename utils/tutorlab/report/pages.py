"""Writing a site: a first page of tables, and pages of cases."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import pandas as pd

from tutorlab.io.export import cells
from tutorlab.io.files import read_text, read_yaml, write_text
from tutorlab.io.paths import DATA
from tutorlab.report.browser import Browser, remove_browsers

TEMPLATES = DATA / "report"


def _linked(table: pd.DataFrame, browsers: Sequence[Browser]) -> list[list[tuple[str, str | None]]]:
    """Return the table's header and lines. Each cell has its text and, if it is a rate, the address of its cases."""

    def link(line: int, heading: str) -> str | None:
        rate = table.attrs.get("rates", {}).get((line, heading), {})
        return next(filter(None, (browser.link(rate) for browser in browsers)), None)

    header, *body = cells(table)
    return [
        [(text, link(line, heading)) for text, heading in zip(texts, header, strict=True)]
        for line, texts in enumerate([header, *body], -1)
    ]


def _definitions(tables: Sequence[tuple[str, pd.DataFrame]]) -> dict[str, str]:
    """Return the definitions of the terms that these tables use as a heading or a label."""
    used = {text.replace("_", " ") for _, table in tables for line in cells(table) for text in line}
    return {term: meaning for term, meaning in read_yaml(TEMPLATES / "terms.yaml").items() if term in used}


def write_pages(
    site: Path,
    title: str,
    introduction: str,
    tables: Sequence[tuple[str, pd.DataFrame]],
    browsers: Sequence[Browser],
    notes: Sequence[str] = (),
    notebooks: Mapping[str, str] | None = None,
) -> Path:
    """Write the site, and return its first page. `notebooks` has the title of each notebook's page."""
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    templates.globals["browsers"] = browsers
    remove_browsers(site)
    for browser in browsers:
        browser.write_transcripts(site)
        write_text(site / "browser.js", read_text(TEMPLATES / "browser.js"))
        page = templates.get_template("cases.html").render(title=browser.title, index=browser.index())
        write_text(site / browser.page, page)
    page = templates.get_template("results.html").render(
        title=title,
        introduction=introduction,
        notes=notes,
        tables=[(heading, _linked(table, browsers), table.attrs.get("note")) for heading, table in tables],
        definitions=_definitions(tables),
        notebooks=notebooks,
    )
    write_text(site / "index.html", page)
    return site / "index.html"
