"""Putting cases to tutors, turn by turn."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.io.fingerprints import check_distinct
from tutorlab.models import dry_run
from tutorlab.models.chat import Message, assistant, user
from tutorlab.models.parts import in_parts
from tutorlab.shape.tutors.base import Query, Tutor, total

NO_MODEL = "no model"


@dry_run.role("tutor")
def converse(jobs: Sequence[tuple[Tutor, pd.DataFrame]], max_tokens: int, temperature: float) -> pd.DataFrame:
    """Return each tutor's cases with its replies. A case with a `max_tokens` column has that cap instead.

    The tutor replies to each of a case's `turns`. The last reply is the row's, and the others are `earlier`.
    The concepts that the tutor found in the problem are `inferred`.
    """
    if strangers := [tutor for tutor, _ in jobs if not isinstance(tutor, Tutor)]:
        raise UserError(f"{strangers[0]!r} is not a tutor. Give an instance of a class that derives from Tutor.")
    check_distinct((f"{tutor.name!r} on {_model_name(tutor)}", tutor) for tutor, cases in jobs if "arm" not in cases)
    made = [in_parts(_replies, cases, tutor, max_tokens, temperature, by="pair_id") for tutor, cases in jobs]
    replies = pd.concat(made, ignore_index=True)
    # Two grids of a profile may share a model and cases.
    return replies[~replies.filter(["model", "tutor", "arm", "id"]).duplicated()].reset_index(drop=True)


def query_for(case: Any, messages: Sequence[Message], temperature: float) -> Query:
    named = getattr(case, "conversation_id", "")
    return Query(messages, case.mastered, int(case.max_tokens), temperature, int(case.seed), conversation_id=named)


def _model_name(tutor: Tutor) -> str:
    return getattr(getattr(tutor, "model", None), "name", NO_MODEL)


def _replies(cases: pd.DataFrame, tutor: Tutor, max_tokens: int, temperature: float) -> pd.DataFrame:
    cases = cases.assign(max_tokens=cases.get("max_tokens", max_tokens)).reset_index(drop=True)
    listed = list(cases.itertuples())
    chats: list[list[Message]] = [[] for _ in listed]
    said: list[list[Row]] = [[] for _ in listed]
    for turn in range(cases["turns"].map(len).max()):
        going = [c for c in listed if turn < len(c.turns) and not any(row["error"] for row in said[c.Index])]
        queries = [query_for(case, [*chats[case.Index], user(case.turns[turn])], temperature) for case in going]
        rows = tutor.for_families([case.family for case in going])(queries) if going else []
        for case, query, row in zip(going, queries, rows, strict=True):
            chats[case.Index] += [query.messages[-1], assistant(row["reply"])]
            said[case.Index].append(row)
    replies = [
        rows[-1]
        | {"earlier": [{name: row[name] for name in ("reply", "status", "route")} for row in rows[:-1]]}
        | {name: total([row[name] for row in rows]) for name in ("prompt_tokens", "completion_tokens")}
        for rows in said
    ]
    table = pd.DataFrame(replies).rename(columns={"concepts": "inferred"})
    return cases.assign(model=_model_name(tutor), tutor=tutor.name).join(table)
