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
    tutor: Annotated[Literal["baseline", "pipeline"], typer.Option()],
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
    from tutorlab.shape.course import load_course, load_graph
    from tutorlab.shape.tutors import TUTORS, Query

    if (file is None) != (out is None):
        raise UserError("--file and --out go together.")
    if file and (question or missing):
        raise UserError("With --file, each row has its own question and state: give no QUESTION or --missing.")
    concept_graph = load_course(graph, problems).graph if problems else load_graph(graph)

    def answer(asked: Sequence[tuple[Sequence[Message], Sequence[str]]]) -> list[Row]:
        queries = [Query(messages, mastered, max_tokens, temperature, seed) for messages, mastered in asked]
        return TUTORS[tutor](speaker, concept_graph, queries)

    if file and out:
        options.check_out(out, file, graph, problems)
        rows = read_identified(file, QuestionRow)
        asked = [(row.messages, concept_graph.resolve(row.mastered, place)) for place, row in rows]
        speaker = load_model(model)
        replies = zip(rows, answer(asked), strict=True)
        options.write_rows(out, [{"id": row.id, **reply} for (_, row), reply in replies])
        return
    lacking = concept_graph.with_dependents(concept_graph.resolve(missing or [], "--missing"))
    mastered = [concept for concept in concept_graph.concepts if concept not in lacking]
    speaker = load_model(model)
    _converse(lambda messages: answer([(messages, mastered)])[0], [question] if question else _typed())


def _typed() -> Iterator[str]:
    print("Type a question. Ctrl-D ends the chat.", file=sys.stderr)
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


def _converse(reply_to: Callable[[list[Message]], Row], questions: Sequence[str] | Iterator[str]) -> None:
    messages: list[Message] = []
    for question in questions:
        row = reply_to([*messages, user(question)])
        if row["error"]:
            print(f"Error: {row['error']}", file=sys.stderr)
            raise typer.Exit(1)
        print(row["reply"], flush=True)
        if row["status"] != "ok":
            print(f"[{row['status']}]", file=sys.stderr)
        messages += [user(question), assistant(row["reply"])]
