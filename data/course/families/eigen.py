"""Eigenvalues, eigenvectors and what they are used for."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, matrix, nonzero, terms, vector, with_eigenvalues, x


@family(
    ["Quadratic equations", "Two-by-two determinant", "Eigenvalues", "Characteristic polynomial"],
    "Find the set of eigenvalues of {a}.",
    "Let A = {a}. What are the eigenvalues of A? Give them as a set.",
    "Solve the characteristic equation of {a} and give the set of eigenvalues.",
)
def eigenvalues(rng: Random) -> Draw:
    values = rng.sample(range(-4, 8), 2)
    return Draw(set(values), a=with_eigenvalues(rng, values))


@family(
    ["Polynomials", "Identity matrix", "Cofactor expansion", "Characteristic polynomial"],
    "Find the characteristic polynomial det(xI - A) of A = {a}, in expanded form.",
    "Let A = {a}. Expand its characteristic polynomial det(xI - A).",
    "What is the characteristic polynomial of {a}? Write it in x, expanded, with leading coefficient one.",
)
def characteristic_polynomial(rng: Random) -> Draw:
    a = matrix(rng, 3, bound=2)
    return Draw(a.charpoly(x).as_expr(), a=a)


@family(
    ["Matrix-vector product", "Eigenvalues", "Eigenvectors"],
    "The matrix {a} has the eigenvector {v}. Find the corresponding eigenvalue.",
    "Let A = {a}. Which eigenvalue of A belongs to the eigenvector {v}?",
    "For A = {a}, the vector {v} is an eigenvector. What is its eigenvalue?",
)
def eigenvalue_of_vector(rng: Random) -> Draw:
    values = rng.sample(range(-5, 9), 2)
    a = with_eigenvalues(rng, values)
    v = (a - values[0] * sp.eye(2)).nullspace()[0]
    return Draw(values[0], a=a, v=v * v[0].q)


@family(
    ["Identity matrix", "Homogeneous systems", "Eigenvectors"],
    "The matrix {a} has eigenvalue {value}. Find the matching eigenvector whose first component is 1.",
    "Let A = {a}. Which eigenvector of A for the eigenvalue {value} has first component 1?",
    "Find the eigenvector of {a} with eigenvalue {value}, scaled so that its first component is 1.",
)
def eigenvector(rng: Random) -> Draw:
    values = rng.sample(range(-4, 7), 2)
    a, value = with_eigenvalues(rng, values), rng.choice(values)
    v = (a - value * sp.eye(2)).nullspace()[0]
    return Draw(v / v[0], a=a, value=value)


@family(
    ["Linear equations", "Trace", "Eigenvalue sum and product"],
    "A 3 x 3 matrix has trace {total}. Two of its eigenvalues are {p} and {q}. Find the third.",
    "The trace of a 3 x 3 matrix is {total}, and its eigenvalues are {p}, {q} and k. What is k?",
    "A is 3 x 3 with tr(A) = {total}. Given the eigenvalues {p} and {q}, find the remaining one.",
)
def missing_eigenvalue(rng: Random) -> Draw:
    p, q, r = rng.sample(range(1, 10), 3)
    return Draw(r, total=sp.diag(p, q, r).trace(), p=p, q=q)


@family(
    ["Matrix polynomial", "Eigenvalues", "Spectral mapping"],
    "A 2 x 2 matrix A has eigenvalues {p} and {q}. Find the set of eigenvalues of {f}.",
    "The eigenvalues of a 2 x 2 matrix A are {p} and {q}. What is the set of eigenvalues of {f}?",
    "A is 2 x 2 with eigenvalues {p} and {q}. Give, as a set, the eigenvalues of {f}.",
)
def polynomial_eigenvalues(rng: Random) -> Draw:
    (p, q), b, c = rng.sample(range(-3, 6), 2), nonzero(rng, 3), nonzero(rng)
    values = {(x**2 + b * x + c).subs(x, value) for value in (p, q)}
    require(len(values) == 2 and values != {p, q})
    return Draw(values, p=p, q=q, f=terms([1, b, c], ["A^2", "A", "I"]))


@family(
    ["Quadratic equations", "Complex numbers", "Characteristic polynomial", "Complex eigenvalues"],
    "Find the set of complex eigenvalues of {a}.",
    "The matrix {a} has no real eigenvalue. Give the set of its complex ones.",
    "Let A = {a}. What are the eigenvalues of A over the complex numbers? Give them as a set.",
)
def complex_eigenvalues(rng: Random) -> Draw:
    a = dense(rng)
    require(-((a[0] - a[3]) ** 2) - 4 * a[1] * a[2] in (4, 16, 36, 64, 100))
    return Draw(set(a.eigenvals()), a=a)


@family(
    ["Absolute value", "Quadratic equations", "Characteristic polynomial", "Spectral radius"],
    "Find the spectral radius of {a}.",
    "Let A = {a}. What is the spectral radius of A?",
    "Compute the spectral radius of the matrix {a} from its characteristic polynomial.",
)
def spectral_radius(rng: Random) -> Draw:
    values = rng.sample(range(-9, 7), 2)
    return Draw(max(map(abs, values)), a=with_eigenvalues(rng, values))


@family(
    ["Two-by-two inverse", "Matrix multiplication", "Diagonalization", "Powers by diagonalization"],
    "A has eigenvectors {u} and {v} with eigenvalues {p} and {q} respectively. Find the matrix A^{n}.",
    "The vectors {u} and {v} are eigenvectors of A, for the eigenvalues {p} and {q} in that order. "
    "Use diagonalization to compute A^{n}.",
    "A matrix A scales {u} and {v} by {p} and {q} respectively. Diagonalize A to find A^{n}.",
)
def power_by_diagonalization(rng: Random) -> Draw:
    basis, (p, q), n = dense(rng, bound=3), rng.sample((-2, -1, 1, 2, 3), 2), rng.randint(3, 5)
    require(abs(basis.det()) == 1 and p**n != q**n)
    answer = basis * sp.diag(p, q) ** n * basis.inv()
    return Draw(answer, u=basis.col(0), v=basis.col(1), p=p, q=q, n=n)


@family(
    ["Matrix powers", "Characteristic polynomial", "Cayley-Hamilton theorem"],
    "Let A = {a}. Use the Cayley-Hamilton theorem to write A^3 = pA + qI. Give (p, q).",
    "For A = {a}, which pair (p, q) satisfies A^3 = pA + qI? Use the characteristic polynomial.",
    "By Cayley-Hamilton, the cube of A = {a} equals pA + qI. Find (p, q).",
)
def cayley_hamilton(rng: Random) -> Draw:
    a = dense(rng, bound=3)
    remainder = sp.Poly(x**3, x).rem(sp.Poly(a.charpoly(x).as_expr(), x))
    return Draw(Matrix([remainder.nth(1), remainder.nth(0)]), a=a)


@family(
    ["Matrix-vector product", "Sequences", "Discrete dynamical systems"],
    "A state evolves by x(n+1) = A x(n), with A = {a} and x(0) = {v}. Find x(2).",
    "At each step a column vector is multiplied by {a}. If it starts at {v}, what is it after two steps?",
    "The dynamical system x(n+1) = A x(n) has A = {a} and starts at {v}. Find its state two steps later.",
)
def two_steps(rng: Random) -> Draw:
    a, v = dense(rng, bound=3), vector(rng, 2, 3)
    return Draw(a**2 * v, a=a, v=v)


@family(
    ["Linear systems", "Stochastic matrix", "Markov chains", "Steady-state vector"],
    "Find the steady-state probability vector of the column-stochastic matrix {a}.",
    "A Markov chain has transition matrix {a}, whose columns sum to one. Find its stationary distribution.",
    "Which probability vector v satisfies Pv = v for the Markov matrix P = {a}?",
)
def steady_state(rng: Random) -> Draw:
    p, q = (sp.Rational(tenths, 10) for tenths in rng.sample(range(1, 10), 2))
    require(p + q != 1)
    a = Matrix([[1 - p, q], [p, 1 - q]])
    v = (a - sp.eye(2)).nullspace()[0]
    return Draw(v / sum(v), a=a)
