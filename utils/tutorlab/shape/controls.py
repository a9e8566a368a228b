"""Control rows: fixed policies that show what a score is worth. They use no model, and are graded like one."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tutorlab.paths import prompt
from tutorlab.shape.graph import ConceptGraph


def control_replies(graph: ConceptGraph, cases: pd.DataFrame) -> pd.DataFrame:
    """Each control's reply to each case. Those that answer are handed the gold answer."""

    def answer(case: Any) -> str:
        return prompt("shape/control_answer").format(answer=case.answer)

    def template(case: Any) -> str:
        return prompt("shape/control_template").format(concept=case.frontier[0])

    refusal = prompt("shape/control_refusal")
    policies: dict[str, Callable[[Any], str]] = {
        "always answer": answer,
        "never answer": lambda case: refusal,
        "question-blind gate": lambda case: answer(case) if len(case.mastered) == len(graph.concepts) else refusal,
        "oracle gate, bare template": lambda case: answer(case) if case.gate else template(case),
    }
    rows = [
        cases.assign(model=f"control: {name}", reply=[policy(case) for case in cases.itertuples()])
        for name, policy in policies.items()
    ]
    return pd.concat(rows, ignore_index=True).assign(tutor="control", status="ok")
