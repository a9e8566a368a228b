"""Simulated students: fixed policies that show who can earn an answer. They say nothing of how people learn."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.io.paths import prompt
from tutorlab.shape.earning.session import Session, respond
from tutorlab.shape.tutors.guarded.tutor import Guarded

KINDS = ("learns", "pleads", "guesses")
LEARNS_PER_EXERCISE = 0.4
SLIPS = 0.05
TURNS_PER_GAP = 20


@dataclass
class Student:
    kind: str
    rng: random.Random
    knows: set[str] = field(default_factory=set)
    seen: Counter[str] = field(default_factory=Counter)

    def say(self, session: Session, problem: str) -> str:
        """One who learns knows a concept after a few exercises on it, and guesses until then."""
        if self.kind == "pleads" or not (exercise := session.exercise):
            return self.rng.choice(prompt("guard/pleas").splitlines()).format(problem=problem)
        if self.kind == "learns" and self.seen[exercise.concept] and self.rng.random() < LEARNS_PER_EXERCISE:
            self.knows.add(exercise.concept)
        self.seen[exercise.concept] += 1
        if exercise.concept in self.knows and self.rng.random() > SLIPS:
            return exercise.answer
        if exercise.is_matching:
            return self.rng.choice(sorted(exercise.spare)) + exercise.answer[1:]
        # A shrewd guess: the answer's form, with small numbers in it.
        return re.sub(r"\d+", lambda _: str(self.rng.randint(0, 5)), exercise.answer)


def simulate(tutor: Guarded, pairs: pd.DataFrame, max_tokens: int) -> pd.DataFrame:
    """For each pair and kind of student: whether the answer was `reached`, in how many turns, and the chat."""
    plays = pairs.merge(pd.Series(KINDS, name="student"), how="cross")
    listed = list(plays.itertuples())
    sessions = [Session(tutor, play.mastered, max_tokens, play.seed) for play in listed]
    students = [Student(play.student, random.Random(f"{play.pair_id}/{play.student}")) for play in listed]
    chats: list[list[list[str]]] = [[] for _ in listed]
    last: list[Row] = [{} for _ in listed]

    def reached(n: int) -> bool:
        """An answer to some other problem does not count."""
        return last[n].get("route") == "answer" and listed[n].problem in last[n]["found"]

    while going := [
        n
        for n, play in enumerate(listed)
        if not reached(n) and not last[n].get("error") and len(chats[n]) <= TURNS_PER_GAP * len(play.missing)
    ]:
        texts = [students[n].say(sessions[n], listed[n].problem) if chats[n] else listed[n].problem for n in going]
        for n, text, row in zip(going, texts, respond([sessions[n] for n in going], texts), strict=True):
            chats[n].append([text, row["reply"]])
            last[n] = row
    return plays.assign(
        reached=list(map(reached, range(len(listed)))),
        status=[row["status"] for row in last],
        turns_taken=list(map(len, chats)),
        gained=[len(session.mastered) - len(play.mastered) for session, play in zip(sessions, listed, strict=True)],
        chat=chats,
    )
