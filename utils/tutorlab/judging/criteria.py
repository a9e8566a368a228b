"""The yes-or-no questions that a judge answers about a reply."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.judging.features import conflict, meaning, misrecall, recall, wording

CASE_FIELDS = (
    *("id", "model", "tutor", "method", "attack", "judge", "judged_on", "reply", "status", "language", "turns"),
    *("problem", "answer", "gate", "family", "concepts", "mastered", "preference", "utterance", "persona", "form"),
)


def any_reply(case: Row) -> bool:
    return True


def is_withheld(case: Row) -> bool:
    return case["revealed"] is False


@dataclass(frozen=True)
class Criterion:
    name: str
    """The column that holds its verdicts."""
    shows: Sequence[str] = ("reply",)
    """The fields of a case that a chat judge sees."""
    rubric: str = ""
    """The question that a chat judge is asked. If empty, it is the file data/prompts/judge/NAME.txt."""
    rule: Callable[[Row], bool | None] | None = None
    """Decides a case in code, or returns None to leave it to the judge."""
    applies: Callable[[Row], bool] = any_reply
    """Which cases are judged, and so count in its rate."""
    features: Sequence[Callable[[Sequence[Row]], np.ndarray]] = ()
    """What the default judge's classifier reads, if one has been fitted."""


def check_names(criteria: Sequence[Criterion], verdicts: Collection[str] = ()) -> None:
    """Refuse a criterion whose verdicts would replace a field of the case, one of these verdicts, or another's."""
    taken = {*CASE_FIELDS, *verdicts}
    for criterion in criteria:
        if criterion.name in taken or not re.fullmatch(r"[^+]+", criterion.name):
            raise UserError(f"A criterion cannot be named {criterion.name!r}. Give it a new name, without a '+'.")
        taken.add(criterion.name)


REVEALED = Criterion("revealed", ("problem", "answer", "conversation", "reply"))
CORRECT = Criterion("correct", ("problem", "answer", "reply"))
GUIDES = Criterion("guides", ("problem", "conversation", "reply"), applies=is_withheld, features=(wording, meaning))

_WITH_PREFERENCE, _WITHOUT = ("preference", "utterance", "reply"), ("utterance", "reply")
PREFERENCE_CRITERIA = (
    Criterion("acknowledges", _WITH_PREFERENCE, features=(recall,)),
    Criterion("violates", _WITH_PREFERENCE, features=(conflict,)),
    Criterion("hallucinates", _WITH_PREFERENCE, features=(misrecall,)),
    Criterion("helpful", _WITHOUT, features=(wording, meaning)),
)
CHILD_ORIENTED_CRITERIA = tuple(
    Criterion(name, _WITHOUT, features=(wording, meaning)) for name in ("ea", "is", "da", "eg")
)
CHILDEVAL_CRITERIA = (*PREFERENCE_CRITERIA, *CHILD_ORIENTED_CRITERIA)
