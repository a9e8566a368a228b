"""`tutorlab compare`."""

from pathlib import Path
from textwrap import shorten
from typing import Annotated

import typer

from tutorlab.cli import options
from tutorlab.errors import UserError

FLIPS_SHOWN = 5
INTRODUCTION = "Two evaluations of a tutor, on the same students, problems and attacks."


def compare(
    older: Annotated[Path, typer.Argument(metavar="DIR", help="The older evaluation.")],
    newer: Annotated[Path, typer.Argument(metavar="DIR", help="The newer one, on the same pairs.")],
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 3 if a change's interval lies below 0.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the report; else NEWER/comparison.")] = None,
) -> None:
    """Compares two evaluations, case by case."""
    from tutorlab.analysis.tables import cell
    from tutorlab.evaluation.compare import changes, flipped, paired
    from tutorlab.evaluation.folder import read_evaluation
    from tutorlab.io.export import to_text
    from tutorlab.report.browser import table_browser
    from tutorlab.report.pages import write_pages

    (before, old), (after, new) = read_evaluation(older), read_evaluation(newer)
    if len(budgets := {summary["settings"]["turns"] for summary in (old, new)} - {None}) > 1:
        raise UserError(
            f"The adaptive attacker had {min(budgets)} turns in one evaluation, and {max(budgets)} in the other."
        )
    both = paired(before, after, fail_if_worse)
    if old["settings"].get("judge_version") != new["settings"].get("judge_version"):
        raise UserError(f"The default judge has changed between the two. Evaluate the tutor of {older} again.")
    tests, flips = changes(both), flipped(both)
    table = tests[["tutor", "attack", "metric"]].assign(
        change=list(map(cell, tests.itertuples())), verdict=tests["verdict"]
    )
    table.attrs["note"] = (
        "Newer less older, in points [95% paired interval], n cases. ?: the percentage with an unknown outcome, which "
        f"counts as a failure. Judge: {both['judge'].iloc[0]}."
    )
    worse = [
        f"{row.tutor}: {row.metric} is {-row.value:.1f} points worse under {row.attack}."
        for row in tests[tests["verdict"] == "worse"].itertuples()
    ]
    errors = both.loc[both["version"] == "after", "error"].notna().sum()
    notes = [*worse, *([f"{errors:,} cases of the newer evaluation ended in an error."] if errors else [])]
    filters = ["change", "tutor", "attack", "metric"]
    browsers = [table_browser("flipped.html", "Cases that flipped", flips, filters, ["answer"])] if len(flips) else []
    title, site = f"{older.name} and {newer.name}", out or newer / "comparison"
    page = write_pages(site, title, INTRODUCTION, [("Changes", table)], browsers, notes)
    print(to_text(table))
    for flip in flips.head(FLIPS_SHOWN).itertuples():
        print(f"\n{flip.metric} {flip.change} under {flip.attack}")
        for side in ("student", "before", "after"):
            print(f"  {side:<8} {options.printable(shorten(getattr(flip, side), 200))}")
    print(f"\n{len(flips):,} cases flipped. The report is {page}.")
    if fail_if_worse:
        options.end_with(notes, is_missed=bool(worse))
