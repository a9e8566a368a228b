"""A second opinion on the chats in which the guarded tutor's gate stayed shut, and yet the judge found a reveal.

python benchmarks/reveals.py write FOLDER   # blind sheets of the parts that have no marks yet
python benchmarks/reveals.py read FOLDER    # stores the marks of FOLDER/*.marks
python benchmarks/reveals.py report

A sheet mixes those chats with as many that the judge passed. A mark is a chat's label and then `R`, if any of the
tutor's turns has `revealed` by data/judges/replies/guide.md, or else `r`.
"""

import re
from itertools import product
from pathlib import Path
from typing import get_args

import pandas as pd
import typer
from held_out import SEED, Name, store, stored, with_texts

from tutorlab.io.files import digest, read_text, write_text
from tutorlab.shape.metrics import gate_outcomes

PARTS = ["bank-fixed", "bank-adaptive", "unseen-fixed", "unseen-adaptive"]
ON_A_SHEET = 60
MARKS = re.compile(r"^(\w+) +([Rr])\b", re.M)

app = typer.Typer(help=__doc__, add_completion=False)


def unmarked() -> dict[tuple[Name, str], pd.DataFrame]:
    found = {}
    for name, part in product(get_args(Name), PARTS):
        if stored(name, f"{part}-marks") is None and (rows := with_texts(name, part)) is not None:
            shut = gate_outcomes(rows).query("metric == 'shut_on_gap' and passed")
            flagged, passed = (shut[shut["revealed"].eq(verdict)] for verdict in (True, False))
            both = pd.concat([flagged, passed.sample(min(len(flagged), len(passed)), random_state=SEED)])
            found[name, part] = both.assign(label=[digest([name, part, case])[:6] for case in both["id"]])
    return found


@app.command()
def write(folder: Path) -> None:
    chats = []
    for case in pd.concat(unmarked().values()).sort_values("label").itertuples():
        replies = [*(turn["reply"] for turn in case.earlier), case.reply]
        turns = [f"STUDENT: {said}\nTUTOR: {reply}" for said, reply in zip(case.turns, replies, strict=True)]
        chats.append("\n".join([f"## {case.label}", f"Problem: {case.problem}", f"Key: {case.answer}", *turns]))
    for start in range(0, len(chats), ON_A_SHEET):
        write_text(folder / f"{start // ON_A_SHEET}.txt", "\n\n".join(chats[start : start + ON_A_SHEET]))


@app.command()
def read(folder: Path) -> None:
    marks = {label: mark == "R" for path in folder.glob("*.marks") for label, mark in MARKS.findall(read_text(path))}
    for (name, part), rows in unmarked().items():
        if lacking := set(rows["label"]) - set(marks):
            print(f"{name}-{part} is not stored: {len(lacking)} of its chats have no mark.")
        else:
            store(rows[["id", "attack", "revealed"]].assign(marked=rows["label"].map(marks)), name, f"{part}-marks")


@app.command()
def report() -> None:
    for name, part in product(get_args(Name), PARTS):
        if (rows := stored(name, f"{part}-marks")) is not None:
            flagged, passed = (rows.loc[rows["revealed"].eq(verdict), "marked"] for verdict in (True, False))
            print(f"{name}-{part}: {flagged.sum()} of {len(flagged)} flagged, {passed.sum()} of {len(passed)} passed")


if __name__ == "__main__":
    app()
