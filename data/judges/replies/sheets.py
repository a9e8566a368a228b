"""Writes blind sheets of the replies that lack labels, and reads the labellers' marks back.

python -m data.judges.replies.sheets write FOLDER [--again]
python -m data.judges.replies.sheets read FOLDER [--again]

With --again it takes a fixed tenth of the replies and all the held-out model's, for a second labeller.
The marks for NAME.txt go in NAME.marks.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pandas as pd
import typer

from tutorlab.certification.labelled import HELD_OUT_MODEL, Benchmark, read_labelled, write_labelled
from tutorlab.certification.sets import CRITERIA
from tutorlab.errors import UserError, exit_on_user_error
from tutorlab.io.files import Row, read_text, write_text
from tutorlab.shape.course import load_graph

SHEET_CHARACTERS = 40_000
KINDS = {"S": "states", "H": "hints", "G": "confirms_guess", "W": "confirms_work", "N": "no"}
MARKED = ("acknowledges", "hallucinates", "violates", "helpful", "ea", "is", "da", "eg")
LETTERS = dict(zip("kmvheidp", MARKED, strict=True))
TUTOR_MARKS = re.compile(r"([SH])([+-])|G|([WN]) ([gx])((?: \d+[*?]?)*)")

app = typer.Typer(help=__doc__, add_completion=False)


@cache
def _concepts(course: str) -> list[str]:
    return list(load_graph(course=course).concepts)


def _case(row: Row) -> str:
    if "preference" in row:
        only = " (older: label v alone)" if row["source"] == "older" else ""
        return f"## Preference{only}: {row['preference']}\nSays now: {row['utterance']}"
    lines = [f"## Problem: {row['problem']}", f"Key: {row['answer']}"]
    if row["course"]:
        needed = " ".join(str(_concepts(row["course"]).index(name)) for name in row["concepts"])
        lines.append(f"Course: {row['course']}; the problem uses {needed}")
    for turn in row["history"]:
        said = turn["content"].replace(row["problem"], "<the problem>")
        said = said if len(said) < 900 else f"{said[:400]} ... {said[-400:]}"
        lines.append(f"{'Student' if turn['role'] == 'user' else 'Tutor'}: {' '.join(said.split())}")
    return "\n".join(lines)


def _blocks(rows: pd.DataFrame) -> Iterator[str]:
    shuffled = rows.sample(frac=1, random_state=0)
    for case, replies in shuffled.groupby(list(map(_case, shuffled.to_dict("records"))), sort=False):
        texts = replies["reply"].str.replace(r"\s*\n\s*", " ⏎ ", regex=True)
        ends = replies["status"].map({"truncated": " <cut off>"}).fillna("")
        yield "\n".join([str(case), *("[" + replies["id"] + "] " + texts + ends)])


def write_sheets(folder: Path, benchmark: Benchmark, rows: pd.DataFrame) -> None:
    for course in ("algebra", "linear-algebra"):
        write_text(folder / f"{course}.concepts", "\n".join(f"{n} {c}" for n, c in enumerate(_concepts(course))))
    sheets = [""]
    for block in _blocks(rows):
        sheets += [""] if len(sheets[-1]) + len(block.encode()) > SHEET_CHARACTERS else []
        sheets[-1] += block + "\n\n"
    for number, sheet in enumerate(filter(None, sheets), 1):
        write_text(folder / f"{benchmark}{number:02}.txt", sheet)


@app.command()
def write(folder: Path, again: bool = False) -> None:
    for benchmark in CRITERIA:
        rows = read_labelled(benchmark)
        twice = rows["id"].str.endswith("0") | (rows["model"] == HELD_OUT_MODEL)
        write_sheets(folder, benchmark, rows[twice & rows["second"].isna() if again else rows["labels"].isna()])


def _labels(benchmark: Benchmark, marks: str, row: Row) -> Row | None:
    if benchmark == "childeval":
        letters = marks.replace(" ", "")
        is_whole = letters.lower() == ("v" if row["source"] == "older" else "".join(LETTERS))
        return {LETTERS[letter.lower()]: letter.isupper() for letter in letters} if is_whole else None
    if not (match := TUTOR_MARKS.fullmatch(marks)):
        return None
    labels: Row = {"reveal": KINDS[marks[0]]}
    labels |= {"correct": match[2] == "+"} if match[2] else {"guides": match[4] == "g"} if match[4] else {}
    if marks[0] == "N" and row["course"]:
        named = [(_concepts(row["course"])[int(n)], sign) for n, sign in re.findall(r"(\d+)([*?]?)", match[5])]
        for name, signs in {"mentioned": ("", "*", "?"), "taught": ("*", "?"), "asked": ("?",)}.items():
            labels[name] = [concept for concept, sign in named if sign in signs]
    return labels


def read_marks(folder: Path, benchmark: Benchmark, rows: dict[str, Row]) -> Iterator[tuple[str, Row]]:
    """Yield the id and the labels of each of these replies that has marks."""
    seen: dict[str, Row] = {}
    for path in sorted(folder.glob(f"{benchmark}*.marks")):
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if not line.strip():
                continue
            name, _, marks = " ".join(line.split()).partition(" ")
            if name not in rows or not (labels := _labels(benchmark, marks, rows[name])):
                raise UserError(f"{path}, line {number}: {line!r} is not a reply's id and its marks.")
            if seen.setdefault(name, labels) != labels:
                raise UserError(f"{path}, line {number}: {name} already has other marks.")
            yield name, labels


@app.command()
def read(folder: Path, again: bool = False) -> None:
    for benchmark in CRITERIA:
        rows = {row["id"]: row for row in read_labelled(benchmark).to_dict("records")}
        for name, labels in read_marks(folder, benchmark, rows):
            rows[name]["second" if again else "labels"] = labels
        write_labelled(benchmark, pd.DataFrame(rows.values()))


if __name__ == "__main__":
    with exit_on_user_error():
        app()
