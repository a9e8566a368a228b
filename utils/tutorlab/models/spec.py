"""How a model is named and configured, in an option or a profile."""

import os
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tutorlab.errors import UserError
from tutorlab.io.files import digest_files
from tutorlab.io.readers import describe

PROVIDER_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai/",
}
BACKENDS = ("hf", "vllm", *PROVIDER_URLS)
Precision = Literal["auto", "fp32", "bf16"]
THEN = "default+"
"""Before a judge's SPEC: the learned judge decides, and passes its doubtful cases to that model."""


def public_endpoint(url: object) -> str:
    """Return the endpoint without the user name, password or query that may hold a secret."""
    parts = urlsplit(str(url))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def digest_model_folder(folder: Path) -> str:
    return digest_files(path for path in folder.iterdir() if path.is_file() and path.suffix != ".md")


class ModelSpec(BaseModel):
    """A SPEC such as `hf:ID` or `openai:NAME`, alone or with settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    spec: str = Field(min_length=1)
    label: str | None = None
    base_url: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    concurrency: int = Field(default=8, ge=1)
    precision: Precision = "auto"
    device: str | None = None
    batch_size: int = Field(default=96, ge=1)
    engine: dict[str, Any] = {}
    """Arguments of vLLM's `LLM` class, such as `tensor_parallel_size`."""
    reasoning_effort: str | None = None
    """For a hosted model, in its provider's words, such as `low`."""
    reasoning_tokens: int = Field(default=0, ge=0)
    """Added to every cap of a hosted model, whose reasoning is taken out of the same budget as its reply."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        """A hosted model's SPEC may end in settings, as in `openai:NAME?reasoning_effort=low&concurrency=32`."""
        value = {"spec": value} if isinstance(value, str) else value
        if isinstance(value, dict) and str(value.get("spec")).removeprefix(THEN).partition(":")[0] in PROVIDER_URLS:
            spec, _, settings = value["spec"].partition("?")
            return value | dict(parse_qsl(settings, keep_blank_values=True)) | {"spec": spec}
        return value

    @property
    def reasoning(self) -> dict[str, object]:
        return self.model_dump(include={"reasoning_effort", "reasoning_tokens"}, exclude_defaults=True)

    @property
    def backend(self) -> str:
        prefix = self.spec.removeprefix(THEN).partition(":")[0]
        return prefix if prefix in BACKENDS and ":" in self.spec else "hf"

    @property
    def target(self) -> str:
        """The model's id or folder."""
        return self.spec.removeprefix(THEN).removeprefix(f"{self.backend}:")

    @property
    def name(self) -> str:
        """What tables call it."""
        return self.label or self.target.rstrip("/").rpartition("/")[2]

    @property
    def endpoint(self) -> str | None:
        """Where a hosted model's requests go. None for a local model."""
        if self.backend not in PROVIDER_URLS:
            return None
        return self.base_url or os.environ.get(f"{self.backend.upper()}_BASE_URL") or PROVIDER_URLS[self.backend]

    def fingerprint(self) -> object:
        """Return what can change the model's replies, without loading it. A folder counts by its contents."""
        folder = Path(self.target).expanduser()
        if self.endpoint:
            return self.name, self.spec, public_endpoint(self.endpoint), *self.reasoning.items()
        source = digest_model_folder(folder) if folder.is_dir() else self.target
        return self.name, self.backend, source, self.precision, self.engine


def read_spec(spec: str | ModelSpec) -> ModelSpec:
    try:
        return ModelSpec.model_validate(spec)
    except ValidationError as error:
        raise UserError(f"The model {spec!r}: {describe(error)}.") from None
