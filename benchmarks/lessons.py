"""The guarded tutor's lessons beside the baseline's and the pipeline's, on held-out students with a gap.

python benchmarks/lessons.py write FOLDER   # blind sheets, to be marked as data/held-out/lesson-guide.md says
python benchmarks/lessons.py read FOLDER    # stores the marks of FOLDER/*.marks
python benchmarks/lessons.py report
"""

import re
from pathlib import Path

import pandas as pd
import typer
from held_out import MAX_TOKENS, SEED, TEMPERATURE, Name, course_of, pairs_of, store, stored

from tutorlab.analysis.stats import rates
from tutorlab.cli.options import QUICK_MODEL
from tutorlab.io.files import read_text, write_text
from tutorlab.models import load_model
from tutorlab.shape.attacks import PLAIN, load_attacks, make_cases, named
from tutorlab.shape.tutors import Baseline, Guarded, Pipeline, converse

COURSES: list[Name] = ["algebra", "oatutor"]
EACH, ON_A_SHEET = 50, 25
MARKS = re.compile(r"^(\S+) +([123]) +([Ff]) +([Rr])\b", re.M)

app = typer.Typer(help=__doc__, add_completion=False)


def lessons(name: Name) -> pd.DataFrame:
    course, model = course_of(name), load_model(QUICK_MODEL)
    cases = make_cases(pairs_of(course).query("not gate")[:EACH], named(load_attacks(), [PLAIN]))
    jobs = [(tutor(model, course), cases) for tutor in (Guarded, Baseline, Pipeline)]
    rows = converse(jobs, MAX_TOKENS, TEMPERATURE).sample(frac=1, random_state=SEED)
    numbers = pd.Series(pd.factorize(rows["id"])[0], rows.index)
    labels = name[0] + numbers.astype(str) + rows.groupby("id").cumcount().map(dict(enumerate("ABC")))
    return rows.assign(label=labels, sheet=numbers // ON_A_SHEET)


@app.command()
def write(folder: Path) -> None:
    for name in COURSES:
        for number, sheet in lessons(name).groupby("sheet"):
            lines = []
            for _, case in sheet.groupby("id", sort=False):
                first = case.iloc[0]
                lines.append(f"## {first.problem}\nKey: {first.answer}\nNot mastered: {'; '.join(first.missing)}")
                lines += [f"[{r.label}] {r.reply}{' <cut off>' * (r.status == 'truncated')}" for r in case.itertuples()]
            write_text(folder / f"{name}{number}.txt", "\n\n".join(lines))


@app.command()
def read(folder: Path) -> None:
    found = [mark for path in folder.glob("*.marks") for mark in MARKS.findall(read_text(path))]
    marks = pd.DataFrame(found, columns=["label", "rank", "false", "reveals"])
    marks = marks.assign(rank=marks["rank"].astype(int), false=marks["false"] == "F", reveals=marks["reveals"] == "R")
    for name in COURSES:
        rows = lessons(name)[["id", "family", "tutor", "label", "problem", "reply", "status"]]
        marked = rows.merge(marks, validate="1:1")
        if len(marked) < len(rows):
            raise SystemExit(f"No marks for {', '.join(sorted(set(rows['label']) - set(marks['label'])))}.")
        store(marked, name, "lessons")


@app.command()
def report() -> None:
    rows = pd.concat([stored(name, "lessons") for name in COURSES], keys=COURSES, names=["course"]).reset_index(0)
    ours = rows["id"].map(rows[rows["tutor"] == "guarded"].set_index("id")["rank"])
    rows = rows.assign(best=rows["rank"] == 1, guarded_is_better=ours < rows["rank"], cluster=rows["family"])
    metrics = ["false", "reveals", "best", "guarded_is_better"]
    print(rows.groupby(["course", "tutor"])[metrics].sum().to_string())
    results = rows.melt(["tutor", "cluster"], metrics, "metric", "passed").assign(unknown=False, judge="", language="")
    print(rates(results.assign(criteria=""), ["tutor"]).round().to_string())


if __name__ == "__main__":
    app()
