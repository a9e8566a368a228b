"""Distances, angles, areas, lines and planes."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, equations, independent, nonzero, t, vector, x, y, z


@family(
    ["Square roots", "Displacement vector", "Vector norm", "Distance between points"],
    "Find the exact distance between the points {p} and {q}.",
    "How far is the point {p} from the point {q}? Give an exact answer.",
    "A segment joins {p} to {q}. Find its exact length.",
)
def point_distance(rng: Random) -> Draw:
    p, q = vector(rng), vector(rng)
    require(p != q)
    return Draw((q - p).norm(), p=p, q=q)


@family(
    ["Dot product", "Vector norm", "Angle between vectors"],
    "Find the exact cosine of the angle between {u} and {v}.",
    "The vectors {u} and {v} make an angle t. What is cos t, exactly?",
    "Compute the exact cosine similarity of {u} and {v}.",
)
def angle_cosine(rng: Random) -> Draw:
    u, v = vector(rng, 3, 3), vector(rng, 3, 3)
    require(independent(u, v))
    return Draw(u.dot(v) / (u.norm() * v.norm()), u=u, v=v)


@family(
    ["Square roots", "Vector norm", "Cauchy-Schwarz inequality"],
    "What is the largest possible dot product of {u} with a vector of length {r}? Give an exact answer.",
    "Let u = {u}. Find the exact maximum of the dot product u . v over all vectors v of norm {r}.",
    "A vector v has length {r}. Exactly how large can its dot product with {u} be?",
)
def largest_dot_product(rng: Random) -> Draw:
    u, r = vector(rng, 3, 4), rng.randint(2, 6)
    return Draw(r * u.norm(), u=u, r=r)


@family(
    ["Vector components", "Cross product"],
    "Compute the cross product {u} x {v}.",
    "Let u = {u} and v = {v}. Find the cross product u x v.",
    "What is the vector product of {u} and {v}, in that order?",
)
def cross_product(rng: Random) -> Draw:
    u, v = vector(rng), vector(rng)
    require(independent(u, v))
    return Draw(u.cross(v), u=u, v=v)


@family(
    ["Displacement vector", "Vector norm", "Cross product", "Cross product area"],
    "Find the exact area of the triangle with vertices {p}, {q} and {r}.",
    "A triangular sail has corners at {p}, {q} and {r}. What is its exact area?",
    "Let P = {p}, Q = {q} and R = {r}. Use a cross product to find the exact area of triangle PQR.",
)
def triangle_area(rng: Random) -> Draw:
    p, q, r = (vector(rng, 3, 3) for _ in range(3))
    require(independent(q - p, r - p))
    return Draw((q - p).cross(r - p).norm() / 2, p=p, q=q, r=r)


@family(
    ["Absolute value", "Dot product", "Cross product", "Scalar triple product"],
    "Use a triple product to find the volume of the parallelepiped with edge vectors {u}, {v} and {w}.",
    "A slanted box has edges {u}, {v} and {w} at one corner. Find its volume with a triple product.",
    "Let u = {u}, v = {v} and w = {w}. Compute the volume |u . (v x w)| of the parallelepiped they span.",
)
def box_volume(rng: Random) -> Draw:
    u, v, w = (vector(rng, 3, 3) for _ in range(3))
    require(independent(u, v, w))
    return Draw(abs(u.dot(v.cross(w))), u=u, v=v, w=w)


@family(
    ["Linear equations", "Dot product", "Normal vector", "Plane equation"],
    "Write the plane through {p} with normal vector {n} in the form z = ax + by + c.",
    "A plane contains the point {p} and is perpendicular to {n}. Give its equation, solved for z.",
    "Find the equation z = ax + by + c of the plane that passes through {p} and has normal {n}.",
)
def plane_equation(rng: Random) -> Draw:
    p, n = vector(rng), Matrix([nonzero(rng), nonzero(rng), nonzero(rng, 1)])
    height = sp.solve(n.dot(Matrix([x, y, z]) - p), z)[0]
    return Draw(sp.Eq(z, height), p=p, n=n)


@family(
    ["Linear equations", "Parametric lines", "Plane equation", "Line-plane intersection"],
    "At which point does the line {p} + t{d} meet the plane {plane}?",
    "A line passes through {p} with direction {d}. Find the point where it crosses the plane {plane}.",
    "Find the point of the line r(t) = {p} + t{d} that lies in the plane {plane}.",
)
def line_meets_plane(rng: Random) -> Draw:
    p, d, n = vector(rng), vector(rng, 3, 3), vector(rng, 3, 3)
    require(n.dot(d) != 0)
    point = (p + t * d).subs(t, nonzero(rng, 3))
    return Draw(point, p=p, d=d, plane=equations(n.T, [n.dot(point)]))


@family(
    ["Absolute value", "Vector norm", "Normal vector", "Point-plane distance"],
    "Find the exact distance from the point {p} to the plane {plane}.",
    "How far is {p} from the plane {plane}? Give an exact answer.",
    "A sphere centred at {p} just touches the plane {plane}. Find its exact radius.",
)
def plane_distance(rng: Random) -> Draw:
    p, n, d = vector(rng), vector(rng, 3, 6), nonzero(rng, 9)
    require(n.dot(n) in (9, 36, 49, 81) and n.dot(p) != d)
    return Draw(abs(n.dot(p) - d) / n.norm(), p=p, plane=equations(n.T, [d]))


@family(
    ["Absolute value", "Two-by-two determinant", "Determinant as area"],
    "Find the area of the parallelogram spanned by {u} and {v}.",
    "Two adjacent sides of a parallelogram are the vectors {u} and {v}. What is its area?",
    "Use a determinant to compute the area of the parallelogram with edge vectors {u} and {v}.",
)
def parallelogram_area(rng: Random) -> Draw:
    u, v = vector(rng, 2, 6), vector(rng, 2, 6)
    require(independent(u, v))
    return Draw(abs(u.row_join(v).det()), u=u, v=v)
