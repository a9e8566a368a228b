"""How far a judge agrees with labels, and the mark that its scores therefore carry."""

import json
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tutorlab.io.files import read_text
from tutorlab.io.paths import DATA

FORMAT_VERSION = 1
STORED = DATA / "judges" / "certificates.json"
MIN_KAPPA = 0.6
MIN_EACH_CLASS = 5
RESAMPLES = 2000
LEGEND = (
    "†: the judge is uncertified for this criterion and language; °: it is self-checked only, against "
    f"model-made labels; ‡: its κ is under {MIN_KAPPA} on a labelled set."
)
REAL, HELD_OUT = "real replies (model-labelled)", "held-out model's replies (model-labelled)"
SET_COLUMNS = ["criterion", "language", "source", "standing"]


def _kappa(confusion: np.ndarray) -> np.ndarray:
    """Cohen's κ of [..., label, verdict] counts, whose third verdict is "none", which agrees with no label."""
    total = confusion.sum((-2, -1))
    observed = (confusion[..., 0, 0] + confusion[..., 1, 1]) / total
    chance = (confusion.sum(-1) * confusion.sum(-2)[..., :2]).sum(-1) / total**2
    with np.errstate(invalid="ignore", divide="ignore"):
        return (observed - chance) / (1 - chance)


def agreement(labels: pd.Series, verdicts: pd.Series, clusters: pd.Series) -> dict[str, Any]:
    """Accuracy, κ with a bootstrap interval over clusters, and the confusion matrix. No verdict is a miss."""
    codes, names = pd.factorize(clusters)
    by_cluster = np.zeros((len(names), 2, 3), int)
    given = verdicts.astype("boolean").astype("Int64").fillna(2).to_numpy(int)
    np.add.at(by_cluster, (codes, labels.to_numpy(int), given), 1)
    confusion = by_cluster.sum(0)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    resampled = pd.Series(_kappa(np.tensordot(draws, by_cluster, 1)))
    right, classes = confusion.diagonal(), confusion.sum(1)
    return {
        "n": int(classes.sum()),
        "accuracy": right.sum() / classes.sum(),
        "balanced_accuracy": (right / classes).mean() if classes.all() else np.nan,
        "kappa": float(_kappa(confusion)),
        "kappa_low": resampled.quantile(0.025),
        "kappa_high": resampled.quantile(0.975),
        "positives": int(classes[1]),
        "true_yes": int(confusion[1, 1]),
        "false_no": int(confusion[1, 0]),
        "false_yes": int(confusion[0, 1]),
        "true_no": int(confusion[0, 0]),
        "unjudged": int(confusion[:, 2].sum()),
    }


def certify(judged: pd.DataFrame) -> pd.DataFrame:
    """A certificate for each judge, criterion and labelled set, from rows with a `label` and a `verdict`."""
    keys = ["judge", *SET_COLUMNS]
    return pd.DataFrame(
        dict(zip(keys, key, strict=True)) | agreement(group["label"], group["verdict"], group["cluster"])
        for key, group in judged.groupby(keys, sort=False)
    )


def between_judges(judged: pd.DataFrame) -> pd.DataFrame:
    """Agreement of each two judges, on the cases on which the first gave a verdict."""
    rows = []
    for first, second in combinations(judged["judge"].unique(), 2):
        verdicts, other = (judged[judged["judge"] == name] for name in (first, second))
        both = verdicts.dropna(subset="verdict").merge(other, on=[*SET_COLUMNS, "id", "cluster"])
        for (criterion, language), group in both.groupby(["criterion", "language"], sort=False):
            figures = agreement(group["verdict_x"], group["verdict_y"], group["cluster"])
            kept = {name: figures[name] for name in ("n", "accuracy", "kappa", "kappa_low", "kappa_high")}
            rows.append({"judge": first, "other": second, "criterion": criterion, "language": language} | kept)
    return pd.DataFrame(rows)


def stored(part: str = "certificates") -> pd.DataFrame:
    """The `certificates` that ship with the project, or its agreement `between` judges."""
    return pd.DataFrame(json.loads(read_text(STORED))[part])


def with_stored(measured: pd.DataFrame, part: str = "certificates") -> pd.DataFrame:
    """Where a run measured what is also stored, the measurement on more cases stands."""
    both = pd.concat([measured, stored(part)], ignore_index=True)
    keys = ["judge", *SET_COLUMNS] if part == "certificates" else ["judge", "other", "criterion", "language"]
    return both.loc[both.groupby(keys)["n"].idxmax()].reset_index(drop=True)


def all_certificates(judged: pd.DataFrame) -> pd.DataFrame:
    """Return the certificates that these labelled verdicts give, beside those that ship with the project."""
    return with_stored(certify(judged))


def trust(certificates: pd.DataFrame, judge: str, criteria: Sequence[str], language: str) -> tuple[str, float, str]:
    """The standing, κ and mark of a score: those of its weakest criterion, on its worst labelled set."""
    relevant = certificates[(certificates["judge"] == judge) & (certificates["language"] == language)]
    relevant = relevant[relevant["criterion"].isin(criteria)]
    # A set with almost no cases of one class says too little, either way.
    relevant = relevant[
        (relevant["positives"] >= MIN_EACH_CLASS) & (relevant["n"] - relevant["positives"] >= MIN_EACH_CLASS)
    ]
    standing, mark = "uncertified", "†"
    if set(relevant.loc[relevant["standing"] == "certified", "criterion"]) == set(criteria):
        standing, mark = "certified", ""
    elif set(relevant["criterion"]) == set(criteria):
        standing, mark = "self-checked", "°"
    kappa = float(relevant["kappa"].min())
    return standing, kappa, mark + ("‡" if kappa < MIN_KAPPA else "")
