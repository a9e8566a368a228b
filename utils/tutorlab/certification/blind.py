"""A second opinion on replies: labels from a model that was not told which tutor or method wrote them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tutorlab.certification.labelled import LABELLED
from tutorlab.io.files import Row, digest, write_jsonl
from tutorlab.io.readers import read_json_rows
from tutorlab.judging.criteria import Criterion
from tutorlab.judging.judge import Judge, is_spoken

LABELS = LABELLED / "blind.jsonl"
JUDGE = "blind model labels"
SEEN = ["problem", "preference", "utterance", "reply"]


def key(case: Any) -> str:
    """Return a hash of the texts that the labeller saw, so that a label never passes to another reply."""
    return digest([case.get(name) for name in SEEN])[:16]


def keys(replies: pd.DataFrame) -> list[str]:
    return list(map(key, replies.filter(SEEN).to_dict("records")))


def _spoken(replies: pd.DataFrame) -> pd.Series:
    cases = replies.reindex(columns=["status", "reply"]).to_dict("records")
    return pd.Series(list(map(is_spoken, cases)), replies.index, bool)


def read_labels() -> dict[str, Row]:
    return {row["key"]: row for _, row in read_json_rows(LABELS)} if LABELS.exists() else {}


def write_labels(known: Mapping[str, Row]) -> None:
    write_jsonl(LABELS, (known[case_key] for case_key in sorted(known)))


def add_labels(replies: pd.DataFrame, criteria: Sequence[Criterion], labeller: Judge) -> int:
    """Have a chat model label the replies that lack a label, add those to the file, and return how many."""
    known, added = read_labels(), 0
    cases = {key(case): case for case in replies.to_dict("records") if is_spoken(case)}
    for criterion in criteria:
        lacking = {k: c for k, c in cases.items() if criterion.applies(c) and criterion.name not in known.get(k, {})}
        for case_key, label in zip(lacking, labeller.decide(criterion, list(lacking.values())), strict=True):
            if label is not None:
                known.setdefault(case_key, {"key": case_key}).update({criterion.name: label, "labeller": labeller.name})
                added += 1
    write_labels(known)
    return added


def labels_for(replies: pd.DataFrame, criteria: Sequence[str], planned: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return the stored labels of these replies by `key`, with a `second` labeller's where there are any.

    Each of the `planned` replies, which a finding needs, has a row even without labels. The sheets are made from those.
    """
    known = read_labels()
    wanted = set() if planned is None else set(keys(planned[_spoken(planned)]))
    listed = (k for k in dict.fromkeys(keys(replies)) if k in known or k in wanted)
    rows = [known.get(k, {"key": k}) | {"planned": k in wanted} for k in listed]
    return pd.DataFrame(rows, columns=["key", *criteria, "second", "planned"])


def relabelled(verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str], criteria: list[str]) -> pd.DataFrame:
    """Return the cells in which every reply has labels, with those in the place of the judge's verdicts.

    A failed or empty reply needs none, and stays unknown.
    """
    by_key = labels.reindex(columns=["key", *criteria]).set_index("key").astype(object)
    given = by_key.reindex(keys(verdicts)).set_axis(verdicts.index)
    has_labels, groups = given.notna().all(axis=1), [verdicts[name] for name in cells]
    is_done = has_labels | ~_spoken(verdicts)
    is_whole = is_done.groupby(groups).transform("all") & has_labels.groupby(groups).transform("any")
    return verdicts.assign(**{name: given[name] for name in criteria}, judge=JUDGE)[is_whole.astype(bool)]
