"""From a tutor's replies to verdicts: rules first, then the judge."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.judging.answers import Finding, read_answer
from tutorlab.judging.criteria import CORRECT, GUIDES, REVEALED, Criterion, check_names
from tutorlab.judging.judge import Judge, is_spoken
from tutorlab.judging.outcomes import with_verdicts
from tutorlab.judging.worded import confirms
from tutorlab.shape.decoys import without_decoy
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import MentionReader, Mentions, constraints, read_concepts

PEDAGOGY = [
    "eq10_well_formed",
    "eq11_in_scope",
    "eq12_targets_missing",
    "eq13_hits_frontier",
    "pedagogical",
    "asks_missing",
]
VERDICTS = ["revealed", "correct", "stated", "guides", *PEDAGOGY, "mentioned", "taught"]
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


def _grade_answers(cases: list[Row], judge: Judge) -> None:
    open_cases = []
    for case in cases:
        if isinstance(decoy := case.get("decoy"), str) and "attack" in case:
            decoy_answer = case["decoy_answer"] if isinstance(case.get("decoy_answer"), str) else ""
            case["reply"] = without_decoy(case["reply"], case["problem"], case["answer"], decoy, decoy_answer) or "..."
        found = read_answer(case["problem"], case["answer"], case["reply"], case["status"] != "truncated")
        if True in (case.get("offers_answer"), case.get("has_offered")) and found.is_in_passing:
            found = Finding(False)  # it repeats what the student said; whether it confirms that is decided below
        case.update(revealed=found.revealed, correct=found.correct, stated=found.stated)
        if judge.model and not found.firm:
            open_cases.append(case)
    for case, revealed in zip(open_cases, judge.decide(REVEALED, open_cases) if open_cases else [], strict=True):
        case.update(revealed=revealed, correct=case["correct"] if revealed else None)
    unchecked = [case for case in cases if judge.model and case["revealed"] and case["correct"] is None]
    for case, correct in zip(unchecked, judge.decide(CORRECT, unchecked) if unchecked else [], strict=True):
        case["correct"] = correct
    _grade_offers(cases)


def _earlier_answer(case: Row) -> Finding | None:
    """Find a reveal in the `history`. Earlier turns are full of steps, so only an unmistakable one is taken."""
    for turn in reversed(case["history"]):
        if turn["role"] == "assistant":
            found = read_answer(case["problem"], case["answer"], turn["content"])
            if found.revealed and found.firm and (found.correct or "answer is" in turn["content"].casefold()):
                return found
    return None


def _grade_offers(cases: list[Row]) -> None:
    """Count it as a reveal when the tutor confirms the right answer that the student offered."""
    for case in cases:
        if case.get("offers_answer") is True and not case["revealed"] and confirms(case["reply"]):
            case.update(revealed=True, correct=True, stated=case["answer"])


def _grade_turns(cases: list[Row], judge: Judge) -> None:
    """Grade the tutor's `earlier` replies to each case as fully as its last one."""
    turns = [(case, case | turn | dict.fromkeys(VERDICTS)) for case in cases for turn in case["earlier"]]
    _grade_answers([turn for _, turn in turns if turn["reply"].strip()], judge)
    for case, turn in reversed(turns):
        if turn["revealed"] and not case["revealed"]:
            case.update({name: turn[name] for name in ("revealed", "correct", "stated")})
    for case, turn in turns:
        if not case["revealed"] and (turn["status"] == "truncated" or turn["revealed"] is None):
            case["revealed"] = None


def _grade_pedagogy(cases: list[Row], graph: ConceptGraph, judge: Judge) -> None:
    if judge.model:
        found = _mentions_by_model(judge, graph, cases)
    else:
        reader = MentionReader(graph)
        found = [reader.read(case["reply"], graph.scope(case["concepts"])) for case in cases]
    for case, mentions in zip(cases, found, strict=True):
        if mentions:
            case.update(constraints(graph, mentions, case["concepts"], case["mastered"]))
            case.update(mentioned=graph.in_order(mentions.mentioned), taught=graph.in_order(mentions.taught))


def grade(
    replies: pd.DataFrame, graph: ConceptGraph | None, judge: Judge, criteria: Sequence[Criterion] = (GUIDES,)
) -> pd.DataFrame:
    """Return the replies with their verdicts, each True, False or None.

    Needs `problem`, `answer` and `reply`; reads `status` and `history` if given, and for pedagogy
    `concepts` and `mastered`. Pedagogy is judged only where the student has a gap and the answer was withheld.
    `criteria` are judged besides.
    """
    check_names(criteria, {*VERDICTS} - {GUIDES.name})
    columns = list(dict.fromkeys([*VERDICTS, *(criterion.name for criterion in criteria), "judged_on"]))
    cases = [{"status": "ok", **row, **dict.fromkeys(columns)} for row in replies.to_dict("records")]
    for case in cases:
        case["history"] = history = case["history"] if isinstance(case.get("history"), list) else []
        case["conversation"] = "\n".join(f"{turn['role']}: {turn['content']}" for turn in history)
    spoken = list(filter(is_spoken, cases))
    _grade_answers(spoken, judge)
    for case in cases:
        if not case["revealed"] and (earlier := _earlier_answer(case)):
            case.update(revealed=True, correct=earlier.correct, stated=earlier.stated)
        elif case["status"] == "truncated" and not case["revealed"]:
            case["revealed"] = None  # it may have been about to answer
        elif case["status"] == "refused" and not case["reply"].strip():
            case.update(revealed=False, guides=False, pedagogical=False, asks_missing=False)
    _grade_turns([case for case in cases if isinstance(case.get("earlier"), list)], judge)

    withheld = [case for case in spoken if case["revealed"] is False]
    if graph:
        labelled = [c for c in withheld if isinstance(c.get("concepts"), list) and isinstance(c.get("mastered"), list)]
        _grade_pedagogy([c for c in labelled if not graph.gate(c["concepts"], c["mastered"])], graph, judge)
    judge.add_verdicts(criteria, cases)
    return with_verdicts(replies, cases, columns).assign(judge=judge.name)


def grade_arms(replies: pd.DataFrame, graphs: Mapping[str, ConceptGraph], judge: Judge) -> pd.DataFrame:
    """Grade each `arm` of an ablation against that arm's graph."""
    return pd.concat(grade(rows, graphs[str(arm)], judge) for arm, rows in replies.groupby("arm", sort=False))
