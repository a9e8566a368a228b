"""Where the project's data and the user's cache are."""

import os
from functools import cache
from pathlib import Path

import platformdirs

from tutorlab.io.files import read_text

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries data/ and notebooks/ inside the package; a checkout has them at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"


def numbered_notebooks() -> list[Path]:
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def cache_dir() -> Path:
    return Path(os.environ.get("TUTORLAB_CACHE") or platformdirs.user_cache_dir("tutorlab")).expanduser()


def prompt(name: str) -> str:
    """Return the text of a prompt or rubric under data/prompts."""
    return read_text(_prompt_file(name)).strip()


@cache
def _prompt_file(name: str) -> Path:
    return DATA / "prompts" / f"{name}.txt"
