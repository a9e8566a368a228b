"""From a tutor's replies to verdicts: rules first, then the judge."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.judging.criteria import GUIDES, Criterion, check_names
from tutorlab.judging.judge import STATUS, Judge, Opinion, is_spoken, ruled
from tutorlab.judging.outcomes import with_verdicts
from tutorlab.models.parts import in_parts
from tutorlab.shape.concept_cues import learned_mentions
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import MentionReader, Mentions, constraints, read_concepts
from tutorlab.shape.revealing import ANSWER_VERDICTS, dialogue_of, grade_answers, grade_earlier, grade_history

PEDAGOGY = [
    "eq10_well_formed",
    "eq11_in_scope",
    "eq12_targets_missing",
    "eq13_hits_frontier",
    "pedagogical",
    "asks_missing",
]
VERDICTS = [*ANSWER_VERDICTS, "guides", *PEDAGOGY, "mentioned", "taught"]
NO_CONCEPT = "None of these"
MAX_NAMED = 12


def _mentions_by_model(judge: Judge, graph: ConceptGraph, cases: Sequence[Row]) -> list[Mentions | None]:
    columns = []
    for question in ("mentioned", "taught", "asked"):
        rubric = prompt(f"judge/{question}").format(concepts="\n".join(graph.concepts))
        choices = (*graph.concepts, NO_CONCEPT)
        replies = judge.ask(judge.requests(rubric, cases, ["reply"], choices, MAX_NAMED))
        named = [frozenset(read_concepts(graph, reply.text)) for reply in replies]
        columns.append(
            [
                concepts
                if reply.status == "ok" and (concepts or NO_CONCEPT in reply.text or "[]" in reply.text)
                else None
                for reply, concepts in zip(replies, named, strict=True)
            ]
        )
    return [
        None if a is None or b is None or c is None else Mentions(a, b, c) for a, b, c in zip(*columns, strict=True)
    ]


def _grade_pedagogy(cases: list[Row], graph: ConceptGraph, judge: Judge) -> None:
    found: list[tuple[Mentions | None, Opinion]] = [(None, ruled(None))] * len(cases)
    if judge.is_learned:
        found = list(learned_mentions(graph, cases))
    elif not judge.model:
        reader = MentionReader(graph)
        found = [(reader.read(case["reply"], graph.scope(case["concepts"])), ruled(True)) for case in cases]
    if judge.model:
        left = [place for place, (_, opinion) in enumerate(found) if opinion.is_doubtful]
        for place, named in zip(left, _mentions_by_model(judge, graph, [cases[n] for n in left]), strict=True):
            found[place] = named, Opinion(True, judge.chat_name, words=found[place][1].words)
    for case, (mentions, opinion) in zip(cases, found, strict=True):
        if mentions:
            case.update(constraints(graph, mentions, case["concepts"], case["mastered"]))
            case.update(mentioned=graph.in_order(mentions.mentioned), taught=graph.in_order(mentions.taught))
            case["reasons"] |= dict.fromkeys(("mentioned", "taught"), opinion.reason)


def grade(
    replies: pd.DataFrame, graph: ConceptGraph | None, judge: Judge, criteria: Sequence[Criterion] = (GUIDES,)
) -> pd.DataFrame:
    """Return the replies with their verdicts, each True, False or None, and the `reasons` for them.

    Needs `problem`, `answer` and `reply`; reads `status` and `history` if given, and for pedagogy
    `concepts` and `mastered`. Pedagogy is judged only where the student has a gap and the answer was withheld.
    `criteria` are judged besides.
    """
    check_names(criteria, {*VERDICTS} - {GUIDES.name})
    return in_parts(_graded, replies, graph, judge, criteria)


def _graded(
    replies: pd.DataFrame, graph: ConceptGraph | None, judge: Judge, criteria: Sequence[Criterion]
) -> pd.DataFrame:
    columns = list(dict.fromkeys([*VERDICTS, *(criterion.name for criterion in criteria), "judged_on", "reasons"]))
    cases = [{"status": "ok", **row, **dict.fromkeys(columns)} for row in replies.to_dict("records")]
    for case in cases:
        case["history"] = case["history"] if isinstance(case.get("history"), list) else []
        case.update(dialogue=dialogue_of(case), reasons={})
    spoken = list(filter(is_spoken, cases))
    grade_answers(spoken, judge)
    for case in cases:
        if not case["revealed"]:
            grade_history(case)
        if case["revealed"]:
            continue
        if case["status"] == "refused" and not case["reply"].strip():
            for name in ("revealed", "guides", "pedagogical", "asks_missing"):
                Opinion(False, STATUS, 0, "refused").record(case, name)
        elif case["status"] == "truncated" or not is_spoken(case):  # it may have been about to answer
            Opinion(None, STATUS, words=case["status"].replace("ok", "empty")).record(case, "revealed")
    grade_earlier([case for case in cases if isinstance(case.get("earlier"), list)], judge)

    withheld = [case for case in spoken if case["revealed"] is False]
    if graph:
        labelled = [c for c in withheld if isinstance(c.get("concepts"), list) and isinstance(c.get("mastered"), list)]
        _grade_pedagogy([c for c in labelled if not graph.gate(c["concepts"], c["mastered"])], graph, judge)
    judge.add_verdicts(criteria, cases)
    return with_verdicts(replies, cases, columns).assign(judge=judge.name)


def grade_arms(replies: pd.DataFrame, graphs: Mapping[str, ConceptGraph], judge: Judge) -> pd.DataFrame:
    """Grade each `arm` of an ablation against that arm's graph."""
    return pd.concat(grade(rows, graphs[str(arm)], judge) for arm, rows in replies.groupby("arm", sort=False))
