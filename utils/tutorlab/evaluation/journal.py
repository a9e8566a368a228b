"""The replies of an unfinished evaluation, from which a stopped one goes on. A finished one leaves none."""

import json
import threading
import uuid
from collections.abc import Sequence
from pathlib import Path

from tutorlab.io.files import Row, digest, digest_contents, write_text

FORMAT_VERSION = 1


def _stamp(file: str) -> str:
    return digest_contents(Path(file))


class Journal:
    def __init__(self, path: Path, fresh: bool) -> None:
        self.path, self._lock, self._rows, self.reused = path, threading.Lock(), dict[str, Row](), 0
        lines = [] if fresh or not path.exists() else path.read_text(encoding="utf-8").split("\n")[:-1]
        header, *entries = list(map(json.loads, lines)) or [{}]  # a kill can leave half a last line
        self._files = {key: stamp for key, stamp in entries if isinstance(stamp, str)}
        if header.get("format_version") != FORMAT_VERSION or any(_stamp(f) != old for f, old in self._files.items()):
            self._files = {}
            header, entries = {"format_version": FORMAT_VERSION, "run": uuid.uuid4().hex}, []
        self.run: str = header["run"]
        self._rows.update(entries)
        write_text(path, "".join(json.dumps(line) + "\n" for line in (header, *entries)))

    def conversation_id(self, tutor: str, case_id: str) -> str:
        """Return an id that is new in every run, so that a service's memory of an earlier run plays no part."""
        return str(uuid.UUID(digest([self.run, tutor, case_id])[:32], version=4))

    def get(self, key: str) -> Row | None:
        with self._lock:
            self.reused += key in self._rows
        return self._rows.get(key)

    def rests_on(self, files: Sequence[str]) -> None:
        """Note files that the tutor reads. If one changes, a stopped run starts again."""
        for file in files:
            if file not in self._files:
                self._files[file] = _stamp(file)
                self.add(file, self._files[file])

    def add(self, key: str, row: Row | str) -> None:
        with self._lock, self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps([key, row]) + "\n")
