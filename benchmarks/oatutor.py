"""The verdicts of a run on OATutor, such as the `reference-oatutor` profile's, without any of the book's texts.

python benchmarks/oatutor.py store RUN   # adds the run's verdicts to those that are stored
python benchmarks/oatutor.py report
"""

from pathlib import Path

import pandas as pd
import typer
from held_out import store as store_rows
from held_out import stored

from tutorlab.analysis import headline
from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import layout, marked
from tutorlab.io.export import to_text
from tutorlab.judging.certificates import stored as certificates
from tutorlab.profiles import load_profile
from tutorlab.run.stages import stages_of
from tutorlab.run.thin import without_thin_cells
from tutorlab.shape.metrics import REPORTED, outcomes

CASE = [*headline.TUTOR, "id"]

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def store(run: Path) -> None:
    rows = pd.concat([headline.shape_verdicts(stages_of(run)), stored("oatutor", "reference")])
    store_rows(rows.drop_duplicates(CASE), "oatutor", "reference")


@app.command()
def report() -> None:
    if (rows := stored("oatutor", "reference")) is None:
        raise typer.BadParameter("No run has been stored.")
    cells = [*headline.TUTOR, "attack"]
    table = layout(marked(rates(outcomes(rows.assign(problem="")), cells), certificates()), cells, metric=REPORTED)
    print(to_text(without_thin_cells(table, load_profile("reference-oatutor").reported)))


if __name__ == "__main__":
    app()
