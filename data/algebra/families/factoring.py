"""Factoring polynomials, and solving equations by factoring."""

from fractions import Fraction
from random import Random

from data.problem_families import family, require

from .common import (
    FACTOR,
    SOLVE_ALL,
    Draw,
    factor_and_solve,
    find_pair,
    pick,
    poly,
    remove,
    require_coprime,
    signed,
    square_pattern,
    trinomial,
    with_solutions,
)

COMPLETELY = FACTOR[1:]


def _split_middle(a: int, b: int, c: int, d: int) -> Draw:
    """The problem of factoring the expansion of (ax + b)(cx + d)."""
    require_coprime(a, b)
    require_coprime(c, d)
    require(a * d + b * c)
    answer = f"({a}x + {b})({c}x + {d})"
    steps = [
        find_pair(a * d, b * c),
        f"Split the middle term: {a * c}x^2 + {a * d}x + {b * c}x + {b * d}",
        f"Factor each pair: {a}x({c}x + {d}) + {b}({c}x + {d})",
        f"Take out the shared binomial: {answer}",
    ]
    return Draw(answer, steps, e=poly(a * c, a * d + b * c, b * d))


@family(
    ["Factors and multiples", "Distributive and regrouping laws", "Pulling out common factors"],
    "Factor the greatest common factor out of {e}.",
    *COMPLETELY,
)
def common_monomial_factor(rng: Random) -> Draw:
    k, a, (b,), n = rng.randint(2, 8), rng.randint(2, 5), signed(rng, 1, 2, 7), rng.randint(1, 3)
    require_coprime(a, b)
    answer = f"{k}x^{n}({a}x + {b})"
    steps = [
        f"Show the greatest common factor in each term: {k}x^{n} * {a}x + {k}x^{n} * {b}",
        f"Write it once outside parentheses: {answer}",
    ]
    return Draw(answer, steps, e=f"{k * a}x^{n + 1} + {k * b}x^{n}")


@family(
    ["Factors and multiples", "Multiplying powers", "Pulling out common factors"],
    "Find the greatest common factor of {first} and {second}.",
    "What is the GCF of {first} and {second}?",
)
def monomial_gcf(rng: Random) -> Draw:
    k, (a, b), (m, n) = rng.randint(2, 9), pick(rng, 2, 2, 5), sorted(pick(rng, 2, 2, 6))
    require_coprime(a, b)
    first, second = f"{k * a}x^{n}", f"{k * b}x^{m}"
    steps = [
        f"The greatest number that divides both coefficients is {k}: {k * a} = {k} * {a} and {k * b} = {k} * {b}",
        f"Multiply it by the lower power of x: {k}x^{m}",
    ]
    return Draw(f"{k}x^{m}", steps, first=first, second=second)


@family(
    ["Distributive and regrouping laws", "Pulling out common factors"],
    "Factor {e} by grouping.",
    "Use grouping to factor {e}.",
)
def factor_by_grouping(rng: Random) -> Draw:
    (a,), b = signed(rng, 1, 2, 7), rng.randint(2, 7)
    answer = f"(x + {a})(x^2 + {b})"
    steps = [f"Factor each pair of terms: x^2(x + {a}) + {b}(x + {a})", f"Take out the shared binomial: {answer}"]
    return Draw(answer, steps, e=poly(1, a, b, a * b))


@family(["Multiplying integers", "Expanding polynomial products", "Factoring simple trinomials"], *FACTOR)
def factor_monic_trinomial(rng: Random) -> Draw:
    p, q = signed(rng, 2)
    answer = f"(x + {p})(x + {q})"
    return Draw(answer, [find_pair(p, q), f"Put one number in each factor: {answer}"], e=trinomial(p, q))


@family(["Multiplying integers", "Expanding polynomial products", "Factoring simple trinomials"], *FACTOR)
def factor_two_variable_trinomial(rng: Random) -> Draw:
    p, q = signed(rng, 2, 1, 7)
    answer = f"(x + {p}y)(x + {q}y)"
    steps = [find_pair(p, q), f"Use them as the coefficients of y: {answer}"]
    return Draw(answer, steps, e=f"x^2 + {p + q}xy + {p * q}y^2")


@family(
    ["Adding integers", "Multiplying integers", "Factoring simple trinomials"],
    "A rectangle has area {area} and width {width}. Factor the area to find an expression for its length.",
    "The area of a rectangular rug is {area}, and one side is {width}. What expression gives the other side?",
)
def side_from_area(rng: Random) -> Draw:
    p, q = sorted(pick(rng, 2, 1, 9))
    steps = [
        find_pair(p, q),
        f"Factor the area: {trinomial(p, q)} = (x + {p})(x + {q})",
        f"The other factor is the missing side: x + {q}",
    ]
    return Draw(f"x + {q}", steps, area=trinomial(p, q), width=f"x + {p}")


@family(["Pulling out common factors", "Factoring simple trinomials", "Factoring harder trinomials"], *FACTOR)
def factor_prime_leading(rng: Random) -> Draw:
    b, d = signed(rng, 2, 1, 6)
    return _split_middle(rng.choice((2, 3, 5)), b, 1, d)


@family(
    ["Expanding polynomial products", "Pulling out common factors", "Factoring harder trinomials"],
    "One factor of {product} is {factor}. Find the other factor.",
    "The trinomial {product} is {factor} times another binomial. What is that binomial?",
)
def other_binomial_factor(rng: Random) -> Draw:
    (a, c), (b, d) = pick(rng, 2, 2, 5), signed(rng, 2, 1, 5)
    product = poly(a * c, a * d + b * c, b * d)
    require_coprime(a, b)
    require_coprime(c, d)
    require(a * d + b * c)
    steps = [
        f"Divide the leading terms: {a * c}x^2/({a}x) = {c}x",
        f"Divide the constants: {b * d} ÷ {b} = {d}",
        f"Check by multiplying: ({a}x + {b})({c}x + {d}) = {product}",
        f"Write the other factor: {c}x + {d}",
    ]
    return Draw(poly(c, d), steps, product=product, factor=poly(a, b))


@family(
    ["Pulling out common factors", "Factoring harder trinomials"],
    "Factor {e} by the ac method.",
    "Factor {e} by splitting the middle term.",
)
def factor_composite_leading(rng: Random) -> Draw:
    (a, c), (b, d) = pick(rng, 2, 2, 4), signed(rng, 2, 1, 5)
    return _split_middle(a, b, c, d)


@family(["Multiplying powers", "Squares and conjugates", "Factoring squares and cubes"], *FACTOR)
def factor_difference_of_squares(rng: Random) -> Draw:
    a, b = pick(rng, 2, 2, 10)
    require_coprime(a, b)
    answer = f"({a}x - {b})({a}x + {b})"
    return Draw(
        answer,
        [f"Write both terms as squares: ({a}x)^2 - {b}^2", f"Factor into conjugates: {answer}"],
        e=poly(a * a, 0, -b * b),
    )


@family(["Squares and conjugates", "Factoring squares and cubes"], *FACTOR)
def factor_perfect_square(rng: Random) -> Draw:
    a, (b,) = rng.randint(2, 5), signed(rng, 1, 1, 7)
    require_coprime(a, b)
    steps = [
        f"Recognize the pattern of a squared binomial: {square_pattern(a, b)}",
        f"Write it as a square: ({a}x + {b})^2",
    ]
    return Draw(f"({a}x + {b})^2", steps, e=poly(a * a, 2 * a * b, b * b))


@family(["Multiplying powers", "Factoring squares and cubes"], *FACTOR)
def factor_cubes(rng: Random) -> Draw:
    a, (b,) = rng.choice((1, 1, 2)), signed(rng, 1, 1, 5)
    require_coprime(a, b)
    answer = f"({a}x + {b})({poly(a * a, -a * b, b * b)})"
    steps = [
        f"Write both terms as cubes: {'x' if a == 1 else f'({a}x)'}^3 + {b}^3",
        f"Use the pattern for a {'sum' if b > 0 else 'difference'} of cubes: {answer}",
    ]
    return Draw(answer, steps, e=poly(a**3, 0, 0, b**3))


@family(["Pulling out common factors", "Factoring simple trinomials", "Factoring completely"], *COMPLETELY)
def common_factor_then_trinomial(rng: Random) -> Draw:
    k, (p, q) = rng.randint(2, 5), signed(rng, 2, 1, 6)
    answer = f"{k}(x + {p})(x + {q})"
    steps = [f"Take out the common factor: {k}({trinomial(p, q)})", find_pair(p, q), f"Factor the trinomial: {answer}"]
    return Draw(answer, steps, e=poly(k, k * (p + q), k * p * q))


@family(["Pulling out common factors", "Factoring squares and cubes", "Factoring completely"], *COMPLETELY)
def common_factor_then_squares(rng: Random) -> Draw:
    k, b = rng.randint(2, 6), rng.randint(2, 7)
    answer = f"{k}x(x - {b})(x + {b})"
    steps = [f"Take out the common factor: {k}x(x^2 - {b * b})", f"Factor the difference of squares: {answer}"]
    return Draw(answer, steps, e=poly(k, 0, -k * b * b, 0))


@family(["Pulling out common factors", "Factoring squares and cubes", "Factoring completely"], *COMPLETELY)
def grouping_then_squares(rng: Random) -> Draw:
    a, b = signed(rng, 1, 2, 6)[0], rng.randint(2, 5)
    require(abs(a) != b)
    answer = f"(x + {a})(x - {b})(x + {b})"
    steps = [
        f"Factor each pair of terms: x^2(x + {a}) - {b * b}(x + {a})",
        f"Take out the shared binomial: (x + {a})(x^2 - {b * b})",
        f"Factor the difference of squares: {answer}",
    ]
    return Draw(answer, steps, e=poly(1, a, -b * b, -a * b * b))


@family(["Factoring simple trinomials", "Solving by factoring"], *SOLVE_ALL)
def solve_monic_quadratic(rng: Random) -> Draw:
    r, s = sorted(signed(rng, 2))
    return with_solutions((r, s), factor_and_solve(r, s), e=f"{trinomial(-r, -s)} = 0")


@family(["Collecting terms to solve", "Solving by factoring"], *SOLVE_ALL)
def zero_product(rng: Random) -> Draw:
    a, (b, r) = rng.randint(2, 5), signed(rng, 2)
    require_coprime(a, b)
    steps = [
        f"Set each factor equal to zero: x - {r} = 0 or {a}x + {b} = 0",
        f"Solve each equation: x = {r} or x = {Fraction(-b, a)}",
    ]
    return with_solutions((r, Fraction(-b, a)), steps, e=f"(x - {r})({a}x + {b}) = 0")


@family(["Collecting terms to solve", "Pulling out common factors", "Solving by factoring"], *SOLVE_ALL)
def solve_by_common_factor(rng: Random) -> Draw:
    a, (r,) = rng.randint(2, 6), signed(rng, 1, 2)
    steps = [
        f"{remove(a * r, 'x')}: {poly(a, -a * r, 0)} = 0",
        f"Take out the common factor: {a}x(x - {r}) = 0",
        f"Set each factor equal to zero: x = 0 or x = {r}",
    ]
    return with_solutions((0, r), steps, e=f"{a}x^2 = {a * r}x")
