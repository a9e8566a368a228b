"""A user's Python function as a tutor."""

from collections.abc import Callable
from concurrent.futures import TimeoutError as FutureTimeout
from pathlib import Path
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from tutorlab.errors import UserError
from tutorlab.evaluation import function_worker
from tutorlab.evaluation.outside import Failure, OutsideTutor, Silence
from tutorlab.io.files import digest, digest_files
from tutorlab.shape.tutors.base import Query

LOADING_SECONDS = 600
Result = TypeVar("Result")


class FunctionTutor(OutsideTutor):
    """Each lane is a process, which is replaced after a crash or a timeout."""

    def __init__(self, name: str, path: Path, function: str, concurrency: int, timeout: float) -> None:
        if not path.is_file():
            raise UserError(f"{path}: there is no such file.")
        self._target, self._timeout, self._workers = (
            (path.resolve(), function),
            timeout,
            dict[int, ProcessPoolExecutor](),
        )
        try:
            super().__init__(name, concurrency, digest([digest_files(self._start(0)), function]))
        except Failure as failure:
            raise UserError(f"{path}: {failure}") from None

    def _start(self, lane: int) -> list[Path]:
        self._workers[lane] = ProcessPoolExecutor(1)
        files, fault = self._run(lane, LOADING_SECONDS, function_worker.load)
        if fault:
            self._workers.pop(lane).shutdown(kill_workers=True)
            raise Silence(fault)
        return files

    def _run(self, lane: int, seconds: float, job: Callable[..., Result], *arguments: object) -> Result:
        try:
            return self._workers[lane].submit(job, *self._target, *arguments).result(seconds)
        except (FutureTimeout, BrokenProcessPool) as error:
            self._workers.pop(lane).shutdown(kill_workers=True)
            is_late = isinstance(error, FutureTimeout)
            raise Silence(f"No reply within {seconds:g} s." if is_late else "Its process ended.") from None

    def ask(self, query: Query, lane: int) -> str:
        if lane not in self._workers:
            self._start(lane)
        arguments = list(query.messages), list(query.mastered), query.conversation_id
        reply, fault, files = self._run(lane, self._timeout, function_worker.call, *arguments)
        if self.journal:
            self.journal.rests_on(files)
        if fault:
            raise Failure(fault)
        return reply

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].shutdown(kill_workers=True)
