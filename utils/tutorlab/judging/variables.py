"""Which letters of a text are algebra: `lw` may be a product, and `m` a variable or a metre."""

import re
from collections.abc import Collection

from tutorlab.judging.units import hide_units

SHORT_WORDS = (
    "am an as at be by do go he if in is it me my no of oh ok on or so to up us we st nd rd th and any are but can did "
    "for get had has her him his how its let may not now one our out per put say see set she the try two use was way "
    "who why yes yet you add sum odd all new old ten six det tr dim adj sin cos tan exp log ln mod gcd lcm max min sqrt"
)
WORDS = frozenset(SHORT_WORDS.split())
RUN = re.compile(r"(?<![A-Za-z\\'])[A-Za-z]{1,4}(?![A-Za-z'])")
BEFORE, AFTER = re.compile(r"(?:[=+*/^<>{] ?|[\d}]|[\d)] ?- ?|\b[a-z] - )$"), re.compile(r" ?[=+*/^<>}]| - [\da-z]\b")


def _is_in_mathematics(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    return bool(BEFORE.search(text[max(0, start - 4) : start]) or AFTER.match(text, match.end()))


def variables_in(text: str) -> frozenset[str]:
    """Return the letters that stand in the text's mathematics. One that follows a number and a space is a unit."""
    text = re.sub(r"(?<=\d) [A-Za-z]{1,3}(?:\^\{?\d\}?|/[a-z]+)?(?![A-Za-z]| ?[=+^]| - \d)", "", text)
    text = re.sub(r"(?<=\d)(?:[kcm][mg]|m[lL]|lbs?|oz|ft|mph|hrs?|min|[ap]m)\b", "", text)
    runs = (m[0] for m in RUN.finditer(text) if len(m[0]) < 4 and m[0].lower() not in WORDS and _is_in_mathematics(m))
    return frozenset("".join(runs))


def as_algebra(text: str, variables: Collection[str]) -> str:
    """Hide the text's units, and put spaces into each product of these variables."""

    def spaced(match: re.Match[str]) -> str:
        is_word = match[0].lower() in WORDS or len(match[0]) > 3
        is_product = set(match[0]) <= set(variables) and (not is_word or _is_in_mathematics(match))
        return " ".join(match[0]) if is_product and match[0].lower() not in ("is", "or", "and") else match[0]

    return RUN.sub(spaced, hide_units(text, variables))
