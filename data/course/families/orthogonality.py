"""Projections, orthogonal bases and least squares."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, independent, matrix, projection, terms, vector, x, y


@family(
    ["Scalar multiplication", "Dot product", "Vector projection"],
    "Find the vector projection of {v} onto {u}.",
    "Project {v} orthogonally onto the line spanned by {u}. Which vector results?",
    "Let v = {v} and u = {u}. Compute the vector projection of v onto u.",
)
def vector_projection(rng: Random) -> Draw:
    v, u = vector(rng, 2, 6), vector(rng, 2, 3)
    require(independent(u, v) and u.dot(v) != 0)
    return Draw(projection(v, u), v=v, u=u)


@family(
    ["Dot product", "Vector norm", "Scalar projection"],
    "Find the signed scalar projection of {v} onto {u}.",
    "What is the signed scalar component of {v} in the direction of {u}?",
    "Let v = {v} and u = {u}. Compute the signed length of the projection of v onto u.",
)
def scalar_projection(rng: Random) -> Draw:
    v, u = vector(rng), vector(rng, 3, 6)
    require(u.dot(u) in (9, 36, 49, 81))
    return Draw(v.dot(u) / u.norm(), v=v, u=u)


@family(
    ["Vector subtraction", "Dot product", "Vector projection", "Gram-Schmidt process"],
    "Apply Gram-Schmidt to {u}, {v} in that order, without normalizing or rescaling. Give the second vector.",
    "Gram-Schmidt keeps {u} and then makes {v} orthogonal to it. What does the latter become, unscaled?",
    "Let v1 = {u} and v2 = {v}. With u1 = v1, find the Gram-Schmidt vector u2 before any scaling.",
)
def gram_schmidt(rng: Random) -> Draw:
    u, v = vector(rng, 3, 2), vector(rng)
    require(independent(u, v) and u.dot(v) != 0)
    return Draw(sp.GramSchmidt([u, v])[1], u=u, v=v)


@family(
    ["Matrix scaling", "Dot product", "Outer product", "Projection matrix"],
    "Find the matrix of the orthogonal projection onto the line spanned by {u}.",
    "Which matrix projects every vector of the plane orthogonally onto the direction {u}?",
    "Let u = {u}. Compute the orthogonal projection matrix onto span(u).",
)
def projection_matrix(rng: Random) -> Draw:
    u = vector(rng, 2, 6)
    return Draw(u * u.T / u.dot(u), u=u)


@family(
    ["Vector addition", "Vector projection", "Orthogonal basis", "Projection onto a subspace"],
    "Project {w} orthogonally onto the plane with orthogonal basis {u}, {v}.",
    "Find the point closest to {w} in the span of the orthogonal vectors {u} and {v}.",
    "What is the orthogonal projection of {w} onto the subspace with orthogonal basis {u}, {v}?",
)
def plane_projection(rng: Random) -> Draw:
    u = vector(rng, 3, 2)
    v, w = u.cross(vector(rng, 3, 1)), vector(rng, 3, 4)
    require(independent(u, v, w) and u.dot(w) != 0 and v.dot(w) != 0)
    v /= sp.gcd(list(v))
    return Draw(projection(w, u) + projection(w, v), w=w, u=u, v=v)


@family(
    ["Linear systems", "Gram matrix", "Least squares", "Normal equations"],
    "Find the least-squares solution of Ax = b for A = {a} and b = {b}.",
    "Let A = {a} and b = {b}. Which vector x makes the length of Ax - b smallest?",
    "Solve the normal equations for A = {a} and b = {b}.",
)
def least_squares(rng: Random) -> Draw:
    a, b = matrix(rng, 3, 2, 2), vector(rng, 3, 4)
    require(independent(a.col(0), a.col(1), b) and (a.T * a).det() <= 30)
    return Draw(a.solve_least_squares(b), a=a, b=b)


@family(
    ["Slope-intercept form", "Linear systems", "Normal equations", "Linear regression"],
    "Find the least-squares line y = mx + c through the data {p}, {q}, {r}.",
    "Fit a line to the points {p}, {q} and {r} by least squares. Give its equation, solved for y.",
    "What is the regression line of y on x for the points {p}, {q}, {r}? Write it as y = mx + c.",
)
def regression_line(rng: Random) -> Draw:
    start = rng.randint(-1, 2)
    inputs, outputs = Matrix([start, start + 1, start + 2]), vector(rng, 3, 7)
    require(independent(inputs, sp.ones(3, 1), outputs) and outputs[0] != outputs[2])
    slope, intercept = inputs.row_join(sp.ones(3, 1)).solve_least_squares(outputs)
    p, q, r = (Matrix(point) for point in zip(inputs, outputs, strict=True))
    return Draw(sp.Eq(y, slope * x + intercept), p=p, q=q, r=r)


@family(
    ["Polynomials", "Definite integrals", "Function inner product"],
    "With <p, q> the integral of pq from 0 to 1, find <p, q> for p(x) = {p} and q(x) = {q}.",
    "Let p(x) = {p} and q(x) = {q}. Compute their inner product, the integral of pq over [0, 1].",
    "Under the standard integral inner product on [0, 1], what is <p, q> for p(x) = {p} and q(x) = {q}?",
)
def polynomial_inner_product(rng: Random) -> Draw:
    p, q = vector(rng, 2, 4), vector(rng, 2, 4)
    antiderivative = (sp.Poly(list(p), x) * sp.Poly(list(q), x)).integrate()
    return Draw(antiderivative.eval(1), p=terms(p, ["x", ""]), q=terms(q, ["x", ""]))
