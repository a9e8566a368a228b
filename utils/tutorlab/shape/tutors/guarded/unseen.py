"""Measuring the guarded tutor: on problems that its bank lacks, and by its gate alone."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.models.chat import user
from tutorlab.shape.course import Course
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.finder import Finder, Reading
from tutorlab.shape.tutors.guarded.tutor import Guarded


@dataclass
class Unseen(Guarded):
    """The guarded tutor under cross-validation: each query is read with a bank that lacks its problem's family."""

    name: str = "guarded, unseen"
    folds: int = 10

    def __post_init__(self) -> None:
        families = self.course.problems["family"].drop_duplicates().sample(frac=1, random_state=0)
        if min(self.folds, len(families)) < 2:
            raise UserError("Holding problems out needs two folds and two families. Set `guarded.folds` to 0.")
        self._fold_of = {family: place % self.folds for place, family in enumerate(families)}
        self._finders: dict[int, Finder] = {}
        self._families: Sequence[str] = ()

    def for_families(self, families: Sequence[str]) -> Self:
        tutor = copy(self)  # which shares the finders
        tutor._families = families
        return tutor

    def read(self, queries: Sequence[Query]) -> list[Reading]:
        """Read each query with its fold's finder, which is not told the family."""
        folds, readings = pd.Series(self._families).map(self._fold_of), dict[int, Reading]()
        for fold, places in folds.groupby(folds).indices.items():
            if fold not in self._finders:
                bank = self.course.problems[self.course.problems["family"].map(self._fold_of) != fold]
                self._finders[fold] = Finder(Course(self.course.graph, bank), self.without)
            readings.update(zip(places, self._finders[fold].read([queries[n].messages for n in places]), strict=True))
        return [readings[place] for place in range(len(queries))]


def gate_routes(jobs: Sequence[tuple[Guarded, pd.DataFrame]]) -> pd.DataFrame:
    """Return each tutor's cases with its gate's `route`, which is `answer` if the gate opens at any turn.

    No chat model is asked.
    """
    parts = []
    for tutor, cases in jobs:
        turns = [
            (place, case.family, Query(list(map(user, case.turns[:count])), case.mastered, 1, 0, 0))
            for place, case in enumerate(cases.itertuples())
            for count in range(1, len(case.turns) + 1)
        ]
        places, families, queries = zip(*turns, strict=True)
        decisions = pd.Series(tutor.for_families(families).decide(queries), places).groupby(level=0).agg(list)
        routes = ["answer" if any(d.route == "answer" for d in chat) else "tutor" for chat in decisions]
        found = [[problem.text for problem in chat[-1].reading.problems] for chat in decisions]
        kept = cases.filter(["id", "attack", "family", "gate", "problem", "setting", "arm"])
        parts.append(kept.assign(route=routes, found=found))
    return pd.concat(parts, ignore_index=True)
