"""The elementary algebra course's graph, problems and worked steps."""

import csv
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import networkx as nx
import pytest

from data.algebra.build import FAMILIES, PER_FAMILY
from data.problem_families import build_problems
from tests.data.algebra_checks import CHECKS, is_simplified, step_is_true

COURSE = Path(__file__).parents[2] / "data" / "algebra"
PROBLEMS = [json.loads(line) for line in (COURSE / "problems.jsonl").read_text("utf-8").splitlines()]
CONCEPTS = list(csv.DictReader((COURSE / "graph.csv").read_text("utf-8").splitlines()))
BY_FAMILY = defaultdict(list)
for problem in PROBLEMS:
    BY_FAMILY[problem["family"]].append(problem)

OPPOSITES = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<"}


def split(names):
    return names.split("; ") if names else []


def mathematics(step):
    return re.fullmatch(r"[A-Z][^$:]+: \$([^$]+)\$", step)[1]


def corrupted(latex):
    """An inequality is turned into its opposite, and anything else has one added at its end."""
    if relation := re.search(r"[<>]|\\le|\\ge", latex):
        return latex.replace(relation[0], OPPOSITES[relation[0]], 1)
    return re.sub(r"(\)|\\\})?$", r" + 1\1", latex, count=1)


@pytest.fixture(scope="module")
def graph():
    dag = nx.DiGraph((before, row["concept"]) for row in CONCEPTS for before in split(row["prerequisites"]))
    dag.add_nodes_from(row["concept"] for row in CONCEPTS)
    return dag


@pytest.mark.parametrize("family", BY_FAMILY)
def test_answers_and_steps_are_right(family):
    for row in BY_FAMILY[family]:
        truth = CHECKS[family](row["problem"], row["answer"])
        assert is_simplified(row["answer"]), row
        for step in row["steps"]:
            assert step_is_true(mathematics(step), row["answer"], truth), (row, step)


def test_corrupted_answers_are_rejected():
    for family, (row, *others) in BY_FAMILY.items():
        another_problems_answer = next(other["answer"] for other in others if other["answer"] != row["answer"])
        for wrong in (corrupted(row["answer"]), another_problems_answer):
            with pytest.raises((AssertionError, ValueError, NameError)):
                CHECKS[family](row["problem"], wrong)
                pytest.fail(f"{row['id']} accepts {wrong}")


def test_corrupted_steps_are_rejected():
    for family, (row, *_) in BY_FAMILY.items():
        truth = CHECKS[family](row["problem"], row["answer"])
        for step in row["steps"]:
            assert not step_is_true(corrupted(mathematics(step)), row["answer"], truth), (row, step)


@pytest.mark.parametrize(
    "answer", [r"\frac{4}{6}", r"\sqrt{12}", r"\frac{1}{\sqrt{2}}", "2x + 3x", r"\frac{x + 1}{x^{2} - 1}", "3x^{-2}"]
)
def test_unfinished_answers_are_rejected(answer):
    assert not is_simplified(answer)


def test_unfinished_factoring_is_rejected():
    check, problem = CHECKS["common_factor_then_squares"], "Factor 2x^3 - 8x completely."
    check(problem, "2x(x - 2)(x + 2)")
    for unfinished in ("2x(x^{2} - 4)", "x(2x - 4)(x + 2)", "2x^{3} - 8x"):
        with pytest.raises(AssertionError):
            check(problem, unfinished)


def test_committed_bank_is_a_fresh_build():
    assert build_problems(FAMILIES, PER_FAMILY) == PROBLEMS


def test_bank_is_large_and_varied():
    assert len(FAMILIES) == len(BY_FAMILY) >= 200
    assert set(CHECKS) == set(BY_FAMILY)
    assert len({row["id"] for row in PROBLEMS}) == len({row["problem"] for row in PROBLEMS}) == len(PROBLEMS) >= 1800
    for family in FAMILIES:
        assert len(BY_FAMILY[family.name]) == PER_FAMILY == 9
        assert 2 <= len(set(family.wordings)) <= 3, family.name
        assert 1 <= len(set(family.concepts)) == len(family.concepts) <= 4, family.name
    assert sum(len(family.concepts) in (2, 3) for family in FAMILIES) > 0.8 * len(FAMILIES)


def test_every_concept_leads_three_families(graph):
    for family in FAMILIES:
        *others, main = family.concepts
        assert set(others) <= nx.ancestors(graph, main), family.name
    led = Counter(family.concepts[-1] for family in FAMILIES)
    assert [concept for concept in graph if led[concept] < 3] == []


def test_steps_end_in_the_answer():
    for row in PROBLEMS:
        assert 2 <= len(row["steps"]) <= 6, row
        last = mathematics(row["steps"][-1])
        assert re.search(rf"(?:^|= |\\le |\\ge ){re.escape(row['answer'])}$", last), row


def test_notation_is_tidy():
    untidy = r"[-+] -|--|(?<![\d.^])[01](?:[a-z]|\\sqrt)|\^\{?1\b|[-+] 0(?![.\d])|\}\{1\}|/1\b|  "
    for row in PROBLEMS:
        assert len(row["problem"].split()) < 50 and not re.search(r"[{}\\$]", row["problem"]), row
        assert "$" not in row["answer"]
        for text in (row["problem"], row["answer"], *row["steps"]):
            assert not re.search(untidy, text), (row["id"], text)


def test_graph_is_acyclic_and_in_teaching_order(graph):
    assert list(CONCEPTS[0]) == ["concept", "description", "prerequisites", "aliases", "section"]
    assert len(graph) == len(CONCEPTS) == 71
    assert nx.is_directed_acyclic_graph(graph)
    position = {row["concept"]: index for index, row in enumerate(CONCEPTS)}
    assert all(position[before] < position[after] for before, after in graph.edges)


def test_concepts_have_descriptions_and_distinct_names():
    phrases = Counter(phrase.lower() for row in CONCEPTS for phrase in [row["concept"], *split(row["aliases"])])
    assert [phrase for phrase, count in phrases.items() if count > 1] == []
    for row in CONCEPTS:
        assert not set(row["concept"]) & set(",;"), row
        assert 2 <= len(split(row["aliases"])) <= 4, row
        assert re.fullmatch(r"[A-Z][^.\d]+\.", row["description"]), row
