"""Vector arithmetic, lengths and dot products."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, k, nonzero, positive, terms, vector


@family(
    ["Vector components", "Vector addition"],
    "Add the vectors {u} and {v}.",
    "Let u = {u} and v = {v}. Find u + v.",
    "What is {u} + {v}?",
)
def vector_sum(rng: Random) -> Draw:
    size = rng.choice((2, 3))
    u, v = positive(rng, size, 1), positive(rng, size, 1)
    return Draw(u + v, u=u, v=v)


@family(
    ["Vector components", "Vector subtraction"],
    "Compute the vector {u} - {v}.",
    "Let u = {u} and v = {v}. Find u - v.",
    "What is the vector {u} minus the vector {v}?",
)
def vector_difference(rng: Random) -> Draw:
    u, v = positive(rng, 2, 1, 12), positive(rng, 2, 1, 7)
    require(u != v)
    return Draw(u - v, u=u, v=v)


@family(
    ["Vector components", "Scalar multiplication"],
    "Multiply the vector {v} by {c}.",
    "Let v = {v}. Find {c}v.",
    "What vector do you get when you scale {v} by a factor of {c}?",
)
def scalar_multiple(rng: Random) -> Draw:
    v, c = positive(rng, rng.choice((2, 3)), 1), rng.randint(2, 6)
    return Draw(c * v, v=v, c=c)


@family(
    ["Vector addition", "Scalar multiplication", "Linear combination"],
    "Let u = {u} and v = {v}. Find {a}u + {b}v.",
    "Compute the vector {a}{u} + {b}{v}.",
    "What is the linear combination of {u} and {v} with weights {a} and {b}, in that order?",
)
def linear_combination(rng: Random) -> Draw:
    u, v = positive(rng, 2, 1, 5), positive(rng, 2, 1, 5)
    a, b = rng.sample(range(2, 6), 2)
    require(u != v)
    return Draw(a * u + b * v, u=u, v=v, a=a, b=b)


@family(
    ["Vector components", "Standard basis vectors"],
    "Write {v} in component form, where e_1, e_2, e_3 are the standard basis vectors of R^3.",
    "In R^3 with standard basis e_1, e_2, e_3, what are the components of {v}? Give them as a vector.",
    "Let e_1, e_2, e_3 be the standard basis of R^3. Express v = {v} as an ordered triple.",
)
def standard_basis_sum(rng: Random) -> Draw:
    axes, weights = rng.sample(range(3), 2), vector(rng, 2, 9)
    return Draw(sp.eye(3)[:, axes] * weights, v=terms(weights, [f"e_{axis + 1}" for axis in axes]))


@family(
    ["Vector subtraction", "Displacement vector"],
    "Find the vector from the point {p} to the point {q}.",
    "A robot moves from {p} to {q}. What is its displacement vector?",
    "An arrow has its tail at {p} and its tip at {q}. Which vector does it represent?",
)
def displacement(rng: Random) -> Draw:
    p, q = positive(rng, 2, 1, 6), positive(rng, 2, 1, 12)
    require(p != q)
    return Draw(q - p, p=p, q=q)


@family(
    ["Arithmetic mean", "Midpoint formula"],
    "Find the midpoint of the segment from {p} to {q}.",
    "Which point lies exactly halfway between {p} and {q}?",
    "A circle has a diameter with ends {p} and {q}. Find its centre.",
)
def midpoint(rng: Random) -> Draw:
    p = positive(rng, 2, 1)
    q = p + 2 * positive(rng, 2, 1, 5)
    return Draw((p + q) / 2, p=p, q=q)


@family(
    ["Vector components", "Dot product"],
    "Find the dot product of {u} and {v}.",
    "Let u = {u} and v = {v}. Compute the dot product u . v.",
    "What is the scalar product of the vectors {u} and {v}?",
)
def dot_product(rng: Random) -> Draw:
    size = rng.choice((2, 3))
    u, v = positive(rng, size, 1, 6), positive(rng, size, 1, 6)
    return Draw(u.dot(v), u=u, v=v)


@family(
    ["Square roots", "Vector norm"],
    "Find the length of the vector {v}.",
    "What is the magnitude of v = {v}?",
    "Compute the Euclidean norm of {v}.",
)
def vector_length(rng: Random) -> Draw:
    v = positive(rng, rng.choice((2, 3)), 1, 12)
    require(v.dot(v) in {root * root for root in range(18)})
    return Draw(v.norm(), v=v)


@family(
    ["Absolute value", "Taxicab norm"],
    "Find the taxicab norm of {v}.",
    "What is the L1 norm of the vector {v}?",
    "Let v = {v}. Compute the Manhattan norm of v.",
)
def taxicab_norm(rng: Random) -> Draw:
    v = vector(rng, 3, 9)
    require(min(v) < 0)
    return Draw(v.norm(1), v=v)


@family(
    ["Scalar multiplication", "Vector norm", "Unit vector"],
    "Find the unit vector in the same direction as {v}.",
    "Normalize the vector {v}.",
    "Which vector of length one points the same way as {v}?",
)
def unit_vector(rng: Random) -> Draw:
    v = vector(rng, rng.choice((2, 3)), 12)
    require(v.dot(v) in {root * root for root in range(18)})
    return Draw(v.normalized(), v=v)


@family(
    ["Ratios and proportions", "Parallel vectors"],
    "For which k is {u} parallel to {v}?",
    "The vectors {u} and {v} are parallel. Find k.",
    "Find the number k that makes {u} and {v} point in the same direction.",
)
def parallel_parameter(rng: Random) -> Draw:
    u = positive(rng, 2, 1, 7)
    v = Matrix([rng.randint(2, 5) * u[0], k])
    return Draw(u[1] * v[0] / u[0], u=u, v=v)


@family(
    ["Linear equations", "Dot product", "Orthogonal vectors"],
    "For which k is {u} orthogonal to {v}?",
    "The vectors {u} and {v} are perpendicular. Find k.",
    "Find the number k for which {u} and {v} meet at a right angle.",
)
def orthogonal_parameter(rng: Random) -> Draw:
    u, v = vector(rng), vector(rng)
    v[rng.randrange(3)] = k
    return Draw(sp.solve(u.dot(v), k)[0], u=u, v=v)


@family(
    ["Distributive law", "Dot product properties"],
    "The dot products of two vectors are u . u = {uu}, u . v = {uv} and v . v = {vv}. Find ({p}) . ({q}).",
    "Given the dot products u . u = {uu}, u . v = {uv} and v . v = {vv}, compute ({p}) . ({q}).",
    "Vectors u and v have u . u = {uu}, u . v = {uv} and v . v = {vv}. What is the dot product ({p}) . ({q})?",
)
def dot_product_expansion(rng: Random) -> Draw:
    uu, uv, vv = rng.randint(2, 9), nonzero(rng, 4), rng.randint(2, 9)
    require(uv * uv < uu * vv)
    p, q = vector(rng, 2, 3), vector(rng, 2, 3)
    answer = p.dot(Matrix([[uu, uv], [uv, vv]]) * q)
    return Draw(answer, uu=uu, uv=uv, vv=vv, p=terms(p, "uv"), q=terms(q, "uv"))


@family(
    ["Complex numbers", "Complex conjugate", "Hermitian inner product"],
    "Find the Hermitian inner product of {u} and {v}, conjugating the first vector.",
    "Let u = {u} and v = {v}. Compute the complex inner product <u, v>, with the conjugate taken on u.",
    "What is the standard inner product of the complex vectors {u} and {v}, if the first is conjugated?",
)
def hermitian_product(rng: Random) -> Draw:
    u, v = (vector(rng, 2, 3) + sp.I * vector(rng, 2, 3) for _ in range(2))
    return Draw(sp.expand((u.H * v)[0]), u=u, v=v)
