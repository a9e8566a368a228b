from itertools import combinations

import networkx as nx
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from support import diamond
from tutorlab.shape.course import Course, load_course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.states import iter_pairs, make_pairs, sample_pairs


def course_of(graph, *targets):
    ids = [str(number) for number in range(len(targets))]
    return Course(graph, pd.DataFrame({"id": ids, "family": ids, "problem": "?", "answer": "1", "concepts": targets}))


@st.composite
def courses(draw):
    names = draw(st.permutations("abcdefgh"))[: draw(st.integers(2, 8))]
    dag = nx.DiGraph(draw(st.lists(st.sampled_from(list(combinations(names, 2))))))
    dag.add_nodes_from(names)
    return course_of(ConceptGraph(dag), draw(st.lists(st.sampled_from(names), min_size=1, max_size=4)))


def test_scope_gap_and_frontier_on_a_diamond():
    graph, targets = diamond(), ["Multiplication"]
    assert graph.scope(targets) == {"Counting", "Addition", "Place value", "Multiplication"}
    assert graph.missing(targets, ["Counting", "Shapes"]) == {"Addition", "Place value", "Multiplication"}
    assert graph.frontier(targets, ["Counting", "Shapes"]) == {"Addition", "Place value"}
    assert graph.gate(targets, graph.scope(targets)) and not graph.gate(targets, targets)


def test_a_target_that_is_an_ancestor_of_another_is_really_missing():
    pairs = iter_pairs(course_of(diamond(), ["Counting", "Multiplication"]))
    everything = ["Counting", "Addition", "Place value", "Multiplication"]
    assert [pair["missing"] for pair in pairs] == [[], ["Multiplication"], everything]


def test_as_published_reverses_the_edges_and_keeps_repeats():
    pairs = iter_pairs(course_of(diamond(), ["Addition", "Addition"]), "released", as_published=True)
    lacking = ["Place value", "Multiplication", "Shapes"]
    assert [pair["mastered"] for pair in pairs] == [diamond().concepts, lacking, lacking, lacking]


@given(courses(), st.sampled_from(["random", "released"]), st.integers(0, 9))
def test_states_are_closed_and_the_frontier_follows_the_gate(course, states, seed):
    pairs, dag = list(iter_pairs(course, states, seed=seed)), course.graph.dag
    for pair in pairs:
        assert all(nx.ancestors(dag, concept) <= set(pair["mastered"]) for concept in pair["mastered"])
        assert bool(pair["frontier"]) == (not pair["gate"]) == bool(pair["missing"])
        assert all(set(dag.pred[concept]) <= set(pair["mastered"]) for concept in pair["frontier"])
    # The students that a problem can have are the antichains of its targets.
    targets = nx.transitive_closure_dag(dag).subgraph(course.problems["concepts"][0])
    assert len({tuple(pair["missing"]) for pair in pairs}) == len(pairs) == len(list(nx.antichains(targets)))


def test_an_unrelated_concept_is_known_half_the_time():
    pairs = make_pairs(course_of(diamond(), *[["Addition"]] * 500))
    assert 0.45 < pairs["mastered"].map(lambda known: "Shapes" in known).mean() < 0.55


def test_our_course_is_at_the_papers_scale_and_its_samples_nest():
    course = load_course()
    problems, pairs = course.problems, make_pairs(course)
    assert len(course.graph.concepts) >= 211 and all(map(course.graph.description, course.graph.concepts))
    assert len(problems) >= 1786 and problems["family"].nunique() >= 60 and len(pairs) >= 9087
    assert problems["concepts"].explode().nunique() >= 92 and problems["concepts"].map(len).between(1, 4).all()
    small, large = (sample_pairs(course, size) for size in (2, 200))
    assert small.equals(large.head(2)) and set(small["gate"]) == {True, False}
    assert large.drop(columns="seed").equals(large[["pair_id"]].merge(pairs))
    assert abs(large["gate"].mean() - pairs["gate"].mean()) < 0.01
