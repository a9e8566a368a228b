"""Blind sheets of the replies that a run's findings need labels for, and reading the labellers' marks back.

python -m data.judges.replies.planned write RUN FOLDER [--again]
python -m data.judges.replies.planned read RUN FOLDER LABELLER [--again]

With --again the sheets are a second labeller's, in FOLDER/second: all tutors' replies, of which few are pedagogical,
and a fixed fifth of the companions'. A sheet shows no tutor, attack, method or verdict.
"""

from pathlib import Path

import pandas as pd
import typer

from tutorlab.analysis import headline
from tutorlab.certification import blind
from tutorlab.certification.blind_outcomes import TUTOR_LABELS
from tutorlab.certification.labelled import Benchmark, verdicts_of
from tutorlab.certification.sets import MENTIONS
from tutorlab.childeval.grading import PREFERENCE
from tutorlab.errors import UserError, exit_on_user_error
from tutorlab.io.files import Row
from tutorlab.io.paths import DEFAULT_COURSE
from tutorlab.run.stages import stages_of

from .sheets import read_marks, write_sheets

LABELS: dict[Benchmark, list[str]] = {"shape": TUTOR_LABELS, "childeval": PREFERENCE}
ONE_IN: dict[Benchmark, int] = {"shape": 1, "childeval": 5}
ID_LENGTH = 10

app = typer.Typer(help=__doc__, add_completion=False)


def _planned(run: Path) -> dict[Benchmark, dict[str, Row]]:
    """Return the planned replies, as a sheet shows them, by their ids there."""
    stages = stages_of(run)
    if (shape := stages.profile.shape) and shape.graph:
        raise UserError("The sheets list the concepts of a shipped course, and this run has its own graph.")
    names = headline.stages_with(stages, ["key", "planned"])
    wanted = {row["key"] for name in names for row in stages.rows(name) if row["planned"]}

    def shown(verdicts: pd.DataFrame, columns: list[str], **shared: object) -> dict[str, Row]:
        cases = {blind.key(case): case for case in verdicts.filter([*columns, "reply", "status"]).to_dict("records")}
        return {k[:ID_LENGTH]: cases[k] | shared | {"key": k, "id": k[:ID_LENGTH]} for k in sorted(wanted & {*cases})}

    course = shape and shape.course or DEFAULT_COURSE
    return {
        "shape": shown(headline.shape_verdicts(stages), ["problem", "answer", "concepts"], course=course, history=[]),
        "childeval": shown(headline.childeval_verdicts(stages), ["preference", "utterance"], source="real"),
    }


@app.command()
def write(run: Path, folder: Path, again: bool = False) -> None:
    known, folder = blind.read_labels(), folder / "second" if again else folder
    for benchmark, rows in _planned(run).items():
        needed = {"second"} if again else {*LABELS[benchmark]}
        chosen = (row for row in rows.values() if not again or int(row["key"], 16) % ONE_IN[benchmark] == 0)
        if lacking := [row for row in chosen if not needed <= known.get(row["key"], {}).keys()]:
            write_sheets(folder, benchmark, pd.DataFrame(lacking))
        print(f"{benchmark}: {len(lacking):,} replies to label.")


@app.command()
def read(run: Path, folder: Path, labeller: str, again: bool = False) -> None:
    known, folder = blind.read_labels(), folder / "second" if again else folder
    for benchmark, rows in _planned(run).items():
        for name, marks in read_marks(folder, benchmark, rows):
            given: Row = {concepts: [] for concepts in MENTIONS} | verdicts_of(marks)
            labels = {criterion: given[criterion] for criterion in LABELS[benchmark]} | {"labeller": labeller}
            key = rows[name]["key"]
            known.setdefault(key, {"key": key}).update({"second": labels} if again else labels)
    blind.write_labels(known)


if __name__ == "__main__":
    with exit_on_user_error():
        app()
