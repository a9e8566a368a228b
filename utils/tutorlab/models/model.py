"""A back end behind the cache, and the choice of back end from a SPEC."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from tutorlab.errors import UserError
from tutorlab.models import dry_run
from tutorlab.models.cache import FAILURES, through_cache
from tutorlab.models.chat import Backend, Reply, Request
from tutorlab.models.spec import ModelSpec


class Model:
    def __init__(self, name: str, backend: Backend) -> None:
        self.name = name
        self.backend = backend

    @property
    def is_local(self) -> bool:
        return self.backend.identity["backend"] in ("hf", "vllm")

    def fingerprint(self) -> object:
        return self.name, self.backend.identity

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Return a reply for each request, in order. Errors are returned as replies and never stored."""
        if dry_run.is_active():
            return dry_run.stand_in_replies(self.name, requests)

        def compute(missing: list[Request], deliver: Callable[[int, Any], None]) -> None:
            self.backend.complete(missing, lambda position, reply: deliver(position, vars(reply)))

        values = through_cache(
            self.name,
            self.backend.identity,
            requests,
            compute,
            key=_cache_key,
            keep=lambda value: value["status"] != "error",
        )
        FAILURES[self.name] += sum(value["status"] == "error" for value in values)
        return [Reply(**value) for value in values]


def _cache_key(request: Request) -> list[object]:
    # Spelled out, so that a field added to Request does not orphan the replies that users have stored.
    return [
        [(message["role"], message["content"]) for message in request.messages],
        request.max_tokens,
        float(request.temperature),
        request.seed,
        request.persona,
        list(request.choices),
        request.max_choices,
        *([request.step_tokens] if request.step_tokens else []),
    ]


class LazyModel(Model):
    """The model that a SPEC names. It is looked up at the first request, so a stored stage needs no model."""

    def __init__(self, spec: ModelSpec) -> None:
        if not spec.target.strip():
            raise UserError(f"The model {spec.spec!r} has no name. Write, for example, hf:ID or openai:NAME.")
        self.name, self.spec = spec.name, spec

    @property
    def is_local(self) -> bool:
        return self.spec.endpoint is None

    def fingerprint(self) -> object:
        return self.spec.fingerprint()

    @cached_property
    def backend(self) -> Backend:  # type: ignore[override]
        match self.spec.backend:
            case "hf":
                from tutorlab.models.hf import TransformersBackend

                return TransformersBackend(self.spec)
            case "vllm":
                from tutorlab.models.vllm_engine import VllmBackend

                return VllmBackend(self.spec)
            case "anthropic":
                from tutorlab.models.anthropic_api import AnthropicBackend

                return AnthropicBackend(self.spec)
            case _:
                from tutorlab.models.openai_api import OpenAIBackend

                return OpenAIBackend(self.spec)


def load_model(spec: str | ModelSpec) -> Model:
    """Return the model that a SPEC names, or say why it cannot be found.

    Its weights are loaded only if a request is not in the cache.
    """
    model = LazyModel(ModelSpec(spec=spec or "hf:") if isinstance(spec, str) else spec)
    if not dry_run.is_active():
        _ = model.backend
    return model
