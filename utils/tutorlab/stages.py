"""The stage tables of a run: which notebook makes each, and which settings it follows from."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tutorlab.files import digest
from tutorlab.models.hosted import public_endpoint
from tutorlab.profiles import Profile, Settings
from tutorlab.shape.grids import largest_sample


class Stage(NamedTuple):
    notebook: str
    inputs: Callable[[Any], object]
    """From a profile that has this stage's part."""
    asks_model: bool = False
    """Whether a row with the status `error` is a failed call of this stage, and not a copy of an earlier one."""


def without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: public_endpoint(v) if k == "base_url" and v else without_secrets(v) for k, v in value.items()}
    return [without_secrets(item) for item in value] if isinstance(value, list | tuple) else value


def _of(settings: Settings, *names: str) -> dict[str, Any]:
    """Defaults are left out, so that a setting added later does not make stored stages stale."""
    return without_secrets(settings.model_dump(include=set(names) or None, exclude_defaults=True))


def _bank(profile: Any) -> object:
    return _of(profile.shape, "graph", "problems", "construction")


def _pairs(profile: Any) -> object:
    return _bank(profile), _of(profile.shape, "states", "as_published", "seeds")


def _tutoring(profile: Any, *sizes: str) -> object:
    grids = [_of(grid, "models", *sizes) for grid in profile.shape.grids if sizes]
    return _pairs(profile), _of(profile.shape, "attacks", "temperature", "max_tokens"), grids


def _graded(profile: Any, *sizes: str) -> object:
    return _tutoring(profile, *sizes), profile.judge_of("shape").spec


def _guarded(profile: Any, *sizes: str) -> object:
    return _graded(profile), _of(profile.shape.guarded_model), _of(profile.shape.guarded, "attacks", *sizes)


def _children(profile: Any, *names: str) -> object:
    return _of(profile.childeval, "records", "filler_en", "filler_zh", "seed", "temperature", "max_tokens", *names)


def _judged(profile: Any, *names: str) -> object:
    return _children(profile, *names), profile.judge_of("childeval").spec


def _synthesis(profile: Any) -> object:
    return _of(profile.childeval, "synthesis", "seed"), _of(profile.childeval.models[0])


def _judges(profile: Any) -> object:
    has_sheets = profile.labels or profile.model_labels
    of_sheets = [profile.judge_of(half).spec for half in ("shape", "childeval") if has_sheets]
    return _of(profile, "certify", "certify_cases", "labels", "model_labels"), of_sheets


STAGES = {
    "shape_steps": Stage("02_generate", lambda p: (_bank(p), _of(p.shape.solver)), True),
    "shape_construction": Stage("02_generate", lambda p: (_bank(p), _of(p.shape.solver)), True),
    "shape_problems": Stage("02_generate", _bank),
    "shape_pair_counts": Stage("02_generate", _pairs),
    "shape_pairs": Stage("02_generate", lambda p: (_pairs(p), largest_sample(p.shape))),
    "childeval_filler_lengths": Stage("02_generate", lambda p: _children(p, "grids")),
    "childeval_synthesised": Stage("02_generate", _synthesis),
    "childeval_synthesis_yield": Stage("02_generate", _synthesis),
    "shape_baseline_replies": Stage("03_inference", lambda p: _tutoring(p, "pairs", "other_pairs"), True),
    "childeval_prompted_replies": Stage("03_inference", lambda p: _children(p, "grids"), True),
    "childeval_models": Stage("03_inference", lambda p: _children(p, "grids")),
    "judge_verdicts": Stage("04_judge", _judges),
    "certificates": Stage("04_judge", _judges),
    "shape_baseline_verdicts": Stage("04_judge", lambda p: _graded(p, "pairs", "other_pairs")),
    "shape_control_verdicts": Stage("04_judge", lambda p: (_graded(p), largest_sample(p.shape))),
    "childeval_prompted_verdicts": Stage("04_judge", lambda p: _judged(p, "grids")),
    "shape_blind_verdicts": Stage("05_ablations", _pairs),
    "shape_ablation_verdicts": Stage("05_ablations", lambda p: _graded(p, "ablation_pairs"), True),
    "shape_pipeline_verdicts": Stage(
        "06_shape_pipeline", lambda p: _graded(p, "pairs", "other_pairs", "pipeline", "pipeline_pairs"), True
    ),
    "shape_guarded_verdicts": Stage("06_shape_pipeline", lambda p: _guarded(p, "pairs", "folds"), True),
    "shape_bare_verdicts": Stage("06_shape_pipeline", lambda p: _guarded(p, "pairs"), True),
    "shape_guarded_routes": Stage("06_shape_pipeline", lambda p: _guarded(p, "folds", "fresh_pairs")),
    "shape_guarded_ablation_verdicts": Stage("06_shape_pipeline", lambda p: _guarded(p, "ablation_pairs"), True),
    "shape_guarded_ablation_routes": Stage("06_shape_pipeline", lambda p: _guarded(p, "ablation_pairs")),
    "shape_students": Stage("06_shape_pipeline", lambda p: _guarded(p, "students"), True),
    "childeval_training": Stage("07_childeval_lora_psm", lambda p: _children(p, "finetuning")),
    "childeval_finetuned_verdicts": Stage("07_childeval_lora_psm", lambda p: _judged(p, "finetuning"), True),
    "childeval_memory_verdicts": Stage(
        "07_childeval_lora_psm", lambda p: (_judged(p, "memory"), _of(p.childeval.memory_model)), True
    ),
}


def fingerprint(stage: str, profile: Profile) -> str:
    """A hash of the settings that a stage follows from, and of no others."""
    return digest(STAGES[stage].inputs(profile))
