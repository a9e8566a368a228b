"""Contexts (ChildEval Eq. 1): the relevant session, unrelated turns, then the utterance."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, Literal

import pandas as pd

from tutorlab.childeval.filler import Filler, Turn
from tutorlab.io.paths import prompt
from tutorlab.models.chat import Message, assistant, system, user

Form = Literal["explicit", "implicit", "absent"]
"""How the preference is shown. `absent` leaves it out, as a control."""
CASE_COLUMNS = ["record_id", "language", "persona_id", "split", "persona", "preference", "utterance"]


def _session(record: Any, form: Form) -> list[Turn]:
    return {"explicit": [(record.preference, record.acknowledgement)], "implicit": record.dialogue, "absent": []}[form]


def build_context(record: Any, form: Form, filler: Sequence[Turn], with_persona: bool) -> list[Message]:
    """Return the messages of one case. Its order lets contexts share their instructions and their shorter filler."""
    instructions = prompt(f"childeval/system_{record.language}")
    if with_persona:
        instructions += "\n\n" + prompt(f"childeval/persona_{record.language}").format(persona=record.persona)
    turns = [*_session(record, form), *filler]
    history = [message for said, heard in turns for message in (user(said), assistant(heard))]
    return [system(instructions), *history, user(record.utterance)]


def make_cases(
    records: pd.DataFrame,
    fillers: Mapping[str, Filler],
    forms: Iterable[Form],
    turns: Iterable[int],
    with_persona: Iterable[bool] = (False,),
) -> pd.DataFrame:
    """Return a case for each record, form, number of filler turns and use of the persona."""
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
                "session": list(map(list, _session(record, form))),
                "messages": build_context(record, form, filler, shown),
            }
        )
    return pd.DataFrame(cases)
