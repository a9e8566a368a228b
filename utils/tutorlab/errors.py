"""The one error that is shown to users as a message, without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """Something that the user can mend: a file, an option, a model's name, a key. Exit status 2."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    return f"The nearest is {by_folded[nearest[0]]!r}." if nearest else ""
