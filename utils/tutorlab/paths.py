"""Where the project's own files and the user's cache are."""

import os
from functools import cache
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries data/ and notebooks/ inside the package; a checkout has them at its top.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"


def cache_dir() -> Path:
    return Path(os.environ.get("TUTORLAB_CACHE") or platformdirs.user_cache_dir("tutorlab")).expanduser()


@cache
def prompt(name: str) -> str:
    """The text of a prompt or rubric under data/prompts."""
    return (DATA / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
