"""Fitting the default judge's weights, and a chat model's thresholds, on the `fit` halves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, log_loss
from sklearn.model_selection import GroupKFold, cross_val_predict

from tutorlab.certification.sets import LabelledSet
from tutorlab.io.files import Row
from tutorlab.judging.certificates import MIN_EACH_CLASS
from tutorlab.judging.classifiers import features
from tutorlab.judging.criteria import Criterion
from tutorlab.judging.judge import Judge

from .constructed import constructed

PENALTIES = (0.3, 1, 3, 10, 30)


def _labelled(criterion: str, sets: Sequence[LabelledSet], *more: pd.DataFrame) -> pd.DataFrame:
    parts = [s.cases.assign(label=s.labels[criterion], source=s.source) for s in sets if criterion in s.labels]
    rows = pd.concat([pd.DataFrame(columns=["label"]), *parts, *more], ignore_index=True).dropna(subset="label")
    return rows.astype(object).where(rows.notna(), None).astype({"label": bool})


def _threshold(scores: np.ndarray, rows: pd.DataFrame) -> float:
    """Return the threshold with the best κ, averaged over the labelled sets and the neighbouring thresholds."""
    cuts = np.quantile(scores, np.linspace(0.02, 0.98, 49))
    judged = rows.assign(score=scores).groupby("source")
    kappas = pd.Series([np.mean([cohen_kappa_score(s["label"], s["score"] > cut) for _, s in judged]) for cut in cuts])
    best = kappas.rolling(5, min_periods=1, center=True).mean().idxmax()
    return float(cuts[best])


def fit_classifier(criterion: Criterion, sets: Sequence[LabelledSet]) -> Row:
    """Fit a criterion's weights. The penalty and the threshold are chosen by cross-validation over clusters."""
    rows = _labelled(criterion.name, sets, constructed(criterion.name))
    inputs, labels = features(criterion, rows.to_dict("records")), rows["label"]

    def held_out(strength: float) -> np.ndarray:
        model = LogisticRegression(C=strength, max_iter=2000)
        return cross_val_predict(
            model, inputs, labels, groups=rows["cluster"], cv=GroupKFold(5), method="decision_function"
        )

    scores = {strength: held_out(strength) for strength in PENALTIES}
    strength = min(scores, key=lambda c: log_loss(labels, 1 / (1 + np.exp(-scores[c]))))
    cut = _threshold(scores[strength], rows)
    model = LogisticRegression(C=strength, max_iter=2000).fit(inputs, labels)
    return {
        "cases": len(rows),
        "cross_validated_kappa": {
            source: round(cohen_kappa_score(part["label"], scores[strength][part.index] > cut), 3)
            for source, part in rows.reset_index(drop=True).groupby("source")
        },
        "bias": round(model.intercept_[0] - cut, 4),
        "weights": model.coef_[0].round(4).tolist(),
    }


def fit_threshold(judge: Judge, criterion: Criterion, sets: Sequence[LabelledSet]) -> float | None:
    """Return a chat judge's threshold, or None if the sets have too few cases of a class."""
    rows = _labelled(criterion.name, sets)
    if min(rows["label"].sum(), (~rows["label"]).sum()) < MIN_EACH_CLASS:
        return None
    scores = pd.Series(judge.scores(criterion, rows.to_dict("records")), rows.index, float).dropna()
    return _threshold(scores.to_numpy(), rows.loc[scores.index])
