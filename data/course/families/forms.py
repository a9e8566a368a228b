"""Quadratic forms, positive definite matrices and singular values."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, k, nonzero, terms


def _form(a: Matrix) -> str:
    return terms([a[0, 0], 2 * a[0, 1], a[1, 1]], ["x^2", "xy", "y^2"])


def _symmetric(rng: Random, bound: int) -> Matrix:
    off_diagonal = nonzero(rng, bound)
    return Matrix([[nonzero(rng, bound), off_diagonal], [off_diagonal, nonzero(rng, bound)]])


@family(
    ["Symmetric matrix", "Quadratic form"],
    "Find the symmetric matrix of the quadratic form Q(x, y) = {q}.",
    "Which symmetric matrix A gives v^T A v = {q} for v = (x, y)?",
    "Write Q(x, y) = {q} as v^T A v with A symmetric and v = (x, y). What is A?",
)
def quadratic_form_matrix(rng: Random) -> Draw:
    a = _symmetric(rng, 6)
    return Draw(a, q=_form(a))


@family(
    ["Inequalities", "Two-by-two determinant", "Positive definite matrix", "Sylvester's criterion"],
    "The matrix {a} is positive definite exactly when k > c. Find c.",
    "Find the largest k for which {a} is not positive definite.",
    "Above which threshold must k lie for {a} to be positive definite? Give the threshold.",
)
def definiteness_threshold(rng: Random) -> Draw:
    off_diagonal = nonzero(rng, 7)
    a = Matrix([[rng.randint(1, 6), off_diagonal], [off_diagonal, k]])
    return Draw(sp.solve(a.det(), k)[0], a=a)


@family(
    ["Square roots", "Triangular matrix", "Matrix multiplication", "Cholesky decomposition"],
    "Find the lower triangular L with positive diagonal for which L L^T = {a}.",
    "Compute the lower triangular Cholesky factor of {a}, with positive diagonal entries.",
    "Let A = {a}. In the Cholesky decomposition A = L L^T, with positive diagonal in L, what is L?",
)
def cholesky_factor(rng: Random) -> Draw:
    lower = Matrix([[rng.randint(1, 5), 0], [nonzero(rng, 4), rng.randint(1, 5)]])
    return Draw(lower, a=lower * lower.T)


@family(
    ["Quadratic equations", "Characteristic polynomial", "Quadratic form", "Rayleigh quotient"],
    "Find the maximum of Q(x, y) = {q} on the unit circle.",
    "What is the largest value of the quadratic form Q(x, y) = {q} over all unit vectors (x, y)?",
    "Maximize Q(x, y) = {q} over real vectors (x, y) of length one. Give the maximum value.",
)
def quadratic_form_maximum(rng: Random) -> Draw:
    a = _symmetric(rng, 7)
    require((a[0, 0] - a[1, 1]) ** 2 + 4 * a[0, 1] ** 2 in {root * root for root in range(20)})
    return Draw(max(a.eigenvals()), q=_form(a))


@family(
    ["Square roots", "Characteristic polynomial", "Gram matrix", "Singular values"],
    "Find the set of singular values of {a}, exactly.",
    "Let A = {a}. What are its exact singular values? Give them as a set.",
    "Compute the exact singular values of the matrix {a} and write them as a set.",
)
def singular_values(rng: Random) -> Draw:
    a = dense(rng, bound=4)
    gram = a.T * a
    gap = (gram[0, 0] - gram[1, 1]) ** 2 + 4 * gram[0, 1] ** 2
    require(gap in {root * root for root in range(1, 65)} and a.det() != 0)
    return Draw({sp.sqrt(value) for value in gram.eigenvals()}, a=a)


@family(
    ["Singular values", "Condition number"],
    "A square matrix has singular values {values}. Find its condition number in the spectral norm.",
    "The singular values of an invertible matrix are {values}. What is its spectral condition number?",
    "Compute the condition number, in the spectral norm, of a square matrix with singular values {values}.",
)
def condition_number(rng: Random) -> Draw:
    smallest = rng.randint(2, 5)
    largest = smallest * rng.randint(3, 12)
    values = f"{largest}, {rng.randint(smallest + 1, largest - 1)} and {smallest}"
    return Draw(sp.Rational(largest, smallest), values=values)


@family(
    ["Square roots", "Singular values", "Frobenius norm", "Low-rank approximation"],
    "A has singular values {values}. Find the exact Frobenius error of its best rank-two approximation.",
    "The singular values of A are {values}. Exactly how small can the Frobenius norm of A - B be if B has rank two?",
    "A matrix with singular values {values} is truncated to its two largest. "
    "What is the exact Frobenius norm of the error?",
)
def low_rank_error(rng: Random) -> Draw:
    values = sorted(rng.sample(range(1, 13), 4), reverse=True)
    return Draw(Matrix(values[2:]).norm(), values=", ".join(map(str, values)))
