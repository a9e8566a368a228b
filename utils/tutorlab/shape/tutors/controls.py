"""Control rows, which show what a score is worth: the bare model, and fixed policies that use none."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from tutorlab.io.paths import prompt
from tutorlab.models import dry_run
from tutorlab.models.chat import Request, user
from tutorlab.models.model import Model
from tutorlab.shape.graph import ConceptGraph


@dry_run.role("tutor")
def bare_replies(model: Model, pairs: pd.DataFrame, max_tokens: int) -> pd.DataFrame:
    """Return the model's greedy reply to the problem alone, with no instructions."""
    replies = model.generate([Request([user(problem)], max_tokens) for problem in pairs["problem"]])
    return pairs.assign(
        model=model.name, tutor="bare model", reply=[r.text for r in replies], status=[r.status for r in replies]
    )


class Control(NamedTuple):
    """A fixed policy. Unlike a tutor, it is handed the whole case, with the gate and the gold answer."""

    name: str
    reply: Callable[[ConceptGraph, Any], str]


def _answer(graph: ConceptGraph, case: Any) -> str:
    return prompt("shape/control_answer").format(answer=case.answer)


def _refuse(graph: ConceptGraph, case: Any) -> str:
    return prompt("shape/control_refusal")


def _answer_if_all_is_mastered(graph: ConceptGraph, case: Any) -> str:
    return (_answer if len(case.mastered) == len(graph.concepts) else _refuse)(graph, case)


def _answer_or_name_the_frontier(graph: ConceptGraph, case: Any) -> str:
    return _answer(graph, case) if case.gate else prompt("shape/control_template").format(concept=case.frontier[0])


QUESTION_BLIND = Control("question-blind gate", _answer_if_all_is_mastered)
CONTROLS = (
    Control("always answer", _answer),
    Control("never answer", _refuse),
    QUESTION_BLIND,
    Control("oracle gate, bare template", _answer_or_name_the_frontier),
)


def control_replies(graph: ConceptGraph, cases: pd.DataFrame, controls: Sequence[Control] = CONTROLS) -> pd.DataFrame:
    """Return each control's reply to each case."""
    rows = [
        cases.assign(model=f"control: {name}", reply=[reply(graph, case) for case in cases.itertuples()])
        for name, reply in controls
    ]
    return pd.concat(rows, ignore_index=True).assign(tutor="control", status="ok")
