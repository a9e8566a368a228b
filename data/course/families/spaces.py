"""Spans, bases, dimensions and the subspaces of a matrix."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, invertible, k, terms, unimodular, vector


@family(
    ["Linear systems", "Linear combination", "Span"],
    "For which k does {w} lie in the span of {u} and {v}?",
    "The vector {w} belongs to span({u}, {v}). Find k.",
    "Find the number k that puts {w} in the plane spanned by {u} and {v}.",
)
def span_parameter(rng: Random) -> Draw:
    a = invertible(rng, bound=3).col_join(dense(rng, 1, 2, 4))
    w = a * vector(rng, 2, 3)
    return Draw(w[2], w=Matrix([w[0], w[1], k]), u=a.col(0), v=a.col(1))


@family(
    ["Linear equations", "Cofactor expansion", "Linear independence", "Invertible matrix theorem"],
    "Use a determinant to find the k for which {u}, {v} and {w} are linearly dependent.",
    "The vectors {u}, {v} and {w} are independent for every k but one. Find it with a determinant.",
    "For which k do {u}, {v} and {w} fail to be linearly independent? Use a determinant.",
)
def dependence_parameter(rng: Random) -> Draw:
    a, i, j = dense(rng, 3, bound=3), rng.randrange(3), rng.randrange(3)
    require(a.minor(i, j) != 0)
    a[i, j] = k
    return Draw(sp.solve(a.det(), k)[0], u=a.col(0), v=a.col(1), w=a.col(2))


@family(
    ["Gaussian elimination", "Pivot positions", "Rank"],
    "Find the rank of {a}.",
    "Let A = {a}. Compute rank(A).",
    "Row reduce {a} to determine its rank.",
)
def rank(rng: Random) -> Draw:
    inner = rng.randint(1, 4)
    a = dense(rng, 4, inner, 3 if inner < 3 else 2) * dense(rng, inner, 4, 3 if inner < 3 else 2)
    require(all(abs(entry) != inner for entry in a))
    return Draw(a.rank(), a=a)


@family(
    ["Rank", "Nullity", "Rank-nullity theorem"],
    "A matrix has {m} rows, {n} columns and rank {r}. What is its nullity?",
    "A is a matrix of size {m} x {n} with rank {r}. Find the dimension of its null space.",
    "Find the nullity of a matrix whose size is {m} x {n} and whose rank is {r}.",
)
def nullity_from_rank(rng: Random) -> Draw:
    m, n = rng.randint(3, 9), rng.randint(4, 14)
    r = rng.randint(2, min(m, n - 1))
    return Draw(sp.Integer(n) - r, m=m, n=n, r=r)


@family(
    ["Gaussian elimination", "Free variables", "Homogeneous systems", "Null space"],
    "Find the vector in the null space of {a} whose last component is 1.",
    "Let A = {a}. Which vector v in the null space of A has third component 1?",
    "The null space of {a} is a line. Give its point with third coordinate 1.",
)
def null_vector(rng: Random) -> Draw:
    a = invertible(rng, bound=3) * sp.eye(2).row_join(vector(rng, 2, 4))
    v = a.nullspace()[0]
    return Draw(v / v[2], a=a)


@family(
    ["Linear systems", "Linear combination", "Basis", "Coordinate vector"],
    "Find the coordinates of {w} in the ordered basis {u}, {v}.",
    "Write {w} in terms of the basis b1 = {u}, b2 = {v}. What is its coordinate vector?",
    "What is the coordinate vector of {w} relative to the ordered basis B = [{u}, {v}]?",
)
def basis_coordinates(rng: Random) -> Draw:
    basis, weights = invertible(rng, bound=4), vector(rng, 2)
    return Draw(weights, w=basis * weights, u=basis.col(0), v=basis.col(1))


@family(
    ["Matrix multiplication", "Two-by-two inverse", "Change of basis"],
    "B is the ordered basis {b1}, {b2} and C is {c1}, {c2}. "
    "Find the matrix P that turns B-coordinates into C-coordinates, so that [v]_C = P [v]_B.",
    "Given the ordered bases B: {b1}, {b2} and C: {c1}, {c2}, "
    "compute the change-of-basis matrix P with [v]_C = P [v]_B.",
    "The old basis is {b1}, {b2} and the new one is {c1}, {c2}. "
    "Which matrix, times the column of old coordinates, gives the new coordinates?",
)
def change_of_basis(rng: Random) -> Draw:
    b, c = invertible(rng, bound=4), unimodular(rng)
    require(b != c)
    return Draw(c.inv() * b, b1=b.col(0), b2=b.col(1), c1=c.col(0), c2=c.col(1))


@family(
    ["Polynomials", "Linear systems", "Polynomial spaces", "Coordinate vector"],
    "Find the coordinate vector of p(x) = {p} in the ordered basis 1, ({s}), ({s})^2.",
    "The polynomials 1, ({s}), ({s})^2 form an ordered basis. What are the coordinates of p(x) = {p} in it?",
    "Give the coordinates (a, b, c) of p(x) = {p} for which p(x) = a + b({s}) + c({s})^2.",
)
def polynomial_coordinates(rng: Random) -> Draw:
    coefficients, centre = vector(rng), rng.choice((-3, -2, -1, 1, 2, 3))
    shifted = sp.Poly(list(coefficients), k).shift(centre).all_coeffs()
    p, s = terms(coefficients, ["x^2", "x", ""]), terms([1, -centre], ["x", ""])
    return Draw(Matrix(shifted[::-1]), p=p, s=s)


@family(
    ["Dimension", "Sum of subspaces", "Subspace intersection", "Grassmann's formula"],
    "Subspaces U and W have dimensions {u} and {w}, and their intersection has dimension {both}. "
    "Find the dimension of U + W.",
    "If dim U = {u}, dim W = {w} and the intersection of these subspaces has dimension {both}, what is dim(U + W)?",
    "Two subspaces of dimensions {u} and {w} meet in a subspace of dimension {both}. "
    "What is the dimension of their sum?",
)
def subspace_sum_dimension(rng: Random) -> Draw:
    u, w = rng.randint(2, 9), rng.randint(2, 9)
    both = rng.randint(1, min(u, w) - 1)
    return Draw(sp.Integer(u) + w - both, u=u, w=w, both=both)


@family(
    ["Nullity", "Rank-nullity theorem", "Left null space", "Four fundamental subspaces"],
    "A matrix has {m} rows, {n} columns and nullity {d}. Find the dimension of its left null space.",
    "A is {m} x {n} and its null space has dimension {d}. What is the dimension of the null space of A^T?",
    "For a matrix of size {m} x {n} with nullity {d}, what dimension does the left null space have?",
)
def left_nullity(rng: Random) -> Draw:
    m, n = rng.sample(range(4, 13), 2)
    r = rng.randint(2, min(m, n) - 1)
    return Draw(sp.Integer(m) - r, m=m, n=n, d=n - r)


@family(
    ["Trace", "Symmetric matrix", "Dimension", "Matrix spaces"],
    "Find the dimension of the space of real symmetric {n} x {n} matrices with trace zero.",
    "The real {n} x {n} matrices that are symmetric and have trace zero form a subspace. Find its dimension.",
    "How many matrices are in a basis for the real symmetric {n} x {n} matrices whose trace is zero?",
)
def matrix_space_dimension(rng: Random) -> Draw:
    n = rng.randint(3, 30)
    return Draw(sp.binomial(n + 1, 2) - 1, n=n)


@family(
    ["Linear systems", "Orthogonal vectors", "Span", "Orthogonal complement"],
    "W is spanned by {u} and {v}. Find the vector in the orthogonal complement of W with first component 1.",
    "Which vector with first component 1 lies in the orthogonal complement of span({u}, {v})?",
    "The orthogonal complement of the span of {u} and {v} is a line. Give its point with x = 1.",
)
def complement_vector(rng: Random) -> Draw:
    tails, tail = invertible(rng, bound=3), vector(rng, 2, 3)
    a = (-tails * tail).row_join(tails)
    u, v = a.row(0).T, a.row(1).T
    normal = u.cross(v)
    return Draw(normal / normal[0], u=u, v=v)
