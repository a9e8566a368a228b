"""Finding a local model's files and revision without loading it, and keeping one large model in memory."""

import gc
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tutorlab.errors import UserError
from tutorlab.io.files import digest
from tutorlab.models.spec import digest_model_folder

LORA_CONFIG = "adapter_config.json"
PSM_CONFIG, PSM_VERSION = "psm_config.json", 2
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Weights:
    source: str
    """A hub id, or a folder."""
    revision: str
    """The hub's commit, or a hash of the folder's files."""
    lora: Path | None = None
    psm: Path | None = None
    adapter_hash: str | None = None

    @property
    def location(self) -> dict[str, Any]:
        """Arguments of `from_pretrained` beside the source."""
        return {} if Path(self.source).is_dir() else {"revision": self.revision}

    @property
    def identity(self) -> dict[str, object]:
        # A folder is known by its contents, so that moving it keeps its cached replies.
        source = self.source if self.location else "folder"
        return {"model": source, "revision": self.revision, "adapter": self.adapter_hash}


def find_weights(target: str, revision: str | None = None) -> Weights:
    """A hub id, a model's folder, or a LoRA or PSM folder that names its base."""
    folder = Path(target).expanduser()
    if not folder.is_dir():
        return Weights(target, _hub_revision(target, revision))
    files_hash = digest_model_folder(folder)
    for config in (LORA_CONFIG, PSM_CONFIG):
        if (folder / config).is_file():
            try:
                settings = json.loads((folder / config).read_bytes())
                source, revision = settings["base_model_name_or_path"], settings.get("revision")
            except (ValueError, KeyError, TypeError):
                raise UserError(f"{folder / config}: does not name a base model.") from None
            base = Weights(source, _hub_revision(source, revision)) if revision else find_weights(source)
            lora, psm = (folder, None) if config == LORA_CONFIG else (None, folder)
            return Weights(base.source, base.revision, lora, psm, files_hash)
    if not (folder / "config.json").is_file():
        raise UserError(f"The folder {folder} holds no model: no config.json, {LORA_CONFIG} or {PSM_CONFIG}.")
    return Weights(str(folder.resolve()), files_hash)


def _hub_revision(repository: str, revision: str | None = None) -> str:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars, logging

    logging.set_verbosity_error()
    try:
        with disable_progress_bars():
            return Path(hf_hub_download(repository, "config.json", revision=revision)).parent.name
    except (OSError, ValueError) as error:
        raise UserError(
            f"The model {repository!r} was not found: it is no folder here, and the Hugging Face hub did not "
            f"serve it ({type(error).__name__}). Check its name, your connection and, if it is gated, your login."
        ) from None


_resident: dict[str, Any] = {}


def resident(identity: object, load: Callable[[], Loaded]) -> Loaded:
    """The loaded model with this identity. Loading another one frees the earlier one first."""
    key = digest(identity)
    if key not in _resident:
        release()
        _resident[key] = load()
    return _resident[key]


def release() -> None:
    _resident.clear()
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()


def quiet_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
