"""`tutorlab report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]) -> None:
    """Writes a static site of a run into DIR/report. It works offline."""
    from tutorlab.report.run_site import write_report

    print(f"Open {write_report(folder)}")
