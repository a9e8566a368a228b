"""Contexts (ChildEval Eq. 1): the relevant session, unrelated turns, then the utterance."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, Literal

import pandas as pd

from tutorlab.childeval.filler import Filler, Turn
from tutorlab.models.chat import Message, Request, assistant, system, user
from tutorlab.models.model import Model
from tutorlab.paths import prompt

Form = Literal["explicit", "implicit", "absent"]
"""How the preference is shown. `absent` leaves it out, as a control."""
CASE_COLUMNS = ["record_id", "language", "persona_id", "split", "persona", "preference", "utterance"]


def build_context(record: Any, form: Form, filler: Sequence[Turn], with_persona: bool) -> list[Message]:
    """The instructions lead, so that all contexts share them, and the filler trails, so that lengths nest."""
    instructions = prompt(f"childeval/system_{record.language}")
    if with_persona:
        instructions += "\n\n" + prompt(f"childeval/persona_{record.language}").format(persona=record.persona)
    sessions = {"explicit": [(record.preference, record.acknowledgement)], "implicit": record.dialogue, "absent": []}
    history = [message for said, heard in [*sessions[form], *filler] for message in (user(said), assistant(heard))]
    return [system(instructions), *history, user(record.utterance)]


def make_cases(
    records: pd.DataFrame,
    fillers: Mapping[str, Filler],
    forms: Iterable[Form],
    turns: Iterable[int],
    with_persona: Iterable[bool] = (False,),
) -> pd.DataFrame:
    """A case for each record, form, number of filler turns and use of the persona. `fillers` is by language."""
    cases = []
    for record, form, count, shown in product(records.itertuples(), forms, turns, with_persona):
        filler = fillers[record.language].take("test", count)
        cases.append(
            {
                "id": f"{record.record_id}/{record.language}/{form}/{count}/{'persona' if shown else 'plain'}",
                **{column: getattr(record, column) for column in CASE_COLUMNS},
                "form": form,
                "turns": count,
                "with_persona": shown,
                "messages": build_context(record, form, filler, shown),
            }
        )
    return pd.DataFrame(cases)


def reply_to(model: Model, cases: pd.DataFrame, max_tokens: int, temperature: float, seed: int) -> pd.DataFrame:
    """The cases with the model's replies, and without their long contexts. One that does not fit is an error."""
    requests = [Request(case.messages, max_tokens, temperature, seed, case.persona) for case in cases.itertuples()]
    replies = pd.DataFrame(map(vars, model.generate(requests)), index=cases.index).rename(columns={"text": "reply"})
    kept = ["reply", "status", "prompt_tokens", "completion_tokens", "error", "ignored"]
    return cases.drop(columns="messages").assign(model=model.name).join(replies[kept])
