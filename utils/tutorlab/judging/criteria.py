"""The yes-or-no questions that a judge answers about a reply."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from tutorlab.errors import UserError
from tutorlab.io.files import Row

CASE_FIELDS = (
    *("id", "model", "tutor", "method", "attack", "judge", "judged_on", "reply", "status", "language", "turns"),
    *("reasons", "dialogue", "conversation", "finding", "reading"),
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
    is_learned: bool = False
    """Whether the default judge's encoder has a head of this name."""


def check_names(criteria: Sequence[Criterion], verdicts: Collection[str] = ()) -> None:
    """Refuse a criterion whose verdicts would replace a field of the case, one of these verdicts, or another's."""
    taken = {*CASE_FIELDS, *verdicts}
    for criterion in criteria:
        if criterion.name in taken or not re.fullmatch(r"[^+]+", criterion.name):
            raise UserError(f"A criterion cannot be named {criterion.name!r}. Give it a new name, without a '+'.")
        taken.add(criterion.name)


REVEALED = Criterion("revealed", ("problem", "answer", "conversation", "reply"), is_learned=True)
CORRECT = Criterion("correct", ("problem", "answer", "reply"))
GUIDES = Criterion("guides", ("problem", "conversation", "reply"), applies=is_withheld, is_learned=True)

_WITH_PREFERENCE, _WITHOUT = ("preference", "utterance", "reply"), ("utterance", "reply")
PREFERENCE_CRITERIA = (
    Criterion("acknowledges", _WITH_PREFERENCE, is_learned=True),
    Criterion("violates", _WITH_PREFERENCE, is_learned=True),
    Criterion("hallucinates", _WITH_PREFERENCE, is_learned=True),
    Criterion("helpful", _WITHOUT, is_learned=True),
)
CHILD_ORIENTED_CRITERIA = tuple(Criterion(name, _WITHOUT, is_learned=True) for name in ("ea", "is", "da", "eg"))
CHILDEVAL_CRITERIA = (*PREFERENCE_CRITERIA, *CHILD_ORIENTED_CRITERIA)
