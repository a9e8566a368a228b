"""The run folder: stage tables, paper tables, figures and the manifest."""

import importlib.metadata
import json
import os
import platform
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import psutil
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from tutorlab import datasets
from tutorlab.errors import UserError
from tutorlab.files import digest_files, read_text, replacing, write_jsonl, write_text
from tutorlab.judging.equivalence import stop_worker
from tutorlab.judging.judge import Judge, load_judge
from tutorlab.models import ModelSpec, cache
from tutorlab.paths import DATA, NOTEBOOKS
from tutorlab.profiles import PATH_FIELDS, ChildEvalSettings, Profile, ShapeSettings, load_profile
from tutorlab.progress import BATCH_VARIABLE
from tutorlab.readers import describe
from tutorlab.stages import STAGES, fingerprint, without_secrets

FORMAT_VERSION = 1
PACKAGES = ("tutorlab", "torch", "transformers", "peft", "pandas", "scipy", "statsmodels", "math-verify", "papermill")
Stored = Literal["", "reuse", "only"]
"""Whether stages that are already in the folder are made again, are used, or must be there."""


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    if not path.exists():
        return {}
    try:
        manifest = json.loads(read_text(path))
        version = manifest["format_version"]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is not a run's manifest. Choose another folder for the run.") from None
    if version > FORMAT_VERSION:
        raise UserError(f"{folder} has format {version}, from a newer tutorlab. Upgrade to open it.")
    return manifest


def _data_hashes(profile: Profile) -> dict[str, str]:
    sources = {name: [DATA / name] for name in ("course", "attacks", "guard", "children", "prompts", "judges")}
    for half, names in PATH_FIELDS.items():
        for name in names:
            if (reference := getattr(getattr(profile, half), name, None)) and reference != datasets.WILDCHAT:
                sources[f"{half}.{name}"] = datasets.locate(reference)
    return {
        name: digest_files(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
        for name, paths in sources.items()
    }


class Run:
    def __init__(self, profile: Profile, folder: Path, notebook: str = "", stored: Stored = "") -> None:
        self.profile, self.folder, self.notebook, self.stored = profile, folder, notebook, stored
        self._started = time.monotonic()
        self._calls_before = cache.CALLS.copy()
        self._errors: dict[str, int] = {}
        self._judges: list[Judge] = []
        self._made: dict[str, set[str]] = {"tables": set(), "figures": set()}
        read_manifest(folder)

    @classmethod
    def open(
        cls,
        notebook: str,
        profile: str = "quick",
        out: str = "",
        models: object = (),
        judge: str = "",
        stored: Stored = "",
    ) -> "Run":
        """A notebook's run, from its parameters cell."""
        if isinstance(models, str):  # `papermill -p` passes every value as a string
            models = [name.strip(" '\"") for name in models.strip("[] ").split(",") if name.strip()]
        try:
            specs = TypeAdapter(list[str]).validate_python(models)
        except ValidationError:
            raise UserError(f"`models` must be a list of model SPECs, not {models!r}.") from None
        settings = load_profile(str(profile), specs, judge)
        if BATCH_VARIABLE not in os.environ:  # in batch those cells are already gone, and nbformat is slow to import
            from tutorlab.parts import skip_by_hand

            skip_by_hand(NOTEBOOKS / f"{notebook}.ipynb", settings.parts)
        # JupyterLab starts a kernel beside its notebook; the runs still belong at the top of the checkout.
        top = NOTEBOOKS.parent if Path.cwd() == NOTEBOOKS else Path.cwd()
        return cls(settings, Path(out) if out else top / "runs" / settings.name, notebook, stored)

    @classmethod
    def of_folder(cls, folder: Path) -> "Run":
        """A finished run, with the profile that its manifest records."""
        if not (manifest := read_manifest(folder)):
            raise UserError(f"{folder} is not a run folder: it has no manifest.json.")
        try:
            return cls(Profile.model_validate(manifest.get("profile")), folder)
        except ValidationError as error:
            raise UserError(f"{folder / 'manifest.json'}: its profile is unreadable: {describe(error)}.") from None

    def __repr__(self) -> str:
        return f"These results are from the profile `{self.profile.name}`."

    def require(self, part: str) -> None:
        """The cells of a part that the profile lacks are left out; this stops one that has been edited."""
        if part not in self.profile.parts:
            raise UserError(f"The profile {self.profile.name} has no {part} part. Skip the cells tagged {part!r}.")

    @property
    def shape(self) -> ShapeSettings:
        self.require("shape")
        assert self.profile.shape
        return self.profile.shape

    @property
    def childeval(self) -> ChildEvalSettings:
        self.require("childeval")
        assert self.profile.childeval
        return self.profile.childeval

    def judge(self, spec: ModelSpec) -> Judge:
        """The judge, whose failed calls then count among this notebook's errors."""
        self._judges.append(load_judge(spec))
        return self._judges[-1]

    def stage_files(self, stage: str) -> tuple[Path, Path]:
        """Its table, and the fingerprint of its settings."""
        return self.folder / "records" / f"{stage}.jsonl", self.folder / "records" / "settings" / f"{stage}.txt"

    def has(self, stage: str) -> bool:
        """Whether the stage is there, and was made with this run's settings."""
        paths = self.stage_files(stage)
        return all(map(Path.exists, paths)) and read_text(paths[1]) == fingerprint(stage, self.profile)

    def _failure_mark(self, stage: str) -> Path:
        return self.stage_files(stage)[1].with_suffix(".failed")

    def is_finished(self, stage: str) -> bool:
        """Whether the run has the stage, and no call failed in making it."""
        return self.has(stage) and not self._failure_mark(stage).exists()

    def save(self, stage: str, table: pd.DataFrame) -> None:
        records, settings = self.stage_files(stage)
        settings.unlink(missing_ok=True)
        write_jsonl(records, table.astype(object).where(table.notna(), None).to_dict("records"))
        write_text(settings, fingerprint(stage, self.profile))
        if STAGES[stage].asks_model and "status" in table:
            self._errors[stage] = int((table["status"] == "error").sum())

    def stage(self, stage: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """The stage's table, made and saved, or as it is stored if the run says so. One with errors is not reused."""
        if self.stored == "only" or self.stored and self.is_finished(stage):
            return self.load(stage)
        before, failed = self._error_rows, self._failure_mark(stage)
        self.save(stage, make())
        failed.unlink(missing_ok=True)
        if self._error_rows > before:
            failed.touch()
        return self.load(stage)

    @property
    def _error_rows(self) -> int:
        return sum(self._errors.values()) + sum(len(judge.errors) for judge in self._judges)

    def count_errors(self, name: str, count: int) -> None:
        """For failed calls that leave no row in a stage table."""
        self._errors[name] = count

    def load(self, stage: str) -> pd.DataFrame:
        if not self.has(stage):
            state = "from other settings" if self.stage_files(stage)[0].exists() else "missing"
            raise UserError(f"In {self.folder}, {stage} is {state}. Run the notebook {STAGES[stage].notebook} first.")
        with self.stage_files(stage)[0].open(encoding="utf-8") as file:
            return pd.DataFrame(map(json.loads, file))

    def table(self, name: str, data: pd.DataFrame, shown: pd.DataFrame | None = None) -> Any:
        """Writes `data` as CSV and `shown`, its form for readers, as LaTeX. Returns that form, to display."""
        from tutorlab.analysis import export

        shown = data if shown is None else shown
        self._made["tables"].add(name)
        write_text(self.folder / "tables" / f"{name}.csv", export.to_csv(data))
        write_text(self.folder / "tables" / f"{name}.tex", export.to_latex(shown))
        return export.show(shown)

    def figure(self, name: str, figure: Any) -> Any:
        """Writes the figure as PNG and PDF. Returns the picture, to display."""
        import matplotlib.pyplot as plt
        from IPython.display import Image

        figure.draw_without_rendering()  # laid out once, for both formats
        figure.set_layout_engine("none")
        extent = figure.get_tightbbox().padded(0.2)
        for suffix, metadata in ((".png", None), (".pdf", {"CreationDate": None})):
            with replacing(self.folder / "figures" / f"{name}{suffix}") as scratch:
                figure.savefig(scratch, dpi=120, bbox_inches=extent, metadata=metadata)
        plt.close(figure)
        self._made["figures"].add(name)
        return Image((self.folder / "figures" / f"{name}.png").read_bytes(), alt=name.replace("_", " "))

    @cached_property
    def _data(self) -> dict[str, str]:
        return _data_hashes(self.profile)

    def update_manifest(self, notebooks: dict[str, dict[str, Any]], new_invocation: bool = False) -> dict[str, Any]:
        """Merges these notebooks' entries. Those of earlier invocations stay, without counting in the totals."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".manifest.lock"):
            earlier = read_manifest(self.folder)
            entries = earlier.get("notebooks", {})
            for name, entry in notebooks.items():
                entries[name] = entries.get(name, {}) | entry
            invoked = sorted({*([] if new_invocation else earlier.get("invoked", [])), *notebooks})
            shape, childeval = self.profile.shape, self.profile.childeval
            manifest = {
                "format_version": FORMAT_VERSION,
                "profile": without_secrets(self.profile.model_dump()),
                "packages": {name: importlib.metadata.version(name) for name in PACKAGES},
                "models": earlier.get("models", {}) | cache.IDENTITIES,
                "data": self._data,
                "seeds": {"shape": shape and shape.seeds, "childeval": childeval and childeval.seed},
                "hardware": {
                    "platform": f"{platform.system()} {platform.machine()}",
                    "python": platform.python_version(),
                    "cores": os.cpu_count(),
                    "memory_gb": round(psutil.virtual_memory().total / 2**30),
                },
                "notebooks": entries,
                "invoked": invoked,
                "model_calls": sum(sum(entries[name].get("model_calls", {}).values()) for name in invoked),
                "error_rows": sum(entries[name].get("error_rows", 0) for name in invoked),
            }
            write_text(self.folder / "manifest.json", json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")
        return manifest

    def finish(self) -> None:
        """Records this notebook in the manifest."""
        stop_worker()
        entry = {
            "seconds": round(time.monotonic() - self._started, 1),
            "model_calls": dict(cache.CALLS - self._calls_before),
            "error_rows": self._error_rows,
            **{kind: sorted(names) for kind, names in self._made.items()},
        }
        self.update_manifest({self.notebook: entry}, new_invocation=BATCH_VARIABLE not in os.environ)
