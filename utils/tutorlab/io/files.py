"""Reading text, writing files whole or not at all, and hashing."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import yaml

from tutorlab.errors import UserError

Row = dict[str, Any]

FILES_READ: set[Path] = set()
"""Every file read through this module. A stage empties it first, and so learns which files it depends on."""


@contextmanager
def reading(path: Path) -> Iterator[TextIO]:
    FILES_READ.add(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    with reading(path) as file:
        return file.read()


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise UserError(f"{path}: not valid YAML ({' '.join(str(error).split())}).") from None
    if not isinstance(settings, dict):
        raise UserError(f"{path}: must be a mapping of settings.")
    return settings


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is written in full.

    A link, a pipe or a device is written through, and stays what it is.
    """
    if not (path.is_symlink() or path.exists() and (not path.is_file() or path.stat().st_nlink > 1)):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f".{os.getpid()}.{path.name}")
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        yield (scratch := Path(folder) / path.name)
        # Standard output may be a file that the shell is appending to.
        is_appended = path.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))
        with scratch.open("rb") as source, path.open("ab" if is_appended else "wb") as target:
            shutil.copyfileobj(source, target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_jsonl(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def digest(value: object) -> str:
    """Return a stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """Return a hash of these files' names and contents."""
    hashes = []
    for path in sorted(paths):
        with path.open("rb") as file:
            hashes.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return digest(hashes)


def digest_contents(*paths: Path) -> str:
    """Return a hash of these files, and of the data files in these folders. Scripts and notes do not count."""
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return digest_files(file for file in files if file in paths or file.suffix not in (".py", ".pyc", ".md"))
