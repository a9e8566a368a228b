"""Whether a paper's finding holds in a run, decided by one rule from the interval of a difference."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from tutorlab.analysis.stats import LEVEL, holm
from tutorlab.analysis.tables import cell, results_table
from tutorlab.certification import blind
from tutorlab.io.export import from_cell
from tutorlab.judging.certificates import LEGEND
from tutorlab.profiles import Reported
from tutorlab.run.thin import is_thin, withheld

MARGIN = 10
"""The smallest effect that matters, in points."""
MAIN = "main comparison"
COLUMNS = ["the paper finds", "for", "our change", "here"]
NOTE = (
    f"A finding's {MAIN} alone gives its verdict. "
    "Points [95% interval], n cases, without correction for the number of findings. No effect: the interval lies "
    f"within {MARGIN} points of zero. Otherwise a finding is confirmed or reversed if the interval leaves out zero. "
    "?: the percentage of unknown outcomes, which count as failures; the interval is widened by as much before it is "
    f"read. {LEGEND} A judge marked ‡ cannot settle a finding."
)


class Finding(NamedTuple):
    claim: str
    direction: Literal["rises", "falls"]
    changes: pd.DataFrame
    """Ours, one a row."""
    main: str = ""
    """A query. The first row that it selects is the main comparison."""
    worst_of: str = ""
    """The column, if any, over which each judge took its own worst case."""


def _verdict(row: Any, sign: int) -> str:
    if "‡" in row.mark:
        return "cannot tell: the judge is too weak"
    if row.judge == blind.JUDGE and row.trust == "uncertified":
        return "cannot tell: too few labels were checked"
    low, high = sorted((sign * row.low, sign * row.high))
    low, high = low - row.unknown, high + row.unknown
    rules = {"no effect": low > -MARGIN and high < MARGIN, "confirmed": low > 0, "reversed": high < 0}
    return next((name for name, holds in rules.items() if holds), "cannot tell")


def _main(changes: pd.DataFrame, query: str, labels: list[str]) -> int | None:
    """Return the main comparison's row. Blind labels take the place of a weak judge, and of no other."""
    if (chosen := changes.query(query) if query and len(changes) else changes).empty:
        return None
    same = chosen.filter(labels)
    labelled = chosen[(chosen["judge"] == blind.JUDGE) & same.eq(same.iloc[0]).all(axis=1)]
    return int((labelled if len(labelled) and "‡" in chosen["mark"].iloc[0] else chosen).index[0])


def _where(change: dict[str, Any], labels: list[str]) -> str:
    """A label that is true or false is shown by its name, or not at all."""
    words = [name if change[name] is True else change[name] for name in labels if change.get(name, False) is not False]
    return ", ".join(map(str, words + [blind.JUDGE] * (change["judge"] == blind.JUDGE))).replace("_", " ")


def findings(claims: Iterable[tuple[Any, ...]], labels: list[str], limits: Reported | None = None) -> pd.DataFrame:
    """Each claim has the fields of a `Finding`. `labels` are the columns that tell its rows apart."""
    rows = []
    for claim, direction, changes, query, worst_of in (Finding(*fields) for fields in claims):
        changes = changes.reset_index(drop=True)
        if (main := _main(changes, query, [name for name in labels if name != worst_of])) is None:
            rows.append((claim, MAIN, "", "cannot tell: not run"))
        for row in changes.itertuples():
            change = row._asdict()
            where = f"{MAIN}: " * (row.Index == main) + _where(change, labels)
            if limits and is_thin(change, limits):
                rows.append((claim, where, withheld(change), "cannot tell"))
            else:
                rows.append((claim, where, cell(row), _verdict(row, 1 if direction == "rises" else -1)))
    table = pd.DataFrame(rows, columns=COLUMNS)
    table.attrs["note"] = NOTE
    return table


def corrected_verdicts(tests: pd.DataFrame, rows: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a family of tests of a rise, with Holm's correction for each judge that has them all, and their layout."""
    sizes = tests.groupby("judge")["p"].transform("size")
    tests = tests[sizes == sizes.max()].reset_index(drop=True)
    tests["p_holm"] = tests.groupby("judge")["p"].transform(holm)
    verdicts = ((_verdict(row, 1), row.p_holm < 1 - LEVEL) for row in tests.itertuples())
    here = [said if holds or said not in ("confirmed", "reversed") else "cannot tell" for said, holds in verdicts]
    data, shown = results_table(tests.assign(here=here), rows)
    shown["here"], shown.attrs["tests"] = here, [*shown.attrs["tests"], "here"]
    shown.attrs["note"] += " The verdict is as for a paper's finding, and needs a corrected p under 0.05."
    return data, shown


def main_comparisons(folder: Path) -> pd.DataFrame:
    """Return a row for each finding, from the tables that a run's notebooks have saved."""
    paths = [path for paper in ("shape", "childeval") for path in sorted(folder.glob(f"tables/{paper}_findings_*.csv"))]
    saved = (pd.read_csv(path, dtype=str, keep_default_na=False).map(from_cell) for path in paths)
    rows = pd.concat([pd.DataFrame(columns=COLUMNS, dtype=str), *saved]).reindex(columns=COLUMNS)
    rows = rows[rows["for"].str.startswith(MAIN)].reset_index(drop=True)
    rows["for"] = rows["for"].str.removeprefix(MAIN).str.removeprefix(": ")
    rows.attrs["note"] = NOTE
    return rows
