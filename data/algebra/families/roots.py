"""Square roots, higher roots and fractional exponents."""

from fractions import Fraction
from math import isqrt
from random import Random

from data.problem_families import family, require

from .common import (
    AS_FRACTION,
    COMPUTE,
    RIGHT_TRIANGLES,
    ROOTS,
    SIMPLIFY_POSITIVE,
    SOLVE,
    SQUARE_FREE,
    Draw,
    collect,
    factor_and_solve,
    isolate,
    pick,
    poly,
    proper_fraction,
    remove,
    require_coprime,
    signed,
    trinomial,
)

AS_RADICAL = ("Write {e} in simplest radical form.", "Simplify {e}. Give an exact answer.")
RATIONALIZE = (
    "Rationalize the denominator of {e} and simplify.",
    "Write {e} in simplest form with no root in the denominator.",
)


@family(["Algebraic expressions", "Real number system", "Evaluating square roots"], *COMPUTE)
def root_of_sum(rng: Random) -> Draw:
    (a, b, c), k = rng.choice(RIGHT_TRIANGLES), rng.randint(2, 5)
    steps = [f"Add under the root first: {k}sqrt({c * c})", f"Take the root and multiply: {k} * {c} = {k * c}"]
    return Draw(k * c, steps, e=f"{k}sqrt({a * a} + {b * b})")


@family(
    ["Real number system", "Evaluating square roots"],
    "The number sqrt({n}) lies between two consecutive whole numbers. What is the smaller one?",
    "What is the greatest whole number that is less than sqrt({n})?",
)
def estimate_root(rng: Random) -> Draw:
    n = rng.randint(18, 190)
    x = isqrt(n)
    require(x * x != n)
    steps = [
        f"Find the perfect squares on either side: {x * x} < {n} < {(x + 1) ** 2}",
        f"Take square roots: {x} < sqrt({n}) < {x + 1}",
        f"Choose the smaller whole number: {x}",
    ]
    return Draw(x, steps, n=n)


@family(["Multiplying powers", "Evaluating square roots"], *SIMPLIFY_POSITIVE)
def root_of_square_monomial(rng: Random) -> Draw:
    a, n = rng.randint(3, 12), rng.randint(2, 7)
    steps = [f"Write the inside as a square: sqrt(({a}x^{n})^2)", f"The root undoes the square: {a}x^{n}"]
    return Draw(f"{a}x^{n}", steps, e=f"sqrt({a * a}x^{2 * n})")


@family(["Factors and multiples", "Evaluating square roots", "Simplest radical form"], *AS_RADICAL)
def simplify_root(rng: Random) -> Draw:
    a, r = rng.randint(2, 7), rng.choice(SQUARE_FREE)
    steps = [f"Split off the largest perfect square: sqrt({a * a} * {r})", f"Take its root outside: {a}sqrt({r})"]
    return Draw(f"{a}sqrt({r})", steps, e=f"sqrt({a * a * r})")


@family(["Multiplying powers", "Evaluating square roots", "Simplest radical form"], *SIMPLIFY_POSITIVE)
def simplify_variable_root(rng: Random) -> Draw:
    a, r, n = rng.randint(2, 5), rng.choice(SQUARE_FREE[:3]), rng.randint(1, 4)
    answer = f"{a}x^{n}sqrt({r}x)"
    steps = [f"Split off the largest perfect square: sqrt({a * a}x^{2 * n} * {r}x)", f"Take its root outside: {answer}"]
    return Draw(answer, steps, e=f"sqrt({a * a * r}x^{2 * n + 1})")


@family(["Multiplying and reducing fractions", "Evaluating square roots", "Simplest radical form"], *AS_RADICAL)
def simplify_root_of_fraction(rng: Random) -> Draw:
    a, b, r = rng.randint(2, 5), rng.randint(3, 9), rng.choice(SQUARE_FREE[:3])
    require_coprime(a * r, b)
    answer = f"{a}sqrt({r})/{b}"
    steps = [
        f"Take the root of the top and of the bottom: sqrt({a * a * r})/{b}",
        f"Split off the largest perfect square: sqrt({a * a} * {r})/{b}",
        f"Take its root outside: {answer}",
    ]
    return Draw(answer, steps, e=f"sqrt({a * a * r}/{b * b})")


@family(["Algebraic expressions", "Adding integers", "Combining like radicals"], *AS_RADICAL)
def collect_two_radicals(rng: Random) -> Draw:
    (a, b, c, d), (r, s) = pick(rng, 4), sorted(rng.sample(SQUARE_FREE, 2))
    answer = f"{a + c}sqrt({r}) + {b - d}sqrt({s})"
    steps = [
        f"Group the like radicals: ({a} + {c})sqrt({r}) + ({b} - {d})sqrt({s})",
        f"Combine the coefficients: {answer}",
    ]
    return Draw(answer, steps, e=f"{a}sqrt({r}) + {b}sqrt({s}) + {c}sqrt({r}) - {d}sqrt({s})")


@family(["Simplest radical form", "Combining like radicals"], *AS_RADICAL)
def simplify_then_add_radicals(rng: Random) -> Draw:
    (a, b), r = pick(rng, 2, 2, 6), rng.choice(SQUARE_FREE[:3])
    steps = [
        f"Split off the perfect squares: sqrt({a * a} * {r}) + sqrt({b * b} * {r})",
        f"Simplify each root: {a}sqrt({r}) + {b}sqrt({r})",
        f"Add the coefficients: {a + b}sqrt({r})",
    ]
    return Draw(f"{a + b}sqrt({r})", steps, e=f"sqrt({a * a * r}) + sqrt({b * b * r})")


@family(["Multiplying powers", "Simplest radical form", "Combining like radicals"], *SIMPLIFY_POSITIVE)
def subtract_variable_radicals(rng: Random) -> Draw:
    (a, b), k = pick(rng, 2, 2, 7), rng.randint(2, 4)
    require(k * a > b)
    steps = [
        f"Take the perfect squares out of the roots: {k} * {a}xsqrt(x) - {b}xsqrt(x)",
        f"Multiply, then subtract the coefficients: {k * a - b}xsqrt(x)",
    ]
    return Draw(f"{k * a - b}xsqrt(x)", steps, e=f"{k}sqrt({a * a}x^3) - sqrt({b * b}x^3)")


@family(["Simplest radical form", "Multiplying radicals"], *AS_RADICAL)
def radical_product(rng: Random) -> Draw:
    (a, b), (p, r) = pick(rng, 2, 2, 5), rng.sample((2, 3, 5, 7), 2)
    answer = f"{a * b * p}sqrt({r})"
    steps = [
        f"Multiply outside and inside the roots: {a * b}sqrt({p * p * r})",
        f"Take out the perfect square: {a * b} * {p}sqrt({r})",
        f"Multiply the coefficients: {answer}",
    ]
    return Draw(answer, steps, e=f"({a}sqrt({p}))({b}sqrt({p * r}))")


@family(["Distributive and regrouping laws", "Evaluating square roots", "Multiplying radicals"], *AS_RADICAL)
def distribute_radical(rng: Random) -> Draw:
    (a, b), r = pick(rng, 2, 2, 7), rng.choice(SQUARE_FREE)
    answer = f"{b * r} + {a}sqrt({r})"
    steps = [f"Distribute the root: {b}sqrt({r * r}) + {a}sqrt({r})", f"Simplify the first term: {answer}"]
    return Draw(answer, steps, e=f"sqrt({r})({b}sqrt({r}) + {a})")


@family(["Expanding polynomial products", "Combining like radicals", "Multiplying radicals"], *AS_RADICAL)
def radical_binomial_product(rng: Random) -> Draw:
    (a, b), r = pick(rng, 2, 1, 6), rng.choice(SQUARE_FREE)
    require(a * b != r)
    answer = f"{a * b - r} + {b - a}sqrt({r})"
    steps = [
        f"Multiply each term by each term: {a * b} - {a}sqrt({r}) + {b}sqrt({r}) - {r}",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"({a} + sqrt({r}))({b} - sqrt({r}))")


@family(["Dividing powers", "Evaluating square roots", "Dividing radicals"], *SIMPLIFY_POSITIVE)
def radical_quotient(rng: Random) -> Draw:
    a, r, n = rng.randint(2, 7), rng.choice(SQUARE_FREE[:3]), rng.randint(1, 3)
    top = f"{a * a * r}x^{2 * n + 1}"
    steps = [
        f"Write one root of the quotient: sqrt({top}/({r}x))",
        f"Divide inside the root: sqrt({a * a}x^{2 * n})",
        f"Take the root: {a}x^{n}",
    ]
    return Draw(f"{a}x^{n}", steps, e=f"sqrt({top})/sqrt({r}x)")


@family(["Multiplying and reducing fractions", "Multiplying radicals", "Dividing radicals"], *RATIONALIZE)
def rationalize_single_root(rng: Random) -> Draw:
    a, r = rng.randint(2, 8), rng.choice(SQUARE_FREE)
    steps = [f"Multiply the top and the bottom by the root: {a * r}sqrt({r})/{r}", f"Divide out {r}: {a}sqrt({r})"]
    return Draw(f"{a}sqrt({r})", steps, e=f"{a * r}/sqrt({r})")


@family(["Squares and conjugates", "Multiplying radicals", "Dividing radicals"], *RATIONALIZE)
def rationalize_with_conjugate(rng: Random) -> Draw:
    a, k, r = rng.randint(2, 4), rng.randint(1, 3), rng.choice(SQUARE_FREE)
    bottom = a * a - r
    require(bottom > 1 and k * bottom <= 24)
    top, answer = f"{k * bottom}({a} - sqrt({r}))", f"{k * a} - {k}sqrt({r})"
    steps = [
        f"Multiply the top and the bottom by the conjugate: {top}/(({a} + sqrt({r}))({a} - sqrt({r})))",
        f"The bottom is a difference of squares: {top}/({a * a} - {r})",
        f"Divide out {bottom} and simplify: {answer}",
    ]
    return Draw(answer, steps, e=f"{k * bottom}/({a} + sqrt({r}))")


@family(["Evaluating square roots", "Collecting terms to solve", "Radical equations"], *SOLVE)
def isolate_root_and_square(rng: Random) -> Draw:
    a, c, (b, k) = rng.randint(2, 5), rng.randint(2, 7), signed(rng, 2)
    require((c * c - b) % a == 0 and c * c != b)
    steps = [f"{remove(k)}: sqrt({a}x + {b}) = {c}", f"Square both sides: {a}x + {b} = {c * c}", *isolate(a, b, c * c)]
    return Draw((c * c - b) // a, steps, e=f"sqrt({a}x + {b}) + {k} = {c + k}")


@family(["Evaluating square roots", "Collecting terms to solve", "Radical equations"], *SOLVE)
def roots_on_both_sides(rng: Random) -> Draw:
    (c, a), x, (b,) = sorted(pick(rng, 2, 1, 6)), rng.randint(2, 9), signed(rng, 1)
    left, right = poly(a, b), poly(c, (a - c) * x + b)
    require(a * x + b > 0)
    return Draw(
        x,
        [f"Square both sides: {left} = {right}", *collect(a, b, c, (a - c) * x + b)],
        e=f"sqrt({left}) = sqrt({right})",
    )


@family(
    ["Evaluating square roots", "Solving by factoring", "Radical equations"],
    "Solve {e}, and reject any extraneous solution.",
    "Find the real number x for which {e}.",
)
def extraneous_root(rng: Random) -> Draw:
    k, x = sorted(pick(rng, 2, 1, 8))
    inside = poly(x - k, x * k)
    steps = [
        f"Square both sides: {inside} = x^2",
        f"Move every term to one side: {trinomial(k, -x)} = 0",
        *factor_and_solve(-k, x),
        f"A square root cannot be negative, so keep the positive value: x = {x}",
    ]
    return Draw(x, steps, e=f"sqrt({inside}) = x")


@family(
    ["Multiplying integers", "Multiplying powers", "Cube and fourth roots"],
    "Add the cube root of {cube} to the positive fourth root of {fourth}.",
    "What is the cube root of {cube} plus the positive fourth root of {fourth}?",
)
def cube_and_fourth_root(rng: Random) -> Draw:
    (a,), b = signed(rng, 1, 2, 6), rng.randint(2, 5)
    steps = [
        f"Find the number whose cube is {a**3}: cbrt({a**3}) = {a}",
        f"Find the positive number whose fourth power is {b**4}: fourthroot({b**4}) = {b}",
        f"Add the two roots: {a} + {b} = {a + b}",
    ]
    return Draw(a + b, steps, cube=a**3, fourth=b**4)


@family(
    ["Simplest radical form", "Cube and fourth roots"],
    "Write the cube root of {e} in simplest radical form.",
    "Simplify the cube root of {e}. Give an exact answer.",
)
def simplify_cube_root(rng: Random) -> Draw:
    a, r = rng.randint(2, 5), rng.randint(2, 5)
    steps = [f"Split off the largest perfect cube: cbrt({a**3} * {r})", f"Take its cube root outside: {a}cbrt({r})"]
    return Draw(f"{a}cbrt({r})", steps, e=a**3 * r)


@family(
    ["Multiplying powers", "Cube and fourth roots"], "Simplify the cube root of {e}.", "What is the cube root of {e}?"
)
def cube_root_of_monomial(rng: Random) -> Draw:
    (a,), n = signed(rng, 1, 2, 5), rng.randint(2, 6)
    steps = [f"Write the inside as a cube: cbrt(({a}x^{n})^3)", f"The cube root undoes the cube: {a}x^{n}"]
    return Draw(f"{a}x^{n}", steps, e=f"{a**3}x^{3 * n}")


def _fractional_power(rng: Random) -> tuple[int, Fraction, str]:
    """A root, an exponent, and the radical that gives the root."""
    root, exponent = rng.randint(2, 6), Fraction(rng.randint(2, 4), rng.randint(2, 4))
    require(min(exponent.as_integer_ratio()) > 1 and root ** max(exponent.as_integer_ratio()) <= 256)
    return root, exponent, f"{list(ROOTS)[exponent.denominator - 2]}({root**exponent.denominator})"


@family(["Evaluating square roots", "Cube and fourth roots", "Fractional exponents"], *COMPUTE)
def evaluate_fractional_power(rng: Random) -> Draw:
    root, exponent, radical = _fractional_power(rng)
    m, n = exponent.as_integer_ratio()
    steps = [
        f"The denominator of the exponent names a root: {radical} = {root}",
        f"The numerator names a power: {root}^{m} = {root**m}",
    ]
    return Draw(root**m, steps, e=f"{root**n}^({exponent})")


@family(["Negative exponents and powers of ten", "Cube and fourth roots", "Fractional exponents"], *AS_FRACTION)
def negative_fractional_power(rng: Random) -> Draw:
    root, exponent, radical = _fractional_power(rng)
    m, n = exponent.as_integer_ratio()
    steps = [
        f"A negative exponent means a reciprocal: 1/{root**n}^({exponent})",
        f"Write the power with a root: 1/({radical})^{m}",
        f"Take the root, then the power: 1/{root}^{m} = 1/{root**m}",
    ]
    return Draw(Fraction(1, root**m), steps, e=f"{root**n}^(-{exponent})")


@family(
    ["Adding fractions", "Multiplying powers", "Fractional exponents"],
    "Write {e} as a single power of x, where x is positive.",
    "Assume that x is positive. Simplify {e} to one power of x.",
)
def multiply_fractional_powers(rng: Random) -> Draw:
    p, q = proper_fraction(rng, 6), proper_fraction(rng, 4)
    require(p.denominator != q.denominator)
    steps = [f"Add the exponents: x^({p} + {q})", f"Add the fractions over a common denominator: x^({p + q})"]
    return Draw(f"x^({p + q})", steps, e=f"x^({p}) * x^({q})")
