"""Unrelated chat that stands between a preference and the utterance."""

import random
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field

from tutorlab.errors import UserError
from tutorlab.io.conversations import Conversation
from tutorlab.io.datasets import WILDCHAT
from tutorlab.io.paths import DATA
from tutorlab.io.readers import read_rows

WILDCHAT_CHATS = 500
TRAIN_SHARE = 0.3

Turn = tuple[str, str]


class Chat(BaseModel):
    messages: Conversation = Field(validation_alias=AliasChoices("messages", "conversation"))

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(
            (first["content"], second["content"])
            for first, second in pairwise(self.messages)
            if (first["role"], second["role"]) == ("user", "assistant")
        )


@dataclass(frozen=True)
class Filler:
    """Turns in a seeded order, so that a longer filler extends a shorter one. The two lists share no turn."""

    source: str = field(compare=False)
    train: list[Turn]
    test: list[Turn]

    def take(self, split: str, count: int) -> list[Turn]:
        turns = self.train if split == "train" else self.test
        if count > len(turns):
            raise UserError(f"{self.source} has {len(turns)} filler turns for {split}ing; {count} are needed.")
        return turns[:count]


def _read(path: Path) -> list[Chat]:
    return [chat for _, chat in read_rows(path, Chat)]


def _wildchat(language: str) -> list[Chat]:
    try:
        from datasets import load_dataset

        stream = load_dataset("allenai/WildChat-1M", split="train", streaming=True)
        wanted = {"en": "English", "zh": "Chinese"}[language]
        rows = stream.filter(lambda row: row["language"] == wanted and not row["toxic"]).take(WILDCHAT_CHATS)
        return [Chat.model_validate(row) for row in rows]
    except ImportError:
        raise UserError("WildChat filler needs the `datasets` package: install the extra `wildchat`.") from None
    except OSError as error:
        raise UserError(f"Cannot download WildChat ({error}). Give a file of chats as filler instead.") from None


def load_filler(language: str, source: str | Path | None = None, seed: int = 42) -> Filler:
    """Our own filler, a file of chats, or `wildchat`. The last two are divided between training and testing."""
    rng = random.Random(seed)

    def shuffled(chats: list[Chat]) -> list[Chat]:
        return rng.sample(chats, len(chats))

    def turns(chats: list[Chat]) -> list[Turn]:
        return list(dict.fromkeys(turn for chat in chats for turn in chat.turns))

    if source is None:
        folder = DATA / "children" / "filler"
        train, test = (shuffled(_read(folder / f"{split}_{language}.jsonl")) for split in ("train", "test"))
    else:
        chats = shuffled(_wildchat(language) if source == WILDCHAT else _read(Path(source)))
        cut = round(TRAIN_SHARE * len(chats))
        train, test = chats[:cut], chats[cut:]
    tested = set(turns(test))
    return Filler(str(source or "Our own filler"), [t for t in turns(train) if t not in tested], turns(test))
