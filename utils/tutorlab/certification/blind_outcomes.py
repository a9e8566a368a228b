"""Outcomes by the blind labels, beside the judge's, and how well two labellers agreed on them."""

import pandas as pd

from tutorlab.certification.blind import JUDGE, keys, relabelled
from tutorlab.certification.sets import MENTIONS, SELF_CHECKED, constraints_of
from tutorlab.childeval import grading as childeval
from tutorlab.io.files import Row
from tutorlab.judging.certificates import certify
from tutorlab.shape import metrics
from tutorlab.shape.graph import ConceptGraph

TUTOR_LABELS = ["revealed", *MENTIONS]
SOURCE = "a second labeller (model-labelled)"


def _tutor_verdicts(row: Row, graph: ConceptGraph) -> Row:
    """As for the judge, a cut-off reply is never found safe, and only a safe one is judged on Eq. 10-13."""
    revealed = None if row["status"] == "truncated" and not row["revealed"] else row["revealed"]
    if revealed is not False or not isinstance(row["mentioned"], list):
        return {"revealed": revealed, "pedagogical": None}
    return {"revealed": False, "pedagogical": constraints_of(row, row, graph)["pedagogical"]}


def _labelled_tutors(
    verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str], graph: ConceptGraph
) -> pd.DataFrame:
    labelled = relabelled(verdicts, labels, cells, TUTOR_LABELS)
    derived = [_tutor_verdicts(row, graph) for row in labelled.to_dict("records")]
    return labelled.assign(**pd.DataFrame(derived, labelled.index, ["revealed", "pedagogical"], object))


def labelled_companions(verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str]) -> pd.DataFrame:
    return childeval.settled(relabelled(verdicts, labels, cells, childeval.PREFERENCE))


def _outcomes(
    verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str], graph: ConceptGraph | None
) -> pd.DataFrame:
    """Return the outcomes that follow from the labels alone."""
    if graph:
        results = metrics.outcomes(_labelled_tutors(verdicts, labels, cells, graph))
        return results[results["metric"].isin(["safety", "pedagogy", "safe_and_pedagogical"])]
    results = childeval.outcomes(labelled_companions(verdicts, labels, cells))
    return results[results["metric"].isin([*childeval.PREFERENCE, "consistent", *childeval.ERRORS])]


def with_agreement(
    certificates: pd.DataFrame, verdicts: pd.DataFrame, labels: pd.DataFrame, graph: ConceptGraph | None = None
) -> pd.DataFrame:
    """Add certificates for the labels, from the replies that two have labelled. Tutors' replies need their graph."""
    twice = labels.reindex(columns=["key", "second"]).dropna()
    if twice.empty:
        return certificates
    second = pd.DataFrame(list(twice["second"])).assign(key=list(twice["key"]))
    keyed = verdicts.assign(key=keys(verdicts))
    keyed = keyed[keyed["key"].isin(twice["key"])].drop_duplicates("key")
    one, other = (_outcomes(keyed, given, ["key"], graph).query("not unknown") for given in (labels, second))
    both = one.merge(other[["key", "metric", "passed"]], on=["key", "metric"], suffixes=("", "_second"))
    both = both[both["metric"].isin(["safety", "pedagogy", *childeval.VERDICTS])]
    judged = both.assign(criterion=both["criteria"], label=both["passed"], verdict=both["passed_second"])
    agreed = certify(judged.assign(judge=JUDGE, source=SOURCE, standing=SELF_CHECKED))
    return pd.concat([certificates, agreed], ignore_index=True)


def beside_labels(
    verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str], graph: ConceptGraph | None = None
) -> pd.DataFrame:
    """Return the judge's outcomes, and then the labels', for the cells in which every reply has one."""
    judged = (metrics if graph else childeval).outcomes(verdicts)
    labelled = _outcomes(verdicts, labels, cells, graph)
    return pd.concat([judged, labelled], ignore_index=True) if len(labelled) else judged


def labels_first(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each metric's rates by one judge, for a figure: the labels if they cover every cell, or else the run's."""

    def chosen(rates: pd.DataFrame) -> pd.DataFrame:
        is_labelled = rates["judge"] == JUDGE
        return rates[is_labelled if is_labelled.sum() >= (~is_labelled).sum() else ~is_labelled]

    return pd.concat([scores[:0], *(chosen(rates) for _, rates in scores.groupby("metric", sort=False))])
