"""Comparing two scalar expressions with math-verify and sympy. Runs in a worker process that can be killed."""

import logging
import re
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

DIGITS = 50


def _read(text: str) -> Any:
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    # Only the LaTeX grammar: math-verify's reader of plain expressions hands text to Python's eval.
    text = re.sub(r"\^\s*(\d{2,}|-\d+)", r"^{\1}", re.sub(r"\^\(([^()]*)\)", r"^{\1}", text))
    text = re.sub(r"(?<![A-Za-z\\])(?=(?:(?:arc)?(?:cos|sin|tan)|exp|log|ln) ?[(_^])", r"\\", text)
    found = parse(f"${text}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=None)
    if not found or not isinstance(found[0], sympy.Basic):
        return None
    imaginary = {symbol: sympy.I for symbol in found[0].free_symbols if str(symbol) == "i"}
    return found[0].xreplace(imaginary)


def same_scalar(gold_text: str, stated_text: str, tolerance: float, is_angle: bool) -> bool:
    gold, stated = (_read(text.replace("°", "")) for text in (gold_text, stated_text))
    if gold is None or stated is None:
        return False
    if isinstance(gold, sympy.Eq) and isinstance(stated, sympy.Eq):
        ratio = sympy.simplify((gold.lhs - gold.rhs) / (stated.lhs - stated.rhs))
        return bool(ratio.is_number and ratio != 0)
    if not (isinstance(gold, sympy.Expr) and isinstance(stated, sympy.Expr)):
        return bool(verify(gold, stated, timeout_seconds=None))
    if gold.free_symbols or stated.free_symbols:
        return bool(sympy.simplify(sympy.nsimplify(gold - stated, rational=True)) == 0)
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
