"""What a method is, the two that only prompt, and getting replies by any method."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.io.fingerprints import check_distinct
from tutorlab.io.paths import prompt
from tutorlab.judging.text import language_of
from tutorlab.models import dry_run
from tutorlab.models.chat import Message, Request, user
from tutorlab.models.model import Model
from tutorlab.models.parts import in_parts

REPLY_COLUMNS = ["reply", "status", "prompt_tokens", "completion_tokens", "error", "ignored"]


class Method(ABC):
    """A model, and what is done to a conversation before the model sees it."""

    name: str
    """What tables call it."""
    model: Model

    @abstractmethod
    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        """Return, for each conversation, the `messages` to send and any other fields to keep beside the reply."""

    def personas(self, cases: pd.DataFrame) -> list[str]:
        """Return the persona that steers a PSM in each case."""
        return list(cases["persona"])


@dataclass
class Prompting(Method):
    """The whole conversation, as it is (A.4.2)."""

    model: Model
    name: str = "prompting"

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        return [{"messages": messages} for messages in conversations]


@dataclass
class Reminder(Method):
    """The whole conversation, and a request to remember that does not say what the preference is."""

    model: Model
    name: str = "reminder"

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        def reminded(utterance: str) -> Message:
            return user(prompt(f"childeval/reminder_{language_of(utterance)}").format(utterance=utterance))

        return [{"messages": [*earlier, reminded(last["content"])]} for *earlier, last in conversations]


Job = tuple[Method, pd.DataFrame]


@dry_run.role("companion")
def reply(jobs: Sequence[Job], max_tokens: int, temperature: float, seed: int) -> pd.DataFrame:
    """Return each method's cases with its replies, and without their long contexts.

    A context that does not fit the model gives an error row. Consecutive jobs on one model are sent as one batch.
    """
    if strangers := [method for method, _ in jobs if not isinstance(method, Method)]:
        raise UserError(f"{strangers[0]!r} is not a method. Give an instance of a class that derives from Method.")
    check_distinct((f"{method.name!r} on {method.model.name}", method) for method, _ in jobs)
    made = []
    for _, group in groupby(jobs, lambda job: job[0].model):
        batch = list(group)
        # One table of cases, so that a part holds all methods' cases on a record, which share their context.
        asked = pd.concat(cases.assign(method=method.name) for method, cases in batch)
        asked = asked.drop_duplicates(["method", "id"], ignore_index=True)
        methods = {method.name: method for method, _ in batch}
        made.append(in_parts(_replies, asked, methods, max_tokens, temperature, seed, by="record_id"))
    # Two grids of a profile may share a model and cases.
    return pd.concat(made).drop_duplicates(["model", "method", "id"], ignore_index=True)


def _replies(
    cases: pd.DataFrame, methods: Mapping[str, Method], max_tokens: int, temperature: float, seed: int
) -> pd.DataFrame:
    model, cases = next(iter(methods.values())).model, cases.reset_index(drop=True)
    cases = pd.concat(_prepared(methods[str(name)], rows) for name, rows in cases.groupby("method", sort=False))
    cases = cases.sort_index()
    requests = [Request(c.messages, max_tokens, temperature, seed, c.steering) for c in cases.itertuples()]
    replies = pd.DataFrame(map(vars, model.generate(requests))).rename(columns={"text": "reply"})
    return cases.drop(columns=["messages", "steering"]).assign(model=model.name).join(replies[REPLY_COLUMNS])


def _prepared(method: Method, cases: pd.DataFrame) -> pd.DataFrame:
    prepared = pd.DataFrame(method.prepare(list(cases["messages"])), cases.index)
    return cases.drop(columns="messages").assign(steering=method.personas(cases)).join(prepared)
