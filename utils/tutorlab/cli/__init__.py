"""The `tutorlab` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import typer

from tutorlab.cli import course, data, experiment, replies
from tutorlab.errors import UserError

app = typer.Typer(
    help="An open lab for testing and improving chat models for learners.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (experiment.run, course.pairs, replies.generate, course.ask, experiment.train, experiment.report):
    app.command()(command)
app.add_typer(replies.grade, name="grade")
app.add_typer(data.app, name="data")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tutorlab")
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
