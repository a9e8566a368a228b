"""A tutor that runs outside the lab: it is asked one message at a time, and never through the cache."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from tutorlab.evaluation.journal import Journal
from tutorlab.io.files import Row, digest
from tutorlab.io.progress import progress
from tutorlab.models.chat import Reply, split_reasoning
from tutorlab.shape.tutors.base import Query, Tutor, reply_row

GIVE_UP_AFTER = 12
MAX_REPLY_BYTES = 1_000_000


class Failure(Exception):
    """This one message got no reply."""


class Silence(Failure):
    """A failure that took its time. After `GIVE_UP_AFTER` of them in a row, the tutor is asked nothing more."""


class OutsideTutor(Tutor):
    def __init__(self, name: str, concurrency: int, version: str) -> None:
        self.name, self.concurrency, self.version = name, concurrency, version
        """`version` is a hash of what defines the tutor. A stopped run's replies count only while it is the same."""
        self.journal: Journal | None = None
        self._silences = list[str]()

    @abstractmethod
    def ask(self, query: Query, lane: int) -> str:
        """Return the reply, or raise Failure. A conversation keeps its lane, and a lane has one message at a time."""

    def close(self) -> None:
        """Free what `ask` holds."""

    def _row(self, query: Query, lane: int) -> Row:
        key = digest([self.version, query.conversation_id, query.messages, query.mastered])
        if self.journal and (row := self.journal.get(key)):
            return row
        if len(self._silences) >= GIVE_UP_AFTER:
            return reply_row(Reply(status="error", error=f"Not asked, since it kept failing: {self._silences[-1]}"))
        try:
            said = self.ask(query, lane)
            if len(said) > MAX_REPLY_BYTES or not (text := split_reasoning(said)[0]):
                raise Failure(
                    "The reply is over the limit of 1 MB." if len(said) > MAX_REPLY_BYTES else "The reply is empty."
                )
        except Failure as failure:
            self._silences = [*self._silences, str(failure)] if isinstance(failure, Silence) else []
            return reply_row(Reply(status="error", error=str(failure)[:500]))
        self._silences, row = [], reply_row(Reply(text))
        if self.journal:
            self.journal.add(key, row)
        return row

    def __call__(self, queries: Sequence[Query]) -> list[Row]:
        rows, stop = dict[int, Row](), threading.Event()
        lanes = [int(digest(query.conversation_id), 16) % self.concurrency for query in queries]

        def work(lane: int) -> None:
            for place in (place for place, its_lane in enumerate(lanes) if its_lane == lane and not stop.is_set()):
                rows[place] = self._row(queries[place], lane)
                bar.update()

        with progress(len(queries), self.name) as bar, ThreadPoolExecutor(self.concurrency) as pool:
            try:
                for future in as_completed([pool.submit(work, lane) for lane in set(lanes)]):
                    future.result()
            finally:
                stop.set()
        return [rows[place] for place in range(len(queries))]
