"""Quadratic equations, their applications and their graphs."""

from fractions import Fraction
from random import Random

from data.problem_families import family, require

from .common import (
    SOLVE_ALL,
    SQUARE_FREE,
    Draw,
    consecutive_kind,
    factor_and_solve,
    isolate,
    plug,
    poly,
    remove,
    require_coprime,
    signed,
    trinomial,
    with_point,
    with_solutions,
    wrap,
)

BY_COMPLETING = (
    "Solve {e} by completing the square. Give both solutions exactly.",
    "Complete the square to find all exact solutions of {e}.",
)
BY_FORMULA = (
    "Use the quadratic formula to find all exact solutions of {e}.",
    "Solve {e} with the quadratic formula. Give both solutions exactly.",
)


def _around(center: int, radical: str) -> str:
    """The set of the two numbers at this distance from the center."""
    return f"{{{center} - {radical}, {center} + {radical}}}" if center else f"{{-{radical}, {radical}}}"


def _unsquare(h: int, k: int) -> list[str]:
    """The steps that solve (x - h)^2 = k^2."""
    return [f"Take both square roots: x - {h} = {k} or x - {h} = {-k}", f"{remove(-h)}: x = {h + k} or x = {h - k}"]


def _complete(h: int, right: int) -> list[str]:
    """The steps that turn x^2 - 2hx = right into an equation for (x - h)^2."""
    return [
        f"Add the square of half the coefficient of x to both sides: {trinomial(-h, -h)} = {right + h * h}",
        f"Write the left side as a square: (x - {h})^2 = {right + h * h}",
    ]


def _discriminant(a: int, b: int, c: int) -> str:
    return f"{wrap(b)}^2 - 4({a})({c})"


def _formula(a: int, b: int, c: int) -> list[str]:
    value = b * b - 4 * a * c
    return [
        f"Work out the discriminant: {_discriminant(a, b, c)} = {value}",
        f"Put it into the formula: x = ({-b} ± sqrt({value}))/{2 * a}",
    ]


def _positive_root(x: int, other: int) -> list[str]:
    return [
        f"Write the equation with zero on one side: {trinomial(-x, -other)} = 0",
        *factor_and_solve(other, x),
        f"Only the positive value fits: x = {x}",
    ]


def _vertex(a: int, h: int, c: int) -> list[str]:
    """The steps that find the vertex of the parabola y = ax^2 - 2ahx + c."""
    return [
        f"The vertex lies on the axis of symmetry: x = -({-2 * a * h})/(2({a})) = {h}",
        f"Find the height there: y = {plug(poly(a, -2 * a * h, c), x=h)} = {c - a * h * h}",
    ]


@family(["Collecting terms to solve", "Evaluating square roots", "Solving by square roots"], *SOLVE_ALL)
def isolate_square(rng: Random) -> Draw:
    a, k = rng.randint(2, 5), rng.randint(2, 9)
    steps = [*isolate(a, -a * k * k, 0, "x^2"), f"Take both square roots: x = {k} or x = {-k}"]
    return with_solutions((-k, k), steps, e=f"{poly(a, 0, -a * k * k)} = 0")


@family(["Solving by adding or subtracting", "Evaluating square roots", "Solving by square roots"], *SOLVE_ALL)
def squared_binomial_equation(rng: Random) -> Draw:
    (h,), k = signed(rng, 1), rng.randint(2, 9)
    return with_solutions((h - k, h + k), _unsquare(h, k), e=f"(x - {h})^2 = {k * k}")


@family(
    ["Simplest radical form", "Solving by square roots"],
    "Solve {e}. Give both solutions in simplest radical form.",
    "Find all exact solutions of {e}, with any root simplified.",
)
def irrational_square_roots(rng: Random) -> Draw:
    a, r, (b,) = rng.randint(2, 5), rng.choice(SQUARE_FREE[:3]), signed(rng, 1)
    n = a * a * r
    steps = [
        *isolate(1, b, n + b, "x^2"),
        f"Take both square roots: x = ± sqrt({n})",
        f"Take out the perfect square: x = ± {a}sqrt({r})",
    ]
    return with_solutions(_around(0, f"{a}sqrt({r})"), steps, e=f"x^2 + {b} = {n + b}")


@family(
    ["Factoring squares and cubes", "Completing the square"],
    "What number must be added to {e} to make a perfect square trinomial?",
    "Find the constant that completes the square for {e}.",
)
def completing_constant(rng: Random) -> Draw:
    (h,) = signed(rng, 1, 3, 12)
    return Draw(
        h * h,
        [f"Halve the coefficient of x: {2 * h}/2 = {h}", f"Square the result: {wrap(h)}^2 = {h * h}"],
        e=poly(1, 2 * h, 0),
    )


@family(["Factoring squares and cubes", "Solving by square roots", "Completing the square"], *BY_COMPLETING)
def complete_square_to_solve(rng: Random) -> Draw:
    (h,), k = signed(rng, 1, 1, 6), rng.randint(2, 8)
    require(abs(h) != k)
    steps = _complete(h, k * k - h * h) + _unsquare(h, k)
    return with_solutions((h - k, h + k), steps, e=f"{poly(1, -2 * h, 0)} = {k * k - h * h}")


@family(["Simplest radical form", "Solving by square roots", "Completing the square"], *BY_COMPLETING)
def complete_square_with_radical(rng: Random) -> Draw:
    (h,), r = signed(rng, 1, 1, 5), rng.choice(SQUARE_FREE)
    c = h * h - r
    steps = [
        f"{remove(c)}: {poly(1, -2 * h, 0)} = {-c}",
        *_complete(h, -c),
        f"Take both square roots: x - {h} = ± sqrt({r})",
    ]
    return with_solutions(_around(h, f"sqrt({r})"), steps, e=f"{poly(1, -2 * h, c)} = 0")


@family(
    ["Multiplying integers", "Quadratic formula"],
    "Find the discriminant of {e}.",
    "What is the value of the discriminant for the equation {e}?",
)
def discriminant(rng: Random) -> Draw:
    a, (b, c) = rng.randint(1, 5), signed(rng, 2)
    steps = [
        f"Square the middle coefficient and subtract 4 times the product of the others: {_discriminant(a, b, c)}",
        f"Simplify: {b * b} - {4 * a * c} = {b * b - 4 * a * c}",
    ]
    return Draw(b * b - 4 * a * c, steps, e=f"{poly(a, b, c)} = 0")


@family(["Multiplying and reducing fractions", "Evaluating square roots", "Quadratic formula"], *BY_FORMULA)
def formula_with_rational_roots(rng: Random) -> Draw:
    a, (p, r) = rng.randint(2, 3), signed(rng, 2, 1, 5)
    require_coprime(a, p)
    b, c, gap = -p - a * r, p * r, abs(p - a * r)
    steps = [*_formula(a, b, c), f"Take the root and use each sign: x = {-b - gap}/{2 * a} or x = {-b + gap}/{2 * a}"]
    return with_solutions((Fraction(p, a), r), steps, e=f"{poly(a, b, c)} = 0")


@family(["Multiplying integers", "Simplest radical form", "Quadratic formula"], *BY_FORMULA)
def formula_with_irrational_roots(rng: Random) -> Draw:
    (h,), r = signed(rng, 1, 1, 4), rng.choice(SQUARE_FREE)
    steps = [
        *_formula(1, -2 * h, h * h - r),
        f"Simplify the root: x = ({2 * h} ± 2sqrt({r}))/2",
        f"Divide each term by 2: x = {h} ± sqrt({r})",
    ]
    return with_solutions(_around(h, f"sqrt({r})"), steps, e=f"{poly(1, -2 * h, h * h - r)} = 0")


@family(
    ["Number word problems", "Solving by factoring", "Quadratic word problems"],
    "The product of two consecutive positive {kind} is {product}. Find the smaller one.",
    "Two consecutive positive {kind} multiply to {product}. What is the smaller of them?",
)
def consecutive_product(rng: Random) -> Draw:
    x, gap = rng.randint(5, 15), rng.randint(1, 2)
    steps = [f"Let x be the smaller number: x(x + {gap}) = {x * (x + gap)}", *_positive_root(x, -x - gap)]
    return Draw(x, steps, kind=consecutive_kind(x, gap), product=x * (x + gap))


@family(
    ["Geometry word problems", "Solving by factoring", "Quadratic word problems"],
    "A rectangular patio is {more} meters longer than it is wide and has an area of {area} square meters. "
    "Find its width in meters.",
    "The length of a rectangle is {more} cm more than its width, and its area is {area} square cm. "
    "How many cm wide is it?",
)
def width_from_area(rng: Random) -> Draw:
    x, more = rng.randint(3, 12), rng.randint(3, 8)
    steps = [
        f"Let x be the width and multiply it by the length: x(x + {more}) = {x * (x + more)}",
        *_positive_root(x, -x - more),
    ]
    return Draw(x, steps, more=more, area=x * (x + more))


@family(
    ["Pulling out common factors", "Solving by factoring", "Quadratic word problems"],
    "A ball is thrown upward from a roof. Its height in feet after x seconds is {e}. "
    "After how many seconds does it hit the ground?",
    "A flare fired from a cliff is {e} feet above the sea after x seconds. "
    "How many seconds pass before it reaches the sea?",
)
def time_to_land(rng: Random) -> Draw:
    k, x = rng.randint(1, 3), rng.randint(3, 7)
    require(x > k)
    e = poly(-16, 16 * (x - k), 16 * x * k)
    steps = [
        f"The height is zero on landing: {e} = 0",
        f"Divide every term by -16: {trinomial(k, -x)} = 0",
        *_positive_root(x, -k),
    ]
    return Draw(x, steps, e=e)


@family(
    ["Multiplying integers", "Points in the plane", "Parabolas"],
    "Find the vertex of the parabola {e}.",
    "What are the coordinates of the vertex of the graph of {e}?",
)
def parabola_vertex(rng: Random) -> Draw:
    a, (h,), (c,) = rng.choice((1, 1, 2)), signed(rng, 1, 1, 4), signed(rng, 1)
    return with_point(h, c - a * h * h, _vertex(a, h, c), e=f"y = {poly(a, -2 * a * h, c)}")


@family(
    ["Factoring simple trinomials", "Solving by factoring", "Parabolas"],
    "At which values of x does the parabola {e} cross the x-axis?",
    "Find the x-coordinates of both x-intercepts of the graph of {e}.",
)
def parabola_intercepts(rng: Random) -> Draw:
    r, s = sorted(signed(rng, 2, 1, 8))
    steps = [f"On the x-axis, y is zero: {trinomial(-r, -s)} = 0", *factor_and_solve(r, s)]
    return with_solutions((r, s), steps, e=f"y = {trinomial(-r, -s)}")


@family(
    ["Algebraic expressions", "Multiplying integers", "Parabolas"],
    "A toy rocket's height in meters after x seconds is {e}. What is its greatest height in meters?",
    "A ball is hit upward, and its height in meters after x seconds is {e}. Find its maximum height in meters.",
)
def parabola_maximum(rng: Random) -> Draw:
    h, c = rng.randint(2, 6), rng.randint(1, 15)
    return Draw(c + 5 * h * h, _vertex(-5, h, c), e=f"y = {poly(-5, 10 * h, c)}")
