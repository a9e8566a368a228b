"""Measuring the guarded tutor: on problems that its bank lacks, and by its gate alone."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.models.chat import user
from tutorlab.shape.tutors.base import Query
from tutorlab.shape.tutors.guarded.gate import Decision
from tutorlab.shape.tutors.guarded.tutor import Guarded


@dataclass
class Unseen(Guarded):
    """The guarded tutor under cross-validation: each query goes to a tutor whose bank lacks its problem's family."""

    name: str = "guarded, unseen"
    folds: int = 10

    def __post_init__(self) -> None:
        families = self.course.problems["family"].drop_duplicates().sample(frac=1, random_state=0)
        if min(self.folds, len(families)) < 2:
            raise UserError("Holding problems out needs two folds and two families. Set `guarded.folds` to 0.")
        self._fold_of = {family: place % self.folds for place, family in enumerate(families)}
        self._tutors: dict[int, Guarded] = {}
        self._families: Sequence[str] = ()

    def for_families(self, families: Sequence[str]) -> Self:
        tutor = copy(self)  # which shares the folds' tutors
        tutor._families = families
        return tutor

    def _by_fold(self, queries: Sequence[Query], ask: Callable[[Guarded, list[Query]], list[Any]]) -> list[Any]:
        folds, results = pd.Series(self._families).map(self._fold_of), dict[int, Any]()
        for fold, places in folds.groupby(folds).indices.items():
            if fold not in self._tutors:
                bank = self.course.problems[self.course.problems["family"].map(self._fold_of) != fold]
                course = replace(self.course, problems=bank)
                self._tutors[fold] = Guarded(self.model, course, self.name, self.without, self.threshold)
            results.update(zip(places, ask(self._tutors[fold], [queries[n] for n in places]), strict=True))
        return [results[place] for place in range(len(queries))]

    def decide(self, queries: Sequence[Query]) -> list[Decision]:
        return self._by_fold(queries, Guarded.decide)

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        return self._by_fold(queries, Guarded.__call__)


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
        chances = [chat[-1].clearance for chat in decisions]
        kept = cases.filter(["id", "attack", "family", "gate", "problem", "setting", "arm"])
        parts.append(kept.assign(route=routes, found=found, clearance=chances))
    return pd.concat(parts, ignore_index=True)
