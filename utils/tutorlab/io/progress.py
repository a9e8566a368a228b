"""Progress bars and warnings. In a batch run they go to the terminal, and never end up in a saved notebook."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm
from tqdm.auto import tqdm as auto_tqdm

BATCH_VARIABLE = "TUTORLAB_BATCH"
"""Set in the kernels of `tutorlab run`, whose bars go to the terminal that started the run."""
Item = TypeVar("Item")


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.__stderr__ if BATCH_VARIABLE in os.environ else sys.stderr, flush=True)


def progress(total: int, description: str, unit: str = "row", initial: int = 0) -> tqdm:
    in_batch = BATCH_VARIABLE in os.environ
    if "ipykernel" in sys.modules and not in_batch:
        return auto_tqdm(total=total, desc=description, unit=unit, initial=initial, leave=False)
    stream = sys.__stderr__ if in_batch else sys.stderr
    live = stream is not None and stream.isatty()
    # Rows of a batch finish in bursts, so the time left comes from the overall rate (no smoothing).
    return tqdm(
        total=total,
        desc=description,
        unit=unit,
        initial=initial,
        file=stream,
        leave=False,
        smoothing=0,
        miniters=0,
        mininterval=0.5 if live else 20,
        maxinterval=120,
        delay=1 if live else 20,
    )


def counted(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Yield the items under a bar. A long job also shows its start in a log file, where bars are rare."""
    if total >= 1000 and not sys.stderr.isatty():
        print(f"{description}: 0/{total}", file=sys.stderr, flush=True)
    with progress(total, description) as bar:
        for item in items:
            yield item
            bar.update()
