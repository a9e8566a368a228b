"""Matrix arithmetic and inverses."""

from random import Random

import sympy as sp

from data.problem_families import family, require

from .common import Draw, dense, invertible, k, nonzero, positive, terms, unimodular


@family(
    ["Matrix entries", "Matrix addition"],
    "Add the matrices {a} and {b}.",
    "Let A = {a} and B = {b}. Find A + B.",
    "What is {a} + {b}?",
)
def matrix_sum(rng: Random) -> Draw:
    a, b = positive(rng), positive(rng)
    return Draw(a + b, a=a, b=b)


@family(
    ["Matrix entries", "Matrix scaling"],
    "Multiply the matrix {a} by {c}.",
    "Let A = {a}. Find {c}A.",
    "What is {c} times the matrix {a}?",
)
def matrix_multiple(rng: Random) -> Draw:
    a, c = positive(rng), rng.randint(2, 5)
    return Draw(c * a, a=a, c=c)


@family(
    ["Matrix entries", "Transpose"],
    "Find the transpose of {a}.",
    "Let A = {a}. Write down A^T.",
    "What matrix do you get by transposing {a}?",
)
def transpose(rng: Random) -> Draw:
    a = positive(rng, 2, rng.choice((2, 3)))
    require(a != a.T)
    return Draw(a.T, a=a)


@family(
    ["Main diagonal", "Trace"],
    "Find the trace of {a}.",
    "Let A = {a}. Compute tr(A).",
    "What is the trace of the matrix {a}?",
)
def trace(rng: Random) -> Draw:
    a = positive(rng, rng.choice((2, 3)))
    return Draw(a.trace(), a=a)


@family(
    ["Matrix size", "Matrix multiplication"],
    "A is a matrix of size {m} x {n} and B is of size {n} x {p}. How many entries does AB have?",
    "A matrix of size {m} x {n} is multiplied on the right by one of size {n} x {p}. "
    "How many entries does the result have?",
    "Count the entries of the matrix product AB, where A is {m} x {n} and B is {n} x {p}.",
)
def product_size(rng: Random) -> Draw:
    m, n, p = rng.sample(range(2, 10), 3)
    return Draw(len(sp.zeros(m, n) * sp.zeros(n, p)), m=m, n=n, p=p)


@family(
    ["Matrix entries", "Hadamard product"],
    "Find the Hadamard product of {a} and {b}.",
    "Let A = {a} and B = {b}. Compute their entrywise product.",
    "What is the elementwise product of the matrices {a} and {b}?",
)
def hadamard_product(rng: Random) -> Draw:
    a, b = positive(rng, bound=6), positive(rng, bound=6)
    return Draw(a.multiply_elementwise(b), a=a, b=b)


@family(
    ["Dot product", "Row and column vectors", "Matrix-vector product"],
    "Multiply the matrix {a} by the column vector {v}.",
    "Let A = {a} and v = {v}. Find Av.",
    "What vector results from applying the matrix {a} to the column vector {v}?",
)
def matrix_times_vector(rng: Random) -> Draw:
    a, v = positive(rng, bound=5), positive(rng, 2, 1, 4)
    return Draw(a * v, a=a, v=v)


@family(
    ["Dot product", "Row and column vectors", "Matrix multiplication"],
    "Compute the matrix product {a} times {b}.",
    "Let A = {a} and B = {b}. Find AB.",
    "What is the product AB of the matrices A = {a} and B = {b}?",
)
def matrix_product(rng: Random) -> Draw:
    inner = rng.choice((2, 3))
    a, b = dense(rng, 2, inner, 4), dense(rng, inner, 2, 4)
    return Draw(a * b, a=a, b=b)


@family(
    ["Matrix addition", "Matrix multiplication", "Commutator"],
    "Let A = {a} and B = {b}. Find the commutator AB - BA.",
    "For A = {a} and B = {b}, compute the commutator [A, B].",
    "The matrices A = {a} and B = {b} do not commute. What is their commutator AB - BA?",
)
def commutator(rng: Random) -> Draw:
    a, b = dense(rng, bound=3), dense(rng, bound=3)
    require(a * b != b * a)
    return Draw(a * b - b * a, a=a, b=b)


@family(
    ["Matrix addition", "Identity matrix", "Matrix powers", "Matrix polynomial"],
    "Let A = {a} and p(x) = {p}. Find p(A).",
    "Evaluate the polynomial p(x) = {p} at the matrix {a}.",
    "What matrix results from substituting {a} for x in p(x) = {p}?",
)
def matrix_polynomial(rng: Random) -> Draw:
    a, b, c = dense(rng, bound=3), nonzero(rng), nonzero(rng)
    return Draw(a**2 + b * a + c * sp.eye(2), a=a, p=terms([1, b, c], ["x^2", "x", ""]))


@family(
    ["Row and column vectors", "Transpose", "Outer product"],
    "For the column vectors u = {u} and v = {v}, find the outer product u v^T.",
    "Compute the matrix u v^T, where u = {u} and v = {v} are column vectors.",
    "What is the outer product u v^T of the columns u = {u} and v = {v}?",
)
def outer_product(rng: Random) -> Draw:
    u, v = positive(rng, 2, 1, 6), positive(rng, 2, 1, 6)
    return Draw(u * v.T, u=u, v=v)


@family(
    ["Linear equations", "Symmetric matrix"],
    "For which k is {a} symmetric?",
    "The matrix {a} is symmetric. Find k.",
    "Find the number k that makes A = {a} a symmetric matrix.",
)
def symmetric_parameter(rng: Random) -> Draw:
    a, value = positive(rng), rng.randint(2, 9)
    a[0, 1] = rng.randint(1, 3) * k + nonzero(rng)
    a[1, 0] = a[0, 1].subs(k, value)
    return Draw(value, a=a)


@family(
    ["Matrix addition", "Transpose", "Symmetric matrix", "Skew-symmetric matrix"],
    "Write {a} as S + K with S symmetric and K skew-symmetric. What is K?",
    "The matrix {a} is the sum of a symmetric and a skew-symmetric matrix. Find the skew-symmetric one.",
    "Let A = {a}. Find the skew-symmetric matrix K for which A - K is symmetric.",
)
def skew_part(rng: Random) -> Draw:
    a = dense(rng, 3)
    require(a != a.T and all(entry % 2 == 0 for entry in a - a.T))
    return Draw((a - a.T) / 2, a=a)


@family(
    ["Square roots", "Matrix entries", "Frobenius norm"],
    "Find the exact Frobenius norm of {a}.",
    "Let A = {a}. Compute its Frobenius norm exactly.",
    "What is the Frobenius norm of the matrix {a}? Give an exact answer.",
)
def frobenius_norm(rng: Random) -> Draw:
    a = dense(rng)
    return Draw(a.norm("fro"), a=a)


@family(
    ["Matrix scaling", "Two-by-two determinant", "Matrix inverse", "Two-by-two inverse"],
    "Find the inverse of {a}.",
    "Let A = {a}. Compute A^(-1).",
    "Which matrix B satisfies AB = I for A = {a}?",
)
def inverse_two_by_two(rng: Random) -> Draw:
    a = invertible(rng)
    require(abs(a.det()) <= 5)
    return Draw(a.inv(), a=a)


@family(
    ["Identity matrix", "Row operations", "Gauss-Jordan elimination", "Inversion by row reduction"],
    "Use row reduction to invert {a}.",
    "Let A = {a}. Find A^(-1) by Gauss-Jordan elimination.",
    "Row reduce [A | I] for A = {a}. What is the inverse of A?",
)
def inverse_by_reduction(rng: Random) -> Draw:
    a = unimodular(rng, 3)
    return Draw(a.inv(), a=a)


@family(
    ["Matrix multiplication", "Inverse of a product"],
    "Given A^(-1) = {a} and B^(-1) = {b}, find (AB)^(-1).",
    "The inverse of A is {a} and the inverse of B is {b}. What is the inverse of AB?",
    "Matrices A and B have inverses {a} and {b} respectively. Compute the inverse of the product AB.",
)
def inverse_of_product(rng: Random) -> Draw:
    a, b = invertible(rng, bound=3), invertible(rng, bound=3)
    require(a * b != b * a)
    return Draw(b * a, a=a, b=b)


@family(
    ["Matrix multiplication", "Two-by-two inverse", "Solving with inverses"],
    "Let A = {a} and B = {b}. Solve XA = B for the matrix X.",
    "Find the matrix X with XA = B, where A = {a} and B = {b}.",
    "Multiplying a matrix X on the right by {a} gives {b}. Use an inverse to find X.",
)
def matrix_equation(rng: Random) -> Draw:
    a, b = unimodular(rng, bound=3), dense(rng, bound=4)
    return Draw(b * a.inv(), a=a, b=b)
