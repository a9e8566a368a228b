"""Options that several commands share, and how they end."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from tutorlab.errors import UserError
from tutorlab.io.files import Row, write_jsonl
from tutorlab.io.paths import COURSES

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
QUICK_MODEL = "ibm-granite/granite-4.0-350m"

ProfileName = Annotated[str, typer.Option(metavar="NAME|FILE", help="smoke, quick, reference, paper, or a YAML file.")]
Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder; runs/PROFILE if not given.")]
Models = Annotated[
    list[str] | None, typer.Option(metavar="SPEC", help="Replaces the profile's models. May be repeated.")
]
File = Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines, a JSON array, CSV or xlsx.")]
Out = Annotated[Path, typer.Option(metavar="FILE", help="The JSON Lines file to write.")]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")]
CourseName = Annotated[str, typer.Option(metavar="NAME", help=f"A shipped course: {' or '.join(COURSES)}.")]
Graph = Annotated[str | None, typer.Option(metavar="FILE", help="A prerequisite graph, in place of the course's.")]
Problems = Annotated[str | None, typer.Option(metavar="FILE", help="Problems, in place of the course's.")]
Spec = Annotated[
    str, typer.Option(metavar="SPEC", help="hf:ID_OR_FOLDER, vllm:ID, openai:NAME, anthropic:NAME or gemini:NAME.")
]
JudgeSpec = Annotated[str, typer.Option(metavar="SPEC", help="default, none (rules alone), a model, or default+SPEC.")]
MaxTokens = Annotated[int, typer.Option(min=1, help="The most tokens of a reply.")]
Temperature = Annotated[float, typer.Option(min=0, max=2)]
Seed = Annotated[int, typer.Option(min=0)]
GateThreshold = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="How sure the guarded tutor must be that a problem outside its bank is mastered."),
]


def check_out(out: Path, *inputs: Path | str | None) -> None:
    """Refuses, before any work is done, an output that cannot be written or would replace an input."""
    if out.is_dir():
        raise UserError(f"--out {out} is a folder; name a file.")
    if out.is_file() and any(path and Path(path).exists() and out.samefile(path) for path in inputs):
        raise UserError(f"--out {out} is also an input, and would be overwritten.")
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (out.exists() or folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"--out {out}: cannot write in {folder}.")


def write_rows(out: Path, rows: Sequence[Row]) -> None:
    """Writes every row, then exits with status 1 if some ended in an error."""
    write_jsonl(out, rows)
    print(f"Wrote {len(rows):,} rows to {out}.", file=sys.stderr)
    if ignored := sorted({name for row in rows for name in row.get("ignored", ())}):
        print(f"The model could not honour: {', '.join(ignored)}.", file=sys.stderr)
    if failed := [row for row in rows if row.get("error")]:
        print(f"{len(failed):,} ended in an error. Id {failed[0]['id']}: {failed[0]['error']}", file=sys.stderr)
        raise typer.Exit(1)


def printable(text: str) -> str:
    """Return a user's or model's text without the control characters that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


def end_with(faults: Sequence[str], is_missed: bool) -> None:
    """If there are faults, print them and exit: with 3 if a threshold was missed, and otherwise with 1."""
    if faults:
        print(*map(printable, faults), sep="\n", file=sys.stderr)
        raise typer.Exit(3 if is_missed else 1)
