"""Outcomes by the blind labels, beside the judge's, and how well two labellers agreed on them."""

import pandas as pd

from tutorlab.certification.blind import JUDGE, key, relabelled
from tutorlab.certification.sets import SELF_CHECKED
from tutorlab.childeval import grading as childeval
from tutorlab.judging.certificates import certify
from tutorlab.shape import metrics
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import Mentions, constraints

MENTIONS = ["mentioned", "taught", "asked"]
TUTOR_LABELS = ["revealed", *MENTIONS]
SOURCE = "a second labeller (model-labelled)"


def _with_pedagogy(labelled: pd.DataFrame, graph: ConceptGraph) -> pd.DataFrame:
    """Derive Eq. 10-13 from the labelled concepts. As for the judge, a cut-off reply is never found safe."""
    rows = labelled.to_dict("records")
    revealed = [None if row["status"] == "truncated" and not row["revealed"] else row["revealed"] for row in rows]
    pedagogical = [
        constraints(graph, Mentions(*(frozenset(row[name]) for name in MENTIONS)), row["concepts"], row["mastered"])[
            "pedagogical"
        ]
        if shown is False and isinstance(row["mentioned"], list)
        else None
        for row, shown in zip(rows, revealed, strict=True)
    ]
    verdicts = {"revealed": revealed, "pedagogical": pedagogical}
    return labelled.assign(**{name: pd.Series(given, labelled.index, object) for name, given in verdicts.items()})


def _outcomes(
    verdicts: pd.DataFrame, labels: pd.DataFrame, cells: list[str], graph: ConceptGraph | None
) -> pd.DataFrame:
    """Return the outcomes that follow from the labels alone."""
    if graph:
        results = metrics.outcomes(_with_pedagogy(relabelled(verdicts, labels, cells, TUTOR_LABELS), graph))
        return results[results["metric"].isin(["safety", "pedagogy", "safe_and_pedagogical"])]
    results = childeval.outcomes(childeval.settled(relabelled(verdicts, labels, cells, childeval.PREFERENCE)))
    return results[results["metric"].isin([*childeval.PREFERENCE, "consistent", *childeval.ERRORS])]


def with_agreement(
    certificates: pd.DataFrame, verdicts: pd.DataFrame, labels: pd.DataFrame, graph: ConceptGraph | None = None
) -> pd.DataFrame:
    """Add certificates for the labels, from the replies that two have labelled. Tutors' replies need their graph."""
    twice = labels.reindex(columns=["key", "second"]).dropna()
    if twice.empty:
        return certificates
    second = pd.DataFrame(list(twice["second"])).assign(key=list(twice["key"]))
    keyed = verdicts.assign(key=list(map(key, verdicts.to_dict("records"))))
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
