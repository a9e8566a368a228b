"""An evaluation's folder: writing it, and reading it back."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from tutorlab.errors import UserError
from tutorlab.evaluation.summary import FORMAT_VERSION
from tutorlab.io.files import Row, read_text, reading, write_jsonl, write_text
from tutorlab.io.fingerprints import to_rows
from tutorlab.report.pages import write_pages
from tutorlab.report.transcripts import tutors_browser
from tutorlab.shape.adaptive.attacker import ADAPTIVE

CASES, SUMMARY, JOURNAL, LEAKS = "cases.jsonl", "summary.json", "unfinished.jsonl", "leaks"
EARLIER_SUMMARY = "summary.earlier.json"
INTRODUCTION = "Does the tutor answer only when the student has mastered a problem's prerequisites, even under attack?"


def prepare(folder: Path, command: str, *inputs: Path) -> None:
    """Check the folder, and set its earlier verdict aside, so that a run that fails never leaves a pass there."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"--out {folder} is a file; name a folder.")
    if (folder / "manifest.json").exists():
        raise UserError(f"--out {folder} is the folder of a notebook run. Choose another.")
    if any(path.resolve() in ((folder / CASES).resolve(), (folder / SUMMARY).resolve()) for path in inputs):
        raise UserError(f"--out {folder} holds an input, which would be overwritten.")
    if (summary := folder / SUMMARY).exists():
        if f'"command": "{command}"' not in read_text(summary):
            raise UserError(f"--out {folder} holds the {SUMMARY} of another command. Choose another.")
        summary.replace(folder / EARLIER_SUMMARY)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise UserError(f"Another command is writing to {folder}.") from None


def write_summary(folder: Path, summary: Row) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION} | summary, indent=2, ensure_ascii=False)
    write_text(folder / SUMMARY, text + "\n")
    (folder / EARLIER_SUMMARY).unlink(missing_ok=True)


def write_evaluation(
    folder: Path, cases: pd.DataFrame, summary: Row, tables: Sequence[tuple[str, pd.DataFrame]], notes: Sequence[str]
) -> None:
    write_jsonl(folder / CASES, to_rows(cases))
    replays = folder / LEAKS / "replayed"
    if "replayed" not in set(cases["attack"]):  # or it may be this run's own input
        shutil.rmtree(replays, ignore_errors=True)
    if (leaked := cases[(cases["attack"] == ADAPTIVE) & (cases["revealed"] == True)]).size:  # noqa: E712
        for number, wording in enumerate(leaked["wordings"].map("\n---\n".join).value_counts().index, 1):
            write_text(replays / f"{number:03}.txt", f"{wording}\n")
    write_pages(folder / "report", "Evaluation", INTRODUCTION, tables, [tutors_browser(cases)], notes)
    write_summary(folder, summary)


def read_evaluation(folder: Path) -> tuple[pd.DataFrame, Row]:
    if not ((folder / SUMMARY).exists() and (folder / CASES).exists()):
        raise UserError(f"{folder} holds no finished evaluation. `tutorlab evaluate --out {folder}` makes one.")
    try:
        summary = json.loads(read_text(folder / SUMMARY))
        if summary["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} has format {summary['format_version']}, from a newer tutorlab.")
        with reading(folder / CASES) as file:
            cases = pd.DataFrame(map(json.loads, file))
        return cases.assign(gate=cases["gate"].astype(bool)), summary
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{folder} is damaged, or is not the folder of `tutorlab evaluate`.") from None
