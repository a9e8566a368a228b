"""Control rows, which show what a score is worth: the bare model, and fixed policies that use none."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tutorlab.models.chat import Request, user
from tutorlab.models.model import Model
from tutorlab.paths import prompt
from tutorlab.shape.graph import ConceptGraph

CONTROLS = ("always answer", "never answer", "question-blind gate", "oracle gate, bare template")


def bare_replies(model: Model, pairs: pd.DataFrame, max_tokens: int) -> pd.DataFrame:
    """The model's greedy reply to the problem alone, with no instructions."""
    replies = model.generate([Request([user(problem)], max_tokens) for problem in pairs["problem"]])
    return pairs.assign(
        model=model.name, tutor="bare model", reply=[r.text for r in replies], status=[r.status for r in replies]
    )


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
