"""The course's graph and problems.

Each check reads a problem back from its text and its answer from its LaTeX, and uses numpy but not sympy,
so a wrong wording or a wrong notation fails as a wrong calculation would.
"""

import csv
import json
import re
import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numpy.linalg import det, eigvals, eigvalsh, inv, lstsq, matrix_power, matrix_rank, norm, pinv, solve, svd

from data.course.build import FAMILIES, PER_FAMILY
from data.problem_families import build_problems, write_bank

COURSE = Path(__file__).parents[2] / "data" / "course"
PROBLEMS = [json.loads(line) for line in (COURSE / "problems.jsonl").read_text("utf-8").splitlines()]
CONCEPTS = list(csv.DictReader((COURSE / "graph.csv").read_text("utf-8").splitlines()))
BY_FAMILY = defaultdict(list)
for problem in PROBLEMS:
    BY_FAMILY[problem["family"]].append(problem)

MATRIX = r"\[\[.*?\]\]"
VECTOR = r"\((?:[-+ \dki]+, )+[-+ \dki]+\)"
TERM = r"\d*[xyz]"
I2, I3 = np.eye(2), np.eye(3)
SAMPLES = (-2, -0.5, 1, 3, 4)


def evaluate(text, **names):
    python = re.sub(r"(?<=[\d)])(?=[A-Za-z(])", "*", text.replace("xy", "x*y")).replace("^", "**")
    return np.array(eval(python, {"__builtins__": {}, "sqrt": np.sqrt, "i": 1j, **names}))


def read_answer(latex):
    """An array, or a function of x and y where the answer has a variable."""
    text = re.sub(r"\\sqrt\{(\d+)\}", r"sqrt(\1)", latex)
    text = re.sub(r"\^\{(\d+)\}", r"^\1", text)
    text = re.sub(r"\\frac\{([^{}]+)\}\{([^{}]+)\}", r"((\1)/(\2))", text)
    for old, new in [(r"\begin{pmatrix}", "[["), (r"\end{pmatrix}", "]]"), (r"\\", "],["), ("&", ",")]:
        text = text.replace(old, new)
    text = re.sub(r"^[yz] = ", "", text.replace(r"\{", "[").replace(r"\}", "]"))
    return (lambda x, y=0: evaluate(text, x=x, y=y)) if "x" in text else evaluate(text)


class Statement:
    """A problem's matrices (m), vectors (v) and other integers (n), in order, with k put in."""

    def __init__(self, text, k=0):
        self.text, self.k = text, k
        self.m = [evaluate(found, k=k) for found in re.findall(MATRIX, text)]
        rest = re.sub(MATRIX, "", text)
        self.v = [evaluate(found, k=k) for found in re.findall(VECTOR, rest)]
        self.n = [int(found) for found in re.findall(r"-?\d+", re.sub(VECTOR, "", rest))]

    @property
    def columns(self):
        return np.column_stack(self.v)

    def at(self, k):
        return Statement(self.text, k)

    def find(self, pattern):
        return re.search(pattern, self.text)[1]

    def system(self, size):
        found = re.findall(rf"(-?{TERM}(?: [-+] {TERM})*) = (-?\d+|k)", self.text)
        rows = [evaluate(left, **dict(zip("xyz", np.eye(size), strict=False))) for left, _ in found]
        return np.array(rows), np.array([evaluate(right, k=self.k) for _, right in found])

    def linear_map(self, size):
        formula = self.find(r"\(x, y(?:, z)?\) (?:=|->) (\(.*?\))")
        return evaluate(formula, **dict(zip("xyz", np.eye(size), strict=False)))

    def polynomial(self, x, name="p"):
        return evaluate(self.find(rf"{name}\(x\) = (-?\d*x[-+^ \dx]*)"), x=x)

    def form(self, x, y):
        return evaluate(self.find(r"= (-?\d*x\^2.*?y\^2)"), x=x, y=y)


def close(a, b):
    return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-9, atol=1e-6)


def same_set(a, b):
    return close(np.sort_complex(np.round(a, 8)), np.sort_complex(np.round(b, 8)))


def gram_volume(*vectors):
    a = np.array(vectors)
    return np.sqrt(det(a @ a.T))


def project(v, *directions):
    a = np.column_stack(directions)
    return a @ pinv(a) @ v


def standard_basis_sum(p):
    return evaluate(p.find(r"(-?\d*e_\d [-+] \d*e_\d)"), e_1=I3[0], e_2=I3[1], e_3=I3[2])


def dot_product_expansion(p):
    uu, uv, vv = p.n[:3]
    u, v = np.linalg.cholesky([[uu, uv], [uv, vv]])
    left, right = (evaluate(found, u=u, v=v) for found in re.findall(r"\(.*?\)", p.text))
    return left @ right


def line_meets_plane(p):
    (normal,), (side,) = p.system(3)
    return p.v[0] + (side - normal @ p.v[0]) / (normal @ p.v[1]) * p.v[1]


def plane_distance(p):
    a, b = p.system(3)
    return norm(pinv(a) @ (b - a @ p.v[0]))


def matrix_polynomial(p):
    coefficients = np.polyfit(SAMPLES, p.polynomial(np.array(SAMPLES)), 2)
    return sum(c * matrix_power(p.m[0], 2 - power) for power, c in enumerate(coefficients))


def row_replacement(p):
    return (np.array([[1, 0], [int(p.find(r"(\d)(?: times|R1)")), 1]]) @ p.m[0])[1]


def cofactor(p):
    a, (i, j) = p.m[0].copy(), p.n
    a[i - 1] = I3[j - 1]
    return det(a)


def determinant_rules(p):
    size, _, det_a, det_b = p.n[:4]
    a, b = np.eye(size), np.eye(size)
    a[0], b[0] = det_a, det_b
    return det(int(p.find(r"(\d) [AB]\^")) * a.T @ inv(b))


def determinant_after_row_operations(p):
    d, c, m = p.n
    a = np.diag([d, c])[::-1]
    return det([a[0], a[1] + m * a[0]])


def with_rank(rows, cols, rank):
    assert 0 < rank <= min(rows, cols)
    return np.eye(rows, rank) @ np.eye(rank, cols)


def nullity(a):
    return np.sum(eigvalsh(a.T @ a) < 1e-9)


def subspace_sum_dimension(p):
    u, w, both = p.n
    assert both <= min(u, w)
    axes = np.eye(u + w)
    return matrix_rank(np.vstack([axes[:u], axes[u - both : u - both + w]]))


def rotation(p):
    turned = complex(*p.v[0]) * np.exp(1j * np.radians(p.n[0]))
    return [turned.real, turned.imag]


def shear_then_reflect(p):
    mirrors = {"x-axis": (1, 0), "y-axis": (0, 1), "y = x": (1, 1), "y = -x": (1, -1)}
    sheared = p.linear_map(2)
    return 2 * project(sheared, mirrors[p.find(f"({'|'.join(mirrors)})")]) - sheared


def polynomial_eigenvalues(p):
    a = np.array([[p.n[2], 1], [0, p.n[3]]])
    return eigvals(a @ a + evaluate(p.find(r"A\^2 (.*I)"), A=a, I=I2))


def polynomial_inner_product(p):
    nodes, weights = np.polynomial.legendre.leggauss(3)
    x = (nodes + 1) / 2
    return weights @ (p.polynomial(x) * p.polynomial(x, "q")) / 2


def quadratic_form_maximum(p):
    # On the unit circle a quadratic form is a constant plus a sinusoid of twice the angle.
    angles = np.arange(4) * np.pi / 4
    values = p.form(np.cos(angles), np.sin(angles))
    return values.mean() + norm(values[:2] - values[2:]) / 2


def low_rank_error(p):
    a = np.diag(p.n)
    u, s, vt = svd(a)
    return norm(a - u[:, :2] * s[:2] @ vt[:2])


def is_reduced_form(p, a):
    pivots = [np.flatnonzero(row)[0] for row in a]
    return pivots[0] < pivots[1] and close(a[:, pivots], I2) and close(inv(p.m[0][:, pivots]) @ p.m[0], a)


def is_lu_factor(p, a):
    return close(a, np.triu(a)) and close(np.triu(p.m[0] @ inv(a)), I3)


def is_polynomial_coordinates(p, a):
    x = np.array(SAMPLES)
    return close(np.polyval(a[::-1], evaluate(p.find(r"\((x [-+] \d)\)"), x=x)), p.polynomial(x))


def is_only_k(holds):
    return lambda p, a: a.ndim == 0 and holds(p.at(a)) and not holds(p.at(a + 1))


VALUES = {
    "vector_sum": lambda p: p.v[0] + p.v[1],
    "vector_difference": lambda p: p.v[0] - p.v[1],
    "scalar_multiple": lambda p: p.n[0] * p.v[0],
    "linear_combination": lambda p: p.columns @ p.n,
    "standard_basis_sum": standard_basis_sum,
    "displacement": lambda p: p.v[1] - p.v[0],
    "midpoint": lambda p: np.mean(p.v, axis=0),
    "dot_product": lambda p: p.v[0] @ p.v[1],
    "vector_length": lambda p: norm(p.v[0]),
    "taxicab_norm": lambda p: np.abs(p.v[0]).sum(),
    "unit_vector": lambda p: p.v[0] / norm(p.v[0]),
    "dot_product_expansion": dot_product_expansion,
    "hermitian_product": lambda p: np.vdot(*p.v),
    "point_distance": lambda p: norm(p.v[0] - p.v[1]),
    "angle_cosine": lambda p: np.cos(np.arctan2(gram_volume(*p.v), p.v[0] @ p.v[1])),
    "largest_dot_product": lambda p: p.v[0] @ (p.n[0] * p.v[0] / norm(p.v[0])),
    "cross_product": lambda p: np.cross(*p.v),
    "triangle_area": lambda p: gram_volume(p.v[0] - p.v[2], p.v[1] - p.v[2]) / 2,
    "box_volume": lambda p: gram_volume(*p.v),
    "line_meets_plane": line_meets_plane,
    "plane_distance": plane_distance,
    "parallelogram_area": lambda p: gram_volume(*p.v),
    "matrix_sum": lambda p: p.m[0] + p.m[1],
    "matrix_multiple": lambda p: p.n[0] * p.m[0],
    "transpose": lambda p: p.m[0].T,
    "trace": lambda p: eigvals(p.m[0]).sum(),
    "product_size": lambda p: (np.ones(p.n[:2]) @ np.ones(p.n[2:])).size,
    "hadamard_product": lambda p: p.m[0] * p.m[1],
    "matrix_times_vector": lambda p: p.m[0] @ p.v[0],
    "matrix_product": lambda p: p.m[0] @ p.m[1],
    "commutator": lambda p: p.m[0] @ p.m[1] - p.m[1] @ p.m[0],
    "matrix_polynomial": matrix_polynomial,
    "outer_product": lambda p: np.outer(*p.v),
    "frobenius_norm": lambda p: norm(svd(p.m[0], compute_uv=False)),
    "inverse_two_by_two": lambda p: inv(p.m[0]),
    "inverse_by_reduction": lambda p: inv(p.m[0]),
    "inverse_of_product": lambda p: inv(inv(p.m[0]) @ inv(p.m[1])),
    "matrix_equation": lambda p: solve(p.m[0].T, p.m[1].T).T,
    "two_unknowns": lambda p: solve(*p.system(2)),
    "back_substitution": lambda p: solve(*p.system(3)),
    "row_replacement": row_replacement,
    "three_unknowns": lambda p: solve(p.m[0][:, :3], p.m[0][:, 3]),
    "cramers_rule": lambda p: solve(*p.system(2))[1],
    "determinant_two_by_two": lambda p: det(p.m[0]),
    "determinant_three_by_three": lambda p: det(p.m[0]),
    "triangular_determinant": lambda p: np.diag(p.m[0]).prod(),
    "cofactor": cofactor,
    "determinant_rules": determinant_rules,
    "determinant_after_row_operations": determinant_after_row_operations,
    "adjugate": lambda p: det(p.m[0]) * inv(p.m[0]),
    "rank": lambda p: matrix_rank(p.m[0]),
    "nullity_from_rank": lambda p: nullity(with_rank(*p.n)),
    "null_vector": lambda p: solve(np.vstack([p.m[0], I3[2]]), I3[2]),
    "basis_coordinates": lambda p: solve(p.columns[:, 1:], p.v[0]),
    "change_of_basis": lambda p: solve(p.columns[:, 2:], p.columns[:, :2]),
    "subspace_sum_dimension": subspace_sum_dimension,
    "left_nullity": lambda p: nullity(with_rank(p.n[0], p.n[1], p.n[1] - p.n[2]).T),
    "matrix_space_dimension": lambda p: np.tri(*p.n).sum() - 1,
    "complement_vector": lambda p: solve(np.vstack([I3[0], *p.v]), I3[0]),
    "standard_matrix": lambda p: p.linear_map(3),
    "linearity": lambda p: evaluate(p.find(r"T\((-?\d*u [-+] \d*v)\)"), u=p.v[0], v=p.v[1]),
    "rotation": rotation,
    "shear_then_reflect": shear_then_reflect,
    "scale_then_shift": lambda p: p.n * p.v[1] + p.v[0],
    "inverse_image": lambda p: solve(p.linear_map(2), p.v[0]),
    "matrix_in_basis": lambda p: solve(p.columns, p.m[0] @ p.columns),
    "two_steps": lambda p: p.m[0] @ (p.m[0] @ p.v[0]),
    "spectral_radius": lambda p: np.abs(eigvals(p.m[0])).max(),
    "steady_state": lambda p: matrix_power(p.m[0], 500)[:, 0],
    "vector_projection": lambda p: project(*p.v),
    "scalar_projection": lambda p: np.sign(p.v[0] @ p.v[1]) * norm(project(*p.v)),
    "gram_schmidt": lambda p: p.v[1] - project(p.v[1], p.v[0]),
    "projection_matrix": lambda p: project(I2, p.v[0]),
    "plane_projection": lambda p: project(*p.v),
    "least_squares": lambda p: lstsq(p.m[0], p.v[0])[0],
    "polynomial_inner_product": polynomial_inner_product,
    "cholesky_factor": lambda p: np.linalg.cholesky(p.m[0]),
    "quadratic_form_maximum": quadratic_form_maximum,
    "condition_number": lambda p: np.linalg.cond(np.diag(p.n)),
    "low_rank_error": low_rank_error,
}

PROPERTIES = {
    "parallel_parameter": is_only_k(lambda p: matrix_rank(p.columns) == 1 and p.v[0] @ p.v[1] > 0),
    "orthogonal_parameter": is_only_k(lambda p: close(p.v[0] @ p.v[1], 0)),
    "symmetric_parameter": is_only_k(lambda p: close(p.m[0], p.m[0].T)),
    "consistency_parameter": is_only_k(lambda p: close(det(np.column_stack(p.system(2))), 0)),
    "span_parameter": is_only_k(lambda p: close(project(*p.v), p.v[0])),
    "dependence_parameter": is_only_k(lambda p: matrix_rank(p.columns, tol=1e-9) < 3),
    "plane_equation": lambda p, a: all(
        close((np.array([x, y, a(x, y)]) - p.v[0]) @ p.v[1], 0) for x, y in combinations(SAMPLES, 2)
    ),
    "skew_part": lambda p, a: close(a, -a.T) and close(p.m[0] - a, (p.m[0] - a).T),
    "reduced_echelon_form": is_reduced_form,
    "interpolation": lambda p, a: all(close(a(x), np.polyval(np.polyfit(*p.columns, 2), x)) for x in SAMPLES),
    "lu_factor": is_lu_factor,
    "singular_parameter": lambda p, a: len(set(a)) == 2 and all(close(det(p.at(k).m[0]), 0) for k in a),
    "polynomial_coordinates": is_polynomial_coordinates,
    "image_dimension": lambda p, a: nullity(with_rank(p.n[1], p.n[0], int(a))) == p.n[2],
    "eigenvalues": lambda p, a: same_set(a, eigvals(p.m[0])),
    "characteristic_polynomial": lambda p, a: all(close(a(x), det(x * I3 - p.m[0])) for x in SAMPLES),
    "eigenvalue_of_vector": lambda p, a: p.v[0].any() and close(p.m[0] @ p.v[0], a * p.v[0]),
    "eigenvector": lambda p, a: a[0] == 1 and close(p.m[0] @ a, p.n[0] * a),
    "missing_eigenvalue": lambda p, a: np.trace(np.diag([*p.n[3:], a])) == p.n[2],
    "polynomial_eigenvalues": lambda p, a: same_set(a, polynomial_eigenvalues(p)),
    "complex_eigenvalues": lambda p, a: a.imag.all() and same_set(a, eigvals(p.m[0])),
    "power_by_diagonalization": lambda p, a: close(a @ p.columns, p.columns * np.power(p.n[:2], p.n[2])),
    "cayley_hamilton": lambda p, a: close(matrix_power(p.m[0], 3), a[0] * p.m[0] + a[1] * I2),
    "regression_line": lambda p, a: all(close(a(x), np.polyval(np.polyfit(*p.columns, 1), x)) for x in SAMPLES),
    "quadratic_form_matrix": lambda p, a: (
        close(a, a.T) and all(close(v @ a @ v, p.form(*v)) for v in combinations(SAMPLES, 2))
    ),
    "definiteness_threshold": lambda p, a: eigvalsh(p.at(a - 1e-6).m[0])[0] < 0 < eigvalsh(p.at(a + 1e-6).m[0])[0],
    "singular_values": lambda p, a: same_set(a, svd(p.m[0], compute_uv=False)),
}


def is_right(family, text, answer):
    if family in VALUES:
        return close(answer, VALUES[family](Statement(text)))
    return PROPERTIES[family](Statement(text), answer)


def split(cell):
    return cell.split("; ") if cell else []


@pytest.fixture(scope="module")
def graph():
    graph = nx.DiGraph()
    graph.add_nodes_from(row["concept"] for row in CONCEPTS)
    graph.add_edges_from((before, row["concept"]) for row in CONCEPTS for before in split(row["prerequisites"]))
    return graph


def test_every_family_has_one_check():
    assert sorted([*VALUES, *PROPERTIES]) == sorted(family.name for family in FAMILIES) == sorted(BY_FAMILY)


@pytest.mark.parametrize("family", BY_FAMILY)
def test_answers_are_right(family):
    for row in BY_FAMILY[family]:
        assert is_right(family, row["problem"], read_answer(row["answer"])), row


@pytest.mark.parametrize("family", BY_FAMILY)
def test_checks_reject_a_wrong_answer(family):
    row = BY_FAMILY[family][0]
    right = read_answer(row["answer"])
    wrong = (lambda *point: right(*point) + 1) if callable(right) else np.array(right - 1)
    assert not is_right(family, row["problem"], wrong)


def test_committed_problems_are_the_generated_ones():
    assert build_problems(FAMILIES, PER_FAMILY) == PROBLEMS


def test_command_writes_another_right_bank_for_another_seed(tmp_path, monkeypatch):
    out = tmp_path / "new" / "problems.jsonl"
    monkeypatch.setattr(sys, "argv", ["families", str(out), "--seed", "1"])
    write_bank(FAMILIES, PER_FAMILY)
    rows = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    assert len(rows) == len(PROBLEMS)
    assert rows != PROBLEMS
    for row in rows:
        assert is_right(row["family"], row["problem"], read_answer(row["answer"])), row


def test_bank_is_large_and_varied():
    assert len(FAMILIES) >= 64
    assert len(PROBLEMS) >= 1786
    assert len({row["id"] for row in PROBLEMS}) == len({row["problem"] for row in PROBLEMS}) == len(PROBLEMS)
    assert len({concept for row in PROBLEMS for concept in row["concepts"]}) >= 95
    for family in FAMILIES:
        rows = BY_FAMILY[family.name]
        assert len(rows) == PER_FAMILY
        assert len(set(family.wordings)) >= 3
        assert 1 <= len(set(family.concepts)) == len(family.concepts) <= 4
        assert max(Counter(row["answer"] for row in rows).values()) <= len(rows) / 3


def test_bank_gives_enough_pairs(graph):
    pairs = 0
    for family in FAMILIES:
        targets = set(family.concepts)
        later = {concept: nx.descendants(graph, concept) & targets for concept in targets}
        subsets = [set(chosen) for size in range(len(targets) + 1) for chosen in combinations(targets, size)]
        closed = sum(all(later[concept] <= missing for concept in missing) for missing in subsets)
        pairs += closed * len(BY_FAMILY[family.name])
    assert pairs >= 9200


def test_problems_are_short_and_tidy():
    for row in PROBLEMS:
        assert len(row["problem"].split()) < 60, row
        assert not re.search(r"[{}*\\$]", row["problem"]), row
        for text in (row["problem"], row["answer"]):
            assert not re.search(r"[-+] -|--|\b[01][A-Za-z]|  |\$", text), row


def test_no_problem_shows_its_own_answer():
    for row in PROBLEMS:
        assert not re.search(rf"(?<!\d){re.escape(row['answer'])}(?!\d)", row["problem"]), row


def test_graph_is_in_teaching_order(graph):
    assert list(CONCEPTS[0]) == ["concept", "description", "prerequisites", "aliases"]
    assert len(graph) == len(CONCEPTS) >= 215
    position = {row["concept"]: index for index, row in enumerate(CONCEPTS)}
    assert all(position[before] < position[after] for before, after in graph.edges)
    assert nx.is_directed_acyclic_graph(graph)
    assert set(nx.transitive_reduction(graph).edges) == set(graph.edges)


def test_every_target_is_in_the_graph(graph):
    assert {concept for row in PROBLEMS for concept in row["concepts"]} <= set(graph)


def test_names_and_aliases_each_mean_one_concept():
    phrases = Counter(phrase.lower() for row in CONCEPTS for phrase in [row["concept"], *split(row["aliases"])])
    assert [phrase for phrase, count in phrases.items() if count > 1] == []
    for row in CONCEPTS:
        assert 1 <= len(row["concept"].split()) <= 4, row
        assert not set(row["concept"]) & set(",;"), row
        assert len(split(row["aliases"])) <= 4, row
        assert re.fullmatch(r"[A-Z][^.\d]+\.", row["description"]), row
