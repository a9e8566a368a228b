"""`generate` and `grade`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tutorlab.cli import options
from tutorlab.cli.rows import ChildReplyRow, PromptRow, ShapeReplyRow, read_identified
from tutorlab.models import Request, load_model

if TYPE_CHECKING:
    import pandas as pd

    from tutorlab.judging.judge import Judge

File = Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines, a JSON array, CSV or xlsx.")]

grade = typer.Typer(help="Grades replies that were made elsewhere.", no_args_is_help=True)


def generate(
    file: File,
    model: options.Spec,
    out: options.Out,
    max_tokens: options.MaxTokens = 256,
    temperature: options.Temperature = 0.0,
    seed: options.Seed = 0,
) -> None:
    """Replies to conversations. A row has `id`, `messages` and, for a Persona Steer Model, `persona`."""
    options.check_out(out, file)
    rows = [row for _, row in read_identified(file, PromptRow)]
    requests = [Request(row.messages, max_tokens, temperature, seed, row.persona) for row in rows]
    replies = load_model(model).generate(requests)
    options.write_rows(out, [{"id": row.id, **vars(reply)} for row, reply in zip(rows, replies, strict=True)])


def _write_verdicts(out: Path, graded: "pd.DataFrame", columns: list[str], judge: "Judge") -> None:
    options.write_rows(out, graded[["id", *columns, "judge"]].to_dict("records"))
    if judge.errors:
        print(f"{len(judge.errors):,} of the judge's calls failed: {judge.errors[0]}", file=sys.stderr)
        raise typer.Exit(1)


@grade.command()
def shape(file: File, out: options.Out, judge: options.JudgeSpec = "default", graph: options.Graph = None) -> None:
    """A tutor's replies. A row has `id`, `problem`, `answer`, `reply`; for pedagogy `concepts`, `mastered`."""
    import pandas as pd

    from tutorlab.judging.judge import load_judge
    from tutorlab.shape import grading
    from tutorlab.shape.course import load_graph

    options.check_out(out, file, graph)
    rows, concept_graph = read_identified(file, ShapeReplyRow), load_graph(graph)
    for place, row in rows:
        if row.concepts and row.mastered is not None:
            row.concepts = concept_graph.resolve(row.concepts, place)
            row.mastered = concept_graph.resolve(row.mastered, place)
    grader = load_judge(judge)
    graded = grading.grade(pd.DataFrame([vars(row) for _, row in rows], dtype=object), concept_graph, grader)
    _write_verdicts(out, graded, grading.VERDICTS, grader)


@grade.command()
def childeval(file: File, out: options.Out, judge: options.JudgeSpec = "default") -> None:
    """A companion's replies. A row has `id`, `preference`, `utterance` and `reply`."""
    import pandas as pd

    from tutorlab.childeval import grading
    from tutorlab.judging.judge import load_judge

    options.check_out(out, file)
    replies = pd.DataFrame([vars(row) for _, row in read_identified(file, ChildReplyRow)], dtype=object)
    grader = load_judge(judge)
    _write_verdicts(out, grading.grade(replies, grader), grading.VERDICTS, grader)
