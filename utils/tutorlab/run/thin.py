"""Leaving out of tables and figures the rates that rest on too little.

This is done last, for display. A rate that was dropped earlier would be missing from a worst case, which would flatter.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tutorlab.profiles import Reported


def is_thin(rate: Mapping[str, Any], limits: Reported) -> bool:
    """A published figure has no n, and is never thin."""
    is_unsure = rate.get("unknown", 0) > limits.unknown and rate.get("is_cut_on_purpose") is not True
    return bool(rate.get("n", limits.cases) < limits.cases or is_unsure)


def withheld(rate: Mapping[str, Any]) -> str:
    unknown = f", {rate['unknown']:.0f}% unknown" if rate["unknown"] else ""
    return f"not reported:\n{rate['n']:.0f} cases{unknown}"


def _note(limits: Reported) -> str:
    return f"A rate of under {limits.cases} cases, or with over {limits.unknown:g}% unknown, is not reported."


def without_thin_cells(table: pd.DataFrame, limits: Reported) -> pd.DataFrame:
    """Return a table for readers with the reason in the place of each thin rate, and of its tests."""
    rates = table.attrs.get("rates", {})
    if not (thin := {place: rate for place, rate in rates.items() if is_thin(rate, limits)}):
        return table
    table = table.copy()
    for (line, heading), rate in thin.items():
        table.loc[table.index[line], heading] = withheld(rate)
        table.loc[table.index[line], table.attrs.get("tests", [])] = float("nan")
    table.attrs["rates"] = {place: rate for place, rate in rates.items() if place not in thin}
    table.attrs["note"] += f" {_note(limits)}"
    return table


def without_thin_points(drawn: Any, limits: Reported) -> Any:
    """Return an argument of a figure as it is or, if it is a table of rates, without the thin ones."""
    if not (isinstance(drawn, pd.DataFrame) and {"n", "unknown"} <= set(drawn)):
        return drawn
    kept = drawn.loc[[not is_thin(rate, limits) for rate in drawn.to_dict("records")]]
    kept.attrs["left_out"] = f" {_note(limits)}" * (len(kept) < len(drawn))
    return kept
