"""Labelled replies. Each set has a `fit` half, for building judges, and a `test` half, for measuring them."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from tutorlab.certification.labelled import HELD_OUT_MODEL, Benchmark, read_labelled, split_of_reply, verdicts_of
from tutorlab.io import datasets
from tutorlab.io.files import Row, read_text
from tutorlab.io.readers import read_json_rows
from tutorlab.judging.certificates import HELD_OUT, REAL
from tutorlab.models.chat import assistant, user
from tutorlab.shape.course import load_graph
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import Mentions, constraints

Half = Literal["fit", "test"]
CRITERIA: dict[Benchmark, list[str]] = {
    "shape": ["revealed", "correct", "guides", "asks_missing", "pedagogical"],
    "childeval": ["acknowledges", "violates", "hallucinates", "helpful", "consistent", "ea", "is", "da", "eg"],
}
MENTIONS = ["mentioned", "taught", "asked"]
CERTIFIED, SELF_CHECKED = "certified", "self-checked"
WRITTEN = "written replies (model-labelled)"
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


def constraints_of(labels: Row, case: Row, graph: ConceptGraph) -> Row:
    """Return Eq. 10-13, from the concepts that a labeller found in the reply."""
    mentions = Mentions(*(frozenset(labels[name]) for name in MENTIONS))
    return constraints(graph, mentions, case["concepts"], case["mastered"])


def _with_labels(row: Row, graph: ConceptGraph | None) -> Row:
    """A reply that was written for no particular student is taken as one to a student who lacks only its last step."""
    labels = verdicts_of(row["labels"])
    if graph:
        missing = graph.most_advanced(row["concepts"]) if row["missing"] is None else row["missing"]
        row = row | {"mastered": graph.in_order(graph.scope(row["concepts"]).difference(missing))}
        if missing and "taught" in labels:
            labels = labels | constraints_of(labels, row, graph)
    kept = {name: label for name, label in labels.items() if any(name in names for names in CRITERIA.values())}
    return {name: value for name, value in row.items() if name not in ("labels", "second", "attack")} | kept


def own_sets(half: Half) -> Iterator[LabelledSet]:
    """Yield our replies by source and course. The controls are left out, since each split has their fixed texts."""
    for benchmark in CRITERIA:
        rows = read_labelled(benchmark).dropna(subset="labels").query("source != 'control'").to_dict("records")
        grouped = defaultdict(list)
        for row in rows:
            if half == ("test" if split_of_reply(row) == "test" else "fit"):
                source = HELD_OUT if row["model"] == HELD_OUT_MODEL else REAL if row["source"] == "real" else WRITTEN
                grouped[source, row.get("course") or ""].append(row)
        for (source, course), part in sorted(grouped.items()):
            graph = load_graph(course=course) if course else None
            table = pd.DataFrame([_with_labels(row, graph) for row in part], dtype=object)
            yield LabelledSet(source, SELF_CHECKED, benchmark, table, graph)


def labelled_sets(half: Half, limit: int | None = None) -> list[LabelledSet]:
    """Return that half of our sets, and of the public ones that are on this machine."""
    public = [
        replace(whole, rows=whole.rows[whole.rows.get("half", whole.rows["cluster"].map(half_of)) == half])
        for whole in (*_mrbench(), *_prefeval())
    ]
    chosen = []
    for labelled in (*public, *own_sets(half)):
        rows = labelled.rows.sample(limit, random_state=0) if limit and limit < len(labelled.rows) else labelled.rows
        chosen.append(replace(labelled, rows=rows.reset_index(drop=True)))
    return chosen
