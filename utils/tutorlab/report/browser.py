"""A page of cases: what it holds, the address of a rate's cases, and the files that its script reads."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd

from tutorlab.io.files import Row, digest, write_text
from tutorlab.io.fingerprints import to_rows
from tutorlab.report.formulas import with_formulas

PER_FILE = 500
"""A page holds the filters' values of every case, and loads the transcripts as it needs them."""
FOLDER = "transcripts"
MAIN = "main tables"
"""The `part` of a run that the first page's rates count."""
Labelled = Sequence[tuple[str, str]]


class Transcript(NamedTuple):
    turns: Labelled
    facts: Labelled = ()
    details: Labelled = ()
    """Shown on request."""


@dataclass(frozen=True)
class Browser:
    page: str
    title: str
    cases: pd.DataFrame
    filters: pd.DataFrame
    """A row for each case. The column `pair`, if there is one, says which cases can stand side by side."""
    transcript: Callable[[Row], Transcript]
    outcomes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For each case and metric: yes, no, unknown, or missing if the metric does not count the case."""
    compared: str = ""
    """The filter that differs between cases side by side, such as `tutor`."""
    held: Sequence[str] = ()
    """The filters that they share."""

    def link(self, rate: Row) -> str | None:
        """Return the address of the cases that a rate counts, if they are this page's."""
        if self.compared not in rate:
            return None
        wanted = {"part": MAIN} | rate
        return f"{self.page}#" + urlencode({n: word(wanted[n]) for n in (*self.filters, "metric") if n in wanted})

    def index(self) -> Row:
        """Return what the page needs to filter and count. A case's address does not depend on its place."""
        filters = self.filters.map(word)
        ids = self.cases.reindex(columns=["id"])["id"].map(word)
        named = pd.Series([digest(row)[:10] for row in filters.assign(id=ids).to_numpy().tolist()], filters.index)
        repeats = named.groupby(named).cumcount().map(lambda count: f"-{count}" if count else "")
        return {
            "files": f"{FOLDER}/{Path(self.page).stem}",
            "perFile": PER_FILE,
            "size": len(filters),
            "filters": _coded(filters.assign(case=named + repeats)),
            "metrics": _coded(self.outcomes),
            "compared": self.compared,
            "held": list(self.held),
        }

    def write_transcripts(self, site: Path) -> None:
        """Write them as scripts, since a page that is opened as a file may fetch nothing else."""
        stem = Path(self.page).stem
        for number, start in enumerate(range(0, len(self.cases), PER_FILE)):
            transcripts = map(self.transcript, to_rows(self.cases[start : start + PER_FILE]))
            shown = [[[(label, with_formulas(text)) for label, text in part] for part in one] for one in transcripts]
            content = json.dumps(shown, separators=(",", ":"))
            write_text(site / FOLDER / f"{stem}-{number}.js", f"takeTranscripts({number},{content});\n")


def remove_browsers(site: Path) -> None:
    """Remove the pages of cases that were written here before, so that no earlier transcript is shared by mistake."""
    for path in list((site / FOLDER).glob("*-[0-9]*.js")):
        (site / f"{path.stem.rpartition('-')[0]}.html").unlink(missing_ok=True)
        path.unlink()


def word(value: object) -> str:
    """Return a value as a filter or a fact shows it."""
    if isinstance(value, list):
        return "; ".join(map(word, value))
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _coded(table: pd.DataFrame) -> list[tuple[str, list[str], list[int]]]:
    factors = {str(name): pd.factorize(column) for name, column in table.items()}
    return [(name, values.tolist(), codes.tolist()) for name, (codes, values) in factors.items()]


def labelled(row: Row, labels: Iterable[tuple[str, str]]) -> Labelled:
    """Return the label and text of each of these fields that the row has."""
    return [(label, text) for name, label in labels if (text := word(row.get(name)))]


def table_browser(page: str, title: str, table: pd.DataFrame, filters: list[str], facts: list[str]) -> Browser:
    """Return a page of a table's rows. Each has a `conversation`: a list of speakers and texts."""
    labels = [(name, name.capitalize()) for name in facts]
    return Browser(
        page, title, table, table[filters], lambda row: Transcript(row["conversation"], labelled(row, labels))
    )
