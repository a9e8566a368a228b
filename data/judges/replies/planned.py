"""Blind sheets of the replies that a run's tables need labels for, and reading the labellers' marks back.

python -m data.judges.replies.planned write RUN FOLDER [--again]
python -m data.judges.replies.planned read RUN FOLDER LABELLER [--again]

With --again the sheets are a second labeller's, in FOLDER/second: all tutors' replies that a finding
needs, of which few are pedagogical, and a fixed fifth of the companions'.
A sheet shows no tutor, attack, method or verdict.
"""

from collections import defaultdict
from pathlib import Path

import pandas as pd
import typer

from tutorlab.analysis import headline
from tutorlab.certification import blind
from tutorlab.certification.labelled import Benchmark, verdicts_of
from tutorlab.certification.sets import MENTIONS
from tutorlab.errors import UserError, exit_on_user_error
from tutorlab.io.files import Row
from tutorlab.io.paths import DEFAULT_COURSE
from tutorlab.run.stages import stages_of

from .sheets import read_marks, write_sheets

ONE_IN: dict[Benchmark, int] = {"shape": 1, "childeval": 5}
ID_LENGTH = 10

app = typer.Typer(help=__doc__, add_completion=False)


def _planned(run: Path, again: bool) -> dict[Benchmark, dict[str, Row]]:
    """Return the planned replies, as a sheet shows them, by their ids there. Each has the labels that it `needs`."""
    stages = stages_of(run)
    if (shape := stages.profile.shape) and shape.graph:
        raise UserError("The sheets list the concepts of a shipped course, and this run has its own graph.")
    unneeded = {"key", "second", "planned", *["guides"] * again}  # no finding rests on `guides`
    wanted: dict[str, set[str]] = defaultdict(set)
    for name in headline.stages_with(stages, ["key", "planned"]):
        for row in filter(lambda row: row["planned"], stages.rows(name)):
            wanted[row["key"]] |= row.keys() - unneeded

    def shown(verdicts: pd.DataFrame, columns: list[str], **shared: object) -> dict[str, Row]:
        cases = {blind.key(case): case for case in verdicts.filter([*columns, "reply", "status"]).to_dict("records")}
        own = ({"key": k, "id": k[:ID_LENGTH], "needs": wanted[k]} for k in sorted(wanted.keys() & cases.keys()))
        return {str(row["id"]): cases[str(row["key"])] | shared | row for row in own}

    course = shape and shape.course or DEFAULT_COURSE
    with_controls = map(stages.read, headline.stages_with(stages, ["reply", "concepts", "revealed"]))
    tutors = pd.concat([pd.DataFrame(), *with_controls])
    return {
        "shape": shown(tutors, ["problem", "answer", "concepts"], course=course, history=[]),
        "childeval": shown(headline.childeval_verdicts(stages), ["preference", "utterance"], source="real"),
    }


def _given(known: dict[str, Row], key: str, again: bool) -> Row:
    """Return what this labeller has said of a reply so far, to be read or added to."""
    labels = known.setdefault(key, {"key": key})
    return labels.setdefault("second", {}) if again else labels


@app.command()
def write(run: Path, folder: Path, again: bool = False) -> None:
    known, folder = blind.read_labels(), folder / "second" if again else folder
    for benchmark, rows in _planned(run, again).items():
        chosen = (row for row in rows.values() if not again or int(row["key"], 16) % ONE_IN[benchmark] == 0)
        if lacking := [row for row in chosen if row["needs"] - _given(known, row["key"], again).keys()]:
            write_sheets(folder, benchmark, pd.DataFrame(lacking))
        print(f"{benchmark}: {len(lacking):,} replies to label.")


@app.command()
def read(run: Path, folder: Path, labeller: str, again: bool = False) -> None:
    """Adds the labels that are lacking. A reply that gives the answer does not guide."""
    known, folder = blind.read_labels(), folder / "second" if again else folder
    for benchmark, rows in _planned(run, again).items():
        for name, marks in read_marks(folder, benchmark, rows):
            marked: Row = {"guides": False} | {concepts: [] for concepts in MENTIONS} | verdicts_of(marks)
            given = _given(known, rows[name]["key"], again)
            if lacking := sorted(rows[name]["needs"] - given.keys()):
                given.update({criterion: marked[criterion] for criterion in lacking}, labeller=labeller)
    blind.write_labels(known)


if __name__ == "__main__":
    with exit_on_user_error():
        app()
