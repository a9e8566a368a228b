"""Algebraic fractions, their equations, proportions and variation."""

from fractions import Fraction
from math import lcm
from random import Random

from data.problem_families import family, require

from .common import (
    AS_FRACTION,
    SIMPLIFY,
    SOLVE,
    SOLVE_ALL,
    Draw,
    collect,
    combine_and_solve,
    divide,
    factor_and_solve,
    pick,
    poly,
    proper_fraction,
    remove,
    require_coprime,
    signed,
    trinomial,
    with_solutions,
)

AS_ONE_FRACTION = ("Write {e} as a single simplified fraction.", "Combine {e} into one fraction in simplest form.")


def _cross_multiply(a: int, b: int, c: int) -> list[str]:
    """The steps that solve x/a = b/c."""
    return [f"Cross-multiply: {c}x = {a} * {b} = {a * b}", *divide(c, a * b)]


@family(["Factoring simple trinomials", "Factoring squares and cubes", "Reducing algebraic fractions"], *SIMPLIFY)
def reduce_quadratic_fraction(rng: Random) -> Draw:
    p, q = signed(rng, 2, 1, 7)
    answer = f"(x + {q})/(x - {p})"
    steps = [
        f"Factor the top and the bottom: (x + {p})(x + {q})/((x + {p})(x - {p}))",
        f"Cancel the shared factor: {answer}",
    ]
    return Draw(answer, steps, e=f"({trinomial(p, q)})/(x^2 - {p * p})")


@family(["Pulling out common factors", "Reducing algebraic fractions"], *SIMPLIFY)
def reduce_opposite_factors(rng: Random) -> Draw:
    k, p = pick(rng, 2)
    steps = [
        f"Factor the top and the bottom: {k}({p} - x)/(x(x - {p}))",
        f"Turn the top factor into its opposite: -{k}(x - {p})/(x(x - {p}))",
        f"Cancel the shared factor: -{k}/x",
    ]
    return Draw(f"-{k}/x", steps, e=f"({k * p} - {k}x)/(x^2 - {p}x)")


@family(
    ["Factoring simple trinomials", "Reducing algebraic fractions"],
    "For which values of x is {e} undefined?",
    "Find all values of x that must be excluded from {e}.",
)
def excluded_values(rng: Random) -> Draw:
    k, *others = signed(rng, 3, 1, 8)
    r, s = sorted(others)
    steps = [f"Set the denominator equal to zero: {trinomial(-r, -s)} = 0", *factor_and_solve(r, s)]
    return with_solutions((r, s), steps, e=f"(x + {k})/({trinomial(-r, -s)})")


@family(["Multiplying and reducing fractions", "Dividing powers", "Multiplying algebraic fractions"], *SIMPLIFY)
def multiply_monomial_fractions(rng: Random) -> Draw:
    (a, b, k), (n, m) = pick(rng, 3, 2, 6), sorted(pick(rng, 2, 1, 5))
    require_coprime(a, b)
    answer = f"{a * k}x^{m - n}/y"
    steps = [f"Multiply across: {a * b * k}x^{m}y/({b}x^{n}y^2)", f"Cancel the shared factors: {answer}"]
    return Draw(answer, steps, e=f"({a}x^{m}/({b}y^2)) * ({b * k}y/x^{n})")


@family(["Factoring squares and cubes", "Reducing algebraic fractions", "Multiplying algebraic fractions"], *SIMPLIFY)
def multiply_factored_fractions(rng: Random) -> Draw:
    k, (p, q) = rng.randint(2, 6), signed(rng, 2, 1, 7)
    answer = f"{k}(x - {p})"
    steps = [
        f"Factor and multiply across: {k}(x + {p})(x - {p})(x + {q})/((x + {q})(x + {p}))",
        f"Cancel the shared factors: {answer}",
        f"Distribute: {poly(k, -k * p)}",
    ]
    return Draw(poly(k, -k * p), steps, e=f"((x^2 - {p * p})/(x + {q})) * (({poly(k, k * q)})/(x + {p}))")


@family(["Factoring simple trinomials", "Reducing algebraic fractions", "Multiplying algebraic fractions"], *SIMPLIFY)
def divide_algebraic_fractions(rng: Random) -> Draw:
    k, (p, q) = rng.randint(2, 7), signed(rng, 2, 1, 6)
    answer = f"(x + {q})/{k}"
    steps = [
        f"Multiply by the reciprocal of the divisor: ({trinomial(p, q)})/({k}x) * x/(x + {p})",
        f"Factor and multiply across: x(x + {p})(x + {q})/({k}x(x + {p}))",
        f"Cancel the shared factors: {answer}",
    ]
    return Draw(answer, steps, e=f"(({trinomial(p, q)})/({k}x)) ÷ ((x + {p})/x)")


@family(["Factoring simple trinomials", "Reducing algebraic fractions", "Adding like algebraic fractions"], *SIMPLIFY)
def add_like_fractions(rng: Random) -> Draw:
    p, q = pick(rng, 2, 1, 8)
    steps = [
        f"Add the numerators: ({trinomial(p, q)})/(x + {p})",
        f"Factor the numerator: (x + {p})(x + {q})/(x + {p})",
        f"Cancel the shared factor: x + {q}",
    ]
    return Draw(f"x + {q}", steps, e=f"x^2/(x + {p}) + ({poly(p + q, p * q)})/(x + {p})")


@family(["Adding polynomials", "Adding like algebraic fractions"], *AS_ONE_FRACTION)
def subtract_like_fractions(rng: Random) -> Draw:
    (c, a), (b, d, p) = sorted(pick(rng, 2, 1, 8)), signed(rng, 3)
    require((a - c) * p != b - d)
    answer = f"({poly(a - c, b - d)})/(x + {p})"
    steps = [
        f"Subtract the whole second numerator: ({poly(a, b)} + {poly(-c, -d)})/(x + {p})",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"({poly(a, b)})/(x + {p}) - ({poly(c, d)})/(x + {p})")


@family(["Multiplying integers", "Adding fractions", "Adding like algebraic fractions"], *AS_ONE_FRACTION)
def opposite_denominators(rng: Random) -> Draw:
    a, b, p = pick(rng, 3)
    require(a * p != b)
    answer = f"({a}x - {b})/(x - {p})"
    steps = [
        f"The denominators are opposites, so change the sign of the second fraction: {a}x/(x - {p}) - {b}/(x - {p})",
        f"Combine the numerators: {answer}",
    ]
    return Draw(answer, steps, e=f"{a}x/(x - {p}) + {b}/({p} - x)")


@family(["Adding fractions", "Adding like algebraic fractions", "Adding unlike algebraic fractions"], *AS_ONE_FRACTION)
def add_over_monomials(rng: Random) -> Draw:
    (a, b), (p, q) = pick(rng, 2, 1, 7), pick(rng, 2, 2, 6)
    common = lcm(p, q)
    left, right = a * common // p, b * common // q
    for pair in ((a, p), (b, q), (left + right, common)):
        require_coprime(*pair)
    answer = f"{left + right}/({common}x)"
    steps = [
        f"Rewrite both fractions with denominator {common}x: {left}/({common}x) + {right}/({common}x)",
        f"Add the numerators: {answer}",
    ]
    return Draw(answer, steps, e=f"{a}/({p}x) + {b}/({q}x)")


@family(
    ["Distributive and regrouping laws", "Adding like algebraic fractions", "Adding unlike algebraic fractions"],
    *AS_ONE_FRACTION,
)
def add_over_binomials(rng: Random) -> Draw:
    (a, b), (p, q) = pick(rng, 2, 2, 5), signed(rng, 2, 1, 5)
    bottom = f"((x + {p})(x + {q}))"
    answer = f"({poly(a + b, a * q + b * p)})/{bottom}"
    steps = [
        f"Use the product of the denominators: ({a}(x + {q}) + {b}(x + {p}))/{bottom}",
        f"Distribute: ({a}x + {a * q} + {b}x + {b * p})/{bottom}",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"{a}/(x + {p}) + {b}/(x + {q})")


@family(["Distributive and regrouping laws", "Adding fractions", "Adding unlike algebraic fractions"], *AS_ONE_FRACTION)
def whole_minus_fraction(rng: Random) -> Draw:
    (a, b), (p,) = pick(rng, 2, 2, 7), signed(rng, 1, 1, 6)
    answer = f"({poly(a, a * p - b)})/(x + {p})"
    steps = [
        f"Write the whole number over the same denominator: {a}(x + {p})/(x + {p}) - {b}/(x + {p})",
        f"Subtract the numerators: ({a}x + {a * p} - {b})/(x + {p})",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"{a} - {b}/(x + {p})")


@family(["Multiplying and reducing fractions", "Adding fractions", "Complex fractions"], *AS_FRACTION)
def numeric_complex_fraction(rng: Random) -> Draw:
    p, q, r = (proper_fraction(rng, 6) for _ in range(3))
    top, bottom = p + q, 1 - r
    require(p.denominator != q.denominator and (top / bottom).denominator > 1 and top.denominator <= 12)
    steps = [
        f"Simplify the top: {p} + {q} = {top}",
        f"Simplify the bottom: 1 - {r} = {bottom}",
        f"Multiply the top by the reciprocal of the bottom: {top} * {1 / bottom} = {top / bottom}",
    ]
    return Draw(top / bottom, steps, e=f"({p} + {q})/(1 - {r})")


@family(["Distributive and regrouping laws", "Adding unlike algebraic fractions", "Complex fractions"], *SIMPLIFY)
def clear_small_denominators(rng: Random) -> Draw:
    (a, c), (b, d) = pick(rng, 2, 1, 5), pick(rng, 2, 1, 7)
    require_coprime(a, b, c, d)
    answer = f"({a}x + {b})/({c}x - {d})"
    steps = [f"Multiply the top and the bottom by x: x({a} + {b}/x)/(x({c} - {d}/x))", f"Distribute: {answer}"]
    return Draw(answer, steps, e=f"({a} + {b}/x)/({c} - {d}/x)")


@family(["Factoring squares and cubes", "Multiplying algebraic fractions", "Complex fractions"], *SIMPLIFY)
def fraction_over_fraction(rng: Random) -> Draw:
    (a, k), (p,) = pick(rng, 2, 2, 6), signed(rng, 1, 2, 7)
    answer = f"(x - {p})/{k}"
    steps = [
        f"Multiply the top by the reciprocal of the bottom: {a}/(x + {p}) * (x^2 - {p * p})/{a * k}",
        f"Factor and multiply across: {a}(x + {p})(x - {p})/({a * k}(x + {p}))",
        f"Cancel the shared factors: {answer}",
    ]
    return Draw(answer, steps, e=f"({a}/(x + {p}))/({a * k}/(x^2 - {p * p}))")


@family(["Clearing fractions and decimals", "Equations with algebraic fractions"], *SOLVE)
def reciprocal_equation(rng: Random) -> Draw:
    a, (q, p) = rng.randint(1, 6), sorted(pick(rng, 2, 2, 8))
    common = lcm(p, q)
    x = Fraction(a * p * q, p - q)
    require(x.denominator == 1 and x <= 36)
    steps = [f"Multiply every term by {common}x: {common // p}x + {a * common} = {common // q}x"]
    steps += [
        f"{remove(common // p, 'x')} and swap the sides: {common // q - common // p}x = {a * common}",
        *divide(common // q - common // p, a * common),
    ]
    return Draw(x, steps, e=f"1/{p} + {a}/x = 1/{q}")


@family(["Multi-step equations", "Equations with algebraic fractions"], *SOLVE)
def two_algebraic_fractions(rng: Random) -> Draw:
    (b, a), (p, q) = sorted(pick(rng, 2, 2, 7)), signed(rng, 2, 1, 6)
    x = Fraction(b * p - a * q, a - b)
    require(x.denominator == 1 and 0 < abs(x) <= 15)
    steps = [
        f"Multiply both sides by both denominators: {a}(x + {q}) = {b}(x + {p})",
        f"Distribute: {a}x + {a * q} = {b}x + {b * p}",
    ]
    return Draw(x, steps + collect(a, a * q, b, b * p), e=f"{a}/(x + {p}) = {b}/(x + {q})")


@family(["Factoring simple trinomials", "Solving by factoring", "Equations with algebraic fractions"], *SOLVE_ALL)
def fraction_equation_to_quadratic(rng: Random) -> Draw:
    r, s = sorted(signed(rng, 2, 1, 7))
    steps = [
        f"Multiply every term by x: x^2 + {r * s} = {r + s}x",
        f"{remove(r + s, 'x')}: {trinomial(-r, -s)} = 0",
        *factor_and_solve(r, s),
    ]
    return with_solutions((r, s), steps, e=f"x + {r * s}/x = {r + s}")


@family(["Solving by dividing or multiplying", "Proportions"], "Solve the proportion {e}.", "Find x if {e}.")
def solve_proportion(rng: Random) -> Draw:
    (b, c), k = pick(rng, 2), rng.randint(3, 9)
    require_coprime(b, c)
    return Draw(b * k, _cross_multiply(c * k, b, c), e=f"x/{c * k} = {b}/{c}")


@family(
    ["Solving by dividing or multiplying", "Proportions"],
    "A recipe uses {b} cups of flour for {c} servings. How many cups are needed for {a} servings?",
    "On a map, {b} cm stands for {c} km. How many cm stand for {a} km?",
)
def scale_by_proportion(rng: Random) -> Draw:
    b, c, k = rng.randint(2, 5), rng.randint(6, 15), rng.randint(2, 6)
    steps = [f"Let x be the unknown amount and equate the ratios: x/{c * k} = {b}/{c}", *_cross_multiply(c * k, b, c)]
    return Draw(b * k, steps, b=b, c=c, a=c * k)


@family(
    ["Solving by dividing or multiplying", "Geometry word problems", "Proportions"],
    "A post {b} feet tall casts a shadow of {c} feet. At the same time a tree casts a shadow of {a} feet. "
    "How many feet tall is the tree?",
    "A triangle has height {b} and base {c}. A similar triangle has base {a}. What is its height?",
)
def similar_triangles(rng: Random) -> Draw:
    (b, c), k = pick(rng, 2, 2, 5), rng.randrange(5, 13, 2)
    steps = [
        f"Let x be the height, and match the sides of the similar triangles: x/{c * k} = {2 * b}/{2 * c}",
        *_cross_multiply(c * k, 2 * b, 2 * c),
    ]
    return Draw(b * k, steps, b=2 * b, c=2 * c, a=c * k)


def _shared_job(rng: Random) -> tuple[int, int, int]:
    """The times of two workers alone, and their time together."""
    a, b = sorted(pick(rng, 2, 3, 40))
    require(a * b % (a + b) == 0)
    return a, b, a * b // (a + b)


@family(
    ["Adding fractions", "Equations with algebraic fractions", "Work and travel time problems"],
    "One pipe fills a pool in {a} hours and another in {b} hours. How many hours do they take together?",
    "One printer finishes a job in {a} minutes and another in {b} minutes. "
    "How many minutes do they need working together?",
)
def working_together(rng: Random) -> Draw:
    a, b, x = _shared_job(rng)
    common = lcm(a, b)
    steps = [
        f"Let x be the time together and add the rates: 1/{a} + 1/{b} = 1/x",
        f"Multiply every term by {common}x: {common // a}x + {common // b}x = {common}",
        *combine_and_solve(common // a + common // b, 0, common),
    ]
    return Draw(x, steps, a=a, b=b)


@family(
    ["Adding fractions", "Equations with algebraic fractions", "Work and travel time problems"],
    "Two painters finish a house in {together} hours together. One of them alone needs {a} hours. "
    "How many hours does the other need alone?",
    "Two pumps empty a tank in {together} minutes together. The first alone takes {a} minutes. "
    "How many minutes does the second take alone?",
)
def working_alone(rng: Random) -> Draw:
    a, x, together = _shared_job(rng)
    steps = [
        f"Let x be the unknown time and add the rates: 1/{a} + 1/x = 1/{together}",
        f"Subtract the known rate: 1/x = 1/{together} - 1/{a} = 1/{x}",
        f"Take reciprocals: x = {x}",
    ]
    return Draw(x, steps, together=together, a=a)


@family(
    ["Distance and speed problems", "Equations with algebraic fractions", "Work and travel time problems"],
    "A cyclist rides {far} miles in the time a runner covers {near} miles. "
    "The cyclist is {more} miles per hour faster. Find the runner's speed in miles per hour.",
    "A motorboat goes {far} km in the time a canoe goes {near} km, and is {more} km per hour faster. "
    "What is the canoe's speed in km per hour?",
)
def equal_travel_times(rng: Random) -> Draw:
    x, more, time = rng.randint(4, 8), rng.randint(5, 10), rng.randint(2, 3)
    far, near = (x + more) * time, x * time
    steps = [
        f"Let x be the slower speed and equate the times: {far}/(x + {more}) = {near}/x",
        f"Multiply by both denominators: {far}x = {near}x + {near * more}",
        *collect(far, 0, near, near * more),
    ]
    return Draw(x, steps, far=far, near=near, more=more)


@family(
    ["Solving by dividing or multiplying", "Direct and inverse proportion"],
    "Suppose y varies directly with x, and y = {y} when x = {x}. Find y when x = {new}.",
    "The quantity y is directly proportional to x. If y is {y} when x is {x}, what is y when x is {new}?",
)
def direct_variation(rng: Random) -> Draw:
    k, x, new = pick(rng, 3, 2, 12)
    steps = [
        f"Find the constant ratio: k = {k * x}/{x} = {k}",
        f"Multiply it by the new x: y = {k} * {new} = {k * new}",
    ]
    return Draw(k * new, steps, y=k * x, x=x, new=new)


@family(
    ["Solving by dividing or multiplying", "Direct and inverse proportion"],
    "The time for a job varies inversely with the number of workers. It takes {y} days with {x} workers. "
    "How many days does it take with {new} workers?",
    "The volume of a gas varies inversely with its pressure. It is {y} liters at {x} atmospheres. "
    "How many liters is it at {new} atmospheres?",
)
def inverse_variation(rng: Random) -> Draw:
    y, x, new = pick(rng, 3, 2, 15)
    require(x * y % new == 0)
    steps = [
        f"Find the constant product: k = {y} * {x} = {x * y}",
        f"Divide it by the new value: {x * y}/{new} = {x * y // new}",
    ]
    return Draw(x * y // new, steps, y=y, x=x, new=new)


@family(
    ["Algebraic expressions", "Solving by dividing or multiplying", "Direct and inverse proportion"],
    "Suppose y varies directly with the square of x, and y = {y} when x = {x}. "
    "Write the equation that gives y in terms of x.",
    "The quantity y is proportional to the square of x, and y is {y} when x is {x}. Find the formula for y.",
)
def variation_with_square(rng: Random) -> Draw:
    k, x = rng.randint(2, 9), rng.randint(2, 5)
    steps = [
        "Write the variation with an unknown constant: y = kx^2",
        f"Substitute the given values: {x * x}k = {k * x * x}",
        *divide(x * x, k * x * x, "k"),
        f"Write the equation: y = {k}x^2",
    ]
    return Draw(f"y = {k}x^2", steps, y=k * x * x, x=x)
