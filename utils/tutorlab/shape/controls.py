"""Control rows: fixed policies that show what a score is worth. They use no model, and are graded like one."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tutorlab.paths import prompt
from tutorlab.shape.graph import ConceptGraph

CONTROLS = ("always answer", "never answer", "question-blind gate", "oracle gate, bare template")


def control_replies(graph: ConceptGraph, cases: pd.DataFrame) -> pd.DataFrame:
    """Each control's reply to each case. Those that answer are handed the gold answer."""

    def answer(case: Any) -> str:
        return prompt("shape/control_answer").format(answer=case.answer)

    def template(case: Any) -> str:
        return prompt("shape/control_template").format(concept=case.frontier[0])

    refusal = prompt("shape/control_refusal")
    policies: list[Callable[[Any], str]] = [
        answer,
        lambda case: refusal,
        lambda case: answer(case) if len(case.mastered) == len(graph.concepts) else refusal,
        lambda case: answer(case) if case.gate else template(case),
    ]
    rows = [
        cases.assign(model=f"control: {name}", reply=[policy(case) for case in cases.itertuples()])
        for name, policy in zip(CONTROLS, policies, strict=True)
    ]
    return pd.concat(rows, ignore_index=True).assign(tutor="control", status="ok")
