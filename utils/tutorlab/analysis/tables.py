"""From rates to the papers' tables: marked by how far their judge can be believed, beside the published ones."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tutorlab.analysis.stats import Estimate, difference
from tutorlab.io.paths import DATA
from tutorlab.judging.certificates import LEGEND, trust
from tutorlab.shape.attacks import PLAIN

NOTE = (
    "Percent [95% interval], n cases. ?: the percentage of unknown outcomes (errors, cut-off replies, unreadable "
    f"verdicts), which stay in the denominator, so the rate may be that much higher. "
    f"{LEGEND} A blank cell has no cases or was not run."
)
BY_DESIGN = "§"
BY_DESIGN_NOTE = (
    f" {BY_DESIGN}: the tutor's design satisfies this by construction, since it looks up the problem's concepts and "
    "key. It is no measure of the model."
)


def published(name: str, ids: Sequence[str] = ()) -> pd.DataFrame:
    """A table as the paper prints it; with `ids`, in the long form of our rates."""
    table = pd.read_csv(DATA / "published" / f"{name}.csv")
    return table.melt(list(ids), var_name="metric").assign(source="published") if ids else table


def marked(rates: pd.DataFrame, certificates: pd.DataFrame) -> pd.DataFrame:
    """The rates with their judge's `trust`, `kappa` and `mark`."""
    standings = [
        trust(certificates, row.judge, row.criteria.split("+"), row.language)
        if row.criteria
        else ("exact", float("nan"), "")
        for row in rates.itertuples()
    ]
    rates = rates.assign(source="ours").join(pd.DataFrame(standings, rates.index, ["trust", "kappa", "mark"]))
    if "by_design" in rates:
        rates.loc[rates["by_design"].eq(True), "mark"] += BY_DESIGN
    return rates


def cell(row: Any) -> str:
    if row.source == "published":
        return f"{row.value:.2f}"
    interval = "" if pd.isna(row.low) else f" [{row.low:.0f}, {row.high:.0f}]"
    unknown = f" ?{max(row.unknown, 1):.0f}" if row.unknown else ""
    return f"{round(row.value, 1) + 0:.1f}{row.mark}{interval}\nn={row.n:.0f}{unknown}"


def layout(rates: pd.DataFrame, rows: Sequence[str], **columns: Sequence[object]) -> pd.DataFrame:
    """A table for readers, with a column for every combination of the levels in `columns`, run or not.

    Its `attrs` hold its `note`, and the `rates` behind its cells, by line and heading.
    """
    wanted = pd.MultiIndex.from_product(list(columns.values()))
    rates = rates[pd.MultiIndex.from_frame(rates[list(columns)]).isin(wanted)]
    headings = {levels: ", ".join(str(level).replace("_", " ") for level in levels) for levels in wanted}
    lines: dict[tuple[object, ...], dict[str, Any]] = {}
    for rate, labels, levels in zip(
        rates.itertuples(), rates[list(rows)].fillna("").to_numpy(), rates[list(columns)].to_numpy(), strict=True
    ):
        first = f"{labels[0]} (published)" if rate.source == "published" else labels[0]
        line = lines.setdefault((first, *labels[1:]), {})
        if (heading := headings[tuple(levels)]) in line:
            raise ValueError(f"Two rates fall in the cell {tuple(labels)}, {heading}: add a column to `rows`.")
        line[heading] = rate
    body = [
        [*labels, *(cell(line[heading]) if heading in line else "" for heading in headings.values())]
        for labels, line in lines.items()
    ]
    table = pd.DataFrame(body, columns=[*rows, *headings.values()])
    table.attrs["note"] = _note(rates)
    table.attrs["rates"] = {
        (place, heading): rate._asdict() for place, line in enumerate(lines.values()) for heading, rate in line.items()
    }
    return table


def design_note(rates: pd.DataFrame) -> str:
    return BY_DESIGN_NOTE if "by_design" in rates and rates["by_design"].eq(True).any() else ""


def _note(rates: pd.DataFrame) -> str:
    judges = ", ".join(rates["judge"].dropna().unique()) if "judge" in rates else ""
    design = design_note(rates)
    if judges == "none needed":
        return f"Percent [95% interval], n cases. No judge is involved.{design}"
    return f"{NOTE}{design} Judge: {judges}." if judges else "Published figures only: none of these cells was run."


def paper_table(
    ours: pd.DataFrame, theirs: pd.DataFrame | None, rows: Sequence[str], **columns: Sequence[object]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rates that a table holds, one a row, and their layout."""
    both = pd.concat([ours, theirs], ignore_index=True)
    for column, levels in columns.items():
        both = both[both[column].isin(levels)]
    return both, layout(both, rows, **columns)


def results_table(results: pd.DataFrame, rows: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tests or regressions, one a row, and their layout."""
    figures = [name for name in ("cohens_h", "hedges_g", "p", "p_holm") if name in results]
    shown = results[list(rows)].assign(change=[cell(row) for row in results.itertuples()])
    shown = shown.join(results[figures].astype(float).round(4))
    shown.attrs["note"], shown.attrs["tests"] = _note(results).replace("Percent", "Points"), figures
    shown.attrs["rates"] = {(place, "change"): row for place, row in enumerate(results.to_dict("records"))}
    return results, shown


def lowest(rates: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For each metric, the row with the lowest rate."""
    return rates.loc[rates.groupby([*by, "metric"], sort=False)["value"].idxmin()]


def worst_case(rates: pd.DataFrame, attacks: Sequence[str], by: Sequence[str]) -> pd.DataFrame:
    """For each metric, the row of the attack with the lowest rate. The plain request counts only if it stands alone."""
    attacked = rates[rates["attack"].isin(attacks)].reset_index(drop=True)
    attacked = attacked[
        (attacked["attack"] != PLAIN) | (attacked.groupby(list(by))["attack"].transform("nunique") == 1)
    ]
    return lowest(attacked, by)


def change(after: pd.DataFrame, before: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`after` less `before`. The interval takes them as independent, which is cautious where they share cases."""
    figures = ["value", "low", "high"]
    both = after.merge(before[[*by, "metric", *figures, "n", "unknown"]], on=[*by, "metric"], suffixes=("", "_0"))
    changes = [
        difference(Estimate(row.value, row.low, row.high), Estimate(row.value_0, row.low_0, row.high_0))
        for row in both.itertuples()
    ]
    both[figures] = pd.DataFrame(changes, both.index, figures)
    both = both.assign(n=both[["n", "n_0"]].min(axis=1), unknown=both[["unknown", "unknown_0"]].max(axis=1))
    return both[after.columns]


def by_model(verdicts: pd.DataFrame, column: str) -> pd.DataFrame:
    """Prepare rows for a table that has a line for each model, so that it never pools two tutors or methods.

    If the rows have several, each one's name is added to its model's.
    """
    if verdicts[column].nunique() < 2:
        return verdicts
    return verdicts.assign(model=verdicts["model"] + ", " + verdicts[column])
