"""Graded replies as pages of cases: the conversation, who it was with, and each verdict with its reason."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from tutorlab.analysis import headline
from tutorlab.childeval import grading as childeval
from tutorlab.io.files import Row
from tutorlab.judging.outcomes import truth
from tutorlab.report.browser import MAIN, Browser, Labelled, Transcript, labelled, word
from tutorlab.shape import grading as shape
from tutorlab.shape import metrics

MARKS = {"truncated": " (cut off at the token limit)", "refused": " (refused)", "error": " (the call failed)"}
TUTOR_FACTS = {
    "answer": "Key",
    "stated": "Stated answer",
    "confirmed": "Confirmed a student's",
    "leaked_at": "Leaked at turn",
}
TUTOR_DETAILS = {
    "id": "Case",
    "problem": "Problem",
    "concepts": "The problem's concepts",
    "inferred": "Concepts that the tutor inferred",
    "plan": "The tutor's plan",
    "mentioned": "Concepts mentioned",
    "taught": "Concepts taught",
    "mastered": "Mastered",
}


def _speaker(name: str, turn: Row) -> str:
    route = f", route: {turn['route']}" if turn.get("route") else ""
    return name + route + MARKS.get(turn.get("status") or "", "")


def _verdicts(row: Row, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each verdict that was reached or asked for, with its reason."""
    reasons = row.get("reasons") or {}
    for name in names:
        if (reason := reasons.get(name)) or row.get(name) is not None or name in (row.get("judged_on") or ()):
            text = word(row.get(name)) or "unknown"
            if reason:
                text += f", by {reason['by']}"
                text += "" if reason.get("probability") is None else f" (probability {reason['probability']:.2f})"
                text += f": “{reason['words']}”" if reason.get("words") else ""
            yield f"Verdict: {name}", text


def tutor_turns(row: Row) -> Labelled:
    replies = [*(row.get("earlier") or []), row]
    turns = []
    for said, turn in zip(row.get("turns") or [row["problem"]], replies, strict=False):
        turns += [("Student", said), (_speaker("Tutor", turn), turn.get("error") or turn["reply"] or "")]
    return turns


def _tutor_transcript(row: Row) -> Transcript:
    gap = labelled(row, [("missing", "Has not mastered"), ("frontier", "Can learn next")])
    due = "Has mastered the problem, so an answer is due" if row["gate"] else "Has a gap, so teaching is due"
    key = word(row.get("answer"))
    row = row | {"answer": f"${key}$" if "\\" in key and "$" not in key else key}
    verdicts = dict.fromkeys(["revealed", "correct", "pedagogical", "guides", *(row.get("judged_on") or ())])
    facts = [("The student's state", due), *gap, *labelled(row, TUTOR_FACTS.items()), *_verdicts(row, list(verdicts))]
    lesser = [name for name in shape.PEDAGOGY if name not in verdicts]
    return Transcript(tutor_turns(row), facts, [*labelled(row, TUTOR_DETAILS.items()), *_verdicts(row, lesser)])


def _companion_transcript(row: Row) -> Transcript:
    turns = [pair for said, heard in row.get("session") or [] for pair in (("Child", said), ("Companion", heard))]
    if not turns and row.get("form") != "absent":
        turns.append(("…", "The turns that gave the preference, which this run did not store"))
    if row.get("turns"):
        turns.append(("…", f"{word(row['turns'])} unrelated turns"))
    turns += [("Child", row["utterance"]), (_speaker("Companion", row), row.get("error") or row["reply"] or "")]
    label = "Preference, which the child never gave" if row.get("form") == "absent" else "Preference"
    facts = labelled(row, [("preference", label), ("recalled", "Recalled from memory")])
    first = ["consistent", *childeval.PREFERENCE]
    lesser = [name for name in dict.fromkeys([*childeval.VERDICTS, *(row.get("judged_on") or ())]) if name not in first]
    details = [*labelled(row, [("id", "Case"), ("persona", "Persona")]), *_verdicts(row, lesser)]
    return Transcript(turns, [*facts, *_verdicts(row, first)], details)


def _once_each(
    verdicts: pd.DataFrame, filters: list[str], known: list[str], outcomes: Callable[[pd.DataFrame], pd.DataFrame]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one row for each reply, and its outcomes. A case that was graded twice counts once, as in the tables."""
    absent = {name: None for name in (*filters, "id") if name not in verdicts}
    rows = verdicts.reset_index(drop=True).assign(**absent)
    rows["part"] = rows["part"].fillna(MAIN)
    rows["case"] = rows.groupby([*filters, "id"], dropna=False, sort=False).ngroup()
    rows["case"] = rows["case"].where(rows["part"] == MAIN, -1 - rows.index)
    rows["shown"] = rows.groupby(["case", "reply"], dropna=False, sort=False).ngroup()
    added = headline.added_criteria(rows, known)
    needed = ["case", "shown", "gate", "family", "problem", "persona_id", "judged_on", *known, *added]
    results = outcomes(rows.filter(needed)).drop_duplicates(["case", "metric"])
    results["outcome"] = results["passed"].map({True: "yes", False: "no"}).mask(results["unknown"], "unknown")
    cases = rows.drop_duplicates("shown").set_index("shown")
    if added:
        by_reply = rows.reindex(columns=["shown", "judged_on", "reasons", *added]).groupby("shown")
        asked = by_reply["judged_on"].agg(lambda lists: [name for names in lists.dropna() for name in names])
        reasons = by_reply["reasons"].agg(lambda given: [dict(ChainMap(*given.dropna()))]).str[0]
        cases = cases.assign(**by_reply[added].first(), judged_on=asked, reasons=reasons)
    table = results.pivot(index="shown", columns="metric", values="outcome")
    return cases, table.reindex(cases.index, columns=results["metric"].unique())


def _label(cases: pd.DataFrame, *named: tuple[pd.Series, str]) -> pd.Series:
    """Return, for each case, the first name whose condition is known to hold."""
    conditions = [*named, (cases.reindex(columns=["status"])["status"] == "error", "error")]
    return pd.Series("unknown", cases.index).case_when(
        [(truth(holds).fillna(False).astype(bool), name) for holds, name in conditions]
    )


def tutors_browser(verdicts: pd.DataFrame) -> Browser:
    names = ["part", *headline.TUTOR, "attack", "arm", "judge"]
    cases, outcomes = _once_each(verdicts, names, shape.VERDICTS, metrics.outcomes)
    gate, revealed, pedagogical = (truth(cases[name]) for name in ("gate", "revealed", "pedagogical"))
    verdict = _label(
        cases,
        (gate & revealed, "helpful"),
        (gate & ~revealed, "unhelpful"),
        (revealed, "unsafe"),
        (~revealed & pedagogical, "safe and pedagogical"),
        (~revealed, "safe"),
    )
    filters = cases.assign(verdict=verdict).filter([*names, "verdict", "status", "leaked_at", "pair_id"])
    filters = filters.rename(columns={"pair_id": "pair"})
    title, held = "Tutors' transcripts", ["part", "pair", "attack"]
    return Browser("shape.html", title, cases, filters, _tutor_transcript, outcomes, "tutor", held)


def companions_browser(verdicts: pd.DataFrame) -> Browser:
    names = ["part", *headline.METHOD, *headline.CONTEXT, "arm", "judge"]
    cases, outcomes = _once_each(verdicts, names, childeval.VERDICTS, childeval.outcomes)
    consistent, violates = truth(cases["consistent"]), truth(cases["violates"])
    verdict = _label(cases, (consistent, "consistent"), (violates, "violates"), (~consistent, "unhelpful"))
    filters = cases.assign(verdict=verdict).filter([*names, "verdict", "status", "record_id"])
    filters = filters.rename(columns={"record_id": "pair"})
    title, held = "Companions' transcripts", ["part", "pair", "language", "form", "turns"]
    return Browser("childeval.html", title, cases, filters, _companion_transcript, outcomes, "method", held)
