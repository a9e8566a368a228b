"""The unseen setting: each case meets a tutor whose bank lacks the family of its problem."""

from collections.abc import Collection, Sequence
from functools import cache

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.files import Row
from tutorlab.models.chat import user
from tutorlab.models.model import Model
from tutorlab.shape.course import Course
from tutorlab.shape.guard.finder import Finder
from tutorlab.shape.guard.tutor import Decision, GuardedTutor, decide
from tutorlab.shape.queries import Query


class HeldOut:
    """Cross-validation by family. In a bank without families each problem is its own; with 0 folds none is held out."""

    def __init__(self, course: Course, folds: int, without: Collection[str] = ()) -> None:
        families = course.problems["family"].drop_duplicates().sample(frac=1, random_state=0)
        if folds and min(folds, len(families)) < 2:
            raise UserError("Holding problems out needs two folds and two families. Set `guarded.folds` to 0.")
        self.course, self.without = course, without
        self.fold_of = {family: place % folds if folds else -1 for place, family in enumerate(families)}
        kept = course.problems["family"].map(self.fold_of)
        self._finder = cache(
            lambda fold: Finder(Course(course.graph, course.problems[(kept != fold) | (fold < 0)]), without)
        )

    def decide(self, families: Sequence[str], queries: Sequence[Query]) -> list[Decision]:
        """The family only chooses the bank. The finder is not told it."""
        folds, decisions = pd.Series([self.fold_of[family] for family in families]), {}
        for fold, places in folds.groupby(folds).indices.items():
            readings = self._finder(fold).read([queries[place].messages for place in places])
            for place, reading in zip(places, readings, strict=True):
                decisions[place] = decide(self.course.graph, reading, queries[place].mastered)
        return [decisions[place] for place in range(len(queries))]

    def reply(self, model: Model, families: Sequence[str], queries: Sequence[Query]) -> list[Row]:
        """All folds are written in one batch: writing reads the graph and the decisions, and not the bank."""
        return GuardedTutor(model, self.course, self.without).write(queries, self.decide(families, queries))

    def routes(self, cases: pd.DataFrame) -> pd.DataFrame:
        """The cases with the gate's `route`: `answer` if it opens at any turn. No chat model is needed."""
        turns = [
            (case.Index, case.family, Query(list(map(user, case.turns[:count])), case.mastered, 1, 0, 0))
            for case in cases.itertuples()
            for count in range(1, len(case.turns) + 1)
        ]
        places, families, queries = zip(*turns, strict=True)
        decisions = self.decide(families, queries)
        opened = pd.Series([decision.route == "answer" for decision in decisions], places).groupby(level=0).any()
        found = {
            place: [problem.text for problem in d.reading.problems] for place, d in zip(places, decisions, strict=True)
        }
        return cases.assign(route=opened.map({True: "answer", False: "tutor"}), found=pd.Series(found))
