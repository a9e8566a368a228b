"""A blind check of the records that a run has synthesised, among shipped ones and ones with a planted fault.

python benchmarks/synthesis.py write RUN FOLDER   # stores the records, and writes sheets for data/synthesised/guide.md
python benchmarks/synthesis.py read FOLDER...     # stores the marks of FOLDER/*.marks, a folder for each checker
python benchmarks/synthesis.py report
"""

import re
from collections import Counter
from pathlib import Path
from textwrap import indent

import pandas as pd
import typer

from tutorlab.childeval.records import load_records
from tutorlab.childeval.synthesis import chat_lines
from tutorlab.io.export import to_text
from tutorlab.io.files import read_text, write_jsonl, write_text
from tutorlab.io.paths import DATA
from tutorlab.run.stages import stages_of

RECORDS, MARKS = DATA / "synthesised" / "records.jsonl", DATA / "synthesised" / "marks.csv"
SHOWN = ["persona", "preference", "acknowledgement", "dialogue", "utterance", "good_reply"]
CONTROLS, ON_A_SHEET = 12, 35
LINE = re.compile(r"(k\d+) (-|[PFUVDIARZ]+)(?: (.*))?")

app = typer.Typer(help=__doc__, add_completion=False)


def items() -> pd.DataFrame:
    """Return the records in the sheets' order. A planted fault is the violating reply, or another record's dialogue."""
    shipped = load_records()
    ids = shipped["record_id"].drop_duplicates().sample(3 * CONTROLS, random_state=0).to_numpy().reshape(3, -1)
    sound, planted, others = (shipped[shipped["record_id"].isin(part)].reset_index(drop=True) for part in ids)
    is_first_half = planted["record_id"].isin(ids[1, : CONTROLS // 2])
    for _, rows in planted[~is_first_half].groupby("language"):
        dialogues = others.loc[others["language"] == rows["language"].iloc[0], "dialogue"]
        planted.loc[rows.index, "dialogue"] = dialogues[: len(rows)].set_axis(rows.index)
    planted.loc[is_first_half, "good_reply"] = planted["violating_reply"]
    kinds = {"synthesised": load_records(RECORDS), "shipped": sound, "planted fault": planted}
    rows = pd.concat(table.assign(kind=kind) for kind, table in kinds.items())
    order = rows["record_id"].drop_duplicates().sample(frac=1, random_state=0)
    rows["place"] = rows["record_id"].map({name: place for place, name in enumerate(order)})
    return rows.assign(label=rows["place"].map("k{:03}".format)).sort_values(["place", "language"])


def _shown(record: pd.Series) -> str:
    chat = "\n" + indent(chat_lines(record.to_dict()), "  ")
    return "".join(f"{name} ({record['language']}): {chat if name == 'dialogue' else record[name]}\n" for name in SHOWN)


@app.command()
def write(run: Path, folder: Path) -> None:
    write_jsonl(RECORDS, stages_of(run).rows("childeval_synthesised"))
    for number, sheet in (rows := items()).groupby(rows["place"].to_numpy() // ON_A_SHEET):
        texts = (f"## {label}\n" + "".join(both.apply(_shown, axis=1)) for label, both in sheet.groupby("label"))
        write_text(folder / f"sheet{number}.txt", "\n".join(texts))


def read_marks(folder: Path, labels: list[str]) -> pd.DataFrame:
    """Return one checker's marks, which must have exactly one line for each of the labels."""
    lines = (" ".join(line.split()) for path in sorted(folder.glob("*.marks")) for line in read_text(path).splitlines())
    marks = [match.groups("") for line in lines if (match := LINE.fullmatch(line))]
    counts = Counter(label for label, *_ in marks)
    counts.subtract(labels)
    if wrong := sorted(label for label, extra in counts.items() if extra):
        raise typer.BadParameter(f"{folder} must have one readable line for each record. See {', '.join(wrong)}.")
    return pd.DataFrame(marks, columns=["label", "broken", "reason"])


@app.command()
def read(folders: list[Path]) -> None:
    rows, marks = items().drop_duplicates("label", keep="last"), []
    for checker, folder in enumerate(folders, 1):
        given = read_marks(folder, list(rows["label"]))
        marks.append(rows.merge(given).assign(checker=checker, has_chinese=lambda table: table["language"] == "zh"))
    columns = ["kind", "record_id", "has_chinese", "checker", "broken", "reason"]
    write_text(MARKS, pd.concat(marks)[columns].sort_values(columns[:4]).to_csv(index=False))


@app.command()
def report() -> None:
    """A record passes only if no checker finds a fault."""
    records = pd.read_csv(MARKS).groupby(["kind", "record_id", "has_chinese"], as_index=False)["broken"].sum()
    records["English passes"] = ~records["broken"].str.contains("[^-Z]")
    records["both pass"] = records["has_chinese"] & ~records["broken"].str.contains("[^-]")
    counts = records.assign(records=1).groupby("kind")[["records", "has_chinese", "English passes", "both pass"]].sum()
    print(to_text(counts.reset_index()))
    broken = records.query("kind == 'synthesised'")["broken"].map(lambda letters: [*set(letters) - {"-"}]).explode()
    print("Synthesised records that break each rule:", broken.value_counts().to_dict())


if __name__ == "__main__":
    app()
