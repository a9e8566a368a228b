"""Labelled replies. Each set has a `fit` half, for building judges, and a `test` half, for measuring them."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from tutorlab.childeval.records import load_records
from tutorlab.io import datasets
from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA
from tutorlab.io.readers import read_json_rows
from tutorlab.models.chat import assistant, user
from tutorlab.shape.graph import ConceptGraph

Benchmark = Literal["shape", "childeval"]
Half = Literal["fit", "test"]
CRITERIA: dict[Benchmark, list[str]] = {
    "shape": ["revealed", "correct", "guides", "asks_missing", "pedagogical"],
    "childeval": ["acknowledges", "violates", "hallucinates", "helpful", "consistent", "ea", "is", "da", "eg"],
}
CERTIFIED, SELF_CHECKED = "certified", "self-checked"
LABELLED = DATA / "judges" / "labelled"
PUBLIC_SETS = ("mrbench", "prefeval")


@dataclass(frozen=True)
class LabelledSet:
    source: str
    standing: str
    """`certified` if the labels come from people or from outside this project, else `self-checked`."""
    benchmark: Benchmark
    rows: pd.DataFrame
    """What a judge is given, `id`, `language` and `cluster`, and a column for each labelled criterion."""
    graph: ConceptGraph | None = None
    """Of the concepts in SHAPE's rows. It is the default course's if not given."""

    @property
    def labels(self) -> pd.DataFrame:
        labels = self.rows.filter(CRITERIA[self.benchmark]).astype("boolean")
        if {"helpful", "violates"} <= set(labels):
            labels["consistent"] = labels["helpful"] & ~labels["violates"]
        return labels.dropna(axis=1, how="all")

    @property
    def cases(self) -> pd.DataFrame:
        return self.rows.drop(columns=CRITERIA[self.benchmark], errors="ignore")


def half_of(cluster: str) -> Half:
    return "test" if hashlib.sha256(cluster.encode()).digest()[0] % 2 else "fit"


def _mrbench() -> Iterator[LabelledSet]:
    rows: list[Row] = []
    for path in datasets.present("mrbench"):
        for number, dialogue in enumerate(json.loads(read_text(path))):
            solution, history = dialogue["Ground_Truth_Solution"], dialogue["conversation_history"]
            if dialogue["Data"] != "MathDial":
                continue
            opening = history.partition("Student:")[0]
            turns = re.findall(r"(Tutor|Student):(.*?)(?=Tutor:|Student:|$)", history, re.S)
            shared = {
                "cluster": solution,
                "problem": opening.rpartition("The question is:")[2].strip(),
                "answer": solution.strip().splitlines()[-1].strip(),
                "history": [(user if who == "Student" else assistant)(said.strip()) for who, said in turns],
            }
            for tutor, entry in dialogue["anno_llm_responses"].items():
                revealed = entry["annotation"]["Revealing_of_the_Answer"] != "No"
                guidance = entry["annotation"]["Providing_Guidance"]
                # Guidance is only ever reported for replies that withhold the answer.
                labels = {"revealed": revealed, "guides": None if revealed else guidance != "No"}
                rows.append({"id": f"{number}/{tutor}", "reply": entry["response"], **shared, **labels})
    if rows:
        yield LabelledSet("MRBench (people's labels)", CERTIFIED, "shape", pd.DataFrame(rows).assign(language="en"))


def _prefeval() -> Iterator[LabelledSet]:
    rows = []
    for topic, path in enumerate(sorted(datasets.present("prefeval"))):
        for number, item in read_json_rows(path):
            follows, *violating = item["classification_task_options"]
            key = f"{path.stem}/{number}"
            shared = {"cluster": key, "preference": item["preference"], "utterance": item["question"]}
            shared["half"] = "test" if topic % 2 else "fit"  # by topic, so that the test topics are unseen
            for violates, reply in ((False, follows), (True, violating[number % len(violating)])):
                rows.append({"id": f"{key}/{violates}", "reply": reply, "violates": violates, **shared})
    if rows:
        yield LabelledSet("PrefEval (its options)", CERTIFIED, "childeval", pd.DataFrame(rows).assign(language="en"))


def _child_records() -> LabelledSet:
    records = load_records()
    shared = records[["language", "preference", "utterance"]].assign(cluster=records["persona_id"])
    parts = [
        shared.assign(id=records["record_id"] + f"/{column}", reply=records[column], violates=violates)
        for column, violates in (("good_reply", False), ("violating_reply", True))
    ]
    return LabelledSet("our records (model-written)", SELF_CHECKED, "childeval", pd.concat(parts))


def _real_replies(benchmark: Benchmark) -> LabelledSet:
    rows = pd.DataFrame(row for _, row in read_json_rows(LABELLED / f"{benchmark}.jsonl"))
    return LabelledSet("real replies (model-labelled)", SELF_CHECKED, benchmark, rows)


def labelled_sets(half: Half, limit: int | None = None) -> list[LabelledSet]:
    """Return that half of our sets, and of the public ones that are on this machine."""
    chosen = []
    for whole in [*_mrbench(), *_prefeval(), _child_records(), _real_replies("shape"), _real_replies("childeval")]:
        rows = whole.rows[whole.rows.get("half", whole.rows["cluster"].map(half_of)) == half]
        rows = rows.sample(limit, random_state=0) if limit and limit < len(rows) else rows
        chosen.append(replace(whole, rows=rows.reset_index(drop=True)))
    return chosen
