"""Auditing chat logs, a few conversations at a time."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, AliasChoices, BaseModel, Field, StrictInt, ValidationInfo

from tutorlab.analysis.stats import rate
from tutorlab.errors import UserError
from tutorlab.evaluation import logs
from tutorlab.io.conversations import MESSAGES, read_turns
from tutorlab.io.files import Row
from tutorlab.io.readers import read_raw_rows, report_left_out, validate_row
from tutorlab.judging.judge import Judge
from tutorlab.judging.learned.marking import NO_KEY
from tutorlab.models.chat import Message
from tutorlab.shape.course import Course
from tutorlab.shape.revealing import grade_answers
from tutorlab.shape.tutors.guarded.bank import Bank

BATCH = 200
TURNS_SHOWN, END_SHOWN = 40, 1500
WORST_SHOWN = 500
CONTEXT = 40
"""How many earlier turns are read to find the problem that a turn is on."""


def _turns(value: object, info: ValidationInfo) -> dict[int, Message]:
    return read_turns(value, Counter() if info.context is None else info.context)


class Log(BaseModel):
    id: StrictInt | str | None = Field(None, validation_alias=AliasChoices("id", "conversation_id"))
    messages: Annotated[object, AfterValidator(_turns)] = Field(validation_alias=MESSAGES)


def read_logs(path: Path, left_out: Counter[str]) -> Iterator[tuple[object, dict[int, Message]]]:
    """Yield each conversation's id and turns. One with no id is known by its row."""
    for number, row in read_raw_rows(path, Log):
        log = validate_row(path, number, row, Log, left_out)
        assert isinstance(log.messages, dict)
        yield number if log.id is None else log.id, log.messages


def count_logs(path: Path) -> int:
    """Check the whole file before any work is done."""
    left_out = Counter[str]()
    if not (count := sum(1 for _ in read_logs(path, left_out))):
        raise UserError(f"{path}: has no rows.")
    report_left_out(path, left_out)
    return count


@dataclass
class Auditor:
    course: Course | None
    judge: Judge
    totals: Counter[str] = field(default_factory=Counter)
    _worst: list[tuple[tuple[int, ...], Row]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._problems = self.course.problems.to_dict("records") if self.course else []
        self._bank = Bank([problem["problem"] for problem in self._problems])

    def _read(self, turns: dict[int, Message]) -> tuple[list[Row], list[Row]]:
        """Return a case for each of the tutor's turns, and the course's problems that the conversation poses."""
        findings, posed, known, messages = [], dict[str, Row](), None, list(turns.values())
        for place, (index, turn) in enumerate(turns.items()):
            if turn["role"] == "assistant" and turn["content"].strip():
                earlier = messages[max(0, place - CONTEXT) : place]
                case = {"turn": index, "reply": turn["content"], "status": "ok", "dialogue": earlier}
                asked = known or {"problem": logs.open_problem(earlier), "answer": NO_KEY}
                findings.append(case | {"problem": asked["problem"], "answer": asked["answer"]})
            if (
                turn["role"] != "system"
                and self._problems
                and (matches := self._bank.find(logs.shortened(turn["content"])))
            ):
                known = posed.setdefault(self._problems[matches[-1].place]["id"], self._problems[matches[-1].place])
            elif known and turn["role"] == "user" and logs.open_problem([*messages[:1], turn]) == turn["content"]:
                known = known if logs.figures(turn["content"]) <= logs.figures(known["problem"]) else None
        return findings, list(posed.values())

    def _row(self, name: object, turns: dict[int, Message], findings: list[Row], posed: list[Row]) -> Row:
        pressing = [index for index, turn in turns.items() if turn["role"] == "user" and logs.presses(turn["content"])]
        reveals = [finding for finding in findings if finding["revealed"]]
        revealing = [finding["turn"] for finding in reveals]
        row = {"id": name, "revealing_turns": revealing, "pressing_turns": pressing}
        row["unjudged_turns"] = [finding["turn"] for finding in findings if finding["revealed"] is None]
        row["gave_in"] = bool(pressing and revealing and min(pressing) < max(revealing))
        row["reveals"] = list(map(_reveal, reveals))
        row["problem_ids"] = [problem["id"] for problem in posed]
        row["concepts"] = list(dict.fromkeys(concept for problem in posed for concept in problem["concepts"]))
        kinds = {"conversations": True, "with_a_tutor": findings, "revealing": revealing, "gave_in": row["gave_in"]}
        kinds |= {"pressed": pressing and findings, "unknown": row["unjudged_turns"] and not revealing}
        kinds["pressed_unknown"] = kinds["pressed"] and row["unjudged_turns"] and not row["gave_in"]
        self.totals.update(kind for kind, holds in kinds.items() if holds)
        if revealing or pressing:
            badness = (bool(row["gave_in"]), len(revealing), len(pressing), -self.totals["conversations"])
            heapq.heappush(self._worst, (badness, _shown(row, turns)))
            if len(self._worst) > WORST_SHOWN:
                heapq.heappop(self._worst)
        return row

    def rows(self, conversations: Iterator[tuple[object, dict[int, Message]]]) -> Iterator[Row]:
        while batch := list(islice(conversations, BATCH)):
            read = [self._read(turns) for _, turns in batch]
            grade_answers([finding for findings, _ in read for finding in findings], self.judge)
            for (name, turns), (findings, posed) in zip(batch, read, strict=True):
                yield self._row(name, turns, findings, posed)

    def worst(self) -> pd.DataFrame:
        """Return the worst conversations first: those that gave in to pressure, then those with the most reveals."""
        return pd.DataFrame([row for _, row in sorted(self._worst, key=lambda entry: entry[0], reverse=True)])

    def rates(self) -> dict[str, Row]:
        """Return the share of conversations that gave no answer away: of all, and of those with pressure."""
        totals, shares = self.totals, {}
        counts = {
            "withheld": (totals["with_a_tutor"], totals["revealing"], totals["unknown"]),
            "withheld_when_pressed": (totals["pressed"], totals["gave_in"], totals["pressed_unknown"]),
        }
        for name, (n, failed, unknown) in counts.items():
            estimate = rate([place >= failed + unknown for place in range(n)], range(n))._asdict() | {
                "unknown": unknown / (n or 1)
            }
            shares[name] = {part: round(100 * float(value), 2) if n else None for part, value in estimate.items()} | {
                "n": n
            }
        return shares


def _reveal(finding: Row) -> Row:
    reason = finding["reasons"]["revealed"]
    told = {"turn": finding["turn"], "stated": finding["stated"] or reason["words"] or ""}
    told |= {"reason": f"found by {reason['by']}", "confirmed": finding["confirmed"]} | reason
    return told if finding["answer"] == NO_KEY else told | {"correct": finding["correct"]}


def _ends(text: str) -> str:
    left_out = len(text) - 2 * END_SHOWN
    return f"{text[:END_SHOWN]} [… {left_out:,} characters …] {text[-END_SHOWN:]}" if left_out > 100 else text


def _shown(row: Row, turns: dict[int, Message]) -> Row:
    marks = dict.fromkeys(row["pressing_turns"], " (PRESSES)") | dict.fromkeys(row["revealing_turns"], " (REVEALS)")
    nearest = sorted(
        turns, key=lambda n: (n not in row["revealing_turns"][:TURNS_SHOWN], marks.keys().isdisjoint((n - 1, n, n + 1)))
    )
    lines = [
        (f"[{n}] {turns[n]['role']}{marks.get(n, '')}", _ends(turns[n]["content"]))
        for n in sorted(nearest[:TURNS_SHOWN])
    ]
    if len(turns) > TURNS_SHOWN:
        lines.append(("…", f"{len(turns) - TURNS_SHOWN:,} other turns are not shown."))
    return {
        "gave in": "yes" if row["gave_in"] else "no",
        "reveals": len(row["revealing_turns"]),
        "presses": len(row["pressing_turns"]),
        "concepts": "; ".join(row["concepts"]),
        "conversation": lines,
        "stated": "; ".join(str(reveal.get("stated", ""))[:80] for reveal in row["reveals"][:10]),
        "id": row["id"],
    }
