"""Leaving out the notebook cells of the parts that a profile lacks, in batch and by hand."""

import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat

PART_TAGS = {
    "shape",
    "pipeline",
    "ablations",
    "guarded",
    "fresh",
    "parts",
    "students",
    "childeval",
    "memory",
    "synthesis",
    "finetuning",
}


def _needs(cell: nbformat.NotebookNode) -> set[str]:
    return PART_TAGS.intersection(cell.metadata.get("tags", []))


def with_parts(path: Path, parts: set[str]) -> nbformat.NotebookNode | None:
    """The notebook without the cells of any other part; None if no part is left."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if _needs(cell) <= parts]
    return notebook if any(map(_needs, notebook.cells)) else None


@dataclass(frozen=True)
class _Skipper:
    lacking: dict[str, set[str]]
    """By a cell's source, since a kernel is not told its tags."""

    def __call__(self, lines: list[str]) -> list[str]:
        if not (lacking := self.lacking.get("".join(lines).strip())):
            return lines
        notice = f"Skipped: the profile has no {' or '.join(sorted(lacking))} part."
        return [f"print({notice!r})\n"]


def skip_by_hand(path: Path, parts: set[str]) -> None:
    """Makes this kernel pass over the cells of any other part, so that Run All reaches the notebook's end."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and path.exists():
        lacking = {cell.source.strip(): _needs(cell) - parts for cell in nbformat.read(path, as_version=4).cells}
        others = [other for other in shell.input_transformers_post if not isinstance(other, _Skipper)]
        shell.input_transformers_post = [*others, _Skipper(lacking)]
