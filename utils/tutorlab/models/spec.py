"""How a model is named and configured, in an option or a profile."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

BACKENDS = ("hf", "vllm", "openai", "anthropic", "gemini")
Precision = Literal["auto", "fp32", "bf16"]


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

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"spec": value} if isinstance(value, str) else value

    @property
    def backend(self) -> str:
        prefix = self.spec.partition(":")[0]
        return prefix if prefix in BACKENDS and ":" in self.spec else "hf"

    @property
    def target(self) -> str:
        """The model's id or folder."""
        return self.spec.removeprefix(f"{self.backend}:")

    @property
    def name(self) -> str:
        """What tables call it."""
        return self.label or self.target.rstrip("/").rpartition("/")[2]
