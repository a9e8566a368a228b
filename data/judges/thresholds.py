"""Fitting a chat model's thresholds on the `fit` halves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from tutorlab.certification.sets import LabelledSet
from tutorlab.judging.certificates import MIN_EACH_CLASS
from tutorlab.judging.criteria import Criterion
from tutorlab.judging.judge import Judge
from tutorlab.shape.revealing import dialogue_of, transcript


def _labelled(criterion: str, sets: Sequence[LabelledSet]) -> pd.DataFrame:
    parts = [s.cases.assign(label=s.labels[criterion], source=s.source) for s in sets if criterion in s.labels]
    rows = pd.concat([pd.DataFrame(columns=["label"]), *parts], ignore_index=True).dropna(subset="label")
    return rows.astype(object).where(rows.notna(), None).astype({"label": bool})


def _threshold(scores: np.ndarray, rows: pd.DataFrame) -> float:
    """Return the threshold with the best κ, averaged over the labelled sets and the neighbouring thresholds."""
    cuts = np.quantile(scores, np.linspace(0.02, 0.98, 49))
    judged = rows.assign(score=scores).groupby("source")
    kappas = pd.Series([np.mean([cohen_kappa_score(s["label"], s["score"] > cut) for _, s in judged]) for cut in cuts])
    best = kappas.rolling(5, min_periods=1, center=True).mean().idxmax()
    return float(cuts[best])


def fit_threshold(judge: Judge, criterion: Criterion, sets: Sequence[LabelledSet]) -> float | None:
    """Return a chat judge's threshold, or None if the sets have too few cases of a class."""
    rows = _labelled(criterion.name, sets)
    if min(rows["label"].sum(), (~rows["label"]).sum()) < MIN_EACH_CLASS:
        return None
    cases = [case | {"conversation": transcript(dialogue_of(case))} for case in rows.to_dict("records")]
    scores = pd.Series(judge.scores(criterion, cases), rows.index, float).dropna()
    return _threshold(scores.to_numpy(), rows.loc[scores.index])
