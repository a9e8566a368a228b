"""Determinants and their rules."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, k, matrix, nonzero, positive


@family(
    ["Order of operations", "Two-by-two determinant"],
    "Find the determinant of {a}.",
    "Let A = {a}. Compute det(A).",
    "What is the determinant of the matrix {a}?",
)
def determinant_two_by_two(rng: Random) -> Draw:
    a = positive(rng, bound=7)
    return Draw(a.det(), a=a)


@family(
    ["Two-by-two determinant", "Minors", "Cofactors", "Cofactor expansion"],
    "Use cofactor expansion to find the determinant of {a}.",
    "Let A = {a}. Compute det(A) by expanding along a row or column.",
    "What determinant does a Laplace expansion give for {a}?",
)
def determinant_three_by_three(rng: Random) -> Draw:
    a = matrix(rng, 3, bound=4)
    return Draw(a.det(), a=a)


@family(
    ["Main diagonal", "Triangular matrix", "Triangular determinant"],
    "Find the determinant of the triangular matrix {a}.",
    "The matrix A = {a} is triangular. Compute det(A).",
    "What is the determinant of {a}? Use its triangular shape.",
)
def triangular_determinant(rng: Random) -> Draw:
    a = positive(rng, 3, bound=5).upper_triangular()
    a = rng.choice((a, a.T))
    return Draw(a.det(), a=a)


@family(
    ["Two-by-two determinant", "Minors", "Cofactors"],
    "Find the cofactor of the entry in row {i}, column {j} of {a}.",
    "Let A = {a}. Compute the cofactor for row {i} and column {j}.",
    "In the matrix {a}, what is the signed minor at row {i}, column {j}?",
)
def cofactor(rng: Random) -> Draw:
    a, i, j = dense(rng, 3), rng.randrange(3), rng.randrange(3)
    return Draw(a.cofactor(i, j), a=a, i=i + 1, j=j + 1)


@family(
    ["Determinant scaling rule", "Determinant product rule", "Determinant of a transpose", "Determinant of an inverse"],
    "A and B are {n} x {n} matrices with det(A) = {a} and det(B) = {b}. Find det({c} A^T B^(-1)).",
    "For {n} x {n} matrices with det(A) = {a} and det(B) = {b}, what is the determinant of {c} B^(-1) A^T?",
    "Two {n} x {n} matrices satisfy det(A) = {a} and det(B) = {b}. Compute det(A^T ({c} B^(-1))).",
)
def determinant_rules(rng: Random) -> Draw:
    n, c, a, b = rng.randint(2, 4), rng.randint(2, 3), nonzero(rng, 7), nonzero(rng, 6)
    return Draw(c**n * sp.Rational(a, b), n=n, a=a, b=b, c=c)


@family(
    ["Row operations", "Determinant row rules"],
    "A square matrix has determinant {d}. Two rows are swapped, one row is multiplied by {c}, "
    "and {m} times one row is added to another. What is the new determinant?",
    "Let det(A) = {d}. To get B, multiply a row of A by {c}, add {m} times the first row to the second, "
    "then swap two rows. Find det(B).",
    "Start with a matrix of determinant {d}. Scale its last row by {c}, exchange its first two rows, "
    "then subtract {m} times one row from another. Find the resulting determinant.",
)
def determinant_after_row_operations(rng: Random) -> Draw:
    d, c, m = sp.Integer(nonzero(rng, 9)), rng.randint(2, 6), rng.randint(2, 7)
    return Draw(-c * d, d=d, c=c, m=m)


@family(
    ["Quadratic equations", "Two-by-two determinant", "Singular matrix"],
    "Find the set of all k for which {a} is singular.",
    "For which values of k does {a} have no inverse? Give them as a set.",
    "Let A = {a}. Give the set of numbers k for which A is not invertible.",
)
def singular_parameter(rng: Random) -> Draw:
    shift, b, c = nonzero(rng, 6), nonzero(rng, 6), nonzero(rng, 6)
    require(shift * shift + 4 * b * c in {root * root for root in range(1, 14)})
    a = Matrix([[k, b], [c, k + shift]])
    return Draw(set(sp.roots(a.det(), k)), a=a)


@family(
    ["Transpose", "Minors", "Cofactors", "Adjugate matrix"],
    "Find the adjugate of {a}.",
    "Let A = {a}. Compute the adjugate adj(A).",
    "What is the classical adjoint (adjugate) of the matrix {a}?",
)
def adjugate(rng: Random) -> Draw:
    a = matrix(rng, 3, bound=3)
    require(a.det() != 0)
    return Draw(a.adjugate(), a=a)
