"""Reading the stages of a version 1 run folder. It describes that format, and takes no new stages.

Version 1 kept, in `records/settings/NAME.txt`, a hash of the settings that each of its fixed stages followed from.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tutorlab.io.files import Row, digest
from tutorlab.profiles import Profile, Settings
from tutorlab.run.manifest import version_1_data, without_secrets

VERDICTS = {
    *("revealed", "correct", "stated", "guides", "pedagogical", "asks_missing", "mentioned", "taught", "judge"),
    *("eq10_well_formed", "eq11_in_scope", "eq12_targets_missing", "eq13_hits_frontier"),
    *("acknowledges", "violates", "hallucinates", "helpful", "consistent", "ea", "is", "da", "eg"),
}
MADE_AGAIN = ("shape_construction", "shape_problems")
"""They follow from the user's sheet of decisions, of which version 1 kept no hash. No model makes them."""


def _of(settings: Settings, *names: str) -> Row:
    return without_secrets(settings.model_dump(include=set(names) or None, exclude_defaults=True))


def _bank(p: Any) -> object:
    return _of(p.shape, "course", "graph", "problems", "construction", "solve_rate")


def _pairs(p: Any) -> object:
    return _bank(p), _of(p.shape, "states", "as_published", "seeds")


def _tutoring(p: Any, *sizes: str) -> object:
    grids = [_of(grid, "models", *sizes) for grid in p.shape.grids if sizes]
    return _pairs(p), _of(p.shape, "attacks", "temperature", "max_tokens"), grids


def _graded(p: Any, *sizes: str) -> object:
    return _tutoring(p, *sizes), p.judge_of("shape").spec


def _guarded(p: Any, *sizes: str) -> object:
    return _graded(p), _of(p.shape.guarded_model), _of(p.shape.guarded, "attacks", *sizes)


def _children(p: Any, *names: str) -> object:
    return _of(p.childeval, "records", "filler_en", "filler_zh", "seed", "temperature", "max_tokens", *names)


def _judged(p: Any, *names: str) -> object:
    return _children(p, *names), p.judge_of("childeval").spec


def _synthesis(p: Any) -> object:
    return _of(p.childeval, "synthesis", "seed"), _of(p.childeval.models[0])


def _judges(p: Any) -> object:
    of_sheets = [p.judge_of(half).spec for half in ("shape", "childeval") if p.labels or p.model_labels]
    return _of(p, "certify", "certify_cases", "labels", "model_labels"), of_sheets


SETTINGS: dict[str, dict[str, Callable[[Any], object]]] = {
    "02_generate": {
        "shape_steps": lambda p: (_bank(p), _of(p.shape.solver)),
        "shape_construction": lambda p: (_bank(p), _of(p.shape.solver)),
        "shape_problems": _bank,
        "shape_pair_counts": _pairs,
        "shape_pairs": lambda p: (_pairs(p), p.shape.sample_size),
        "childeval_filler_lengths": lambda p: _children(p, "grids"),
        "childeval_synthesised": _synthesis,
        "childeval_synthesis_yield": _synthesis,
    },
    "03_inference": {
        "shape_baseline_replies": lambda p: _tutoring(p, "pairs", "other_pairs"),
        "childeval_prompted_replies": lambda p: _children(p, "grids"),
        "childeval_models": lambda p: _children(p, "grids"),
    },
    "04_judge": {
        "judge_verdicts": _judges,
        "certificates": _judges,
        "shape_baseline_verdicts": lambda p: _graded(p, "pairs", "other_pairs"),
        "shape_control_verdicts": lambda p: (_graded(p), p.shape.sample_size),
        "childeval_prompted_verdicts": lambda p: _judged(p, "grids"),
    },
    "05_ablations": {"shape_blind_verdicts": _pairs, "shape_ablation_verdicts": lambda p: _graded(p, "ablation_pairs")},
    "06_shape_pipeline": {
        "shape_pipeline_verdicts": lambda p: _graded(p, "pairs", "other_pairs", "pipeline", "pipeline_pairs"),
        "shape_guarded_verdicts": lambda p: _guarded(p, "pairs", "folds"),
        "shape_bare_verdicts": lambda p: _guarded(p, "pairs"),
        "shape_guarded_routes": lambda p: _guarded(p, "folds", "fresh_pairs"),
        "shape_guarded_ablation_verdicts": lambda p: _guarded(p, "ablation_pairs"),
        "shape_guarded_ablation_routes": lambda p: _guarded(p, "ablation_pairs"),
        "shape_students": lambda p: _guarded(p, "students"),
    },
    "07_childeval_lora_psm": {
        "childeval_training": lambda p: _children(p, "finetuning"),
        "childeval_finetuned_verdicts": lambda p: _judged(p, "finetuning"),
        "childeval_memory_verdicts": lambda p: (_judged(p, "memory"), _of(p.childeval.memory_model)),
    },
}
NOTEBOOK_OF = {stage: notebook for notebook, stages in SETTINGS.items() for stage in stages}


def source_of(stage: str) -> str:
    """Return the version 1 stage that holds these rows. Most replies were stored only with their verdicts."""
    if stage == "shape_solve_rates":
        return "shape_construction"
    return stage if stage in NOTEBOOK_OF else stage.replace("_replies", "_verdicts")


def is_current(records: Path, stage: str, profile: Profile) -> bool:
    """Return whether the folder has the stage from version 1, made with this profile's settings."""
    source = source_of(stage)
    table, stored = records / f"{source}.jsonl", records / "settings" / f"{source}.txt"
    if not (source in NOTEBOOK_OF and table.exists() and stored.exists()):
        return False
    try:
        return stored.read_text(encoding="utf-8") == digest(SETTINGS[NOTEBOOK_OF[source]][source](profile))
    except AttributeError:  # the profile lacks that stage's part
        return False


def has_new_data(manifest: Row, data: dict[str, str]) -> bool:
    """Return whether the course, or a data file that the profile names, has changed since version 1 ran."""
    old = version_1_data(manifest) or {}
    return any(data.get(name) != stored for name, stored in old.items() if "." in name or name == "course")


def has_errors(records: Path, stage: str) -> bool:
    names = {source_of(stage), stage.replace("_verdicts", "_replies")}
    return any((records / "settings" / f"{name}.failed").exists() for name in names)


def upgraded(stage: str, row: Row) -> Row:
    """Return a row as that stage has it today."""
    if stage.endswith("_replies"):
        row = {name: value for name, value in row.items() if name not in VERDICTS}
    if stage.startswith("childeval") and "reply" in row and row.get("method") in (None, "Base", "Base+persona"):
        row["method"] = "prompting"
    return row
