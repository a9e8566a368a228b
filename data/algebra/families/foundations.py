"""Whole numbers, integers, fractions, decimals, real numbers and units."""

from collections import Counter
from fractions import Fraction
from math import gcd, lcm
from random import Random

from data.problem_families import family, require

from .common import (
    AS_FRACTION,
    COMPUTE,
    EVALUATE_AT,
    SIMPLIFY,
    Draw,
    decimal,
    pick,
    plug,
    poly,
    proper_fraction,
    signed,
    wrap,
)


def _primes(number: int) -> list[int]:
    smallest = next(divisor for divisor in range(2, number + 1) if number % divisor == 0)
    return [number] if smallest == number else [smallest, *_primes(number // smallest)]


def _as_primes(number: int) -> str:
    require(len(_primes(number)) > 1)
    return " * ".join(map(str, _primes(number)))


def _factor_both(a: int, b: int) -> str:
    return f"Write both numbers as products of primes: {a} = {_as_primes(a)} and {b} = {_as_primes(b)}"


def _add_over_common_denominator(p: Fraction, q: Fraction) -> list[str]:
    require(p.denominator != q.denominator and min(p.denominator, q.denominator, (p + q).denominator) > 1)
    common = lcm(p.denominator, q.denominator)
    require(common <= 40 and p + q > 0)
    return [
        f"Rewrite both fractions with denominator {common}: {p * common}/{common} + {q * common}/{common}",
        f"Combine the numerators: {(p + q) * common}/{common} = {p + q}",
    ]


@family(
    ["Factors and multiples"],
    "Find the least common multiple of {a} and {b}.",
    "What is the smallest positive number that is a multiple of both {a} and {b}?",
)
def least_common_multiple(rng: Random) -> Draw:
    a, b = sorted(pick(rng, 2, 6, 30))
    require(gcd(a, b) > 1 and lcm(a, b) <= 120)
    steps = [
        _factor_both(a, b),
        f"Use each prime the most times it occurs in one number: {_as_primes(lcm(a, b))} = {lcm(a, b)}",
    ]
    return Draw(lcm(a, b), steps, a=a, b=b)


@family(
    ["Factors and multiples"],
    "Find the prime factorization of {n}, using exponents for repeated primes.",
    "Write {n} as a product of primes, using exponents.",
)
def prime_factorization(rng: Random) -> Draw:
    n = rng.randint(24, 200)
    primes = _primes(n)
    require(2 <= len(set(primes)) < len(primes) and max(primes) <= 11)
    answer = " * ".join(f"{prime}^{count}" for prime, count in Counter(primes).items())
    steps = [
        f"Divide out the smallest prime: {n} = {primes[0]} * {n // primes[0]}",
        f"Keep dividing until every factor is prime: {n} = {_as_primes(n)}",
        f"Write repeated primes with exponents: {answer}",
    ]
    return Draw(answer, steps, n=n)


@family(
    ["Factors and multiples"],
    "A florist uses all of {a} roses and {b} tulips to make identical bouquets. "
    "What is the greatest number of bouquets possible?",
    "A teacher shares {a} pencils and {b} erasers among identical kits with none left over. "
    "What is the greatest number of kits possible?",
)
def identical_groups(rng: Random) -> Draw:
    a, b = pick(rng, 2, 12, 72)
    shared = gcd(a, b)
    require(shared > 1)
    return Draw(
        shared, [_factor_both(a, b), f"Multiply the primes they share: {_as_primes(shared)} = {shared}"], a=a, b=b
    )


@family(["Algebraic expressions"], *COMPUTE)
def order_of_operations(rng: Random) -> Draw:
    a, b, c, d = rng.randint(5, 20), *pick(rng, 3)
    require(2 <= c - d <= 5)
    power = (c - d) ** 2
    steps = [
        f"Work inside the parentheses: {a} + {b} * {c - d}^2",
        f"Evaluate the power: {a} + {b} * {power}",
        f"Multiply, then add: {a} + {b * power} = {a + b * power}",
    ]
    return Draw(a + b * power, steps, e=f"{a} + {b}({c} - {d})^2")


@family(["Algebraic expressions"], *EVALUATE_AT)
def evaluate_two_variables(rng: Random) -> Draw:
    (a, b, c), (x, y) = pick(rng, 3), pick(rng, 2)
    e, value = f"{a}x + {b}y - {c}", a * x + b * y - c
    steps = [
        f"Substitute the values: {plug(e, x=x, y=y)}",
        f"Multiply: {a * x} + {b * y} - {c}",
        f"Add and subtract: {value}",
    ]
    return Draw(value, steps, e=e, given=f"x = {x} and y = {y}")


@family(["Algebraic expressions"], "Combine like terms in {e}.", *SIMPLIFY[:2])
def combine_like_terms(rng: Random) -> Draw:
    a, b, c, d = pick(rng, 4, 2, 12)
    require(b > d)
    answer = poly(a + c, b - d)
    steps = [f"Put like terms together: {a}x + {c}x + {b} - {d}", f"Combine them: {answer}"]
    return Draw(answer, steps, e=f"{a}x + {b} + {c}x - {d}")


@family(["Adding integers"], *COMPUTE)
def integer_chain(rng: Random) -> Draw:
    a, b = signed(rng, 2, 3, 25)
    c = rng.randint(2, 20)
    require(min(a, b) < 0)
    steps = [
        f"Change the subtraction to adding the opposite: {a} + {wrap(b)} + {c}",
        f"Add from left to right: {a + b} + {c} = {a + b + c}",
    ]
    return Draw(a + b + c, steps, e=f"{a} + {wrap(b)} - (-{c})")


@family(["Adding integers"], *COMPUTE)
def absolute_values(rng: Random) -> Draw:
    a, b, c = pick(rng, 3, 2, 20)
    require(a < b)
    steps = [
        f"Subtract inside the bars: |{a - b}| - |-{c}|",
        f"Take the absolute values and subtract: {b - a} - {c} = {b - a - c}",
    ]
    return Draw(b - a - c, steps, e=f"|{a} - {b}| - |-{c}|")


@family(
    ["Adding integers"],
    "At dawn it was {start} degrees. The temperature rose {up} degrees and then fell {down} degrees. "
    "What was it then, in degrees?",
    "A team has {start} points in a quiz. It wins {up} points and then loses {down} points. What is its score now?",
)
def rise_and_fall(rng: Random) -> Draw:
    low, up, down = pick(rng, 3, 3, 20)
    end = up - low - down
    steps = [f"Add the increase: {-low} + {up} = {up - low}", f"Subtract the decrease: {up - low} - {down} = {end}"]
    return Draw(end, steps, start=-low, up=up, down=down)


@family(["Multiplying integers"], *COMPUTE)
def signed_product_and_quotient(rng: Random) -> Draw:
    a, b, c = signed(rng, 3, 2, 12)
    require(a * b % c == 0 and min(a, b) < 0)
    steps = [f"Multiply first, minding the signs: {a} * {b} = {a * b}", f"Then divide: {a * b} ÷ {c} = {a * b // c}"]
    return Draw(a * b // c, steps, e=f"{a} * {b} ÷ {c}")


@family(["Algebraic expressions", "Adding integers", "Multiplying integers"], *COMPUTE)
def signed_order_of_operations(rng: Random) -> Draw:
    a, b, c, d = pick(rng, 4)
    value = -a * b + c * (d - 10)
    steps = [
        f"Work inside the parentheses: {a}(-{b}) + {c}({d - 10})",
        f"Multiply: {-a * b} + ({c * (d - 10)})",
        f"Add: {value}",
    ]
    return Draw(value, steps, e=f"{a}(-{b}) + {c}({d} - 10)")


@family(["Algebraic expressions", "Adding integers", "Multiplying integers"], *EVALUATE_AT)
def evaluate_at_negative(rng: Random) -> Draw:
    a, x, (b, c) = rng.randint(1, 3), -rng.randint(2, 5), signed(rng, 2, 2)
    e, value = poly(a, b, c), a * x * x + b * x + c
    steps = [
        f"Substitute {x} for x: {plug(e, x=x)}",
        f"Square, then multiply: {a * x * x} + {b * x} + {c}",
        f"Combine: {value}",
    ]
    return Draw(value, steps, e=e, given=f"x = {x}")


@family(
    ["Factors and multiples", "Multiplying and reducing fractions"],
    "Reduce {e} to lowest terms.",
    "Write the fraction {e} in simplest form.",
)
def reduce_fraction(rng: Random) -> Draw:
    value, k = proper_fraction(rng), rng.randint(4, 12)
    top, bottom = value.as_integer_ratio()
    steps = [
        f"Show the greatest common factor: {top * k}/{bottom * k} = ({top} * {k})/({bottom} * {k})",
        f"Cancel it: {value}",
    ]
    return Draw(value, steps, e=f"{top * k}/{bottom * k}")


@family(["Multiplying integers", "Multiplying and reducing fractions"], *AS_FRACTION)
def multiply_fractions(rng: Random) -> Draw:
    p, q = proper_fraction(rng, 10), proper_fraction(rng, 10)
    steps = [
        "The signs differ, so the product is negative: "
        f"-({p.numerator} * {q.numerator})/({p.denominator} * {q.denominator})",
        f"Multiply and reduce: -{p.numerator * q.numerator}/{p.denominator * q.denominator} = {-p * q}",
    ]
    require((p * q).denominator < p.denominator * q.denominator)
    return Draw(-p * q, steps, e=f"(-{p}) * ({q})")


@family(["Multiplying and reducing fractions"], *AS_FRACTION)
def divide_fractions(rng: Random) -> Draw:
    p, q = proper_fraction(rng, 10), proper_fraction(rng, 10)
    require((p / q).denominator > 1 and q.numerator > 1)
    steps = [
        f"Multiply by the reciprocal of the divisor: {p} * {1 / q}",
        f"Multiply across: {p.numerator * q.denominator}/{p.denominator * q.numerator} = {p / q}",
    ]
    return Draw(p / q, steps, e=f"({p}) ÷ ({q})")


@family(["Factors and multiples", "Adding fractions"], *AS_FRACTION)
def add_fractions(rng: Random) -> Draw:
    p, q = proper_fraction(rng, 12), proper_fraction(rng, 12)
    return Draw(p + q, _add_over_common_denominator(p, q), e=f"{p} + {q}")


@family(["Algebraic expressions", "Multiplying and reducing fractions", "Adding fractions"], *AS_FRACTION)
def fraction_order_of_operations(rng: Random) -> Draw:
    p, q, r = (proper_fraction(rng, 6) for _ in range(3))
    steps = [f"Multiply before adding: {q} * {r} = {q * r}", *_add_over_common_denominator(p, q * r)]
    return Draw(p + q * r, steps, e=f"{p} + ({q}) * ({r})")


@family(
    ["Factors and multiples", "Adding fractions"],
    "A baker has {p} of a pound of butter and uses {q} of a pound. What fraction of a pound is left?",
    "A trail is {p} of a mile long, and a hiker has walked {q} of a mile. What fraction of a mile remains?",
)
def fraction_left_over(rng: Random) -> Draw:
    p, q = proper_fraction(rng, 10), proper_fraction(rng, 8)
    return Draw(p - q, [f"Subtract to find what is left: {p} - {q}", *_add_over_common_denominator(p, -q)], p=p, q=q)


@family(["Decimal arithmetic"], *COMPUTE)
def decimal_sum(rng: Random) -> Draw:
    a, b, c = 10 * rng.randint(51, 199), rng.randint(101, 899), 10 * rng.randint(11, 49)
    require(a % 100 and b % 10 and c % 100)
    steps = [
        f"Line up the decimal points and add: {decimal(a)} + {decimal(b)} = {decimal(a + b)}",
        f"Then subtract: {decimal(a + b)} - {decimal(c)} = {decimal(a + b - c)}",
    ]
    return Draw(decimal(a + b - c), steps, e=f"{decimal(a)} + {decimal(b)} - {decimal(c)}")


@family(["Multiplying integers", "Decimal arithmetic"], *COMPUTE)
def decimal_product(rng: Random) -> Draw:
    a, b = rng.randint(11, 59), -rng.randint(2, 9)
    require(a * b % 10)
    e = f"{decimal(a, 10)} * {decimal(b, 10)}"
    steps = [
        f"Multiply without the decimal points: {a} * {b} = {a * b}",
        f"Give the product two decimal places: {e} = {decimal(a * b)}",
    ]
    return Draw(decimal(a * b), steps, e=e)


@family(
    ["Decimal arithmetic"],
    "A student buys {n} notebooks at {price} dollars each and pays with {paid} dollars. "
    "How many dollars of change are due?",
    "A tailor cuts {n} pieces, each {price} meters long, from {paid} meters of ribbon. How many meters are left?",
)
def decimal_left_over(rng: Random) -> Draw:
    n, price, paid = rng.randint(2, 6), rng.randrange(105, 400, 10), rng.choice((10, 20))
    left = 100 * paid - n * price
    require(left > 0 and n % 2)
    steps = [
        f"Multiply to find the amount used: {n} * {decimal(price)} = {decimal(n * price)}",
        f"Subtract it from {paid}: {paid} - {decimal(n * price)} = {decimal(left)}",
    ]
    return Draw(decimal(left), steps, n=n, price=decimal(price), paid=paid)


@family(
    ["Adding integers", "Real number system"],
    "Which integer is equal to {e}?",
    "The number {e} is rational. Write it as an integer.",
)
def roots_as_integer(rng: Random) -> Draw:
    a, b = pick(rng, 2, 3, 13)
    steps = [
        f"Both are roots of perfect squares: sqrt({a * a}) = {a} and sqrt({b * b}) = {b}",
        f"Keep the minus sign and add: -{a} + {b} = {b - a}",
    ]
    return Draw(b - a, steps, e=f"-sqrt({a * a}) + sqrt({b * b})")


@family(
    ["Decimal arithmetic", "Real number system"],
    "Show that {e} is rational by writing it as a fraction in lowest terms.",
    "Write the rational number {e} as a ratio of two integers in lowest terms.",
)
def decimal_as_ratio(rng: Random) -> Draw:
    n = rng.randint(11, 260)
    require(n % 10 and gcd(n, 100) >= 4)
    steps = [
        f"Two decimal places count hundredths: {decimal(n)} = {n}/100",
        f"Divide top and bottom by {gcd(n, 100)}: {Fraction(n, 100)}",
    ]
    return Draw(Fraction(n, 100), steps, e=decimal(n))


@family(
    ["Adding integers", "Decimal arithmetic", "Real number system"],
    "How far apart are {p} and {q} on the number line? Give a decimal.",
    "Find the distance between the points {p} and {q} on a number line, as a decimal.",
)
def number_line_distance(rng: Random) -> Draw:
    p, q = Fraction(-rng.randint(1, 9), rng.choice((2, 4, 5))), 10 * rng.randint(3, 45)
    left = int(100 * p)
    require(left % 100 and q % 100 and (q - left) % 100)
    steps = [
        f"Write the fraction as a decimal: {p} = {decimal(left)}",
        f"Subtract the left point from the right one: {decimal(q)} - ({decimal(left)}) = {decimal(q - left)}",
    ]
    return Draw(decimal(q - left), steps, p=p, q=decimal(q))


@family(["Algebraic expressions", "Multiplying integers", "Distributive and regrouping laws"], *SIMPLIFY)
def distribute_and_combine(rng: Random) -> Draw:
    (a, c), (b, d) = pick(rng, 2, 2, 7), signed(rng, 2)
    answer = poly(a - c, a * b - c * d)
    steps = [f"Distribute both factors: {a}x + {a * b} - {c}x - {c * d}", f"Combine like terms: {answer}"]
    return Draw(answer, steps, e=f"{a}(x + {b}) - {c}(x + {d})")


@family(
    ["Multiplying and reducing fractions", "Distributive and regrouping laws"],
    "Use the distributive property to simplify {e}.",
    "Write {e} without parentheses.",
)
def distribute_fraction(rng: Random) -> Draw:
    p = proper_fraction(rng, 5)
    a, b = (p.denominator * k for k in pick(rng, 2, 1, 6))
    answer = poly(p * a, -p * b)
    steps = [f"Multiply each term by the fraction: {p} * {a}x - {p} * {b}", f"Work out each product: {answer}"]
    return Draw(answer, steps, e=f"({p})({a}x - {b})")


@family(
    ["Multiplying and reducing fractions", "Distributive and regrouping laws"],
    "Reorder the factors to evaluate {e}.",
    "Use the commutative and associative properties to find {e}.",
)
def regroup_product(rng: Random) -> Draw:
    p, k, n = proper_fraction(rng, 7), rng.randint(2, 4), rng.randint(11, 19)
    last = k * p.denominator
    require(p * last <= 10 and last != n)
    steps = [f"Group the factors that cancel: ({p} * {last}) * {n}", f"Multiply: {p * last} * {n} = {p * last * n}"]
    return Draw(p * last * n, steps, e=f"({p}) * {n} * {last}")


@family(
    ["Multiplying integers", "Converting units"],
    "Convert {a} {large} {b} {small} to {small}.",
    "How many {small} are in {a} {large} and {b} {small}?",
)
def mixed_units(rng: Random) -> Draw:
    units = (("feet", "inches", 12), ("pounds", "ounces", 16), ("hours", "minutes", 60), ("gallons", "quarts", 4))
    large, small, factor = rng.choice(units)
    a, b = rng.randint(2, 9), rng.randint(2, factor - 1)
    steps = [
        f"Change the {large} to {small}: {a} * {factor} = {a * factor}",
        f"Add the other {small}: {a * factor} + {b} = {a * factor + b}",
    ]
    return Draw(a * factor + b, steps, a=a, b=b, large=large, small=small)


@family(
    ["Decimal arithmetic", "Converting units"],
    "Convert {n} {small} to {large}s. Give a decimal.",
    "Write {n} {small} as a decimal number of {large}s.",
)
def metric_units(rng: Random) -> Draw:
    units = (
        ("kilometer", "meters", 1000),
        ("kilogram", "grams", 1000),
        ("liter", "milliliters", 1000),
        ("meter", "centimeters", 100),
    )
    large, small, factor = rng.choice(units)
    n = rng.randrange(15, 500, 10) * factor // 100
    steps = [
        f"One {large} is {factor} {small}, so divide by {factor}: {n}/{factor}",
        f"Move the decimal point to the left: {decimal(n, factor)}",
    ]
    return Draw(decimal(n, factor), steps, n=n, large=large, small=small)


@family(
    ["Algebraic expressions", "Multiplying and reducing fractions", "Converting units"],
    "Convert {f} degrees Fahrenheit to degrees Celsius, using C = (5/9)(F - 32).",
    "A thermometer reads {f} degrees Fahrenheit. Use C = (5/9)(F - 32) to give the reading in degrees Celsius.",
)
def fahrenheit_to_celsius(rng: Random) -> Draw:
    k = rng.randint(-3, 12)
    require(k)
    steps = [
        f"Put the temperature into the formula: C = (5/9)({9 * k + 32} - 32)",
        f"Subtract, then multiply: C = 5/9 * {9 * k} = {5 * k}",
    ]
    return Draw(5 * k, steps, f=9 * k + 32)
