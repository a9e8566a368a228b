"""A notebook's handle on its run: the profile, the stages that it declares or loads, its tables and its figures."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, ParamSpec

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from tutorlab.errors import UserError
from tutorlab.io import export
from tutorlab.io.files import FILES_READ, Row, replacing, write_text
from tutorlab.io.fingerprints import digest_value, file_hashes
from tutorlab.io.paths import DATA, NOTEBOOKS, numbered_notebooks
from tutorlab.io.progress import BATCH_VARIABLE
from tutorlab.judging.judge import Judge, load_judge
from tutorlab.judging.worker import stop_worker
from tutorlab.models import ModelSpec
from tutorlab.models.cache import CALLS
from tutorlab.models.model import LazyModel
from tutorlab.models.parts import Parts, stage_in, with_errors
from tutorlab.profiles import Profile, load_profile
from tutorlab.run import manifest, version1
from tutorlab.run.stages import Origin, Stages
from tutorlab.run.thin import without_thin_cells, without_thin_points

Stored = Literal["", "reuse", "only"]
"""Whether stages that are already in the folder are made again, are used while they match, or are used as they are."""
Arguments = ParamSpec("Arguments")


class Run:
    def __init__(self, profile: Profile, folder: Path, notebook: str = "", stored: Stored = "") -> None:
        self.profile, self.folder, self.notebook, self.stored = profile, folder, notebook, stored
        self.shape, self.childeval = profile.shape, profile.childeval
        self._data = manifest.data_hashes(profile)
        has_new_data = version1.has_new_data(manifest.read_manifest(folder), self._data)
        self.stages = Stages(folder, profile, manifest.inputs_hash(profile, self._data), has_new_data)
        self._lazy_model = cache(lambda settings: LazyModel(ModelSpec.model_validate_json(settings)))
        self._started, self._calls_before = time.monotonic(), CALLS.copy()
        self._errors: dict[str, int] = {}
        """For each stage that this notebook has declared."""
        self._upstream: dict[str, str] = {}
        self._made: dict[str, set[str]] = {"tables": set(), "figures": set(), "stale": set()}

    @classmethod
    def open(
        cls,
        notebook: str,
        profile: "str | Run" = "quick",
        out: str = "",
        models: object = (),
        judge: str = "",
        stored: Stored = "",
    ) -> "Run":
        """Return a notebook's run, from its parameters cell. A dry run passes itself as the profile."""
        if isinstance(profile, Run):
            return profile
        if isinstance(models, str):  # `papermill -p` passes every value as a string
            models = [name.strip(" '\"") for name in models.strip("[] ").split(",") if name.strip()]
        try:
            specs = TypeAdapter(list[str]).validate_python(models)
        except ValidationError:
            raise UserError(f"`models` must be a list of model SPECs, not {models!r}.") from None
        settings = load_profile(str(profile), specs, judge)
        # JupyterLab starts a kernel beside its notebook; the runs still belong at the top of the checkout.
        top = NOTEBOOKS.parent if Path.cwd() == NOTEBOOKS else Path.cwd()
        return cls(settings, Path(out) if out else top / "runs" / settings.name, notebook, stored)

    def __repr__(self) -> str:
        lacking = [name for name, half in (("SHAPE", self.shape), ("ChildEval", self.childeval)) if not half]
        notes = [f"It has no {name} part, so those cells do nothing." for name in lacking]
        return " ".join([f"These results are from the profile `{self.profile.name}`.", *notes])

    def fingerprint(self) -> object:
        return self.stages.inputs

    def model(self, spec: str | ModelSpec) -> LazyModel:
        """Return a model that is looked up only when a stage that uses it is made."""
        return self._lazy_model(ModelSpec.model_validate(spec).model_dump_json())

    def judge(self, spec: str | ModelSpec) -> Judge:
        return load_judge(spec, self.model)

    def stage(
        self, name: str, make: Callable[Arguments, pd.DataFrame], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> pd.DataFrame:
        """Declare that the table `name` is `make(*args, **kwargs)`. Save it in the run folder, and return it.

        With `--reuse` the saved table is returned instead, if it has no errors and neither the arguments nor a file
        that `make` read has changed.
        """
        return self._declare([name], lambda: [make(*args, **kwargs)], [make, *args, *sorted(kwargs.items())])[0]

    def joint_stages(self, names: Sequence[str], make: Callable[..., Sequence[pd.DataFrame]], *args: Any) -> list[Any]:
        """Declare several stages that one call makes."""
        return self._declare(names, lambda: make(*args), [make, *args])

    def _declare(
        self, names: Sequence[str], make: Callable[[], Sequence[pd.DataFrame]], arguments: list[Any]
    ) -> list[pd.DataFrame]:
        fingerprint = digest_value(arguments)
        self._errors |= dict.fromkeys(names, 0)
        if self.stored == "only":
            self._made["stale"].update(name for name in names if not self._matches(name, fingerprint))
        elif self.stored and all(self._matches(name, fingerprint) and not self._failed(name) for name in names):
            for name in names:
                self._keep(name, fingerprint)
        else:
            self._make(names, make, arguments, fingerprint)
        return list(map(self._read, names))

    def _matches(self, name: str, fingerprint: str) -> bool:
        if origin := self.stages.origin(name):
            return origin.matches(fingerprint)
        return name not in version1.MADE_AGAIN and self.stages.is_from_version_1(name)

    def _failed(self, name: str) -> bool:
        origin = self.stages.origin(name)
        return origin.has_errors if origin else version1.has_errors(self.stages.records, name)

    def _origin(self, name: str, fingerprint: str, files: dict[str, str], has_errors: bool) -> Origin:
        place = list(self._errors).index(name)
        return Origin(self.notebook, place, fingerprint, files, has_errors, self.stages.inputs, dict(self._upstream))

    def _keep(self, name: str, fingerprint: str) -> None:
        """Record that a stored stage still holds. One from version 1 is taken to have read every prompt."""
        if stored := self.stages.origin(name):
            origin = self._origin(name, fingerprint, stored.files, stored.has_errors)
            self.stages.write_origin(name, replace(origin, rows=stored.rows))
        else:
            files = file_hashes({DATA / "prompts", DATA / "judges" / "learned.json", DATA / "children" / "memory.yaml"})
            self.stages.write(name, self.stages.read(name), self._origin(name, fingerprint, files, self._failed(name)))

    def _make(
        self, names: Sequence[str], make: Callable[[], Sequence[pd.DataFrame]], arguments: list[Any], fingerprint: str
    ) -> None:
        FILES_READ.clear()

        def checked() -> Sequence[pd.DataFrame]:
            made = make()
            if not all(isinstance(table, pd.DataFrame) for table in made):
                raise UserError(f"The function of the stage {names[0]} must return a DataFrame.")
            return made

        size = self.profile.part_size
        parts = Parts(self.folder / "parts", size, bool(self.stored)) if size else None
        tables, errors = with_errors(lambda: stage_in(parts, fingerprint, checked, arguments), arguments)
        self._errors[names[0]] = errors
        files = file_hashes(FILES_READ)
        for name, table in zip(names, tables, strict=True):
            self.stages.write(name, table, self._origin(name, fingerprint, files, errors > 0))

    def _read(self, name: str) -> pd.DataFrame:
        if not (self.stages.origin(name) or self.stages.is_from_version_1(name)):
            raise self._lacks(name)
        return self.stages.read(name)

    def _lacks(self, name: str) -> UserError:
        state = "from other settings" if self.stages.table_file(name).exists() else "missing"
        origin = self.stages.origin(name)
        declaring = (path.stem for path in numbered_notebooks() if f'\\"{name}\\"'.encode() in path.read_bytes())
        notebook = origin.notebook if origin else next(declaring, "that declares it")
        return UserError(f"In {self.folder}, {name} is {state}. Run the notebook {notebook} first.")

    def load(self, name: str) -> pd.DataFrame:
        """Return a stage that another notebook has made. It must follow from this run's settings and data."""
        if self.stored != "only" and not self.stages.is_current(name):
            if origin := self.stages.origin(name):
                self.check_stages(until=origin.notebook)
            if not self.stages.is_current(name):
                raise self._lacks(name)
        self._upstream[name] = self.stages.rows_hash(name)
        return self._read(name)

    def check_other_notebooks(self, executed: Sequence[str]) -> None:
        """Check the stages of the notebooks that were not executed, so that those which still hold are reported."""
        origins = (self.stages.origin(name) for name in self.stages.names() if not self.stages.is_current(name))
        if unchecked := {origin.notebook for origin in origins if origin}.difference(executed):
            self.check_stages(until=max(unchecked))

    def check_stages(self, until: str | None = None) -> None:
        """Find the stored stages that still hold after a change, by a dry run of the notebooks up to this one."""
        from tutorlab.run.dry import dry_run_notebooks

        notebooks = [path for path in numbered_notebooks() if not until or path.stem <= until]
        dry_run_notebooks(self.profile, notebooks, self.folder)

    def table(self, name: str, data: pd.DataFrame, shown: pd.DataFrame | None = None) -> None:
        """Save `data` as CSV. `shown`, its layout for readers, is saved as LaTeX and displayed."""
        shown = data if shown is None else without_thin_cells(shown, self.profile.reported)
        self._made["tables"].add(name)
        write_text(self.folder / "tables" / f"{name}.csv", export.to_csv(data))
        write_text(self.folder / "tables" / f"{name}.tex", export.to_latex(shown))
        export.show(shown)

    def figure(self, name: str, draw: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Save the figure that `draw(*args, **kwargs)` returns, as PNG and PDF, and display it."""
        import matplotlib.pyplot as plt
        from IPython.display import Image, display

        figure = draw(*(without_thin_points(given, self.profile.reported) for given in args), **kwargs)
        figure.draw_without_rendering()  # laid out once, for both formats
        figure.set_layout_engine("none")
        extent = figure.get_tightbbox().padded(0.2)
        for suffix, metadata in ((".png", None), (".pdf", {"CreationDate": None})):
            with replacing(self.folder / "figures" / f"{name}{suffix}") as scratch:
                figure.savefig(scratch, dpi=120, bbox_inches=extent, metadata=metadata)
        plt.close(figure)
        self._made["figures"].add(name)
        display(Image((self.folder / "figures" / f"{name}.png").read_bytes(), alt=export.description(figure)))

    def update_manifest(self, notebooks: dict[str, Row], new_invocation: bool = False) -> Row:
        return manifest.update_manifest(self.folder, self.profile, self._data, notebooks, new_invocation)

    def finish(self) -> None:
        """Record this notebook in the manifest. A stage that it no longer declares stops counting as current."""
        stop_worker()
        for name in self.stages.names():
            if (origin := self.stages.origin(name)) and origin.notebook == self.notebook and name not in self._errors:
                self.stages.write_origin(name, replace(origin, inputs=""))
        entry = {
            "seconds": round(time.monotonic() - self._started, 1),
            "model_calls": dict(CALLS - self._calls_before),
            "error_rows": sum(self._errors.values()),
            **{kind: sorted(names) for kind, names in self._made.items()},
        }
        self.update_manifest({self.notebook: entry}, new_invocation=BATCH_VARIABLE not in os.environ)
