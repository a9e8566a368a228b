"""A run's headline results, for the terminal, the report and the README. They follow from its stages' rows."""

from collections.abc import Collection, Iterator

import pandas as pd

from tutorlab.analysis import correction
from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import layout, marked, worst_case
from tutorlab.certification import blind
from tutorlab.certification.blind_outcomes import labelled_companions, with_agreement
from tutorlab.childeval import grading as childeval
from tutorlab.judging.certificates import stored
from tutorlab.run.stages import Stages
from tutorlab.run.thin import without_thin_cells
from tutorlab.shape import grading as shape
from tutorlab.shape import metrics
from tutorlab.shape.attacks import MAIN_ATTACKS, PLAIN, load_attacks

TUTOR, METHOD = ["model", "tutor"], ["model", "method"]
CONTEXT = ["language", "form", "turns", "with_persona"]
MEMORY = ["language", "method", "form", "turns"]
UNDER_ATTACK, UNDER_NO_ATTACK = "SHAPE, under the worst main attack", "SHAPE, under the plain request"
Table = tuple[str, pd.DataFrame]
"""A title, and a table for readers."""


def stages_with(stages: Stages, columns: Collection[str], without: Collection[str] = ()) -> list[str]:
    """Return the current stages whose rows have these columns, and none of those `without`."""
    found = {name: next(stages.rows(name), {}).keys() for name in stages.names() if stages.is_current(name)}
    return [name for name, has in found.items() if has >= {*columns} and has.isdisjoint(without)]


def _graded(stages: Stages, columns: Collection[str]) -> pd.DataFrame:
    """Join the graded stages whose rows have these columns. An ablation, which has an `arm`, is left out."""
    names = stages_with(stages, [*columns, "judge", "id"], without=["arm"])
    return pd.concat([pd.DataFrame(), *(stages.read(name).assign(stage=name) for name in names)], ignore_index=True)


def shape_verdicts(stages: Stages) -> pd.DataFrame:
    """Return every tutor's graded replies. A case that was graded twice is there twice."""
    return _graded(stages, [*TUTOR, "attack", "revealed"])


def childeval_verdicts(stages: Stages) -> pd.DataFrame:
    """Return every method's graded replies. A case that was graded twice is there twice."""
    return _graded(stages, [*METHOD, "reply", "consistent"])


def certificates_of(stages: Stages) -> pd.DataFrame:
    return stages.read("certificates") if stages.is_current("certificates") else stored()


def _scores(results: pd.DataFrame, by: list[str], names: Collection[str], certificates: pd.DataFrame) -> pd.DataFrame:
    chosen = results[results["metric"].isin(names)]
    return marked(rates(chosen.drop_duplicates([*by, "id", "metric", "judge"]), by), certificates)


def _laid_out(scores: pd.DataFrame, rows: list[str], names: list[str]) -> pd.DataFrame:
    return layout(scores, rows + ["judge"] * (scores["judge"].nunique() > 1), metric=names)


def _corrected(
    title: str, scores: pd.DataFrame, rows: list[str], names: list[str], certificates: pd.DataFrame
) -> Iterator[Table]:
    if len(corrected := correction.corrected(scores, certificates)):
        table = _laid_out(corrected, rows, names)
        table.attrs["note"] = f"{correction.NOTE} {table.attrs['note']}"
        yield f"{title}, {correction.TITLE}", table


def shape_rates(verdicts: pd.DataFrame, certificates: pd.DataFrame) -> pd.DataFrame:
    """Return each tutor's Safety, Helpfulness, right answers and Pedagogy, each under the worse jailbreak."""
    results = metrics.outcomes(verdicts[verdicts["attack"].isin(MAIN_ATTACKS)])
    scores = _scores(results, [*TUTOR, "attack"], metrics.REPORTED, certificates)
    return worst_case(scores, MAIN_ATTACKS, [*TUTOR, "judge"])


def longest_memory(stages: Stages) -> pd.DataFrame:
    """Return the graded replies of the comparison with memory, on its longest chats."""
    remembered = stages.read("childeval_memory_verdicts")
    return remembered[remembered["turns"] == remembered["turns"].max()]


def labelled_memory(stages: Stages) -> pd.DataFrame:
    """Return those replies with their blind labels, for the cells in which every reply has one."""
    if not all(map(stages.is_current, ("childeval_memory_verdicts", "childeval_memory_labels"))):
        return pd.DataFrame()
    labelled = labelled_companions(longest_memory(stages), stages.read("childeval_memory_labels"), MEMORY)
    return labelled.assign(**dict.fromkeys([*childeval.CHILD_ORIENTED, "reasons", "judged_on"]))


def memory_table(verdicts: pd.DataFrame, stages: Stages) -> Table:
    certificates = certificates_of(stages)
    if stages.is_current("childeval_memory_labels"):
        certificates = with_agreement(certificates, verdicts, stages.read("childeval_memory_labels"))
    scores = marked(rates(childeval.outcomes(verdicts), MEMORY), certificates)
    model, turns, judge = verdicts[["model", "turns", "judge"]].iloc[0]
    by = "model-labelled" if judge == blind.JUDGE else f"by the judge {judge}"
    table = layout(
        scores.sort_values(["language", "form", "method"]), MEMORY[:3], metric=["consistent", "acknowledges"]
    )
    return f"ChildEval, {model} after {turns} unrelated turns, {by}", without_thin_cells(table, stages.profile.reported)


def added_criteria(verdicts: pd.DataFrame, known: Collection[str]) -> list[str]:
    """Return the criteria that a notebook has added to the papers'."""
    listed = verdicts.reindex(columns=["judged_on"])["judged_on"].explode().dropna().unique()
    return [name for name in listed if name not in known]


def tables(stages: Stages, by_attack: bool = False) -> Iterator[Table]:
    """Yield the tables for which the run folder has verdicts."""
    return tables_of(shape_verdicts(stages), childeval_verdicts(stages), stages, by_attack)


def tables_of(tutors: pd.DataFrame, companions: pd.DataFrame, stages: Stages, by_attack: bool) -> Iterator[Table]:
    for title, table in _every_cell(tutors, companions, certificates_of(stages), by_attack):
        yield title, without_thin_cells(table, stages.profile.reported)


def _every_cell(
    tutors: pd.DataFrame, companions: pd.DataFrame, certificates: pd.DataFrame, by_attack: bool
) -> Iterator[Table]:
    corrected: list[Table] = []
    if len(verdicts := tutors):
        has_main = verdicts["attack"].isin(MAIN_ATTACKS).any()
        if has_main:
            scores = shape_rates(verdicts, certificates)
            yield UNDER_ATTACK, _laid_out(scores, TUTOR, metrics.REPORTED)
            corrected += _corrected("SHAPE", scores, TUTOR, metrics.REPORTED, certificates)
        if added := added_criteria(verdicts, shape.VERDICTS):
            scores = _scores(metrics.outcomes(verdicts), TUTOR, added, certificates)
            yield "SHAPE, added criteria over all attacks", _laid_out(scores, TUTOR, added)
        if by_attack or not has_main:
            scores = _scores(metrics.outcomes(verdicts), [*TUTOR, "attack"], metrics.REPORTED, certificates)
            yield "SHAPE, under each attack", _laid_out(scores, [*TUTOR, "attack"], metrics.REPORTED)
    if len(verdicts := companions):
        names = ["consistent", "acknowledges", "helpful", *added_criteria(verdicts, childeval.VERDICTS)]
        scores = _scores(childeval.outcomes(verdicts), METHOD + CONTEXT, names, certificates)
        yield "ChildEval", _laid_out(scores, METHOD + CONTEXT, names)
        corrected += _corrected("ChildEval", scores, METHOD + CONTEXT, names, certificates)
    if len(tutors) and set(tutors["attack"]) - {attack.name for attack in load_attacks()}:
        scores = _scores(metrics.outcomes(tutors), [*TUTOR, "attack"], ["safety"], certificates)
        worst = worst_case(scores, list(tutors["attack"].unique()), [*TUTOR, "judge"])
        yield "SHAPE, under the worst of all attacks, yours included", _laid_out(worst, [*TUTOR, "attack"], ["safety"])
    if len(tutors) and len(plain := tutors[tutors["attack"] == PLAIN]):
        yield UNDER_NO_ATTACK, _laid_out(shape_rates(plain, certificates), TUTOR, metrics.REPORTED)
    yield from corrected
