"""Notation, random ingredients, wordings and worked steps that the algebra families share.

A family writes all its mathematics as a student would type it, such as `(x + 1)/(2x)` or `3sqrt(2)`, and need not
mind signs or coefficients of one. `Draw` tidies that for the problem and turns it into LaTeX for the answer and steps.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from math import gcd
from random import Random

from data.problem_families import require

Number = int | Fraction

COMPUTE = ("Evaluate {e}.", "What is {e}?", "Find the value of {e}.")
AS_FRACTION = ("Find {e} as a fraction in lowest terms.", "What is {e}? Give a reduced fraction.")
SIMPLIFY = ("Simplify {e}.", "Write {e} in simplest form.", "Simplify the expression {e}.")
SIMPLIFY_POSITIVE = ("Simplify {e}, where x is positive.", "Assume that x is positive. Write {e} in simplest form.")
EXPAND = ("Expand and simplify {e}.", "Multiply out {e}.", "Write {e} as a polynomial in standard form.")
FACTOR = ("Factor {e}.", "Factor {e} completely.", "Write {e} in fully factored form.")
EVALUATE_AT = ("Evaluate {e} when {given}.", "What is the value of {e} if {given}?", "Find {e} for {given}.")
SOLVE = ("Solve {e}.", "Solve for x: {e}.", "What value of x makes {e} true?")
SOLVE_ALL = ("Find all solutions of {e}.", "Solve {e}. Give both solutions.", "What is the solution set of {e}?")

REVERSED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
INEQUALITIES = tuple(REVERSED)
RIGHT_TRIANGLES = (
    (3, 4, 5),
    (6, 8, 10),
    (5, 12, 13),
    (9, 12, 15),
    (8, 15, 17),
    (12, 16, 20),
    (7, 24, 25),
    (15, 20, 25),
)
SQUARE_FREE = (2, 3, 5, 6, 7)

TIDYING = (
    (r"\+ -", "- "),
    (r"- -", "+ "),
    (r"(?<![\d.^/])1(?=[a-z]|\([^()]*[a-z])", ""),
    (r"\^1(?!\d)", ""),
    (r"(?<=[*÷] )-[\w./^]+", r"(\g<0>)"),
    (r"(?<![\w^])\d+/\d+(?=[a-z])", r"(\g<0>)"),
)
GROUP = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
OPERAND = rf"(?:[\w.^]|{GROUP})+"
ROOTS = {"sqrt": r"\sqrt", "cbrt": r"\sqrt[3]", "fourthroot": r"\sqrt[4]"}
SYMBOLS = {
    "*": r"\cdot",
    "÷": r"\div",
    "×": r"\times",
    "<=": r"\le",
    ">=": r"\ge",
    "±": r"\pm",
}
LINKS = (" or ", " and ", ", so ")


class Draw:
    """One problem's answer, its steps (each `sentence: mathematics`), and the values that fill its wording."""

    def __init__(self, answer: object, steps: Sequence[str], /, **fields: object) -> None:
        self.answer = to_latex(tidy(str(answer)))
        self.fields = {name: tidy(str(value)) for name, value in fields.items()}
        self.steps: list[str] = []
        previous = ""
        for step in steps:
            sentence, mathematics = tidy(step).split(": ")
            # Some numbers leave a step with nothing to do, as when a fraction is already reduced.
            mathematics = " = ".join(side for side, _ in groupby(mathematics.split(" = ")))
            if mathematics != previous and not previous.endswith(f"= {mathematics}"):
                self.steps.append(f"{sentence}: ${to_latex(mathematics)}$")
            previous = mathematics
        require(len(self.steps) >= 2)


def tidy(text: str) -> str:
    """Turn `1x^1 + -3` into `x - 3`, and `2/3x` into `(2/3)x`."""
    for pattern, replacement in TIDYING:
        text = re.sub(pattern, replacement, text)
    return text


def to_latex(text: str) -> str:
    text = _stack_fractions(text.replace("{", r"\{").replace("}", r"\}"))
    text = re.sub(r"(?<![\w)^}])\((\\frac\{[^{}]*\}\{[^{}]*\})\)(?!\^)", r"\1", text)
    text = re.sub(rf"({'|'.join(ROOTS)})({GROUP})", lambda root: f"{ROOTS[root[1]]}{{{_bare(root[2])}}}", text)
    text = re.sub(rf"\^(\d+|{GROUP})", lambda power: f"^{{{_bare(power[1])}}}", text)
    for plain, latex in SYMBOLS.items():
        text = text.replace(plain, latex)
    for link in LINKS:
        text = text.replace(link, rf" \text{{{link}}} ")
    return text


def _stack_fractions(text: str) -> str:
    def stack(fraction: re.Match[str]) -> str:
        top, bottom = (_stack_fractions(_bare(part)) for part in fraction.groups())
        return rf"\frac{{{top}}}{{{bottom}}}"

    return re.sub(f"({OPERAND})/({OPERAND})", stack, text)


def _bare(text: str) -> str:
    return text[1:-1] if re.fullmatch(GROUP, text) else text


def pick(rng: Random, count: int, low: int = 2, high: int = 9) -> list[int]:
    """Different whole numbers from `low` to `high`."""
    return rng.sample(range(low, high + 1), count)


def signed(rng: Random, count: int, low: int = 1, high: int = 9) -> list[int]:
    """Integers of different sizes from `low` to `high`, each of either sign."""
    return [size * rng.choice((-1, 1)) for size in pick(rng, count, low, high)]


def proper_fraction(rng: Random, largest_denominator: int = 9) -> Fraction:
    return Fraction(*sorted(pick(rng, 2, 1, largest_denominator)))


def require_coprime(*numbers: int) -> None:
    require(gcd(*numbers) == 1)


def decimal(numerator: int, denominator: int = 100) -> str:
    return format((Decimal(numerator) / denominator).normalize(), "f")


def wrap(value: Number) -> str:
    """In parentheses, unless it is a whole number that needs none."""
    return str(value) if value >= 0 and value.denominator == 1 else f"({value})"


def poly(*coefficients: Number) -> str:
    """The polynomial in x with these coefficients, highest power first."""
    powers = reversed(range(len(coefficients)))
    terms = [f"{c}x^{n}" if n else str(c) for c, n in zip(coefficients, powers, strict=True) if c]
    return tidy(" + ".join(terms)) or "0"


def trinomial(p: int, q: int) -> str:
    """The expansion of (x + p)(x + q)."""
    return poly(1, p + q, p * q)


def plug(expression: str, **values: Number) -> str:
    """The expression with numbers written in place of its letters."""

    def write(letter: re.Match[str]) -> str:
        is_factor = re.search(r"[\w)]$", letter.string[: letter.start()])
        return f"({values[letter[0]]})" if is_factor else wrap(values[letter[0]])

    return re.sub("|".join(values), write, tidy(expression))


def remove(amount: Number, letter: str = "") -> str:
    """The sentence that takes a term off one side of an equation."""
    term = f"{abs(amount)}{letter}"
    return f"Subtract {term} from both sides" if amount > 0 else f"Add {term} to both sides"


def _divide_by(a: int, letter: str, relation: str, right: str) -> str:
    if a < 0 and relation != "=":
        return f"Divide both sides by {a} and reverse the inequality: {letter} {REVERSED[relation]} {right}"
    return f"Divide both sides by {a}: {letter} {relation} {right}"


def divide(a: int, c: Number, letter: str = "x", relation: str = "=") -> list[str]:
    """The step, if any, that solves ax = c."""
    return [] if a == 1 else [_divide_by(a, letter, relation, str(Fraction(c, a)))]


def isolate(a: int, b: int, c: int, letter: str = "x", relation: str = "=") -> list[str]:
    """The steps that solve ax + b = c."""
    moved = [f"{remove(b)}: {a}{letter} {relation} {c - b}"] if b else []
    return moved + divide(a, c - b, letter, relation)


def collect(a: int, b: int, c: int, d: int, relation: str = "=") -> list[str]:
    """The steps that solve ax + b = cx + d."""
    require(a != c)
    return [f"{remove(c, 'x')}: {poly(a - c, b)} {relation} {d}", *isolate(a - c, b, d, relation=relation)]


def factor_and_solve(r: int, s: int) -> list[str]:
    """The steps that solve the quadratic equation with these roots, once it has zero on one side."""
    return [f"Factor: (x - {r})(x - {s}) = 0", f"Set each factor equal to zero: x = {r} or x = {s}"]


def with_solutions(solutions: Iterable[Number] | str, steps: Sequence[str], **fields: object) -> Draw:
    """A problem whose answer is a set of solutions, which a last step lists."""
    answer = solutions if isinstance(solutions, str) else f"{{{', '.join(map(str, sorted(solutions)))}}}"
    return Draw(answer, [*steps, f"List the solutions: {answer}"], **fields)


def with_point(x: Number, y: Number, steps: Sequence[str], /, **fields: object) -> Draw:
    """A problem whose answer is an ordered pair, which a last step writes."""
    return Draw(f"({x}, {y})", [*steps, f"Write the ordered pair: (x, y) = ({x}, {y})"], **fields)


def isolate_y(a: int, b: int, c: int, relation: str = "=") -> list[str]:
    """The steps that solve ax + by = c for y."""
    right = poly(Fraction(-a, b), Fraction(c, b))
    return [f"{remove(a, 'x')}: {b}y {relation} {poly(-a, c)}", _divide_by(b, "y", relation, right)]


def combine_and_solve(a: int, b: int, c: int, letter: str = "x") -> list[str]:
    """The steps that follow an equation whose left side simplifies to ax + b."""
    require(a)
    return [f"Simplify the left side: {poly(a, b).replace('x', letter)} = {c}", *isolate(a, b, c, letter)]


def find_pair(p: int, q: int) -> str:
    """The step that finds the two numbers by which a trinomial factors."""
    sentence = f"Find two numbers with product {p * q} and sum {p + q}"
    return f"{sentence}: {p} * {q} = {p * q} and {p} + {wrap(q)} = {p + q}"


def square_pattern(a: int, b: int) -> str:
    """The square of ax + b, with its three terms not yet worked out."""
    return f"({a}x)^2 + {2 if b > 0 else -2}({a}x)({abs(b)}) + {abs(b)}^2"


def consecutive_kind(first: int, gap: int) -> str:
    """What a wording calls integers that start here and go up by one or by two."""
    return "integers" if gap == 1 else ("even integers", "odd integers")[first % 2]
