"""Going through the notebooks' cells with stand-in models: to count their calls, or to check their stored stages."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from tutorlab.io.fingerprints import digest_value
from tutorlab.models import dry_run
from tutorlab.profiles import Profile
from tutorlab.run.notebook_run import Run

NOTE = (
    "The notebooks were run with stand-in models. Calls and completion tokens are upper bounds: the cache is not "
    "consulted, and every reply is taken to reach its cap. Prompt tokens are estimated at 4 characters a token, and 1 "
    "in Chinese. The judges `default` and `none` run on this machine and are not listed."
)


class DryRun(Run):
    """A stored stage that still matches is marked as current. Any other is made of stand-in replies, in memory."""

    def __init__(self, profile: Profile, folder: Path, notebook: str, tables: dict[str, pd.DataFrame]) -> None:
        super().__init__(profile, folder, notebook)
        self._tables = tables

    def _declare(
        self, names: Sequence[str], make: Callable[[], Sequence[pd.DataFrame]], arguments: list[Any]
    ) -> list[pd.DataFrame]:
        self._errors |= dict.fromkeys(names, 0)
        is_stored = self.stages.records.exists()
        fingerprint = digest_value(arguments) if is_stored else ""
        if is_stored and all(self._matches(name, fingerprint) for name in names):
            for name in names:
                self._keep(name, fingerprint)
            made = list(map(self.stages.read, names))
        else:
            made = [table.reset_index(drop=True) for table in make()]
        self._tables.update(zip(names, made, strict=True))
        return [table.copy() for table in made]

    def load(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise self._lacks(name)
        self._upstream[name] = self.stages.rows_hash(name)
        return self._tables[name].copy()

    def table(self, *_: Any, **__: Any) -> None:
        """Nothing is saved or shown."""

    figure = finish = table


def dry_run_notebooks(
    profile: Profile, notebooks: Sequence[Path], folder: Path | None = None
) -> dict[str, list[dry_run.Cost]]:
    """Run the notebooks' code in this process, and return each one's costs. With a run folder, check its stages."""
    costs, tables = {}, dict[str, pd.DataFrame]()
    with tempfile.TemporaryDirectory() as empty, capture_output():
        for path in notebooks:
            run = DryRun(profile, folder or Path(empty), path.stem, tables)
            variables: dict[str, object] = {"__name__": "__main__", "get_ipython": InteractiveShell.instance}
            with dry_run.counting() as costs[path.stem]:
                for cell in nbformat.read(path, as_version=4).cells:
                    if cell.cell_type == "code":
                        code = TransformerManager().transform_cell(cell.source)
                        exec(compile(code, path.name, "exec"), variables)
                    if "parameters" in cell.metadata.get("tags", []):
                        variables["profile"] = run
    return costs


def cost_table(costs: Sequence[dry_run.Cost]) -> pd.DataFrame:
    """Return the calls and tokens of each model in each role."""
    table = pd.DataFrame(costs, columns=list(dry_run.Cost._fields))
    totals = table.groupby(["model", "role"], sort=False).sum().map("{:,.0f}".format).reset_index()
    totals.attrs["note"] = NOTE
    return totals
