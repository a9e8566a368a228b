"""Certificates as tables for readers."""

import pandas as pd

from tutorlab.analysis.tables import published
from tutorlab.judging.certificates import MIN_EACH_CLASS


def _kappa(row: pd.Series) -> str:
    return "" if pd.isna(row["kappa"]) else f"{row['kappa']:.2f} [{row['kappa_low']:.2f}, {row['kappa_high']:.2f}]"


def agreement_table(figures: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Certificates, or agreement between judges, and their layout."""
    shown = figures.filter(["judge", "other", "criterion", "language", "source", "standing", "n"])
    for name in figures.filter(["accuracy", "balanced_accuracy"]):
        shown[name.replace("_", " ")] = figures[name].astype(float).round(3)
    shown["κ [95% interval]"] = [_kappa(row) for _, row in figures.iterrows()]
    if "true_yes" in figures:
        for label, (right, wrong) in {"yes": ("true_yes", "false_no"), "no": ("true_no", "false_yes")}.items():
            shown[f"labelled {label}: agreed / not"] = figures[right].map(str) + " / " + figures[wrong].map(str)
        shown["unjudged"] = figures["unjudged"]
        shown.attrs["note"] = (
            "On cases that the judge was not fitted on. An unjudged case counts as a disagreement. Self-checked: "
            f"the labels are a model's. A set with under {MIN_EACH_CLASS} cases of a class gives no standing."
        )
    return figures, shown


def childeval_table2(certificates: pd.DataFrame, judge: str) -> pd.DataFrame:
    """Percent agreement for each criterion: the paper's, and this judge's on each labelled set."""
    measured = certificates[certificates["judge"] == judge]
    cells = measured.assign(
        column=measured["source"] + ", " + measured["language"],
        cell=[f"{100 * row.accuracy:.1f} (n={row.n}, κ={row.kappa:.2f})" for row in measured.itertuples()],
    )
    paper = published("childeval_table2").rename(columns={"agreement": "with people (published)"})
    cells = cells[cells["criterion"].isin(paper["criterion"])]
    table = paper.join(cells.pivot(index="criterion", columns="column", values="cell"), on="criterion")
    table.attrs["note"] = f"Judge: {judge}. A blank cell has no labels. The paper's own labels are not public."
    return table
