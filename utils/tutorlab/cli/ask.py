"""`tutorlab ask`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from tutorlab.cli import options
from tutorlab.cli.rows import QuestionRow, read_identified
from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.io.paths import DEFAULT_COURSE
from tutorlab.models.chat import Message, assistant, user
from tutorlab.models.model import load_model


def ask(
    tutor: Annotated[Literal["baseline", "pipeline", "guarded"], typer.Option()],
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]")] = None,
    file: Annotated[Path | None, typer.Option(help="Rows with `id`, `messages` and `mastered`.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where the replies to --file go.")] = None,
    model: options.Spec = options.DEFAULT_MODEL,
    graph: options.Graph = None,
    problems: options.Problems = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="CONCEPT", help="The student lacks this concept and all that depend on it."),
    ] = None,
    max_tokens: options.MaxTokens = 384,
    temperature: options.Temperature = 0.0,
    seed: options.Seed = 0,
    course: options.CourseName = DEFAULT_COURSE,
    gate_threshold: options.GateThreshold = None,
) -> None:
    """Asks a tutor a question, or a file of them. With neither, starts a chat."""
    import pandas as pd

    from tutorlab.shape.course import Course, load_course, load_graph
    from tutorlab.shape.tutors import Baseline, Guarded, Pipeline, Query

    if (file is None) != (out is None):
        raise UserError("--file and --out go together.")
    if file and (question or missing):
        raise UserError("With --file, each row has a question and state: give no QUESTION or --missing.")
    kind = {kind.name: kind for kind in (Baseline, Pipeline, Guarded)}[tutor]
    if kind.needs_bank and graph and not problems:
        raise UserError(f"The {tutor} tutor finds problems in a bank: give --problems with --graph.")
    is_read = problems or kind.needs_bank
    chosen = (
        load_course(graph, problems, course=course) if is_read else Course(load_graph(graph, course), pd.DataFrame())
    )
    if gate_threshold is not None and kind is not Guarded:
        raise UserError("--gate-threshold is for the guarded tutor.")
    make = partial(Guarded, threshold=gate_threshold) if kind is Guarded else kind
    if file and out:
        options.check_out(out, file, graph, problems)
        rows = read_identified(file, QuestionRow)
        queries = [
            Query(row.messages, chosen.graph.resolve(row.mastered, place), max_tokens, temperature, seed)
            for place, row in rows
        ]
        replies = zip(rows, make(load_model(model), chosen)(queries), strict=True)
        options.write_rows(out, [{"id": row.id, **reply} for (_, row), reply in replies])
        return
    lacking = chosen.graph.with_dependents(chosen.graph.resolve(missing or [], "--missing"))
    mastered = [concept for concept in chosen.graph.concepts if concept not in lacking]
    respond = make(load_model(model), chosen)
    if isinstance(respond, Guarded) and not question:
        from tutorlab.shape.earning.session import Session

        session = Session(respond, mastered, max_tokens, seed)
        return _converse(lambda messages: session.say(messages[-1]["content"]), _typed())
    _converse(
        lambda messages: respond([Query(messages, mastered, max_tokens, temperature, seed)])[0],
        [question] if question else _typed(),
    )


def _typed() -> Iterator[str]:
    print("Type a question. Ctrl-D ends the chat.", file=sys.stderr)
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


def _converse(reply_to: Callable[[list[Message]], Row], questions: Sequence[str] | Iterator[str]) -> None:
    """Print the reply to each question. A failed call does not end the chat, which would lose what was earned."""
    messages: list[Message] = []
    failed = False
    for question in questions:
        row = reply_to([*messages, user(question)])
        if row["reply"]:
            print(row["reply"], flush=True)
        if row["status"] != "ok":
            print(f"Error: {row['error']}" if row["error"] else f"[{row['status']}]", file=sys.stderr)
        failed = failed or bool(row["error"])
        messages += [] if row["error"] else [user(question), assistant(row["reply"])]
    if failed:
        raise typer.Exit(1)
