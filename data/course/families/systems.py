"""Linear systems and elimination."""

from random import Random

from sympy import Matrix

from data.problem_families import family, require

from .common import Draw, dense, equations, invertible, k, nonzero, positive, vector, x


@family(
    ["Linear equations", "Linear systems", "Elimination method"],
    "Solve by elimination: {system}. Give the solution as (x, y).",
    "Eliminate one unknown to find the pair (x, y) that satisfies {system}.",
    "Use the elimination method on the system {system}. What is (x, y)?",
)
def two_unknowns(rng: Random) -> Draw:
    a, solution = invertible(rng, bound=4), vector(rng, 2, 6)
    return Draw(solution, system=equations(a, a * solution))


@family(
    ["Linear equations", "Linear systems", "Back substitution"],
    "Solve by back substitution: {system}. Give the solution as (x, y, z).",
    "Find (x, y, z) from the triangular system {system}.",
    "Elimination has left the equations {system}. What is the solution (x, y, z)?",
)
def back_substitution(rng: Random) -> Draw:
    a, solution = dense(rng, 3, bound=3).upper_triangular(), vector(rng)
    return Draw(solution, system=equations(a, a * solution))


@family(
    ["Matrix entries", "Row operations"],
    "In the matrix {a}, add {c} times the first row to the second row. What is the new second row?",
    "Apply the row operation R2 -> R2 + {c}R1 to {a}. Give the new second row.",
    "Let A = {a}. Its second row is replaced by itself plus {c} times the first row. Find that new row.",
)
def row_replacement(rng: Random) -> Draw:
    a, c = positive(rng, bound=6), rng.randint(2, 4)
    return Draw(a.elementary_row_op("n->n+km", row=1, k=c, row2=0).row(1).T, a=a, c=c)


@family(
    ["Back substitution", "Augmented matrix", "Row operations", "Gaussian elimination"],
    "Use Gaussian elimination to solve the system with augmented matrix {m}. Give (x, y, z).",
    "A system in x, y, z has augmented matrix {m}. Find its solution (x, y, z).",
    "Row reduce the augmented matrix {m} and give the system's solution as a vector.",
)
def three_unknowns(rng: Random) -> Draw:
    a, solution = invertible(rng, 3, 3), vector(rng, 3, 4)
    return Draw(solution, m=a.row_join(a * solution))


@family(
    ["Row operations", "Pivot positions", "Reduced row echelon form", "Gauss-Jordan elimination"],
    "Find the reduced row echelon form of {a}.",
    "Let A = {a}. Compute rref(A).",
    "Which matrix does Gauss-Jordan elimination turn {a} into?",
)
def reduced_echelon_form(rng: Random) -> Draw:
    p, q = nonzero(rng, 4), nonzero(rng, 4)
    shape = rng.choice(([[1, 0, p], [0, 1, q]], [[1, p, 0, q], [0, 0, 1, nonzero(rng, 3)]]))
    a = invertible(rng, bound=3) * Matrix(shape)
    return Draw(a.rref()[0], a=a)


@family(
    ["Linear equations", "Elimination method", "Consistent systems"],
    "For which k is the system {system} consistent?",
    "The equations {system} have a common solution. Find k.",
    "Find the only value of k for which the system {system} can be solved.",
)
def consistency_parameter(rng: Random) -> Draw:
    a = invertible(rng, bound=3).col_join(dense(rng, 1, 2, 4))
    b = a * vector(rng, 2, 4)
    require(a[2, :] not in (a[0, :], a[1, :]))
    return Draw(b[2], system=equations(a, [b[0], b[1], k]))


@family(
    ["Polynomials", "Linear systems", "Elimination method", "Polynomial interpolation"],
    "Find the quadratic polynomial p(x) whose graph passes through {p}, {q} and {r}.",
    "Which polynomial in x of degree two interpolates the points {p}, {q} and {r}?",
    "The graph of p(x) = ax^2 + bx + c contains {p}, {q} and {r}. Find p(x).",
)
def interpolation(rng: Random) -> Draw:
    polynomial = vector(rng, 3, 4).dot([x**2, x, 1])
    p, q, r = (Matrix([at, polynomial.subs(x, at)]) for at in sorted(rng.sample(range(-2, 4), 3)))
    return Draw(polynomial, p=p, q=q, r=r)


@family(
    ["Triangular matrix", "Row operations", "LU decomposition"],
    "Factor {a} as LU, with L unit lower triangular and U upper triangular. What is U?",
    "Find U in the LU decomposition of {a}, where L has ones on its diagonal and no rows are swapped.",
    "Let A = {a} = LU, where L is unit lower triangular. Compute the upper triangular factor U.",
)
def lu_factor(rng: Random) -> Draw:
    lower = dense(rng, 3, bound=2).lower_triangular(-1) + Matrix.eye(3)
    upper = dense(rng, 3, bound=3).upper_triangular()
    return Draw(upper, a=lower * upper)


@family(
    ["Fraction arithmetic", "Coefficient matrix", "Two-by-two determinant", "Cramer's rule"],
    "Use Cramer's rule to find y in the system {system}.",
    "Given {system}, what value does Cramer's rule give for y?",
    "Solve {system} for y alone, as a ratio of two determinants. Simplify the result.",
)
def cramers_rule(rng: Random) -> Draw:
    a, b = invertible(rng), vector(rng, 2, 7)
    return Draw(a.col(0).row_join(b).det() / a.det(), system=equations(a, b))
