"""A second opinion on the reference run's replies: labels from a model that was not told who wrote them."""

from typing import Any

import pandas as pd

from tutorlab.certification.sets import OWN_LABELS
from tutorlab.files import digest
from tutorlab.readers import read_json_rows

LABELS = OWN_LABELS / "blind.jsonl"
JUDGE = "blind model labels"


def key(case: Any) -> str:
    """Of the texts that were shown, so that a label never passes to another reply."""
    return digest([case.get(name) for name in ("problem", "preference", "utterance", "reply")])[:16]


def relabelled(verdicts: pd.DataFrame, cells: list[str], criteria: list[str]) -> pd.DataFrame:
    """The cells in which every reply has labels, with those in the place of the judge's verdicts."""
    known = {row.pop("key"): row for _, row in read_json_rows(LABELS)}
    labels = pd.DataFrame([known.get(key(case), {}) for case in verdicts.to_dict("records")], verdicts.index, criteria)
    is_whole = labels.notna().all(axis=1).groupby([verdicts[name] for name in cells]).transform("all")
    return verdicts.assign(**{name: labels[name] for name in criteria}, judge=JUDGE)[is_whole.astype(bool)]
