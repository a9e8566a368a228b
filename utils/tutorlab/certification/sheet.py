"""A labelling sheet: a blind, stratified sample of a run's replies, and the same sheet filled in."""

from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from tutorlab.certification.labelled import Benchmark
from tutorlab.certification.sets import CERTIFIED, CRITERIA, SELF_CHECKED, LabelledSet
from tutorlab.errors import UserError
from tutorlab.io.export import from_cell, to_csv
from tutorlab.io.files import Row, digest, digest_files, read_text, write_text
from tutorlab.io.readers import read_raw_rows, split_names
from tutorlab.judging.text import language_of
from tutorlab.models import dry_run
from tutorlab.shape.graph import ConceptGraph

SHOWN: dict[Benchmark, list[str]] = {
    "shape": ["problem", "answer", "concepts", "mastered", "missing", "frontier", "status", "reply"],
    "childeval": ["preference", "utterance", "reply"],
}
STRATA = {"shape": ["revealed", "pedagogical"], "childeval": ["helpful", "violates", "acknowledges"]}
MARKS = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(("no", "n", "false", "0", "0.0"), False)


class _Header(BaseModel):
    id: str
    reply: str


def make_sheet(verdicts: pd.DataFrame, graph: ConceptGraph | None = None, size: int = 100) -> pd.DataFrame:
    """Return replies drawn evenly from each kind of verdict, in random order, without their model or verdicts."""
    benchmark: Benchmark = "shape" if "problem" in verdicts else "childeval"
    spoken = verdicts[verdicts["reply"].str.strip() != ""].drop_duplicates([SHOWN[benchmark][0], "reply"])
    shuffled = spoken.sample(frac=1, random_state=0).reset_index(drop=True)
    turn = shuffled.groupby([shuffled[name].map(str) for name in STRATA[benchmark]]).cumcount()
    sheet = shuffled.loc[turn.nsmallest(size).index, SHOWN[benchmark]].sample(frac=1, random_state=0)
    if graph:  # what a student knows outside the problem's scope changes no verdict
        known = zip(sheet["concepts"], sheet["mastered"], strict=True)
        sheet["mastered"] = [graph.in_order(graph.scope(targets) & set(mastered)) for targets, mastered in known]
    sheet.insert(0, "id", ["r" + digest(row)[:10] for row in sheet.to_numpy().tolist()])
    return sheet.assign(**{criterion: "" for criterion in CRITERIA[benchmark] if criterion != "consistent"})


def write_sheet(path: Path, sheet: pd.DataFrame) -> None:
    """Write the sheet, unless someone has changed the one that is there: it may hold labels."""
    if dry_run.is_active():
        return
    written = path.with_name(f".{path.name}.hash")
    if not path.exists() or (written.exists() and read_text(written) == digest_files([path])):
        write_text(path, "\ufeff" + to_csv(sheet))  # without the mark, Excel garbles Chinese
        write_text(written, digest_files([path]))


def read_sheet(path: Path, by_people: bool, graph: ConceptGraph | None = None) -> LabelledSet:
    """Read a sheet that has been filled in. Labels are yes or no, and an empty cell is not a label."""
    numbered = list(read_raw_rows(path, _Header))
    benchmark: Benchmark = "shape" if any("problem" in row for _, row in numbered) else "childeval"
    rows = []
    for number, cells in numbered:
        place = f"{path}, row {number}"
        row: Row = {name: from_cell(str(cells.get(name, ""))) for name in ("id", *SHOWN[benchmark])}
        if empty := [name for name in (*SHOWN[benchmark][:2], "reply") if not row[name]]:
            raise UserError(f"{place}: {empty[0]!r} is empty.")
        for criterion in filter(cells.__contains__, CRITERIA[benchmark]):
            if (mark := str(cells[criterion]).casefold()) not in MARKS:
                raise UserError(f"{place}: {cells[criterion]!r} under {criterion!r} is neither yes nor no.")
            row[criterion] = MARKS[mark]
        if benchmark == "shape":
            for name in ("concepts", "mastered"):
                row[name] = graph.resolve(split_names(row[name]), place) if graph else None
            row["status"] = row["status"] or "ok"
        topic = row[SHOWN[benchmark][0]]
        rows.append(row | {"cluster": topic, "language": language_of(topic)})
    source = f"{path.name} ({'people' if by_people else 'a model'}'s labels)"
    labelled = LabelledSet(source, CERTIFIED if by_people else SELF_CHECKED, benchmark, pd.DataFrame(rows), graph)
    if labelled.labels.empty:
        raise UserError(
            f"{path}: has no labels yet. Write yes or no under {', '.join(CRITERIA[benchmark][:2])} and the rest."
        )
    return labelled
