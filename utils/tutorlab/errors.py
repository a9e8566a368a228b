"""The one error that is shown to users as a message, without a traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Something that the user can mend: a file, an option, a model's name, a key. Exit status 2."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    return f"The nearest is {by_folded[nearest[0]]!r}." if nearest else ""
