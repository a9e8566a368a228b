"""From `--tutor` to a tutor: one of ours, a Python function, or what a YAML file describes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from tutorlab.errors import UserError
from tutorlab.evaluation.function import FunctionTutor
from tutorlab.evaluation.service import Service, ServiceTutor
from tutorlab.io.files import read_yaml
from tutorlab.io.readers import describe
from tutorlab.models import ModelSpec, load_model
from tutorlab.profiles import Settings
from tutorlab.shape.course import Course
from tutorlab.shape.tutors import Baseline, Guarded, Pipeline, Tutor
from tutorlab.shape.tutors.baseline import Prompted

OURS = {kind.name: kind for kind in (Baseline, Pipeline, Guarded)}
SERVICE_CONCURRENCY = 8


class TutorFile(Settings):
    name: str = Field(min_length=1, coerce_numbers_to_str=True)
    model: ModelSpec | None = None
    system_prompt: str | None = Field(None, min_length=1)
    http: Service | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.http) == bool(self.system_prompt) or self.http and self.model:
            raise ValueError("give either a 'model' with a 'system_prompt', or 'http'")
        return self


@dataclass(frozen=True)
class Defaults:
    model: str
    concurrency: int | None
    timeout: float
    gate_threshold: float | None = None


def _from_file(path: Path, course: Course, defaults: Defaults) -> Tutor:
    try:
        given = TutorFile.model_validate({"name": path.stem} | read_yaml(path))
    except ValidationError as error:
        raise UserError(f"{path}: {describe(error)}.") from None
    if given.system_prompt:
        return Prompted(load_model(given.model or defaults.model), course, given.name, given.system_prompt)
    assert given.http
    try:
        return ServiceTutor(given.name, given.http, defaults.concurrency or SERVICE_CONCURRENCY, defaults.timeout)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def load_tutor(reference: str, course: Course, defaults: Defaults) -> Tutor:
    if reference.casefold() == Guarded.name:
        return Guarded(load_model(defaults.model), course, threshold=defaults.gate_threshold)
    if reference.casefold() in OURS:
        return OURS[reference.casefold()](load_model(defaults.model), course)
    if reference.startswith("python:"):
        file, _, function = reference.removeprefix("python:").rpartition(":")
        if not (file and function.isidentifier()):
            raise UserError(f"--tutor {reference}: write python:FILE.py:FUNCTION.")
        name = Path(file).stem + ("" if function == "reply" else f".{function}")
        return FunctionTutor(name, Path(file).expanduser(), function, defaults.concurrency or 1, defaults.timeout)
    if Path(reference).suffix.casefold() not in (".yaml", ".yml", ".json"):
        raise UserError(f"--tutor {reference}: give {', '.join(OURS)}, python:FILE.py:FUNCTION or a YAML file.")
    return _from_file(Path(reference), course, defaults)
