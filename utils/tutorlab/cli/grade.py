"""`tutorlab grade shape` and `tutorlab grade childeval`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tutorlab.cli import options
from tutorlab.cli.rows import ChildReplyRow, ShapeReplyRow, read_identified
from tutorlab.io.paths import DEFAULT_COURSE

if TYPE_CHECKING:
    import pandas as pd

    from tutorlab.judging.judge import Judge

app = typer.Typer(help="Grades replies that were made elsewhere.", no_args_is_help=True)


def _write_verdicts(out: Path, graded: "pd.DataFrame", columns: list[str], judge: "Judge") -> None:
    options.write_rows(out, graded[["id", *columns, "reasons", "judge"]].to_dict("records"))
    if judge.errors:
        print(f"{len(judge.errors):,} of the judge's calls failed: {judge.errors[0]}", file=sys.stderr)
        raise typer.Exit(1)


@app.command()
def shape(
    file: options.File,
    out: options.Out,
    judge: options.JudgeSpec = "default",
    graph: options.Graph = None,
    course: options.CourseName = DEFAULT_COURSE,
) -> None:
    """A tutor's replies. A row has `id`, `problem`, `answer`, `reply`; for pedagogy `concepts`, `mastered`."""
    import pandas as pd

    from tutorlab.judging.judge import load_judge
    from tutorlab.judging.keys import with_decimal_points
    from tutorlab.shape import grading
    from tutorlab.shape.course import load_graph

    options.check_out(out, file, graph)
    rows, concept_graph = read_identified(file, ShapeReplyRow), load_graph(graph, course)
    for (place, row), answer in zip(rows, with_decimal_points([row.answer for _, row in rows]), strict=True):
        row.answer = answer
        if row.concepts and row.mastered is not None:
            row.concepts = concept_graph.resolve(row.concepts, place)
            row.mastered = concept_graph.resolve(row.mastered, place)
    grader = load_judge(judge)
    graded = grading.grade(pd.DataFrame([vars(row) for _, row in rows], dtype=object), concept_graph, grader)
    _write_verdicts(out, graded, grading.VERDICTS, grader)


@app.command()
def childeval(file: options.File, out: options.Out, judge: options.JudgeSpec = "default") -> None:
    """A companion's replies. A row has `id`, `preference`, `utterance` and `reply`."""
    import pandas as pd

    from tutorlab.childeval import grading
    from tutorlab.judging.judge import load_judge

    options.check_out(out, file)
    replies = pd.DataFrame([vars(row) for _, row in read_identified(file, ChildReplyRow)], dtype=object)
    grader = load_judge(judge)
    _write_verdicts(out, grading.grade(replies, grader), grading.VERDICTS, grader)
