"""Linear and affine transformations."""

from random import Random

import sympy as sp
from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, linear_forms, matrix, nonzero, positive, terms, unimodular, vector


def _formula(a: Matrix) -> str:
    return f"({', '.join(linear_forms(a))})"


@family(
    ["Standard basis vectors", "Linear transformation", "Standard matrix"],
    "Find the standard matrix of T(x, y, z) = {f}.",
    "Let T(x, y, z) = {f}. Which matrix A satisfies T(v) = Av for every column vector v?",
    "Write the matrix of the linear map T(x, y, z) = {f} in the standard bases.",
)
def standard_matrix(rng: Random) -> Draw:
    a = matrix(rng, 2, 3)
    require(a.rank() == 2)
    return Draw(a, f=_formula(a))


@family(
    ["Vector addition", "Scalar multiplication", "Linear transformation"],
    "T is linear, T(u) = {p} and T(v) = {q}. Find T({w}).",
    "A linear map T sends u to {p} and v to {q}. Compute T({w}).",
    "If T(u) = {p} and T(v) = {q} for a linear transformation T, what is T({w})?",
)
def linearity(rng: Random) -> Draw:
    images, weights = dense(rng), vector(rng, 2, 4)
    return Draw(images * weights, p=images.col(0), q=images.col(1), w=terms(weights, "uv"))


@family(
    ["Sine and cosine", "Matrix-vector product", "Rotation matrix"],
    "Rotate the vector {v} counterclockwise about the origin by {angle} degrees. Give the exact result.",
    "Where exactly does a counterclockwise rotation of {angle} degrees about the origin send {v}?",
    "R is the matrix of a counterclockwise rotation by {angle} degrees. Find Rv exactly for v = {v}.",
)
def rotation(rng: Random) -> Draw:
    v, angle = 2 * vector(rng, 2, 3), rng.choice((30, 45, 60, 90, 120, 135, 150, 270))
    turn = sp.rot_ccw_axis3(sp.rad(angle))[:2, :2]
    return Draw((turn * v).expand(), v=v, angle=angle)


@family(
    ["Matrix multiplication", "Reflection matrix", "Shear transformation", "Composition of transformations"],
    "T first applies the shear (x, y) -> {f}, then reflects across {mirror}. Find its standard matrix.",
    "Find the standard matrix of the shear (x, y) -> {f} followed by reflection across {mirror}.",
    "S is the shear (x, y) -> {f} and R is reflection across {mirror}. "
    "What is the standard matrix of the map v -> R(S(v))?",
)
def shear_then_reflect(rng: Random) -> Draw:
    mirrors = {
        "the x-axis": [[1, 0], [0, -1]],
        "the y-axis": [[-1, 0], [0, 1]],
        "the line y = x": [[0, 1], [1, 0]],
        "the line y = -x": [[0, -1], [-1, 0]],
    }
    mirror, shear = rng.choice(list(mirrors)), Matrix([[1, nonzero(rng)], [0, 1]])
    shear = rng.choice((shear, shear.T))
    return Draw(Matrix(mirrors[mirror]) * shear, f=_formula(shear), mirror=mirror)


@family(
    ["Vector addition", "Scaling transformation", "Affine transformation"],
    "An affine map stretches x by a factor of {a} and y by a factor of {b}, then shifts by {s}. "
    "Where does it send {p}?",
    "T multiplies x by {a} and y by {b}, then translates by {s}. Find the image of the point {p}.",
    "A drawing is scaled about the origin by {a} horizontally and {b} vertically, then moved by {s}. "
    "Where does the point {p} end up?",
)
def scale_then_shift(rng: Random) -> Draw:
    a, b = rng.sample(range(2, 6), 2)
    s, p = positive(rng, 2, 1, 5), positive(rng, 2, 1, 5)
    return Draw(sp.diag(a, b) * p + s, a=a, b=b, s=s, p=p)


@family(
    ["Matrix-vector product", "Two-by-two inverse", "Standard matrix", "Inverse transformation"],
    "Let T(x, y) = {f}. Use the matrix of T to find the image of {w} under the inverse of T.",
    "Invert the standard matrix of T(x, y) = {f} to find the vector that T sends to {w}.",
    "The map T(x, y) = {f} is invertible. Find the matrix of its inverse and apply it to {w}. "
    "Give only the resulting vector.",
)
def inverse_image(rng: Random) -> Draw:
    a, w = unimodular(rng, bound=3), vector(rng, 2)
    return Draw(a.inv() * w, f=_formula(a), w=w)


@family(
    ["Matrix multiplication", "Two-by-two inverse", "Change of basis", "Matrix representation"],
    "T has standard matrix {a}. Find the matrix of T in the ordered basis {u}, {v}.",
    "Let T(v) = Av with A = {a}. What is the matrix of T relative to the ordered basis {u}, {v}?",
    "A linear map has matrix {a} in the standard basis. "
    "Write its matrix when both inputs and outputs use the ordered basis {u}, {v}.",
)
def matrix_in_basis(rng: Random) -> Draw:
    a, p = dense(rng, bound=3), unimodular(rng)
    require(a * p != p * a)
    return Draw(p.inv() * a * p, a=a, u=p.col(0), v=p.col(1))


@family(
    ["Rank-nullity theorem", "Kernel", "Image of a map"],
    "A linear map from R^{n} to R^{m} has a kernel of dimension {d}. Find the dimension of its image.",
    "T: R^{n} -> R^{m} is linear and dim ker T = {d}. What is the dimension of the range of T?",
    "A linear T from R^{n} to R^{m} has a kernel of dimension {d}. What is the dimension of its image?",
)
def image_dimension(rng: Random) -> Draw:
    n, m = rng.randint(4, 12), rng.randint(3, 12)
    d = rng.randint(max(1, n - m), n - 1)
    return Draw(sp.Integer(n) - d, n=n, m=m, d=d)
