"""The `tutorlab` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import typer

from tutorlab.cli import ask, audit, compare, data, evaluate, generate, grade, pairs, report, run, train
from tutorlab.errors import exit_on_user_error

app = typer.Typer(
    help="An open lab for testing and improving chat models for learners.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS = (run.run, evaluate.evaluate, compare.compare, audit.audit, ask.ask, pairs.pairs, generate.generate)
for command in (*COMMANDS, train.train, report.report):
    app.command()(command)
app.add_typer(grade.app, name="grade")
app.add_typer(data.app, name="data")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with exit_on_user_error():
        app(prog_name="tutorlab")
