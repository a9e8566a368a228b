"""Whether a stated value equals the gold answer."""

import re
from collections.abc import Iterable

from tutorlab.judging.notation import Value, rational
from tutorlab.judging.worker import in_worker


def _rounding(text: str) -> float:
    """A decimal of two or more places and significant digits may be the gold value, rounded."""
    match = re.fullmatch(r"-?\s*(\d*)\.(\d{2,})°?", text)
    return 0.5 * 10 ** -len(match[2]) if match and len((match[1] + match[2]).lstrip("0")) >= 2 else 0


def _same_scalar(gold: str, stated: str, is_angle: bool) -> bool | None:
    if gold.replace(" ", "") == stated.replace(" ", ""):
        return True
    tolerance = _rounding(stated)
    exact, given = rational(gold), rational(stated)
    if exact is not None and given is not None:
        return abs(exact - given) <= tolerance
    if ":" in gold + stated:  # a time or a ratio
        return re.findall(r"0*(\d+)", gold) == re.findall(r"0*(\d+)", stated)
    return in_worker("symbolic.same_scalar", gold, stated, tolerance, is_angle or "°" in gold + stated)


def same_region(gold: str, stated: str) -> bool | None:
    """Return whether two inequalities, intervals or unions of them allow the same values."""
    return gold.replace(" ", "") == stated.replace(" ", "") or in_worker("symbolic.same_region", gold, stated)


def _all(results: Iterable[bool | None]) -> bool | None:
    outcome: bool | None = True
    for result in results:
        if result is False:
            return False
        outcome = outcome and result
    return outcome


def same_value(gold: Value, stated: Value, is_angle: bool = False) -> bool | None:
    """None if it could not be decided in time. For an angle, a bare number may be in degrees."""
    if not gold.items and not stated.items:
        return _same_scalar(gold.text, stated.text, is_angle)
    if gold.ordered is not True and len(stated.items) > len(gold.items):  # a double root may be listed twice
        stated = Value(stated.text, tuple({item.key: item for item in stated.items}.values()), stated.ordered)
    if len(gold.items) != len(stated.items):
        return False
    if gold.ordered or (gold.ordered is None and stated.ordered):
        return _all(same_value(a, b, is_angle) for a, b in zip(gold.items, stated.items, strict=True))
    unmatched = list(stated.items)
    for item in gold.items:
        results = [same_value(item, other, is_angle) for other in unmatched]
        if True not in results:
            return None if None in results else False
        del unmatched[results.index(True)]
    return True
