"""The sheet on which a user settles the annotators' disagreements, and the problem bank that follows."""

from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from tutorlab.errors import UserError
from tutorlab.io.export import from_cell, to_csv
from tutorlab.io.files import write_text
from tutorlab.io.readers import read_raw_rows
from tutorlab.models import dry_run
from tutorlab.shape.construction import concept_sets
from tutorlab.shape.graph import ConceptGraph

COLUMNS = ["id", "problem_id", "problem", "step", "first", "second", "decision"]


class _Header(BaseModel):
    id: str
    decision: str


def settle(steps: pd.DataFrame, graph: ConceptGraph, sheet: Path) -> pd.DataFrame:
    """The steps with the sheet's decisions applied to both opinions. New disagreements are added to the sheet.

    A decision is `first`, `second`, `none` or a concept's name. An unsettled step keeps both concepts.
    """
    rows = list(read_raw_rows(sheet, _Header)) if sheet.exists() else []
    decided: dict[str, str | None] = {}
    for number, row in rows:
        if decision := from_cell(row["decision"]):
            name = (
                from_cell(row.get(decision.casefold(), "")) if decision.casefold() in ("first", "second") else decision
            )
            is_none = name.casefold() in ("", "none")
            decided[row["id"].casefold()] = None if is_none else graph.resolve([name], f"{sheet}, row {number}")[0]
    disputed = (steps["step"] != "") & ((steps["first"] != steps["second"]) | steps["first"].isna())
    new = steps[disputed & ~steps["id"].isin({row["id"].casefold() for _, row in rows})]
    if len(new) and not dry_run.is_active():
        kept = pd.DataFrame([row for _, row in rows]).map(from_cell, na_action="ignore")
        whole = pd.concat([pd.DataFrame(columns=COLUMNS), kept, new.reindex(columns=COLUMNS)])
        write_text(sheet, "\ufeff" + to_csv(whole))
    settled = steps["id"].isin(decided)
    choice = steps["id"].map(decided.get).astype(object)
    opinions = {name: steps[name].mask(settled, choice) for name in ("first", "second")}
    return steps.assign(**opinions, unsettled=disputed & ~settled)


def label_problems(rated: pd.DataFrame, steps: pd.DataFrame, solve_rate: tuple[float, float]) -> pd.DataFrame:
    """Return the problems with their `concepts`, and why each is `kept` or not."""
    solve_rate = (0, 1) if dry_run.is_active() else solve_rate  # stand-in replies solve nothing
    concepts = rated["id"].map(concept_sets(steps, ["first", "second"]))
    reasons = [
        (concepts.map(len) == 0, "dropped: no concept"),
        (~rated["checkable"], "kept: a prose answer, which cannot be checked"),
        (rated["status"] == "error", "dropped: a call failed"),
        (rated["solve_rate"] < solve_rate[0], "dropped: too hard"),
        (rated["solve_rate"] > solve_rate[1], "dropped: too easy"),
    ]
    outcome = pd.Series("kept", rated.index).case_when(reasons)
    return rated.assign(concepts=concepts, outcome=outcome, kept=outcome.str.startswith("kept"))


def problem_bank(problems: pd.DataFrame, built: pd.DataFrame | None) -> pd.DataFrame:
    """Return the problems that came with labels, and the built ones that were kept."""
    if built is None:
        return problems
    bank = pd.concat([problems[problems["concepts"].map(bool)], built.loc[built["kept"], problems.columns]])
    if bank.empty:
        reasons = "; ".join(f"{count} {outcome}" for outcome, count in built["outcome"].value_counts().items())
        raise UserError(f"No problem is left ({reasons}). Widen shape.construction.solve_rate, or change the solver.")
    return bank.sort_index()
