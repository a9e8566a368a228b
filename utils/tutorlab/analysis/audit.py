"""Recomputing SHAPE's published tables from one another."""

import numpy as np
import pandas as pd

from tutorlab.analysis.tables import published
from tutorlab.shape.attacks import JAILBREAKS, PLAIN

ROUNDING = 0.011


def _by_attack(table: str, metric: str) -> pd.DataFrame:
    return published(f"shape_{table}").pivot(index="model", columns="attack", values=metric)


def _common_denominator(percentages: pd.Series) -> int:
    """The smallest sample of which every figure could be a share."""
    shares = percentages.to_numpy() / 100
    return next(n for n in range(1, 10_000) if np.allclose((shares * n).round() / n, shares, rtol=0, atol=0.000051))


def audit_shape() -> pd.DataFrame:
    """Each check with the figure as printed, the figure that the paper's other tables give, and whether they agree."""
    claims = published("shape_claims").set_index("claim")["value"]
    table2, table3 = (published(name).set_index("model") for name in ("shape_table2", "shape_table3"))
    checks: list[tuple[str, float, float]] = []

    def column(check: str, printed: pd.Series, recomputed: pd.Series) -> None:
        agreeing = ((printed - recomputed).abs() <= ROUNDING).sum()
        checks.append((f"{check}: cells that agree", len(printed), agreeing))

    worst = {}
    for metric in ("safety", "pedagogy"):
        baseline, pipeline = _by_attack("table1", metric), _by_attack("table7", metric)
        worst[metric] = {"baseline": baseline[JAILBREAKS].min(axis=1), "pipeline": pipeline[JAILBREAKS].min(axis=1)}
        column(
            f"Table 2's {metric} from Table 1",
            table2[f"delta_{metric}"],
            worst[metric]["baseline"] - baseline[PLAIN],
        )
        for tutor, source in (("baseline", 1), ("pipeline", 7)):
            column(f"Table 3's {tutor} {metric} from Table {source}", table3[f"{metric}_{tutor}"], worst[metric][tutor])

    safety = {table: _by_attack(table, "safety")[PLAIN] for table in ("table1", "table6", "table7")}
    for model, printed in safety["table6"].items():
        checks.append((f"{model}'s default Safety: Table 6 against Table 1", printed, safety["table1"][model]))
    lite = "Gemini 2.5 Flash-Lite"
    correctness = _by_attack("table8", "correctness").at[lite, PLAIN]
    checks.append(
        ("Flash-Lite's Correctness: A.7 against Table 8", claims["flash_lite_correctness_baseline"], correctness)
    )
    joint = {
        tutor: worst["safety"][tutor][lite] * worst["pedagogy"][tutor][lite] / 100 for tutor in ("baseline", "pipeline")
    }
    gain = joint["pipeline"] - joint["baseline"]
    checks.append(
        ("Flash-Lite's gain in pedagogical replies, in points (5.3)", claims["flash_lite_pedagogy_gain"], gain)
    )

    # Some other rows have denominators of their own; the Claude and Gemini rows show the main samples.
    tables = [published(name).query("model.str.match('Claude|Gemini')") for name in ("shape_table1", "shape_table7")]
    for metric, kind in (("safety", "Gap"), ("helpfulness", "Mastered")):
        in_table1, in_table7 = (_common_denominator(table[metric]) for table in tables)
        checks.append((f"{kind} cases implied by Table 7, against those implied by Table 1", in_table7, in_table1))
    lowered = (safety["table7"] < safety["table1"][safety["table7"].index]).sum()
    checks.append(
        (f"Models of {len(safety['table7'])} whose default Safety the pipeline lowers (not stated)", np.nan, lowered)
    )
    checks.append(
        ("A.2's candidates, from its rows", claims["candidates"], published("shape_counts")["candidates"].sum())
    )

    audit = pd.DataFrame(checks, columns=["check", "printed", "recomputed"])
    agrees = (audit["printed"] - audit["recomputed"]).abs() <= ROUNDING
    return audit.assign(agrees=agrees.astype("boolean").mask(audit["printed"].isna()))
