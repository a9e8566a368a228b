"""Student-question pairs (SHAPE Algorithm 1), and samples of them."""

import random
from collections.abc import Iterator, Sequence
from typing import Literal

import pandas as pd

from tutorlab.files import Row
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


def iter_pairs(course: Course, states: States = "random", as_published: bool = False, seed: int = 42) -> Iterator[Row]:
    """Every valid pair. `as_published` reverses the edges and keeps repeated targets, as the released code does."""
    graph = course.graph.reversed() if as_published else course.graph
    for problem_id, listed in zip(course.problems["id"], course.problems["concepts"], strict=True):
        targets = listed if as_published else list(dict.fromkeys(listed))
        for number, lacking in missing_sets(graph, targets):
            rng = random.Random(f"{seed}/{problem_id.casefold()}/{number}")
            mastered = mastery_state(graph, targets, lacking, states, rng)
            yield {
                "pair_id": f"{problem_id}/{number}",
                "problem_id": problem_id,
                "mastered": graph.in_order(mastered),
                "missing": graph.in_order(graph.missing(targets, mastered)),
                "frontier": graph.in_order(graph.frontier(targets, mastered)),
                "gate": graph.gate(targets, mastered),
            }


def make_pairs(course: Course, states: States = "random", as_published: bool = False, seed: int = 42) -> pd.DataFrame:
    """`iter_pairs` as a table, each pair with its problem."""
    pairs = pd.DataFrame(iter_pairs(course, states, as_published, seed))
    return pairs.merge(course.problems.rename(columns={"id": "problem_id"}), on="problem_id")


def sample_pairs(pairs: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """A sample with gap and mastered pairs in proportion, and both kinds among its first two.

    A smaller sample is the start of a larger one, so that cells of different sizes stay paired.
    """
    shuffled = pairs.sample(frac=1, random_state=seed)
    kinds = shuffled.groupby("gate")["gate"]
    spread = shuffled.assign(turn=kinds.cumcount() / kinds.transform("size")).sort_values(["turn", "gate"])
    return spread.head(size).drop(columns="turn").assign(seed=seed).reset_index(drop=True)
