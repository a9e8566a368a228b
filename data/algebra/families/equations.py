"""Linear equations, formulas and inequalities in one variable."""

from fractions import Fraction
from math import lcm
from random import Random

from data.problem_families import family, require

from .common import (
    INEQUALITIES,
    REVERSED,
    SOLVE,
    Draw,
    collect,
    decimal,
    divide,
    isolate,
    isolate_y,
    pick,
    poly,
    proper_fraction,
    remove,
    require_coprime,
    signed,
)

SOLVE_INEQUALITY = ("Solve {e}. Give the answer as an inequality.", "Solve the inequality {e} for x.")


def _undo_addition(b: int, c: int) -> list[str]:
    return [f"{remove(b)}: x = {c} - {b}", f"Simplify: x = {c - b}"]


@family(["Adding integers", "Solving by adding or subtracting"], *SOLVE)
def one_step_addition(rng: Random) -> Draw:
    b, c = signed(rng, 2, 6, 40)
    require(min(b, c) < 0)
    return Draw(c - b, _undo_addition(b, c), e=f"x + {b} = {c}")


@family(["Algebraic expressions", "Distributive and regrouping laws", "Solving by adding or subtracting"], *SOLVE)
def simplify_then_subtract(rng: Random) -> Draw:
    a, (b, c) = rng.randint(3, 7), signed(rng, 2)
    steps = [
        f"Distribute: {a}x + {a * b} - {a - 1}x = {c}",
        f"Combine like terms: x + {a * b} = {c}",
        *isolate(1, a * b, c),
    ]
    return Draw(c - a * b, steps, e=f"{a}(x + {b}) - {a - 1}x = {c}")


@family(
    ["Algebraic expressions", "Solving by adding or subtracting"],
    "After a price cut of {cut} dollars, a jacket costs {now} dollars. What was the price before, in dollars?",
    "After {cut} passengers get off a train, {now} are still on board. How many were on board before?",
)
def amount_before(rng: Random) -> Draw:
    cut, now = rng.randint(12, 39), rng.randint(41, 98)
    return Draw(
        cut + now, [f"Let x be the amount before: x - {cut} = {now}", *_undo_addition(-cut, now)], cut=cut, now=now
    )


@family(["Multiplying integers", "Solving by dividing or multiplying"], *SOLVE)
def one_step_division(rng: Random) -> Draw:
    a, x = signed(rng, 2, 3, 14)
    require(min(a, x) < 0)
    return Draw(x, [f"Divide both sides by {a}: x = ({a * x})/({a})", f"Simplify: x = {x}"], e=f"{a}x = {a * x}")


@family(["Multiplying and reducing fractions", "Solving by dividing or multiplying"], *SOLVE)
def fraction_coefficient(rng: Random) -> Draw:
    p, (k,) = proper_fraction(rng, 8), signed(rng, 1, 2)
    require(p.numerator > 1)
    x = k * p.denominator
    steps = [f"Multiply both sides by the reciprocal of the coefficient: x = {1 / p} * {p * x}", f"Simplify: x = {x}"]
    return Draw(x, steps, e=f"{p}x = {p * x}")


@family(["Algebraic expressions", "Multiplying integers", "Solving by dividing or multiplying"], *SOLVE)
def combine_then_divide(rng: Random) -> Draw:
    (a, b), (x,) = pick(rng, 2, 2, 12), signed(rng, 1, 2)
    require(abs(a - b) > 1)
    c = (a - b) * x
    return Draw(x, [f"Combine like terms: {a - b}x = {c}", *divide(a - b, c)], e=f"{a}x - {b}x = {c}")


@family(["Solving by adding or subtracting", "Solving by dividing or multiplying", "Collecting terms to solve"], *SOLVE)
def two_step_equation(rng: Random) -> Draw:
    a, (b, x) = rng.randint(2, 9), signed(rng, 2, 2, 12)
    return Draw(x, isolate(a, b, a * x + b), e=f"{a}x + {b} = {a * x + b}")


@family(["Solving by dividing or multiplying", "Collecting terms to solve"], *SOLVE)
def variables_on_both_sides(rng: Random) -> Draw:
    (a, c), (x,) = pick(rng, 2, 2, 12), signed(rng, 1, 2)
    return Draw(x, collect(a, 0, c, (a - c) * x), e=f"{a}x = {c}x + {(a - c) * x}")


@family(["Solving by adding or subtracting", "Solving by dividing or multiplying", "Collecting terms to solve"], *SOLVE)
def terms_on_both_sides(rng: Random) -> Draw:
    (c, a), (b, x) = sorted(pick(rng, 2)), signed(rng, 2)
    d = (a - c) * x + b
    return Draw(x, collect(a, b, c, d), e=f"{poly(a, b)} = {poly(c, d)}")


@family(["Distributive and regrouping laws", "Collecting terms to solve", "Multi-step equations"], *SOLVE)
def equation_with_parentheses(rng: Random) -> Draw:
    (a, k), (b, x) = pick(rng, 2, 2, 5), signed(rng, 2)
    c = k * (a * x + b)
    return Draw(x, [f"Distribute: {k * a}x + {k * b} = {c}", *isolate(k * a, k * b, c)], e=f"{k}({a}x + {b}) = {c}")


@family(["Distributive and regrouping laws", "Collecting terms to solve", "Multi-step equations"], *SOLVE)
def parentheses_on_both_sides(rng: Random) -> Draw:
    (c, a), (b, d) = sorted(pick(rng, 2, 2, 7)), signed(rng, 2, 1, 6)
    x = Fraction(c * d - a * b, a - c)
    require(x.denominator == 1 and 0 < abs(x) <= 15)
    steps = [f"Distribute on both sides: {a}x + {a * b} = {c}x + {c * d}", *collect(a, a * b, c, c * d)]
    return Draw(x, steps, e=f"{a}(x + {b}) = {c}(x + {d})")


@family(["Multiplying integers", "Distributive and regrouping laws", "Multi-step equations"], *SOLVE)
def subtracted_parentheses(rng: Random) -> Draw:
    a, k, (b, x) = rng.randint(5, 20), rng.randint(2, 5), signed(rng, 2, 1, 7)
    c = a - k * (x + b)
    steps = [
        f"Distribute the negative factor: {a} - {k}x - {k * b} = {c}",
        f"Combine like terms: {poly(-k, a - k * b)} = {c}",
    ]
    return Draw(x, steps + isolate(-k, a - k * b, c), e=f"{a} - {k}(x + {b}) = {c}")


@family(["Adding fractions", "Solving by dividing or multiplying", "Clearing fractions and decimals"], *SOLVE)
def sum_of_fraction_terms(rng: Random) -> Draw:
    p, q = pick(rng, 2, 2, 6)
    common, k = lcm(p, q), rng.randint(1, 4)
    a = common // p + common // q
    require(k * common <= 60)
    steps = [
        f"Multiply every term by {common}: {common // p}x + {common // q}x = {a * k * common}",
        f"Combine like terms: {a}x = {a * k * common}",
        *divide(a, a * k * common),
    ]
    return Draw(k * common, steps, e=f"x/{p} + x/{q} = {a * k}")


@family(["Decimal arithmetic", "Collecting terms to solve", "Clearing fractions and decimals"], *SOLVE)
def decimal_coefficients(rng: Random) -> Draw:
    a, x, (b,) = rng.randint(2, 9), rng.randint(2, 15), signed(rng, 1, 11, 39)
    c = a * x + b
    steps = [f"Multiply every term by 10: {a}x + {b} = {c}", *isolate(a, b, c)]
    return Draw(x, steps, e=f"{decimal(a, 10)}x + {decimal(b, 10)} = {decimal(c, 10)}")


@family(["Distributive and regrouping laws", "Multi-step equations", "Clearing fractions and decimals"], *SOLVE)
def fractions_on_both_sides(rng: Random) -> Draw:
    (p, q), (b, d) = sorted(pick(rng, 2, 2, 5)), signed(rng, 2, 1, 7)
    require_coprime(p, q)
    x = Fraction(p * d - q * b, q - p)
    require(x.denominator == 1 and 0 < abs(x) <= 20)
    steps = [
        f"Multiply both sides by {p * q}: {q}(x + {b}) = {p}(x + {d})",
        f"Distribute: {q}x + {q * b} = {p}x + {p * d}",
    ]
    return Draw(x, steps + collect(q, q * b, p, p * d), e=f"(x + {b})/{p} = (x + {d})/{q}")


@family(
    ["Collecting terms to solve", "Rearranging formulas"], "Solve {e} for y.", "Rearrange {e} to give y in terms of x."
)
def solve_for_y(rng: Random) -> Draw:
    b, (m, k) = rng.randint(2, 5), signed(rng, 2, 1, 6)
    require(m < 0)
    return Draw(f"y = {poly(m, k)}", isolate_y(-m * b, b, k * b), e=f"{-m * b}x + {b}y = {k * b}")


@family(
    ["Solving by dividing or multiplying", "Rearranging formulas"],
    "Solve the formula {e} for {letter}.",
    "Rearrange {e} to get a formula for {letter}.",
)
def solve_product_formula(rng: Random) -> Draw:
    formulas = (("d", "rt", 1), ("A", "bh", 2), ("V", "Bh", 3), ("I", "Prt", 1), ("V", "lwh", 1))
    subject, product, k = rng.choice(formulas)
    letter = rng.choice(product)
    others = product.replace(letter, "")
    whole = subject if k == 1 else f"{k}{subject}"
    steps = [] if k == 1 else [f"Multiply both sides by {k}: {whole} = {product}"]
    answer = f"{letter} = {whole}/({others})"
    steps += [f"Divide both sides by {others}: {whole}/({others}) = {letter}", f"Swap the sides: {answer}"]
    return Draw(answer, steps, e=f"{subject} = {product}" + (f"/{k}" if k > 1 else ""), letter=letter)


@family(
    ["Solving by adding or subtracting", "Solving by dividing or multiplying", "Rearranging formulas"],
    "The cost C of renting a boat for h hours is {e}. Solve the formula for h.",
    "A plumber's charge for h hours of work is {e}. Rearrange the formula to get an expression for h.",
)
def solve_cost_formula(rng: Random) -> Draw:
    rate, fee = (5 * k for k in pick(rng, 2, 3, 12))
    answer = f"h = (C - {fee})/{rate}"
    return Draw(
        answer,
        [f"{remove(fee)}: C - {fee} = {rate}h", f"Divide by {rate} and swap the sides: {answer}"],
        e=f"C = {rate}h + {fee}",
    )


@family(["Collecting terms to solve", "One-variable inequalities"], *SOLVE_INEQUALITY)
def two_step_inequality(rng: Random) -> Draw:
    a, (b, x), relation = rng.randint(2, 9), signed(rng, 2), rng.choice(INEQUALITIES)
    return Draw(
        f"x {relation} {x}", isolate(a, b, a * x + b, relation=relation), e=f"{a}x + {b} {relation} {a * x + b}"
    )


@family(["Multiplying integers", "Solving by dividing or multiplying", "One-variable inequalities"], *SOLVE_INEQUALITY)
def reversed_inequality(rng: Random) -> Draw:
    (a, b), (x,), relation = pick(rng, 2), signed(rng, 1), rng.choice(INEQUALITIES)
    steps = isolate(-a, b, b - a * x, relation=relation)
    return Draw(f"x {REVERSED[relation]} {x}", steps, e=f"{b} - {a}x {relation} {b - a * x}")


@family(
    ["Distributive and regrouping laws", "Collecting terms to solve", "One-variable inequalities"], *SOLVE_INEQUALITY
)
def inequality_with_parentheses(rng: Random) -> Draw:
    (c, a), (b, x), relation = sorted(pick(rng, 2, 1, 6)), signed(rng, 2, 1, 6), rng.choice(INEQUALITIES)
    d = (a - c) * x + a * b
    steps = [f"Distribute: {a}x + {a * b} {relation} {poly(c, d)}", *collect(a, a * b, c, d, relation)]
    return Draw(f"x {relation} {x}", steps, e=f"{a}(x + {b}) {relation} {poly(c, d)}")
