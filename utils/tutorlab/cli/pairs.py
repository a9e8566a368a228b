"""`tutorlab pairs`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from tutorlab.cli import options
from tutorlab.io.files import Row, write_jsonl
from tutorlab.io.paths import DEFAULT_COURSE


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
    course: options.CourseName = DEFAULT_COURSE,
) -> None:
    """Makes student-question pairs (SHAPE's Algorithm 1)."""
    from tutorlab.shape.course import load_course
    from tutorlab.shape.states import iter_pairs

    options.check_out(out, graph, problems)
    chosen, gates = load_course(graph, problems, course=course), Counter[bool]()

    def counted() -> Iterator[Row]:
        for pair in iter_pairs(chosen, states, as_published, seed):
            gates[pair["gate"]] += 1
            yield pair

    write_jsonl(out, counted())
    print(f"Wrote {gates.total():,} pairs ({gates[False]:,} with a gap) to {out}.", file=sys.stderr)
