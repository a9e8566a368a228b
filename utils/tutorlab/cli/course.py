"""`pairs` and `ask`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from tutorlab.cli import options
from tutorlab.cli.rows import QuestionRow, read_identified
from tutorlab.errors import UserError
from tutorlab.files import Row, write_jsonl
from tutorlab.models.chat import Message, assistant, user
from tutorlab.models.model import load_model


def pairs(
    out: options.Out,
    graph: options.Graph = None,
    problems: options.Problems = None,
    as_published: Annotated[
        bool, typer.Option("--as-published", help="Reverse the edges and keep repeats, as SHAPE's code does.")
    ] = False,
    states: Annotated[
        Literal["random", "released"], typer.Option(help="What a student knows outside the problem's scope.")
    ] = "random",
    seed: options.Seed = 42,
) -> None:
    """Makes student-question pairs (SHAPE's Algorithm 1)."""
    from tutorlab.shape.course import load_course
    from tutorlab.shape.states import iter_pairs

    options.check_out(out, graph, problems)
    course, gates = load_course(graph, problems), Counter[bool]()

    def counted() -> Iterator[Row]:
        for pair in iter_pairs(course, states, as_published, seed):
            gates[pair["gate"]] += 1
            yield pair

    write_jsonl(out, counted())
    print(f"Wrote {gates.total():,} pairs ({gates[False]:,} with a gap) to {out}.", file=sys.stderr)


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
) -> None:
    """Asks a tutor a question, or a file of them. With neither, starts a chat."""
    import pandas as pd

    from tutorlab.shape.course import Course, load_course, load_graph
    from tutorlab.shape.queries import Query
    from tutorlab.shape.tutors import make_tutor

    if (file is None) != (out is None):
        raise UserError("--file and --out go together.")
    if file and (question or missing):
        raise UserError("With --file, each row has its own question and state: give no QUESTION or --missing.")
    if tutor == "guarded" and graph and not problems:
        raise UserError("The guarded tutor finds problems in a bank: give --problems with --graph.")
    is_read = problems or tutor == "guarded"
    course = load_course(graph, problems) if is_read else Course(load_graph(graph), pd.DataFrame())
    if file and out:
        options.check_out(out, file, graph, problems)
        rows = read_identified(file, QuestionRow)
        queries = [
            Query(row.messages, course.graph.resolve(row.mastered, place), max_tokens, temperature, seed)
            for place, row in rows
        ]
        replies = zip(rows, make_tutor(tutor, load_model(model), course)(queries), strict=True)
        options.write_rows(out, [{"id": row.id, **reply} for (_, row), reply in replies])
        return
    lacking = course.graph.with_dependents(course.graph.resolve(missing or [], "--missing"))
    mastered = [concept for concept in course.graph.concepts if concept not in lacking]
    if tutor == "guarded" and not question:
        from tutorlab.shape.earning.session import Session
        from tutorlab.shape.guard.tutor import GuardedTutor

        session = Session(GuardedTutor(load_model(model), course), mastered, max_tokens, seed)
        return _converse(lambda messages: session.say(messages[-1]["content"]), _typed())
    respond = make_tutor(tutor, load_model(model), course)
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
    """A failed call does not end a chat, which would lose what the student has earned in it."""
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
