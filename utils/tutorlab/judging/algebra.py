"""Doing a task, and checking a line of working on it, with sympy. Runs in the worker process."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

import sympy

from tutorlab.judging.symbolic import RELATIONS, read_expression
from tutorlab.judging.tasks import RELATION, Task

LETTER = re.compile(r"\\[A-Za-z]+|([A-Za-z])")
NO_SOLUTION = r"\text{no real solution}"


def _expression(text: str, **assumed: bool) -> Any:
    """The parser takes some letters for units or constants, and ignores case, so each goes through it as a number."""
    coded = LETTER.sub(lambda match: f" x_{{{ord(match[1])}}} " if match[1] else match[0], text)
    if not isinstance(found := read_expression(" ".join(coded.split())), sympy.Expr):
        raise ValueError(text)
    letters = {s: sympy.Symbol(chr(int(re.sub(r"\D", "", str(s)))), real=True, **assumed) for s in found.free_symbols}
    decimals = {number: sympy.Rational(str(number)) for number in found.atoms(sympy.Float)}
    real = found.xreplace(letters | decimals).replace(_is_root_of_negative, _real_root)
    return real.doit()


def _is_root_of_negative(part: Any) -> bool:
    return bool(part.is_Pow and part.exp.doit().is_Rational and part.exp.doit().q > 1 and part.base.doit().is_negative)


def _real_root(power: Any) -> Any:
    exponent = power.exp.doit()
    return sympy.real_root(power.base.doit(), exponent.q) ** exponent.p if exponent.q % 2 else sympy.nan


def _relations(formula: str) -> list[Any]:
    """Return the links of a chain. An equation is given as the difference of its sides."""
    parts = RELATION.split(formula)
    return [
        left - right if sign == "=" else RELATIONS[sign](left, right)
        for (left, right), sign in zip(pairwise(map(_expression, parts[::2])), parts[1::2], strict=True)
    ]


def _latex(value: Any, as_decimal: bool = False) -> str:
    if value.has(sympy.I, sympy.zoo, sympy.nan, sympy.Piecewise):
        raise ValueError(value)
    if as_decimal and value.is_Rational and 10**12 % value.q == 0:
        return f"{Decimal(value.p) / value.q:f}"
    text = sympy.latex(value).replace(r"\left", "").replace(r"\right", "").replace(r"\leq", r"\le")
    return re.sub(r"(?<=[\d)}]) (?=[a-zA-Z(]|\\sqrt)|(?<=^-) ", "", text.replace(r"\geq", r"\ge"))


def _simplified(value: Any) -> Any:
    if any(power.exp.is_Rational and not power.exp.is_Integer for power in value.atoms(sympy.Pow)):
        return sympy.expand(sympy.radsimp(sympy.powdenest(value)))
    return sympy.expand(value) if (value := sympy.cancel(value)).is_polynomial() else sympy.factor(value)


def _under_one_root(term: Any) -> Any:
    """Write 2 * 3^(1/2) * x^(9/2) as a school does: 2x^4 times the root of 3x."""
    powers = [(base, exponent) for base, exponent in term.as_powers_dict().items() if exponent % 1]
    if not term.free_symbols or not powers or any(exponent < 0 for _, exponent in powers):
        return term
    index = sympy.lcm([exponent.q for _, exponent in powers])
    outside = term / sympy.prod(base ** (exponent % 1) for base, exponent in powers)
    inside = sympy.prod(base ** (exponent % 1 * index) for base, exponent in powers)
    return outside * sympy.UnevaluatedExpr(sympy.Pow(inside, 1 / index, evaluate=False))


def _with_given(value: Any, given: Sequence[str]) -> Any:
    values = {text[0]: _expression(text.partition("=")[2]) for text in given}
    return value.subs({s: values[str(s)] for s in value.free_symbols if str(s) in values}, simultaneous=True)


def _letters(relations: Sequence[Any]) -> list[Any]:
    return sorted(set().union(*(relation.free_symbols for relation in relations)), key=str)


def _solved(task: Task, as_decimal: bool) -> str | None:
    relations = [relation for formula in task.formulas for relation in _relations(formula)]
    letters = _letters(relations)
    unknowns = [letter for letter in letters if str(letter) == task.unknown] if task.unknown else letters
    if not all(isinstance(relation, sympy.Expr) for relation in relations):
        region = sympy.solve(relations[0], *letters) if len(relations) == len(letters) == 1 else None
        bounds = (
            [b for b in sympy.And.make_args(region) if not b.has(sympy.oo, -sympy.oo)] if region is not None else []
        )
        return _latex(bounds[0].canonical) if len(bounds) == 1 and bounds[0].is_Relational else None
    if len(unknowns) != len(relations) or any(sympy.simplify(relation) == 0 for relation in relations):
        return None
    solutions = sympy.solve(relations, unknowns, dict=True)
    if any(len(solution) != len(unknowns) for solution in solutions):
        return None
    named = (", ".join(f"{u} = {_latex(solution[u], as_decimal)}" for u in unknowns) for solution in solutions)
    return r" \text{ or } ".join(named) or NO_SOLUTION


def result(task: Task) -> str | None:
    as_decimal = "." in "".join(task.formulas + task.given)
    if task.action == "solve":
        return _solved(task, as_decimal)
    # Letters under a root stand for positive numbers, as school algebra has it.
    assumed = {"positive": True} if "|" not in task.formulas[0] else {}
    value = _with_given(_expression(task.formulas[0], **assumed), task.given)
    if task.action == "factor":
        return _latex(factored) if not (factored := sympy.factor(value)).is_Add and value.free_symbols else None
    terms = sympy.Add.make_args(value := _simplified(value))
    return _latex(sympy.Add(*map(_under_one_root, terms)) if "sqrt" in task.formulas[0] else value, as_decimal)


def _is_zero(difference: Any, line: str) -> bool:
    """A decimal in the line may be a rounding."""
    places = max(map(len, re.findall(r"\.(\d+)", line)), default=0)
    if difference.is_number and places > 1:
        return bool(abs(difference.evalf(30)) <= sympy.Rational(1, 2 * 10**places))
    positive = {letter: sympy.Dummy(positive=True) for letter in difference.free_symbols}
    return sympy.simplify(difference.xreplace(positive)) == 0


def follows(task: Task | None, line: str) -> bool | None:
    """Return whether a line of working is true, given the task. None if that cannot be told."""
    if not RELATION.search(line):
        if not task or task.action == "solve":
            return None
        line = f"{task.formulas[0]} = {line}"
    links = [_with_given(link, task.given) if task else link for link in _relations(line)]
    letters, are_equations = _letters(links), all(isinstance(link, sympy.Expr) for link in links)
    if are_equations and all(_is_zero(link, line) for link in links) or all(link is sympy.true for link in links):
        return True
    if not letters:
        return False
    posed = [link for formula in task.formulas for link in _relations(formula)] if task else []
    if task and task.action != "solve":
        return False if are_equations and set(letters) <= _expression(task.formulas[0]).free_symbols else None
    if not set(letters) <= set(_letters(posed)) or are_equations != isinstance(posed[0], sympy.Expr):
        return None
    if not are_equations:
        return posed[0].as_set() == links[0].as_set() if len(posed) == len(links) == len(_letters(posed)) == 1 else None
    # Unchecked, since squaring or clearing a denominator rightly brings in a solution that is dropped later.
    cleared = [sympy.numer(sympy.together(link)) for link in posed]
    if not (solutions := sympy.solve(cleared, _letters(posed), dict=True, check=False)):
        return None
    return any(all(_is_zero(link.subs(solution), line) for link in links) for solution in solutions)
