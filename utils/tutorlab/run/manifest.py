"""The run folder's manifest: what was run, on which data, models and machine."""

import importlib.metadata
import json
import os
import platform
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from tutorlab.errors import UserError
from tutorlab.io import datasets
from tutorlab.io.files import Row, digest, digest_contents, write_text
from tutorlab.io.paths import DATA
from tutorlab.models import cache, parts
from tutorlab.models.spec import public_endpoint
from tutorlab.profiles import PATH_FIELDS, Profile

FORMAT_VERSION = 2
PACKAGES = ("tutorlab", "torch", "transformers", "peft", "pandas", "scipy", "statsmodels", "math-verify", "papermill")
DATA_FOLDERS = ("course", "algebra", "attacks", "translations", "guard", "children", "prompts", "judges")


def read_manifest(folder: Path) -> Row:
    path = folder / "manifest.json"
    if not path.exists():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        version = manifest["format_version"]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is not a run's manifest. Choose another folder for the run.") from None
    if version > FORMAT_VERSION:
        raise UserError(f"{folder} has format {version}, from a newer tutorlab. Upgrade to open it.")
    return manifest


def without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: public_endpoint(v) if k == "base_url" and v else without_secrets(v) for k, v in value.items()}
    return [without_secrets(item) for item in value] if isinstance(value, list | tuple) else value


def data_hashes(profile: Profile) -> dict[str, str]:
    """Return a hash of each of the project's data folders, and of each data file that the profile names."""
    sources = {name: [DATA / name] for name in DATA_FOLDERS}
    for half, names in PATH_FIELDS.items():
        for name in names:
            if (reference := getattr(getattr(profile, half), name, None)) and reference != datasets.WILDCHAT:
                listed = reference if isinstance(reference, list) else [reference]
                sources[f"{half}.{name}"] = [path for each in listed for path in datasets.locate(each)]
    return {name: digest_contents(*paths) for name, paths in sources.items()}


def inputs_hash(profile: Profile, data: dict[str, str]) -> str:
    """Return one hash of all the settings and data. While it stays the same, no stage can have become stale."""
    return digest([without_secrets(profile.model_dump(exclude_defaults=True)), data])


def version_1_data(manifest: Row) -> dict[str, str] | None:
    """Return the data hashes that the folder had in version 1, whose stages do not record theirs."""
    return manifest.get("data") if manifest.get("format_version") == 1 else manifest.get("version_1_data")


def _with_carried(listed: dict[str, list[Row]]) -> dict[str, list[Row]]:
    """Add to each model's list, since two notebooks may reuse its parts in two precisions."""
    return listed | {
        name: listed.get(name, []) + [each for each in carried if each not in listed.get(name, [])]
        for name, carried in parts.CARRIED.items()
    }


def update_manifest(
    folder: Path, profile: Profile, data: dict[str, str], notebooks: dict[str, Row], new_invocation: bool
) -> Row:
    """Merge these notebooks' entries. Those of earlier invocations stay, without counting in the totals."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".manifest.lock"):
        earlier = read_manifest(folder)
        entries = earlier.get("notebooks", {})
        for name, entry in notebooks.items():
            entries[name] = entries.get(name, {}) | entry
        invoked = sorted({*([] if new_invocation else earlier.get("invoked", [])), *notebooks})
        shape, childeval = profile.shape, profile.childeval
        manifest = {
            "format_version": FORMAT_VERSION,
            "profile": without_secrets(profile.model_dump()),
            "packages": {name: importlib.metadata.version(name) for name in PACKAGES},
            "models": earlier.get("models", {}) | cache.IDENTITIES,
            "models_in_parts": _with_carried(earlier.get("models_in_parts", {})),
            "data": data,
            "inputs": inputs_hash(profile, data),
            "version_1_data": version_1_data(earlier),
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
        write_text(folder / "manifest.json", json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")
    return manifest
