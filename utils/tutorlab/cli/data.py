"""`tutorlab data`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tutorlab.cli import options
from tutorlab.errors import UserError
from tutorlab.io import datasets
from tutorlab.io.files import write_jsonl, write_text
from tutorlab.io.paths import DEFAULT_COURSE

FAULTS_SHOWN = 20

app = typer.Typer(help="Public data sets, and courses.", no_args_is_help=True)
importers = typer.Typer(help="Writes problems from another project's files.", no_args_is_help=True)
app.add_typer(importers, name="import")


@app.command("list")
def list_sets() -> None:
    """Shows each set, its credit and licence, and whether it is on this machine."""
    for name, dataset in datasets.catalogue().items():
        state = "present" if datasets.present(name) else "absent"
        print(f"{name:<16}{state:<9}{dataset.credit}. Licence: {dataset.licence}.")


@app.command()
def get(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Downloads a set from its pinned commit, checks its hashes, and prints where its files are."""
    print(*datasets.fetch(name), sep="\n")


@app.command()
def check(
    course: options.CourseName = DEFAULT_COURSE,
    graph: options.Graph = None,
    problems: options.Problems = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every finding, as JSON Lines.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if anything is found.")] = False,
) -> None:
    """Finds keys that cannot be read, concepts with no problem, and descriptions or hints that contain an answer."""
    from tutorlab.shape.course import load_course
    from tutorlab.shape.course_check import faults

    if out:
        options.check_out(out, graph, problems)
    chosen = load_course(graph, problems, labelled=False, course=course)
    found = list(faults(chosen))
    for kind in dict.fromkeys(fault.kind for fault in found):
        listed = [fault for fault in found if fault.kind == kind]
        print(f"{len(listed):,} where {kind}")
        for fault in listed[:FAULTS_SHOWN]:
            print(options.printable(f"    {fault.where}  {fault.detail}".rstrip()[:160]))
        print("    ... and more, which --out lists\n" if len(listed) > FAULTS_SHOWN else "")
    print(f"{len(found):,} findings in {len(chosen.problems):,} problems and {len(chosen.graph.concepts):,} concepts.")
    if out:
        write_jsonl(out, (fault._asdict() for fault in found))
    if strict and found:
        raise typer.Exit(3)


@importers.command()
def oatutor(
    source: Annotated[Path, typer.Argument(metavar="FOLDER_OR_ARCHIVE")],
    book: Annotated[str, typer.Option(metavar="NAME", help='As in "Elementary Algebra".')],
    out: options.Out,
    graph_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the lessons as a graph, for you to add edges to.")
    ] = None,
) -> None:
    """One book of OATutor. Each step becomes a problem, with its lesson as its concept."""
    import pandas as pd

    from tutorlab.io.export import to_csv
    from tutorlab.io.oatutor import read_book

    options.check_out(out, source)
    if graph_out and (graph_out.exists() or graph_out.resolve() == out.resolve()):
        raise UserError(f"--graph-out {graph_out} would replace a file. Choose another name.")
    found = read_book(source, book)
    write_jsonl(out, found.rows)
    if graph_out:
        write_text(graph_out, to_csv(pd.DataFrame(found.concepts)))
    lines = [f"Wrote {len(found.rows):,} steps of {found.name} to {out}."]
    lines += [f"{count:>7,} {kind}" for kind, count in found.taken.most_common()]
    lines += [f"Left out {sum(map(len, found.left_out.values())):,}."]
    lines += [f"{len(ids):>7,} because {reason}, such as {ids[0]}" for reason, ids in found.left_out.items()]
    print(*lines, sep="\n", file=sys.stderr)
