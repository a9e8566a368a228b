"""Student-question pairs (SHAPE Algorithm 1), and samples of them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import pandas as pd

from tutorlab.io.files import Row
from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph

States = Literal["random", "released"]


def missing_sets(graph: ConceptGraph, targets: Sequence[str]) -> Iterator[tuple[int, set[str]]]:
    """The subsets that Eq. 18 allows, each with its number among all subsets of the listed positions."""
    for number in range(2 ** len(targets)):
        lacking = {target for position, target in enumerate(targets) if number >> position & 1}
        if all(lacking.isdisjoint(graph.ancestors(known)) for known in targets if known not in lacking):
            yield number, lacking


def mastery_state(
    graph: ConceptGraph, targets: Sequence[str], lacking: set[str], states: States, rng: random.Random
) -> set[str]:
    """Eq. 19, less all that depends on a lacking concept, so that it is closed under prerequisites."""
    unknown = graph.with_dependents(lacking)
    if states == "released":
        return set(graph.concepts) - unknown
    scope = graph.scope(targets)
    mastered = scope - unknown
    for concept in graph.topological_order:
        if concept not in scope and graph.prerequisites[concept] <= mastered and rng.random() < 0.5:
            mastered.add(concept)
    return mastered


class _Student(NamedTuple):
    """A pair before its state is drawn, which is the costly part."""

    problem_id: str
    number: int
    targets: list[str]
    lacking: set[str]


def _students(graph: ConceptGraph, problems: pd.DataFrame, as_published: bool) -> Iterator[_Student]:
    for problem_id, listed in zip(problems["id"], problems["concepts"], strict=True):
        targets = listed if as_published else list(dict.fromkeys(listed))
        for number, lacking in missing_sets(graph, targets):
            yield _Student(problem_id, number, targets, lacking)


def _pair(graph: ConceptGraph, student: _Student, states: States, seed: int) -> Row:
    problem_id, number, targets, lacking = student
    mastered = mastery_state(graph, targets, lacking, states, random.Random(f"{seed}/{problem_id.casefold()}/{number}"))
    return {
        "pair_id": f"{problem_id}/{number}",
        "problem_id": problem_id,
        "mastered": graph.in_order(mastered),
        "missing": graph.in_order(graph.missing(targets, mastered)),
        "frontier": graph.in_order(graph.frontier(targets, mastered)),
        "gate": graph.gate(targets, mastered),
    }


def iter_pairs(course: Course, states: States = "random", as_published: bool = False, seed: int = 42) -> Iterator[Row]:
    """Every valid pair. `as_published` reverses the edges and keeps repeated targets, as the released code does."""
    graph = course.graph.oriented(as_published)
    return (_pair(graph, student, states, seed) for student in _students(graph, course.problems, as_published))


def _with_problems(pairs: Iterable[Row], course: Course) -> pd.DataFrame:
    return pd.DataFrame(pairs).merge(course.problems.rename(columns={"id": "problem_id"}), on="problem_id")


def make_pairs(course: Course, states: States = "random", as_published: bool = False, seed: int = 42) -> pd.DataFrame:
    """`iter_pairs` as a table, each pair with its problem."""
    return _with_problems(iter_pairs(course, states, as_published, seed), course)


def count_pairs(course: Course, states: States, as_published: bool, seed: int) -> pd.DataFrame:
    """Return the counts of A.2: for each number of targets, the problems, their pairs and the concepts known."""
    pairs = make_pairs(course, states, as_published, seed)
    targets = pairs["concepts"].map(len if as_published else lambda listed: len(set(listed)))
    by_targets = pairs.assign(targets=targets, known=pairs["mastered"].map(len)).groupby("targets", as_index=False)
    return by_targets.agg(problems=("gate", "sum"), pairs=("gate", "size"), known=("known", "sum"))


def sample_pairs(
    course: Course, size: int, states: States = "random", as_published: bool = False, seed: int = 42
) -> pd.DataFrame:
    """Rows of `make_pairs`, with gap and mastered pairs in proportion, and both kinds among the first two.

    A smaller sample is the start of a larger one, so that cells of different sizes stay paired.
    """
    graph = course.graph.oriented(as_published)
    students = list(_students(graph, course.problems, as_published))
    gates = pd.Series([not student.lacking for student in students]).sample(frac=1, random_state=seed)
    turns = gates.groupby(gates).cumcount() / gates.groupby(gates).transform("size")
    chosen = pd.DataFrame({"turn": turns, "gate": gates}).sort_values(["turn", "gate"]).index[:size]
    return _with_problems((_pair(graph, students[place], states, seed) for place in chosen), course).assign(seed=seed)
