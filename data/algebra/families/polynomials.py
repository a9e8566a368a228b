"""Polynomials and the rules of exponents."""

from fractions import Fraction
from random import Random

from data.problem_families import family, require

from .common import (
    AS_FRACTION,
    EXPAND,
    SIMPLIFY,
    Draw,
    decimal,
    pick,
    poly,
    require_coprime,
    signed,
    square_pattern,
    wrap,
)

DIVIDE = ("Divide: {e}.", "Find the quotient {e}.", "Write {e} as a polynomial.")


@family(
    ["Algebraic expressions", "Adding integers", "Adding polynomials"], "Add and simplify: {e}.", "Find the sum {e}."
)
def polynomial_sum(rng: Random) -> Draw:
    (a, d), (b, c, e, f) = pick(rng, 2, 1, 7), signed(rng, 4)
    answer = poly(a + d, b + e, c + f)
    steps = [f"Put like terms together: {a}x^2 + {d}x^2 + {b}x + {e}x + {c} + {f}", f"Combine them: {answer}"]
    return Draw(answer, steps, e=f"({poly(a, b, c)}) + ({poly(d, e, f)})")


@family(
    ["Adding integers", "Distributive and regrouping laws", "Adding polynomials"],
    "Subtract and simplify: {e}.",
    "Find the difference {e}.",
)
def polynomial_difference(rng: Random) -> Draw:
    (a, d), (b, c, e, f) = pick(rng, 2, 1, 7), signed(rng, 4)
    answer = poly(a - d, b - e, c - f)
    steps = [
        f"Change the sign of every subtracted term: {poly(a, b, c)} + {poly(-d, -e, -f)}",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"({poly(a, b, c)}) - ({poly(d, e, f)})")


@family(
    ["Algebraic expressions", "Adding polynomials"],
    "A triangle has sides of length {p}, {q} and {r}. Write its perimeter as a simplified polynomial.",
    "The three legs of a trip are {p}, {q} and {r} miles long. "
    "Write the total number of miles as a simplified polynomial.",
)
def polynomial_total(rng: Random) -> Draw:
    a, b, c, d = pick(rng, 4)
    p, q, r = poly(1, a, 0), poly(1, 0, b), poly(c, d)
    answer = poly(2, a + c, b + d)
    return Draw(
        answer, [f"Add the three lengths: ({p}) + ({q}) + ({r})", f"Combine like terms: {answer}"], p=p, q=q, r=r
    )


@family(["Multiplying integers", "Multiplying powers"], *SIMPLIFY)
def monomial_product(rng: Random) -> Draw:
    (a, b), (m, n) = signed(rng, 2, 2), pick(rng, 2, 2, 7)
    answer = f"{a * b}x^{m + n}"
    steps = [f"Multiply the coefficients and add the exponents: ({a} * {b})x^({m} + {n})", f"Simplify: {answer}"]
    return Draw(answer, steps, e=f"({a}x^{m})({b}x^{n})")


@family(["Multiplying integers", "Multiplying powers"], *SIMPLIFY)
def power_of_monomial(rng: Random) -> Draw:
    (a,), (m, n), k = signed(rng, 1, 2, 5), pick(rng, 2, 2, 6), rng.randint(2, 3)
    answer = f"{a**k}x^{m * k}y^{n * k}"
    steps = [
        f"Raise each factor to the power: {wrap(a)}^{k}(x^{m})^{k}(y^{n})^{k}",
        f"Evaluate the number and multiply the exponents: {answer}",
    ]
    return Draw(answer, steps, e=f"({a}x^{m}y^{n})^{k}")


@family(["Multiplying powers"], "Write {e} as a single power of x.", "Simplify {e} to one power of x.")
def power_then_product(rng: Random) -> Draw:
    m, k, n = pick(rng, 3, 2, 7)
    steps = [
        f"For a power of a power, multiply the exponents: x^{m * k} * x^{n}",
        f"For a product, add the exponents: x^{m * k + n}",
    ]
    return Draw(f"x^{m * k + n}", steps, e=f"(x^{m})^{k} * x^{n}")


@family(["Distributive and regrouping laws", "Multiplying powers", "Expanding polynomial products"], *EXPAND)
def monomial_times_trinomial(rng: Random) -> Draw:
    k, a, (b, c) = rng.randint(2, 6), rng.randint(1, 4), signed(rng, 2, 2)
    answer = poly(k * a, k * b, k * c, 0)
    steps = [f"Multiply each term by {k}x: {k}x({a}x^2) + {k}x({b}x) + {k}x({c})", f"Work out each product: {answer}"]
    return Draw(answer, steps, e=f"{k}x({poly(a, b, c)})")


@family(["Distributive and regrouping laws", "Adding polynomials", "Expanding polynomial products"], *EXPAND)
def binomial_product(rng: Random) -> Draw:
    (a, c), (b, d) = pick(rng, 2, 1, 4), signed(rng, 2, 1, 7)
    answer = poly(a * c, a * d + b * c, b * d)
    steps = [
        f"Multiply each term by each term: {a * c}x^2 + {a * d}x + {b * c}x + {b * d}",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"({a}x + {b})({c}x + {d})")


@family(["Multiplying powers", "Adding polynomials", "Expanding polynomial products"], *EXPAND)
def binomial_times_trinomial(rng: Random) -> Draw:
    k, b, c = signed(rng, 3, 1, 5)
    second, answer = poly(1, b, c), poly(1, b + k, c + k * b, k * c)
    steps = [
        f"Multiply the trinomial by each term of the binomial: x({second}) + {k}({second})",
        f"Distribute: {poly(1, b, c, 0)} + {poly(k, k * b, k * c)}",
        f"Combine like terms: {answer}",
    ]
    return Draw(answer, steps, e=f"(x + {k})({second})")


@family(["Multiplying powers", "Expanding polynomial products", "Squares and conjugates"], *EXPAND)
def binomial_square(rng: Random) -> Draw:
    a, (b,) = rng.randint(2, 5), signed(rng, 1, 1, 7)
    answer = poly(a * a, 2 * a * b, b * b)
    steps = [f"Use the pattern for the square of a binomial: {square_pattern(a, b)}", f"Simplify each term: {answer}"]
    return Draw(answer, steps, e=f"({a}x + {b})^2")


@family(["Multiplying powers", "Squares and conjugates"], *EXPAND)
def conjugate_product(rng: Random) -> Draw:
    a, b = pick(rng, 2)
    answer = poly(a * a, 0, -b * b)
    steps = [f"A product of conjugates is a difference of squares: ({a}x)^2 - {b}^2", f"Work out the squares: {answer}"]
    return Draw(answer, steps, e=f"({a}x - {b})({a}x + {b})")


@family(
    ["Multiplying integers", "Squares and conjugates"],
    "Use a product of conjugates to find {e}.",
    "Work out {e} by writing it as a difference of two squares.",
)
def conjugate_arithmetic(rng: Random) -> Draw:
    a, b = 10 * rng.randint(2, 9), rng.randint(1, 4)
    steps = [
        f"Write both factors around {a}: ({a} - {b})({a} + {b})",
        f"Use the pattern for conjugates: {a}^2 - {b}^2",
        f"Subtract the squares: {a * a} - {b * b} = {a * a - b * b}",
    ]
    return Draw(a * a - b * b, steps, e=f"{a - b} * {a + b}")


@family(["Multiplying and reducing fractions", "Dividing powers"], *SIMPLIFY)
def monomial_quotient(rng: Random) -> Draw:
    (a, b), (m, n, j, k) = pick(rng, 2), pick(rng, 4, 2, 6)
    answer = f"{a}x^{m}y^{n}"
    steps = [
        f"Divide the coefficients and subtract the exponents: {a}x^({m + j} - {j})y^({n + k} - {k})",
        f"Simplify the exponents: {answer}",
    ]
    return Draw(answer, steps, e=f"({a * b}x^{m + j}y^{n + k})/({b}x^{j}y^{k})")


@family(
    ["Multiplying powers", "Dividing powers"], "Write {e} as a single power of x.", "Simplify {e} to one power of x."
)
def power_then_quotient(rng: Random) -> Draw:
    m, k, n = pick(rng, 3, 2, 7)
    require(m * k - n > 1)
    steps = [
        f"For a power of a power, multiply the exponents: x^{m * k}/x^{n}",
        f"For a quotient, subtract the exponents: x^{m * k - n}",
    ]
    return Draw(f"x^{m * k - n}", steps, e=f"(x^{m})^{k}/x^{n}")


@family(["Multiplying and reducing fractions", "Multiplying powers", "Dividing powers"], *SIMPLIFY)
def power_of_quotient(rng: Random) -> Draw:
    (a, b), m, k = pick(rng, 2, 2, 5), rng.randint(2, 5), rng.randint(2, 3)
    require_coprime(a, b)
    answer = f"{a**k}x^{m * k}/{b**k}"
    steps = [f"Raise the top and the bottom to the power: ({a}x^{m})^{k}/{b}^{k}", f"Work out each power: {answer}"]
    return Draw(answer, steps, e=f"({a}x^{m}/{b})^{k}")


@family(["Dividing powers", "Polynomial division"], *DIVIDE)
def divide_by_monomial(rng: Random) -> Draw:
    k, a, (b, c) = rng.randint(2, 6), rng.randint(1, 5), signed(rng, 2, 1, 7)
    steps = [
        f"Divide each term separately: {k * a}x^3/({k}x) + {k * b}x^2/({k}x) + {k * c}x/({k}x)",
        f"Simplify each quotient: {poly(a, b, c)}",
    ]
    return Draw(poly(a, b, c), steps, e=f"({poly(k * a, k * b, k * c, 0)})/({k}x)")


def _long_division(a: int, b: int, k: int, remainder: int) -> tuple[str, list[str]]:
    """The polynomial (ax + b)(x + k) + remainder, and the steps that divide it by x + k."""
    dividend, rest = poly(a, a * k + b, b * k + remainder), poly(b, b * k + remainder)
    return dividend, [
        f"The quotient starts with {a}x, so subtract that times the divisor: "
        f"{dividend} - ({poly(a, a * k, 0)}) = {rest}",
        f"Its next term is {b}, so subtract that times the divisor: {rest} - ({poly(b, b * k)}) = {remainder}",
    ]


@family(["Adding polynomials", "Expanding polynomial products", "Polynomial division"], *DIVIDE)
def divide_by_binomial(rng: Random) -> Draw:
    a, (b, k) = rng.randint(1, 3), signed(rng, 2, 1, 7)
    dividend, steps = _long_division(a, b, k, 0)
    return Draw(
        poly(a, b), [*steps, f"Nothing remains, so the quotient is exact: {poly(a, b)}"], e=f"({dividend}) ÷ (x + {k})"
    )


@family(
    ["Adding polynomials", "Expanding polynomial products", "Polynomial division"],
    "Find the remainder when {dividend} is divided by {divisor}.",
    "Divide {dividend} by {divisor}. What is the remainder?",
)
def division_remainder(rng: Random) -> Draw:
    b, k, remainder = signed(rng, 3, 1, 7)
    dividend, steps = _long_division(1, b, k, remainder)
    return Draw(remainder, steps, dividend=dividend, divisor=f"x + {k}")


@family(["Multiplying and reducing fractions", "Negative exponents and powers of ten"], *AS_FRACTION)
def negative_power(rng: Random) -> Draw:
    k, base, n = rng.randint(2, 12), rng.randint(2, 6), rng.randint(2, 3)
    value = Fraction(k, base**n)
    require(value.denominator > 1)
    steps = [
        f"A negative exponent means a reciprocal: {k} * 1/{base}^{n}",
        f"Evaluate the power and multiply: {k}/{base**n} = {value}",
    ]
    return Draw(value, steps, e=f"{k} * {base}^(-{n})")


@family(
    ["Adding integers", "Multiplying powers", "Negative exponents and powers of ten"],
    "Simplify {e}, using only positive exponents.",
    "Write {e} in simplest form without negative exponents.",
)
def negative_exponent_product(rng: Random) -> Draw:
    (a, b), (m, n) = pick(rng, 2, 2, 7), sorted(pick(rng, 2))
    answer = f"{a * b}/x^{n - m}"
    steps = [
        f"Multiply the coefficients and add the exponents: {a * b}x^({m - n})",
        f"Move the negative power to the denominator: {answer}",
    ]
    return Draw(answer, steps, e=f"({a}x^{m})({b}x^(-{n}))")


@family(
    ["Decimal arithmetic", "Negative exponents and powers of ten"],
    "Write {e} in scientific notation.",
    "Convert {e} to scientific notation.",
)
def scientific_notation(rng: Random) -> Draw:
    digits, n = rng.randint(11, 99), rng.randint(2, 6)
    require(digits % 10)
    answer = f"{decimal(digits, 10)} × 10^(-{n})"
    e = decimal(digits, 10 ** (n + 1))
    steps = [
        f"Move the decimal point {n} places to the right: {e} = {decimal(digits, 10)}/10^{n}",
        f"Write the division as a negative power: {answer}",
    ]
    return Draw(answer, steps, e=e)


@family(
    ["Decimal arithmetic", "Multiplying powers", "Negative exponents and powers of ten"],
    "Multiply {e}, and give the result in scientific notation.",
    "What is {e} in scientific notation?",
)
def scientific_product(rng: Random) -> Draw:
    a, b, (n, m) = rng.randint(11, 45), rng.randint(2, 4), sorted(pick(rng, 2))
    require(a % 10 and a * b < 100 and m - n > 1)
    answer = f"{decimal(a * b, 10)} × 10^{m - n}"
    steps = [
        f"Multiply the front numbers and add the exponents: ({decimal(a, 10)} * {b}) × 10^({m} - {n})",
        f"Simplify: {answer}",
    ]
    return Draw(answer, steps, e=f"({decimal(a, 10)} × 10^{m})({b} × 10^(-{n}))")
