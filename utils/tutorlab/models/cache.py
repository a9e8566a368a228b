"""The one store of finished model work, and so the only resume mechanism."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from tutorlab.errors import UserError
from tutorlab.io.files import digest
from tutorlab.io.paths import cache_dir
from tutorlab.io.progress import progress

FORMAT_VERSION = 1
LOCK_SLOTS = 4096

CALLS: Counter[str] = Counter()
"""By model: the requests of this process that the cache did not serve."""
FAILURES: Counter[str] = Counter()
"""By model: the requests of this process that ended in an error."""
IDENTITIES: dict[str, dict[str, object]] = {}
"""By model: what it was, for the manifest."""

Item = TypeVar("Item")


def _connect(folder: Path) -> sqlite3.Connection:
    path = folder / "cache.sqlite"
    try:
        (folder / "locks").mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "locks" / "open"):  # switching to WAL does not wait for other connections
            database = sqlite3.connect(path, timeout=120, isolation_level=None)
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise UserError(f"{path} has format {version}, from a newer tutorlab. Upgrade to open it.")
            database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT NOT NULL);"
                f"PRAGMA user_version={FORMAT_VERSION};"
            )
    except (OSError, sqlite3.DatabaseError) as error:
        raise UserError(f"Cannot open the cache {path}: {error}. TUTORLAB_CACHE chooses another.") from None
    return database


def through_cache(
    name: str,
    identity: dict[str, object],
    items: Sequence[Item],
    compute: Callable[[list[Item], Callable[[int, Any], None]], None],
    key: Callable[[Item], object] = lambda item: item,
    keep: Callable[[Item, Any], bool] = lambda item, value: True,
) -> list[Any]:
    """A JSON value for each item. `compute` gets the distinct items not stored yet, and delivers their values.

    Each value is stored as it arrives, unless `keep` rejects it.
    """
    IDENTITIES[name] = identity
    model_key = digest(identity)
    keys = [digest([model_key, key(item)]) for item in items]
    folder = cache_dir()
    # A second run of the same batch waits here and then finds it stored, instead of paying for it again.
    lock = FileLock(folder / "locks" / str(int(digest(keys), 16) % LOCK_SLOTS))
    with closing(_connect(folder)) as database, lock:
        found: dict[str, Any] = {}
        missing: dict[str, Item] = {}
        for item_key, item in dict(zip(keys, items, strict=True)).items():
            row = database.execute("SELECT value FROM results WHERE key = ?", (item_key,)).fetchone()
            if row and keep(item, value := json.loads(row[0])):
                found[item_key] = value
            else:
                missing[item_key] = item
        if missing:
            order = list(missing)
            with progress(len(order), name) as bar:

                def deliver(position: int, value: Any) -> None:
                    found[order[position]] = value
                    if keep(missing[order[position]], value):
                        stored = (order[position], json.dumps(value))
                        database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", stored)
                    CALLS[name] += 1
                    bar.update()

                compute(list(missing.values()), deliver)
    return [found[item_key] for item_key in keys]
