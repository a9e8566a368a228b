"""The unit that follows a number: keeping it from being read as algebra, and converting it with pint."""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

SYMBOL = (
    r"(?:°[CF]|[kcdmnµμMG]?(?:mol|Hz|Pa|eV|Wh|cal|[mgsLlNJWVAΩ])|min|sec|hrs?|mph|km?ph|atm|amu|rad|ppm|rpm"
    r"|ft|yd|mi|lbs?|oz|gal|qt|[hKMC])"
)
POWER = r"(?: ?\^ ?\{?-?[1-4]\}?|[23](?![\d.]\d))?"
UNIT = re.compile(
    rf"(?:(?<=[\d}}])|(?<=\\pi )|(?<=\\pi))( ?)({SYMBOL}{POWER}(?:(?: ?/ ?\(?|\*| (?={SYMBOL}\^)|(?=°))"
    rf"{SYMBOL}{POWER}(?:(?<=[CK])\))?){{0,4}})(?![\w'(^]| ?[-+] ?[\da-z]\b(?<![-+] \d))"
)
HIDDEN = 0xF000
"""A hidden unit is written in private-use characters, which are neither letters nor mathematics."""
IN_WORDS = re.compile(
    r" ?((?:(?:square|cubic|sq|degrees?) )?[A-Za-z]{2,20}(?: (?:squared|cubed))?(?:(?: per |/)[a-z]+)?)"
)
HAN_UNITS = {
    **{
        "千米": "km",
        "公里": "km",
        "厘米": "cm",
        "分米": "dm",
        "毫米": "mm",
        "米": "m",
        "平方厘米": "cm^2",
        "平方米": "m^2",
    },
    **{
        "千克": "kg",
        "公斤": "kg",
        "克": "g",
        "吨": "t",
        "毫升": "mL",
        "升": "L",
        "小时": "h",
        "分钟": "min",
        "秒": "s",
    },
}
NOT_UNITS = {"in", "at", "as", "are", "am", "pm", "us", "of", "point", "points", "cent", "cents", "cup", "count"}
"""Everyday words that pint would take for units."""


def hide_units(text: str, variables: Collection[str] = ()) -> str:
    """Hide each unit symbol that follows a number, unless its letters are the problem's variables."""

    def hidden(match: re.Match[str]) -> str:
        if set(re.findall("[A-Za-z]", match[2])) <= set(variables):
            return match[0]
        return "".join(chr(HIDDEN + ord(character)) for character in match[2].replace("Ω", "ohm"))

    return UNIT.sub(hidden, text)


def unit_at(trail: str) -> str:
    """Return the unit with which the text after a number starts, as it is written."""
    if hidden := re.match("[\uf000-\uf3ff]+", trail):
        symbols = "".join(chr(ord(character) - HIDDEN) for character in hidden[0])
        return re.sub(r"(?<=[a-z])(?=[23])", "^", re.sub(r"[{}]", "", symbols)).replace("°", " deg")
    if han := next((unit for name, unit in HAN_UNITS.items() if trail.lstrip().startswith(name)), None):
        return han
    return words[1] if (words := IN_WORDS.match(trail)) and words[1].casefold() not in NOT_UNITS else ""


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


@lru_cache(maxsize=1024)
def _unit(written: str) -> Any:
    import pint

    try:
        return _registry().Unit(re.sub(r"\bdegrees? ([CF])\w*", r"deg\1", written, flags=re.I).replace("^", "**"))
    except (pint.PintError, ValueError, TypeError, SyntaxError, AssertionError, EOFError):
        return None


def converted(number: Fraction, unit: str, wanted: str) -> Fraction | None:
    """Return the number in the wanted unit, or None if it measures something else. An unknown word changes nothing."""
    if not (unit and wanted) or unit == wanted or _unit(unit) is None or _unit(wanted) is None:
        return number
    if not _unit(unit).is_compatible_with(_unit(wanted)):
        return None
    return Fraction(_registry().Quantity(number, _unit(unit)).to(_unit(wanted)).magnitude)
