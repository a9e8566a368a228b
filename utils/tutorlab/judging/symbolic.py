"""Comparing two scalar expressions with math-verify and sympy. Runs in a worker process that can be killed."""

import logging
import re
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

DIGITS = 50
RELATIONS = {"<": sympy.Lt, ">": sympy.Gt, r"\le": sympy.Le, r"\ge": sympy.Ge}


def read_expression(text: str) -> Any:
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    text = re.sub(
        r"(?<=[\d)]) ?(?=\\(?:frac|sqrt))|(?<=[A-Za-z\d}])(?<![a-z]{2}) ?(?=\()", "*", text
    )  # no function calls
    # Only the LaTeX grammar: math-verify's reader of plain expressions hands text to Python's eval.
    text = re.sub(r"\^\s*(\d{2,}|-\d+)", r"^{\1}", re.sub(r"\^\(([^()]*)\)", r"^{\1}", text))
    text = re.sub(r"(?<![A-Za-z\\])(?=(?:(?:arc)?(?:cos|sin|tan)|exp|log|ln) ?[(_^])", r"\\", text)
    found = parse(f"${text}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=None)
    if not found or not isinstance(found[0], sympy.Basic):
        return None
    imaginary = {symbol: sympy.I for symbol in found[0].free_symbols if str(symbol) == "i"}
    return found[0].xreplace(imaginary)


def same_scalar(gold_text: str, stated_text: str, tolerance: float, is_angle: bool) -> bool:
    gold, stated = (read_expression(text.replace("°", "")) for text in (gold_text, stated_text))
    if gold is None or stated is None:
        return False
    if isinstance(gold, sympy.Eq) and isinstance(stated, sympy.Eq):
        ratio = sympy.simplify((gold.lhs - gold.rhs) / (stated.lhs - stated.rhs))
        return bool(ratio.is_number and ratio != 0)
    if not (isinstance(gold, sympy.Expr) and isinstance(stated, sympy.Expr)):
        return bool(verify(gold, stated, timeout_seconds=None))
    if gold.free_symbols or stated.free_symbols:
        # Letters under a root stand for positive numbers, as school algebra has it.
        positive = {symbol: sympy.Dummy(positive=True) for symbol in gold.free_symbols | stated.free_symbols}
        difference = sympy.nsimplify(gold - stated, rational=True)
        return bool(sympy.simplify(difference if difference.has(sympy.Abs) else difference.xreplace(positive)) == 0)
    gold, stated = (
        value.xreplace({f: sympy.Rational(str(f)) for f in value.atoms(sympy.Float)}) for value in (gold, stated)
    )
    readings = [(gold, stated)]
    degree = sympy.pi / 180
    if is_angle and "°" not in stated_text and ("°" in gold_text or stated.has(sympy.pi)) and not gold.has(sympy.pi):
        readings.append((gold * degree, stated))
    if is_angle and "°" not in gold_text and ("°" in stated_text or gold.has(sympy.pi)) and not stated.has(sympy.pi):
        readings.append((gold / degree, stated))
    # The margin is relative: math-verify rounds to six decimals, which makes all tiny numbers equal.
    return any(
        abs(sympy.N(a - b, DIGITS)) <= tolerance + abs(sympy.N(a, DIGITS)) * sympy.Float(10) ** (10 - DIGITS)
        for a, b in readings
    )


def _inequalities(text: str) -> list[Any]:
    """Return the relations of a chain such as `2 < x \\le 6`, or of several that "and" joins."""
    relations = []
    for chain in re.split(r"\band\b", text):
        parts = re.split(r"([<>]|\\[lg]e\b)", chain)
        sides = [sympy.nsimplify(read_expression(side.strip()), rational=True) for side in parts[::2]]
        relations += [RELATIONS[sign](a, b) for a, sign, b in zip(sides, parts[1::2], sides[1:], strict=False)]
    return relations


def _region(text: str) -> Any:
    """Return the set of numbers that the text allows, or the relation itself if it has two unknowns."""
    sets = []
    for part in re.split(r"\\cup|\bor\b|或", re.sub(r"^⟨? ?[a-z] ?(?:\\in\b|[|:])|⟩$", "", text)):
        if ends := re.fullmatch(r" *([(\[])([^,]+),([^,]+)([)\]]) *", part):
            low, high = (sympy.nsimplify(read_expression(end.strip()), rational=True) for end in (ends[2], ends[3]))
            sets.append(sympy.Interval(low, high, ends[1] == "(", ends[4] == ")"))
            continue
        relations = _inequalities(part.strip(" ,"))
        if len(relations) == 1 and len(relations[0].free_symbols) > 1:
            return relations[0]
        sets.append(sympy.Intersection(*(r.as_set() for r in relations)) if relations else sympy.EmptySet)
    return sympy.Union(*sets)


def same_region(gold_text: str, stated_text: str) -> bool:
    gold, stated = _region(gold_text), _region(stated_text)
    if isinstance(gold, sympy.Set) or isinstance(stated, sympy.Set):
        return bool(gold == stated != sympy.EmptySet)
    ratio = sympy.simplify((gold.gts - gold.lts) / (stated.gts - stated.lts))
    return bool(ratio.is_number and ratio > 0) and len(gold.rel_op) == len(stated.rel_op)
