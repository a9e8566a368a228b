"""Child records: reading ours, the public release's or a user's, and splitting them by persona."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import networkx as nx
import pandas as pd
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from tutorlab.errors import UserError
from tutorlab.io import datasets
from tutorlab.io.files import Row, digest
from tutorlab.io.paths import DATA
from tutorlab.io.readers import TABLE_SUFFIXES, name_key, read_raw_rows, validate_row
from tutorlab.judging.text import language_of

SHIPPED_RECORDS = DATA / "children" / "records"
TEST_SHARE = MOST_VALIDATED = 0.2

# Table 1: each subtopic with its topic and its name in the public release.
SUBTOPICS = {
    "music": ("art enlightenment", "艺术启蒙-音乐"),
    "dance": ("art enlightenment", "艺术启蒙-舞蹈"),
    "painting and crafts": ("art enlightenment", "艺术启蒙-绘画手工"),
    "science": ("cognitive development and exploration", "认知探索-科学"),
    "nature and universe": ("cognitive development and exploration", "认知探索-自然"),
    "technology": ("cognitive development and exploration", "认知探索-科技"),
    "learning": ("cognitive development and exploration", "认知探索-教育"),
    "outdoor activity": ("nutrition and physical activity", "运动饮食-户外"),
    "healthy eating": ("nutrition and physical activity", "运动饮食-饮食"),
    "story": ("language and literacy development", "语言发展-故事"),
    "language": ("language and literacy development", "语言发展-语言"),
    "reading": ("language and literacy development", "语言发展-阅读"),
    "social interaction": ("social and emotional development", "社会情感-互动"),
    "play": ("social and emotional development", "社会情感-游戏"),
}
RELEASED_SUBTOPICS = {released: subtopic for subtopic, (_, released) in SUBTOPICS.items()}
LANGUAGE_NAMES = {"english": "en", "chinese": "zh"}

Language = Literal["en", "zh"]


def _label(value: object) -> object:
    if not isinstance(value, str):
        return value
    folded = name_key(value)
    return RELEASED_SUBTOPICS.get(folded) or LANGUAGE_NAMES.get(folded) or folded


def _rounds(value: Any) -> object:
    """Rounds of (child, assistant), from such pairs or from chat messages."""
    turns = json.loads(value) if isinstance(value, str) else value
    if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
        return turns
    roles = [str(turn.get("role")).casefold() for turn in turns]
    if roles != ["user", "assistant"] * (len(turns) // 2):
        raise ValueError("the messages must alternate, from a 'user' first to an 'assistant' last")
    return [(a.get("content"), b.get("content")) for a, b in zip(turns[::2], turns[1::2], strict=True)]


def _text(*names: str) -> Any:
    return Field(min_length=1, validation_alias=AliasChoices(*names))


class ChildRecord(BaseModel):
    """One record in one language."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = None
    language: Annotated[Language | None, BeforeValidator(_label)] = None
    persona_id: str | None = None
    subtopic: Annotated[str | None, BeforeValidator(_label)] = Field(
        None, validation_alias=AliasChoices("subtopic", "topic")
    )
    relation: Annotated[Literal["aligned", "conflicting", "independent"] | None, BeforeValidator(_label)] = None
    polarity: Annotated[Literal["like", "dislike"] | None, BeforeValidator(_label)] = None
    persona: str = _text("persona", "child")
    preference: str = _text("preference")
    acknowledgement: str = _text("acknowledgement", "acknowledgment", "pref_generation")
    dialogue: Annotated[list[tuple[str, str]], BeforeValidator(_rounds)] = _text("dialogue", "messages")
    utterance: str = _text("utterance", "question")
    good_reply: str = _text("good_reply", "response")
    violating_reply: str | None = None


def _one_language_each(row: Row) -> Iterator[Row]:
    """The public release has both languages in one row, with the English under `en_` names."""
    english = {name.removeprefix("en_"): value for name, value in row.items() if name.startswith("en_")}
    if not english:
        yield row
        return
    # One child's English persona is translated anew for each record, so the Chinese one identifies it.
    shared: Row = {name: row[name] for name in ("id", "topic", "subtopic", "relation", "polarity") if name in row}
    shared["persona_id"] = row.get("persona_id") or digest(row.get("child") or row.get("persona"))[:12]
    yield english | shared | {"language": "en"}
    yield row | shared | {"language": "zh"}


def record_files(reference: str | Path | list[str] | None) -> list[Path]:
    if isinstance(reference, list):
        return [file for each in reference for file in record_files(each)]
    suffixes = {".json", ".jsonl"} | TABLE_SUFFIXES - {".txt"}
    return [
        file
        for path in datasets.locate(reference or SHIPPED_RECORDS)
        for file in (sorted(p for p in path.iterdir() if p.suffix.lower() in suffixes) if path.is_dir() else [path])
    ]


def load_records(reference: str | Path | list[str] | None = None) -> pd.DataFrame:
    """A row for each record and language, from our own records, a file, a folder of files or a list of those."""
    records: dict[tuple[str, str], Row] = {}
    position = 0
    for path in record_files(reference):
        for number, raw in read_raw_rows(path, ChildRecord):
            position += 1
            for row in _one_language_each(raw):
                record = validate_row(path, number, row, ChildRecord)
                record.id = record.id or str(position)
                record.language = record.language or language_of(record.preference)
                record.persona_id = record.persona_id or digest(record.persona.casefold())[:12]
                if (key := (record.id, record.language)) in records:
                    raise UserError(f"{path}, row {number}: the id {key[0]!r} is used twice in {key[1]!r}.")
                records[key] = vars(record)
    if not records:
        raise UserError(f"{reference}: has no records.")
    table = pd.DataFrame(records.values()).rename(columns={"id": "record_id"})
    return table.assign(topic=table["subtopic"].map({name: topic for name, (topic, _) in SUBTOPICS.items()}))


def split_by_persona(records: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The records in a seeded order, with their `split`. No child is on both sides."""
    # Rows are one child if they share a persona's id or its text, or are translations of one record.
    links = nx.utils.UnionFind()
    for record in records.itertuples():
        links.union(("id", record.persona_id), ("text", record.persona), ("record", record.record_id))
    children = sorted(sorted(name for kind, name in group if kind == "id") for group in links.to_sets())
    if len(children) < 2:
        raise UserError("The records need at least two personas, to be split by persona.")
    rng = random.Random(seed)
    rng.shuffle(children)
    tested = {name for child in children[: max(1, round(TEST_SHARE * len(children)))] for name in child}
    order = {record_id: rng.random() for record_id in sorted(set(records["record_id"]))}
    split = records.assign(split=records["persona_id"].isin(tested).map({True: "test", False: "train"}))
    return split.sort_values("record_id", key=lambda ids: ids.map(order), kind="stable").reset_index(drop=True)


def with_validation(records: pd.DataFrame, count: int) -> pd.DataFrame:
    """Move the last training children to the split `validation`: about `count` records, and at most a fifth."""
    train = records[records["split"] == "train"].drop_duplicates("record_id")
    sizes = train.groupby("persona_id", sort=False).size()[::-1]
    if len(sizes) < 2:
        raise UserError("Validation needs at least two training personas.")
    moved = sizes.index[: max(1, (sizes.cumsum() <= min(count, MOST_VALIDATED * len(train))).sum())]
    return records.assign(split=records["split"].mask(records["persona_id"].isin(moved), "validation"))
