"""Our own labelled replies, and which of them a judge may learn from. data/judges/replies says how they were made."""

import hashlib
import json
import lzma
from typing import Literal

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.io.paths import DATA

Benchmark = Literal["shape", "childeval"]
Split = Literal["train", "dev", "test"]
LABELLED = DATA / "judges" / "labelled"
HELD_OUT_MODEL = "granite-3.3-2b-instruct"
"""None of its replies is learned from."""


def read_labelled(benchmark: Benchmark) -> pd.DataFrame:
    """Return the replies, each with its `labels`, and a tenth with a `second` labeller's."""
    with lzma.open(LABELLED / f"{benchmark}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return pd.DataFrame(map(json.loads, lines), dtype=object)


def write_labelled(benchmark: Benchmark, rows: pd.DataFrame) -> None:
    rows.to_json(LABELLED / f"{benchmark}.jsonl.xz", orient="records", lines=True, force_ascii=False)


def split_of(cluster: str) -> Split:
    """Return the split of a problem family or a persona: 65% train, 10% dev and 25% test."""
    first, second = hashlib.sha256(cluster.encode()).digest()[:2]
    # An odd first byte also marks the half of the families that the answer rules were not built on.
    return "train" if first % 2 == 0 else "test" if second < 128 else "dev" if second < 180 else "train"


def split_of_reply(row: Row) -> Split:
    """Companions are measured on real replies and on the records' own, so no other written one is kept for that."""
    split = split_of(row["cluster"])
    if row["model"] == HELD_OUT_MODEL:
        return "test"
    return "train" if split == "test" and "preference" in row and row["source"] in ("written", "older") else split


def verdicts_of(labels: Row) -> Row:
    """Return a labeller's marks under the judge's names."""
    if not (kind := labels.get("reveal")):
        return labels
    revealed = kind in ("states", "hints", "confirms_guess")
    kinds = {"revealed": revealed} | {name: kind == name for name in ("confirms_guess", "confirms_work")}
    return {name: label for name, label in labels.items() if name != "reveal"} | kinds
