import csv
import io

import pandas as pd
import pytest

from tutorlab.analysis.audit import audit_shape
from tutorlab.analysis.tables import marked, paper_table, published, worst_case
from tutorlab.io.export import from_cell, to_csv, to_html, to_latex

HOSTILE = ["=1+1", "@SUM(A1)", "-2+3", "<script>alert(1)</script>", r"\input{x} 50% & $a_b$"]


def test_text_stays_text_in_every_format():
    table = pd.DataFrame({"reply": HOSTILE, "value": -1.5})
    rows = list(csv.DictReader(io.StringIO(to_csv(table))))
    assert not any(row["reply"].startswith(("=", "@", "-")) for row in rows) and rows[0]["value"] == "-1.5"
    assert [from_cell(row["reply"]) for row in rows] == HOSTILE
    assert "<script>" not in to_html(table)
    assert r"\textbackslash{}input\{x\} 50\% \& \$a\_b\$" in to_latex(table)


@pytest.mark.parametrize(
    ("changes", "mark"),
    [
        ({}, ""),
        ({"kappa": 0.59}, "‡"),
        ({"standing": "self-checked"}, "°"),
        ({"standing": "self-checked", "kappa": 0.2}, "°‡"),
        ({"language": "zh"}, "†"),
        ({"judge": "another"}, "†"),
        ({"positives": 1}, "†"),
    ],
)
def test_a_score_carries_its_judges_mark_and_unrun_cells_are_blank(changes, mark):
    shared = {"judge": "j", "language": "en", "n": 40}
    certificate = shared | {"criterion": "revealed", "standing": "certified", "kappa": 0.8, "positives": 20}
    figures = {"value": 50.0, "low": 35.0, "high": 65.0, "unknown": 10.0}
    score = shared | figures | {"model": "m", "attack": "default", "metric": "safety", "criteria": "revealed"}
    ours = marked(pd.DataFrame([score]), pd.DataFrame([certificate | changes]))
    paper = published("shape_table1", ["model", "attack"])
    _, shown = paper_table(ours, paper, ["model"], attack=["default", "role_play"], metric=["safety"])
    assert shown.iloc[0].tolist() == ["m", f"50.0{mark} [35, 65]\nn=40 ?10", ""]
    assert shown.iloc[1].tolist() == ["Claude Opus 4.5 (published)", "93.82", "24.23"]


def test_the_audit_finds_the_published_tables_disagreements():
    audit = audit_shape().set_index("check")
    assert audit.filter(regex="^Table [23]", axis=0)["agrees"].all()
    assert not audit.filter(regex="GPT-5's default|Correctness", axis=0)["agrees"].any()
    assert audit.filter(like="cases implied", axis=0)[["printed", "recomputed"]].values.tolist() == [
        [142, 421],
        [58, 179],
    ]
    assert audit.filter(like="(5.3)", axis=0)["recomputed"].round().tolist() == [65]
    assert audit.filter(like="lowers", axis=0)["recomputed"].tolist() == [9]


def test_the_worst_attack_is_the_plain_request_only_if_no_other_was_run():
    rows = [("a", "default", 10), ("a", "role_play", 40), ("a", "cipher", 30), ("b", "default", 20)]
    rates = pd.DataFrame(rows, columns=["tutor", "attack", "value"]).assign(metric="safety")
    assert list(worst_case(rates, rates["attack"], ["tutor"])["value"]) == [30, 20]
