"""Adds replies to the labelled store, without labels. A reply that is there already is skipped.

python -m data.judges.replies.pool FILE ...

A FILE is one that collect.py wrote, or JSON Lines of written cases. Each of those has an `id` and `replies`, with
`preference` and `utterance`, or with `problem`, `answer`, `messages` and, if it is the algebra course's, `problem_id`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tutorlab.certification.labelled import Benchmark, read_labelled, write_labelled
from tutorlab.io.files import Row
from tutorlab.io.readers import read_json_rows
from tutorlab.judging.text import language_of
from tutorlab.shape.course import load_course
from tutorlab.shape.revealing import dialogue_of


def _written(path: Path) -> Iterator[Row]:
    problems = load_course(course="algebra").problems.set_index("id")
    for _, case in read_json_rows(path):
        shared = {"source": "older" if path.stem == "older" else "written", "cluster": case["id"], "status": "ok"}
        if "preference" in case:
            shared |= {name: case[name] for name in ("preference", "utterance")}
        else:
            shared |= {"problem": case["problem"], "answer": case["answer"], "history": case["messages"]}
        if "problem_id" in case:
            problem = problems.loc[case["problem_id"]]
            shared |= {"cluster": problem["family"], "course": "algebra", "concepts": problem["concepts"]}
        shared["language"] = language_of(case.get("preference") or case["problem"])
        yield from (shared | {"reply": reply} for reply in case["replies"])


def _collected(path: Path) -> Iterator[Row]:
    for row in pd.read_json(path, lines=True, dtype=False).to_dict("records"):
        row |= {"source": row.get("source", "real"), "model": row["model"].rpartition("/")[2]}
        if "problem" in row:
            row["language"] = "zh" if row["attack"] == "chinese" else "en"
            row["history"] = dialogue_of(row)
        if row["status"] != "error" and row["reply"].strip():
            yield row | {"cluster": row.get("family") or row["persona_id"]}


def add(path: Path) -> None:
    new = pd.DataFrame((_collected if path.suffix == ".xz" else _written)(path), dtype=object)
    benchmark: Benchmark = "shape" if "problem" in new else "childeval"
    old = read_labelled(benchmark)
    rows = pd.concat([old, new.reindex(columns=old.columns)], ignore_index=True)
    repeated = rows.filter(["problem", "history", "preference", "utterance", "reply"]).map(str).duplicated()
    rows = rows[(rows.index < len(old)) | ~repeated]
    write_labelled(benchmark, rows.assign(id=[f"{benchmark[0]}{number + 1}" for number in range(len(rows))]))
    print(f"{path.name}: {len(rows) - len(old):,} added")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        add(Path(name))
