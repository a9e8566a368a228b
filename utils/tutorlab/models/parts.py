"""The finished parts of a long run's stages, as files that can be taken to another machine.

The cache cannot do that job: its keys hold the precision, which follows the hardware, and it keeps whole adapters.
"""

import json
import lzma
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.io.files import FILES_READ, Row, replacing
from tutorlab.io.fingerprints import are_unchanged, digest_value, file_hashes, to_rows
from tutorlab.io.paths import DATA
from tutorlab.models.cache import FAILURES, IDENTITIES
from tutorlab.models.context import set_to

FORMAT_VERSION = 1
CARRIED: dict[str, list[Row]] = {}
"""By model: what it was in the parts that this process has reused, for the manifest."""

Tables = Sequence[pd.DataFrame]


@dataclass
class Parts:
    folder: Path
    size: int
    """The most rows in a part."""
    is_reused: bool
    used: int = 0

    def _file(self, fingerprint: str) -> Path:
        return self.folder / f"{fingerprint[:24]}.json.xz"

    def read(self, fingerprint: str) -> Tables | None:
        """Return the stored tables, unless a file that was read in making them has changed."""
        if not (self.is_reused and (path := self._file(fingerprint)).exists()):
            return None
        try:
            part = json.loads(lzma.decompress(path.read_bytes()))
        except (lzma.LZMAError, ValueError):
            raise UserError(f"{path} is damaged. Delete it, and run again.") from None
        if part["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path} has format {part['format_version']}, from a newer tutorlab. Upgrade to open it.")
        if not are_unchanged(part["files"]):
            return None
        FILES_READ.update(DATA / name for name in part["files"])
        for name, identity in part["models"].items():
            if identity not in CARRIED.setdefault(name, []):
                CARRIED[name].append(identity)
        return list(map(pd.DataFrame, part["tables"]))

    def write(self, fingerprint: str, tables: Tables) -> Tables:
        """Save the tables, and return them as they will be read."""
        rows = list(map(to_rows, tables))
        part = {"format_version": FORMAT_VERSION, "files": file_hashes(FILES_READ), "models": IDENTITIES}
        text = json.dumps(part | {"tables": rows})
        with replacing(self._file(fingerprint)) as scratch:
            scratch.write_bytes(lzma.compress(text.encode()))
        return list(map(pd.DataFrame, json.loads(text)["tables"]))


_OPEN: ContextVar[Parts | None] = ContextVar("parts", default=None)


def _error_rows(value: object) -> int:
    return int((value["status"] == "error").sum()) if isinstance(value, pd.DataFrame) and "status" in value else 0


def with_errors(make: Callable[[], Tables], arguments: Sequence[Any]) -> tuple[Tables, int]:
    """Return the tables, and how many errors arose in making them.

    A tutor can fail without a failed call. An error row that was among the arguments is not counted again.
    """
    failures = FAILURES.total()
    tables = make()
    new_rows = sum(map(_error_rows, tables)) - sum(map(_error_rows, arguments))
    return tables, max(FAILURES.total() - failures, new_rows)


def _once(parts: Parts, fingerprint: str, make: Callable[[], Tables], arguments: Sequence[Any]) -> Tables:
    if (tables := parts.read(fingerprint)) is not None:
        return tables
    used = parts.used
    tables, errors = with_errors(make, arguments)
    return tables if errors or parts.used > used else parts.write(fingerprint, tables)


def stage_in(parts: Parts | None, fingerprint: str, make: Callable[[], Tables], arguments: Sequence[Any]) -> Tables:
    """Make a stage's tables, keeping its parts. A stage that is not made in parts is kept as one."""
    with set_to(_OPEN, parts):
        return _once(parts, fingerprint, make, arguments) if parts else make()


def _undivided(parts: Parts, make: Callable[[], Tables], arguments: Sequence[Any]) -> Tables:
    parts.used += 1
    with set_to(_OPEN, None):
        return _once(parts, digest_value(arguments), make, arguments)


def whole(make: Callable[..., Tables], *arguments: Any) -> Tables:
    """Return `make(*arguments)`, as one part that is not divided further."""
    parts = _OPEN.get()
    return _undivided(parts, lambda: make(*arguments), [make, *arguments]) if parts else make(*arguments)


def in_parts(make: Callable[..., pd.DataFrame], rows: pd.DataFrame, *arguments: Any, by: str = "") -> pd.DataFrame:
    """Return `make(rows, *arguments)`, which must have a row for each of `rows`, in their order.

    Rows with one value in the column `by` are kept next to each other, so that a model reads their shared prefix once.
    """
    if not (parts := _OPEN.get()) or rows.empty:
        return make(rows, *arguments)
    shared, ordered = digest_value([make, *arguments]), rows.reset_index(drop=True)
    ordered = ordered.sort_values(by, kind="stable") if by in rows else ordered

    def made(piece: pd.DataFrame) -> pd.DataFrame:
        return _undivided(parts, lambda: [make(piece, *arguments)], [shared, piece])[0].set_axis(piece.index)

    pieces = (ordered[start : start + parts.size] for start in range(0, len(rows), parts.size))
    return pd.concat(map(made, pieces)).sort_index().set_axis(rows.index)
