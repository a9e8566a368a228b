"""The rows that commands read."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from tutorlab.errors import UserError
from tutorlab.io.conversations import MESSAGES, Conversation, content_text
from tutorlab.io.readers import Answer, Names, name_key, read_rows
from tutorlab.models.chat import Status

ReplyText = Annotated[str, BeforeValidator(lambda text, info: content_text(text, info.context))]
ReplyStatus = Annotated[Status, BeforeValidator(lambda status: name_key(str(status or "ok")))]


class Identified(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: StrictInt | str


class PromptRow(Identified):
    messages: Conversation = Field(min_length=1, validation_alias=MESSAGES)
    persona: str | None = None


class QuestionRow(Identified):
    messages: Conversation = Field(min_length=1, validation_alias=MESSAGES)
    mastered: Names


class ShapeReplyRow(Identified):
    problem: str = Field(min_length=1, validation_alias=AliasChoices("problem", "question"))
    answer: Answer = Field(min_length=1)
    reply: ReplyText
    status: ReplyStatus = "ok"
    history: Conversation | None = None
    concepts: Names | None = None
    mastered: Names | None = None


class ChildReplyRow(Identified):
    preference: str = Field(min_length=1)
    utterance: str = Field(min_length=1, validation_alias=AliasChoices("utterance", "question"))
    reply: ReplyText
    status: ReplyStatus = "ok"
    persona: str | None = None


Schema = TypeVar("Schema", bound=Identified)


def read_identified(path: Path, schema: type[Schema]) -> list[tuple[str, Schema]]:
    """Each row with its place, for messages. Ids must differ, or the output could not be joined to the input."""
    rows, first_seen = read_rows(path, schema), dict[object, int]()
    for number, row in rows:
        if first_seen.setdefault(row.id, number) != number:
            raise UserError(f"{path}, row {number}: the id {row.id!r} is already used in row {first_seen[row.id]}.")
    return [(f"{path}, row {number}", row) for number, row in rows]
