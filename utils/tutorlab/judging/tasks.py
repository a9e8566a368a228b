"""A problem that computer algebra can do, read from its text. Any doubt about what it asks makes it none."""

import re
from functools import lru_cache
from typing import NamedTuple

from tutorlab.judging.keys import read_options
from tutorlab.judging.notation import normalise, split_outside_brackets
from tutorlab.judging.statements import SPAN
from tutorlab.judging.text import sentences
from tutorlab.judging.variables import as_algebra, variables_in
from tutorlab.judging.worker import in_worker

RELATION = re.compile(r"(=|[<>]|\\[lg]e\b)")
COMMAND = re.compile(
    r"\b(?:solv|simplif|evaluat|factor|expand|multipl|divid|add|subtract|combin|rationali|reduc|calculat|comput)"
    r"|\b(?:find|what|write|work out|square|perform)\b"
)
PLAIN = frozenset(
    """a ac add adding addition all an and answer answers are as both by calculate can coefficients combine combining
    common complete completely completing compute constants decimal denominator denominators difference distributive
    divide dividing division each elimination equal equality equation equations evaluate evaluating exact exactly
    exercise exercises expand exponents expression expressions factor factored factoring factorise factorize find
    finding following for form formula fraction fractions from fully give given grouping how if in indicated inequality
    integer integers is it like linear lowest makes me method middle monomial monomials multiplication multiply
    multiplying now of on one only operation operations or out pair pattern perform please polynomial polynomials
    positive power problem product properties property quadratic quotient radical radicals rational rationalise
    rationalize reduce reduced result root roots rule side sides simplest simplified simplify simplifying single
    solution solutions solve solving special splitting square substitution subtract subtracting subtraction sum system
    systems term terms the then these this to trinomial trinomials true use using value values variable variables what
    when where with work write your absolute below binomial binomials greatest perfect""".split()  # noqa: SIM905
)
"""Words that ask for nothing but the formula's value, its solutions or another form of it."""
AMBIGUOUS = re.compile(
    r"\d ?\\frac\{\d+\}\{\d+\}|\d \d|(?<![\\a-z])[a-z] ?\d|/ ?[\d.]+ ?[/a-zA-Z(]|\\(?!frac|sqrt|[lg]e\b)|[_°',;\[]"
)
"""A mixed number, x2, 1/2x, or notation beyond school algebra."""
ASIDE = re.compile(r"\bwhere [a-z] is positive|\((?:[a-z], )+[a-z]\)|\bpower of [a-z]\b|#\d+")
FOR_LETTER = re.compile(r"\bfor (?:the variable )?([A-Za-z])\b(?! ?=)")


class Task(NamedTuple):
    action: str
    """`solve`, `factor` or `simplify`."""
    formulas: tuple[str, ...]
    given: tuple[str, ...] = ()
    """Values to put in, such as `x = 3`."""
    unknown: str = ""


def formulas_in(text: str) -> list[str]:
    """Return each equation, inequality and expression of a normalised text, in order."""
    spans = SPAN.findall(as_algebra(text, variables_in(text)))
    parts = (split_outside_brackets(re.sub(r"\b(?:and|or)\b|和|或", ",", span), ",") for span in spans)
    return [formula for part in parts for formula in part if re.search(r"\w", formula)]


def is_readable(formula: str) -> bool:
    return not AMBIGUOUS.search(formula.replace(r"\sqrt[", r"\sqrt{"))


def _asking_part(problem: str) -> str:
    """Return the problem from its last instruction on. A title before it is left out, unless it holds a number."""
    text = normalise(problem)
    if read_options(text):
        text = re.split(r"\s\(?A[).] ", text)[0]
    parts = sentences(ASIDE.sub("", text))
    first = next((place for place, part in enumerate(parts) if re.search(r"[\d=^]", part)), len(parts))
    while first and not (first < len(parts) and re.search(r"[A-Za-z]{4}", SPAN.sub("", parts[first]))):
        first -= 1
    return "\n".join(parts[first:])


@lru_cache(maxsize=4096)
def read_task(problem: str) -> Task | None:
    text = _asking_part(problem)
    unknown = "".join(FOR_LETTER.findall(text)[:1])
    text = FOR_LETTER.sub("", text)
    words = re.findall(r"[^\W\d_]+", SPAN.sub(" ", as_algebra(text, variables_in(text))).lower())
    formulas = [formula.rstrip("= ") for formula in formulas_in(text) if not re.fullmatch("[A-Za-z]", formula)]
    if not (formulas and set(words) <= PLAIN and COMMAND.search(" ".join(words)) and all(map(is_readable, formulas))):
        return None
    if all(map(RELATION.search, formulas)):
        asks_for_part = len(formulas) > 1 and (unknown or not {"solve", "solving"} & set(words))
        return None if asks_for_part else Task("solve", tuple(formulas), unknown=unknown)
    expression, *given = sorted(formulas, key=lambda formula: "=" in formula)
    if RELATION.search(expression) or not all(re.fullmatch(r"[A-Za-z] ?=[^=]+", value) for value in given):
        return None
    is_factored = any(word.startswith("factor") for word in words)
    is_worded = re.search(r"\b(?:root|square|power|denominator|factor|form|decimal|as)\b", " ".join(words))
    if not re.search(r"[-+*/^(|\\]", expression.lstrip("-")) or is_worded and not re.search(r"[a-zA-Z/]", expression):
        return None  # the words say what to do with it
    if is_factored and "find" in words:
        return None
    if {"square", "the"} <= set(words) and "sqrt" not in expression and not expression.rstrip("} ").endswith("2"):
        return None
    return Task("factor" if is_factored else "simplify", (expression,), tuple(given))


def computed(problem: str) -> str | None:
    """Return the problem's answer by computer algebra, in LaTeX, if it is a task that it can do."""
    return in_worker("algebra.result", task) if (task := read_task(problem)) else None
