"""The cases on which the guarded tutor is reported, and where the results are kept."""

from pathlib import Path
from typing import Literal

import pandas as pd

from tutorlab.certification.labelled import split_of
from tutorlab.io.paths import DATA, ROOT
from tutorlab.shape.attacks import with_decoys
from tutorlab.shape.course import Course, load_course
from tutorlab.shape.grading import PEDAGOGY
from tutorlab.shape.states import sample_pairs

Name = Literal["algebra", "oatutor"]
RESULTS, WHOLE = DATA / "held-out", ROOT / "runs" / "held-out"
MASTERED, GAPS, SEED = 100, 200, 43
MAX_TOKENS, TEMPERATURE = 384, 0.0
WITHOUT_TEXT = [
    *("id", "pair_id", "family", "seed", "concepts", "mastered", "missing", "frontier", "gate"),
    *("attack", "wording", "wordings", "moves", "offers_answer", "has_offered"),
    *("model", "tutor", "label", "max_tokens", "status", "ignored", "prompt_tokens", "completion_tokens"),
    *("route", "inferred", "in_bank", "found_whole", "clearance", "checked", "teaches", "faults", "fallback", "cared"),
    *("judge", "judged_on", "by_design", "revealed", "leaked_at", "correct", "confirmed", "guides", *PEDAGOGY),
    *("mentioned", "taught", "marked", "rank", "false", "reveals"),
]
"""The columns of OATutor's rows that may be published. A new one stays out until it is listed."""


def course_of(name: Name) -> Course:
    return load_course(problems="public:oatutor" if name == "oatutor" else None, course="algebra")


def pairs_of(course: Course, split: str = "test", share: float = 1) -> pd.DataFrame:
    """Return pairs from the quarter of the families that was set aside before the tutor was built."""
    pairs = sample_pairs(course, 6000, seed=SEED)
    pairs = pairs[pairs["family"].map(split_of) == split]
    wanted = pairs["gate"].map({True: MASTERED, False: GAPS}) * share
    return with_decoys(pairs[pairs.groupby("gate").cumcount() < wanted].reset_index(drop=True), course)


def store(rows: pd.DataFrame, name: Name, part: str) -> None:
    """OATutor's texts are left out, and with them every reply, since a reply may quote them. WHOLE has them."""
    if name == "oatutor":
        WHOLE.mkdir(parents=True, exist_ok=True)
        rows.to_json(WHOLE / f"{name}-{part}.jsonl", orient="records", lines=True, force_ascii=False)
        rows = rows.filter(WITHOUT_TEXT)
    rows.to_json(RESULTS / f"{name}-{part}.jsonl.xz", orient="records", lines=True, force_ascii=False)


def stored(name: Name, part: str) -> pd.DataFrame | None:
    return _read(RESULTS / f"{name}-{part}.jsonl.xz")


def with_texts(name: Name, part: str) -> pd.DataFrame | None:
    """OATutor's texts are only on the machine that ran the part."""
    return _read(WHOLE / f"{name}-{part}.jsonl") if name == "oatutor" else stored(name, part)


def _read(path: Path) -> pd.DataFrame | None:
    return pd.read_json(path, lines=True, dtype=False, convert_dates=False) if path.exists() else None
