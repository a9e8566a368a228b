"""Executing the notebooks with papermill, on the interpreter that is running."""

import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from tutorlab.errors import UserError
from tutorlab.io.files import write_text
from tutorlab.io.paths import numbered_notebooks
from tutorlab.io.progress import BATCH_VARIABLE
from tutorlab.run.notebook_run import Run

KERNEL_OPTIONS = [
    "--IPKernelApp.capture_fd_output=False",  # progress bars then reach the terminal, and stay out of the notebook
    "--IPKernelApp.log_level=CRITICAL",
    "--HistoryManager.enabled=False",
]


class ThisInterpreter(AsyncKernelManager):
    """With no folders to search, Jupyter falls back to the ipykernel of this interpreter."""

    def __init__(self, **options: Any) -> None:
        transport = "ipc" if os.name == "posix" else "tcp"
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), transport=transport, **options)
        if transport == "ipc":  # or its sockets are made in the working folder, where two runs would collide
            self._sockets = tempfile.TemporaryDirectory(prefix="tutorlab-")
            self.ip = str(Path(self._sockets.name) / "kernel")

    async def _async_interrupt_kernel(self) -> None:
        """Do nothing. Jupyter interrupts a kernel just before it stops it, and the kernel may print a traceback."""


def select_notebooks(only: str | None) -> list[Path]:
    notebooks = {path.name[:2]: path for path in numbered_notebooks()}
    if only is None:
        return list(notebooks.values())
    asked = {part.partition("_")[0].zfill(2) for part in re.split(r"[,\s]+", only.strip(", "))}
    if unknown := asked - set(notebooks):
        raise UserError(f"--only: there is no notebook {min(unknown)}. Choose from {', '.join(notebooks)}.")
    return [notebooks[number] for number in sorted(asked)]


def _execute(notebook: Path, target: Path, parameters: dict[str, Any]) -> None:
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        executed = Path(scratch) / target.name
        try:
            papermill.execute_notebook(
                notebook,
                executed,
                parameters,
                kernel_name=NATIVE_KERNEL_NAME,
                kernel_manager_class=ThisInterpreter,
                extra_arguments=list(KERNEL_OPTIONS),
                progress_bar=False,
                coalesce_streams=True,  # or one print may be split in two, depending on timing
                request_save_on_cell_execute=False,
                start_timeout=300,
                shutdown_kernel="immediate",  # all is saved by then, and ZeroMQ can abort during an orderly exit
            )
        except papermill.PapermillExecutionError as error:
            if error.ename in (UserError.__name__, *(kind.__name__ for kind in UserError.__subclasses__())):
                raise UserError(error.evalue) from None
            raise
        finally:
            if executed.exists():
                result = nbformat.read(executed, as_version=4)
                result.metadata.pop("papermill", None)
                write_text(target, nbformat.writes(result) + "\n")


def execute(run: Run, notebooks: Sequence[Path], parameters: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Run each notebook, and yield its name with its entry in the manifest."""
    run.update_manifest({}, new_invocation=True)
    os.environ[BATCH_VARIABLE] = "1"
    try:
        for path in notebooks:
            started = time.monotonic()
            _execute(path, run.folder / "notebooks" / path.name, parameters)
            manifest = run.update_manifest({path.stem: {"seconds": round(time.monotonic() - started, 1)}})
            yield path.stem, manifest["notebooks"][path.stem]
    finally:
        del os.environ[BATCH_VARIABLE]
