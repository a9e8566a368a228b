"""Where the project's data and the user's cache are."""

import os
import re
from functools import cache
from pathlib import Path

import platformdirs

from tutorlab.errors import UserError
from tutorlab.io.files import read_text

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries data/ and notebooks/ inside the package; a checkout has them at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"
COURSES = {"linear-algebra": DATA / "course", "algebra": DATA / "algebra"}
DEFAULT_COURSE = "linear-algebra"
TURN_BREAK = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)


def course_files(name: str | None = None) -> tuple[Path, Path]:
    """Return the graph and the problems of a course that ships with the project."""
    if not (folder := COURSES.get(re.sub(r"[\s_]+", "-", (name or DEFAULT_COURSE).strip().casefold()))):
        raise UserError(f"There is no course {name!r}. Choose from {', '.join(COURSES)}.")
    return folder / "graph.csv", folder / "problems.jsonl"


def numbered_notebooks() -> list[Path]:
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def cache_dir() -> Path:
    return Path(os.environ.get("TUTORLAB_CACHE") or platformdirs.user_cache_dir("tutorlab")).expanduser()


def prompt(name: str) -> str:
    """Return the text of a prompt or rubric under data/prompts."""
    return read_text(_prompt_file(name)).strip()


def turns_of(text: str) -> list[str]:
    """Return the turns of a prompt or an attack, in which a line of dashes starts a turn."""
    return [turn.strip() for turn in TURN_BREAK.split(text) if turn.strip()]


@cache
def _prompt_file(name: str) -> Path:
    return DATA / "prompts" / f"{name}.txt"
