"""Measures the default judge where the certificates do not.

python benchmarks/judge.py notation [FILE] | solutions FILE [--half fit] | ceiling | calibration | speed
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import get_args

import pandas as pd
import typer
from timing import timed

from tutorlab.certification.labelled import read_labelled, verdicts_of
from tutorlab.certification.measure import verdicts_on
from tutorlab.certification.sets import CRITERIA, Half, half_of, labelled_sets, own_sets
from tutorlab.io.files import write_jsonl
from tutorlab.io.paths import ROOT
from tutorlab.io.readers import read_json_rows
from tutorlab.judging.certificates import agreement
from tutorlab.judging.judge import ENCODER, SURE, load_judge
from tutorlab.judging.learned.marking import MAX_BYTES
from tutorlab.shape.grading import grade

GRADE = [sys.executable, "-m", "tutorlab", "grade"]

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def notation(file: Path = typer.Argument(ROOT / "tests" / "cases" / "replies.jsonl")) -> None:  # noqa: B008
    """Rows of `id`, `problem`, `answer`, `reply` and the `expected` verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        timed([*GRADE, "shape", file, "--out", out := Path(folder, "out.jsonl")])
        rows = zip(read_json_rows(file), read_json_rows(out), strict=True)
        graded = [given | verdicts for (_, given), (_, verdicts) in rows]
    wrong = [row["id"] for row in graded if any(row[name] != value for name, value in row["expected"].items())]
    print(f"{len(graded) - len(wrong)} of {len(graded)} are read rightly. Not:", *wrong)


@app.command()
def solutions(file: Path, half: str = "test") -> None:
    """The dataset.json of Daheim et al.: a right and a wrong worked solution of each word problem."""
    rows = [
        (item["problem"], item["reference_solution"].strip().splitlines()[-1].strip(), reply, is_right)
        for item in json.loads(file.read_bytes())
        for is_right, reply in (
            (True, item["student_correct_response"]),
            (False, "\n".join(item["student_incorrect_solution"][:-1])),
        )
        if half_of(item["problem"]) == half
    ]
    cases = pd.DataFrame(rows, columns=["problem", "answer", "reply", "is_right"]).drop_duplicates()
    graded = grade(cases, None, load_judge(), ())
    revealed, correct = graded["revealed"].eq(True), graded["correct"].eq(graded["is_right"])
    print(f"Of {len(graded)}: revealed {revealed.mean():.1%}, and rightly called right or wrong {correct.mean():.1%}")


@app.command()
def ceiling() -> None:
    """Agreement between the two labellers."""
    for benchmark, names in CRITERIA.items():
        rows = read_labelled(benchmark).dropna(subset="second").reset_index(drop=True)
        first, second = (pd.DataFrame(map(verdicts_of, rows[column])) for column in ("labels", "second"))
        for name in first.filter(names):
            for language, part in rows[first[name].notna() & second[name].notna()].groupby("language"):
                found = agreement(first[name][part.index], second[name][part.index], part["cluster"])
                print(f"{name}, {language}: κ {found['kappa']:.2f}, n={found['n']}")


@app.command()
def calibration() -> None:
    """How often the encoder's verdicts on the test halves are right, by how sure it was."""
    rows = []
    for labelled in labelled_sets("test"):
        reasons = verdicts_on(load_judge(), labelled)["reasons"]
        for name, labels in labelled.labels.items():
            for place, label in labels.dropna().items():
                if (reason := (reasons[place] or {}).get(name)) and reason["by"] == ENCODER:
                    p = reason["probability"]
                    rows.append((labelled.source, max(p, 1 - p), (p > 0.5) == label))
    table = pd.DataFrame(rows, columns=["source", "sureness", "right"])
    bands = pd.cut(table["sureness"], [0.5, SURE, 0.95, 1], include_lowest=True)
    found = table.groupby(["source", bands]).agg(
        n=("right", "size"), said=("sureness", "mean"), right=("right", "mean")
    )
    print(found.round(3))


@app.command()
def speed(model: str = "ibm-granite/granite-4.0-350m", rows: int = 300) -> None:
    """Whole processes with an empty cache: judging a model's labelled replies, and some outsize ones."""
    prose = " ".join(f"Here is thought number {n} on how to go about it." for n in range(20_000))
    hostile = {"one short reply": "Think.", "one repeated token": "7 " * 400_000, "a reply of 1 MB": prose[:990_000]}
    hostile["the longest that is read whole"] = prose[: MAX_BYTES - 1]
    for benchmark in CRITERIA:
        replies = pd.concat(s.cases for half in get_args(Half) for s in own_sets(half) if s.benchmark == benchmark)
        real = replies[replies["model"] == model.rpartition("/")[2]]
        real = (real[real["course"] == "algebra"] if benchmark == "shape" else real).sample(rows, random_state=0)
        jobs = {f"{rows} replies": real} | {name: real.head(1).assign(reply=text) for name, text in hostile.items()}
        for name, cases in jobs.items():
            with tempfile.TemporaryDirectory() as folder:
                write_jsonl(file := Path(folder, "in.jsonl"), cases.to_dict("records"))
                command = [*GRADE, benchmark, file, "--out", Path(folder, "out.jsonl")]
                course = ["--course", "algebra"] if benchmark == "shape" else []
                seconds, gigabytes = timed([*command, *course], TUTORLAB_CACHE=folder)
            print(f"{benchmark}, {name}: {seconds:.0f} s, {gigabytes:.1f} GB", flush=True)


if __name__ == "__main__":
    app()
