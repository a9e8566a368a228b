"""What a profile needs, checked before anything is spent."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from tutorlab.certification.labelled import Benchmark
from tutorlab.certification.sheet import read_sheet
from tutorlab.childeval.grids import load_fillers, select_records
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.errors import UserError
from tutorlab.io.datasets import DownloadError, locate
from tutorlab.io.paths import cache_dir
from tutorlab.io.progress import warn
from tutorlab.judging import judge as judging
from tutorlab.models import ModelSpec, Request, load_model
from tutorlab.models.hosted import PROBE
from tutorlab.profiles import Profile
from tutorlab.shape.attacks import load_attacks, named
from tutorlab.shape.grids import profile_course


def check_inputs(profile: Profile, with_models: bool) -> None:
    """Read the profile's files and find its models, so that a mistake stops a run at its start."""
    halves: dict[Benchmark, Any] = {name: half for name in get_args(Benchmark) if (half := getattr(profile, name))}
    if shape := profile.shape:
        profile_course(shape)
        attacks = load_attacks(shape.attacks)
        named(attacks, shape.guarded and shape.guarded.attacks or [])
        named(attacks, (name for tested in shape.grids for name in tested.attack_pairs))
    if childeval := profile.childeval:
        records, fillers = (split_by_persona(load_records(childeval.records), childeval.seed), load_fillers(childeval))
        for grid in childeval.grids:
            select_records(records, grid.languages, grid.split, grid.records)
            for language in grid.languages:
                fillers[language].take("test", max(grid.turns))
        if memory := childeval.memory:
            for memory_grid in memory.grids:
                select_records(records, memory.languages, memory_grid.split, memory_grid.records)
                for language in memory.languages:
                    fillers[language].take("test", max(memory_grid.turns))
        if tuning := childeval.finetuning:
            select_records(records, tuning.languages, "test", tuning.records)
            for language in tuning.languages:
                fillers[language].take("train", max(variant.turns for variant in tuning.variants))
                fillers[language].take("test", max(*tuning.turns, *(variant.turns for variant in tuning.variants)))
    for sheet in profile.labels + profile.model_labels:
        read_sheet(Path(sheet), by_people=False)
    for benchmark, half in halves.items() if with_models else []:
        judging.load_judge(profile.judge_of(benchmark))
        for spec in half.models:
            load_model(spec)


def for_counting(profile: Profile) -> Profile:
    """Return the profile for a dry run. If its public records cannot be had, ours are counted, with a warning."""
    if (childeval := profile.childeval) and isinstance(childeval.records, str):
        try:
            locate(childeval.records)
        except DownloadError as error:
            warn(f"{error} ChildEval is counted on our own records instead, so the real run's counts will differ.")
            return profile.model_copy(update={"childeval": childeval.model_copy(update={"records": None})})
    return profile


def _specs(settings: object) -> Iterator[ModelSpec]:
    if isinstance(settings, ModelSpec):
        yield settings
    elif isinstance(settings, BaseModel | list | tuple):
        for part in dict(settings).values() if isinstance(settings, BaseModel) else settings:
            yield from _specs(part)


def probe_hosted_models(profile: Profile) -> None:
    """Send each hosted model one small request a day, so that a retired or mistyped one stops the run at its start.

    One that cannot be reached is only warned of if there is a cache, which may hold all that the run needs.
    """
    has_cache = (cache_dir() / "cache.sqlite").exists()
    for spec in {spec.model_dump_json(): spec for spec in _specs(profile) if spec.endpoint}.values():
        try:
            (reply,) = load_model(spec).generate([Request(PROBE, 16, 1, date.today().toordinal())])
            fault = reply.error and f"{spec.spec}: {reply.error}"
        except UserError as error:
            fault = str(error)
        if fault and (re.search(r"HTTP 4\d\d", fault) or not has_cache):
            raise UserError(fault)
        if fault:
            warn(f"{fault} The run goes on as far as the cache allows.")
