"""Whether a paper's finding holds in a run, decided by one rule from the interval of a difference."""

from collections.abc import Iterable
from typing import Any, Literal

import pandas as pd

from tutorlab.analysis.tables import cell

MARGIN = 10
"""The smallest effect that matters, in points."""
NOTE = (
    "Points [95% interval], n cases, without correction for the number of findings. No effect: the interval lies "
    f"within {MARGIN} points of zero. Otherwise a finding is confirmed or reversed if the interval leaves out zero. "
    "?: the percentage of unknown outcomes, which count as failures; the interval is widened by as much before it is "
    "read. ‡: a weak judge, which cannot settle a finding."
)
Finding = tuple[str, Literal["rises", "falls"], pd.DataFrame]
"""The claim, its direction, and our changes, one a row."""


def _verdict(row: Any, sign: int) -> str:
    if "‡" in row.mark:
        return "cannot tell: the judge is too weak"
    low, high = sorted((sign * row.low, sign * row.high))
    low, high = low - row.unknown, high + row.unknown
    rules = {"no effect": low > -MARGIN and high < MARGIN, "confirmed": low > 0, "reversed": high < 0}
    return next((name for name, holds in rules.items() if holds), "cannot tell")


def findings(claims: Iterable[Finding], labels: list[str]) -> pd.DataFrame:
    """`labels` are the columns that tell a claim's rows apart."""
    rows = []
    for claim, direction, changes in claims:
        for row in changes.itertuples():
            where = ", ".join(str(getattr(row, name)).replace("_", " ") for name in labels if name in changes)
            rows.append((claim, where, cell(row), _verdict(row, 1 if direction == "rises" else -1)))
        if changes.empty:
            rows.append((claim, "", "", "cannot tell: not run"))
    table = pd.DataFrame(rows, columns=["the paper finds", "for", "our change", "here"])
    table.attrs["note"] = NOTE
    return table
