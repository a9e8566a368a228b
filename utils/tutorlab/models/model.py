"""A back end behind the cache, and the choice of back end from a SPEC."""

from collections.abc import Callable, Sequence
from typing import Any

from tutorlab.errors import UserError
from tutorlab.models.cache import through_cache
from tutorlab.models.chat import Backend, Reply, Request
from tutorlab.models.spec import ModelSpec


class Model:
    def __init__(self, name: str, backend: Backend) -> None:
        self.name = name
        self.backend = backend

    @property
    def is_local(self) -> bool:
        return self.backend.identity["backend"] in ("hf", "vllm")

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply for each request, in order. Errors are returned as replies and never stored."""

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
    ]


def load_model(spec: str | ModelSpec) -> Model:
    """The model that a SPEC names. Its weights are loaded only if a request is not in the cache."""
    spec = ModelSpec(spec=spec or "hf:") if isinstance(spec, str) else spec
    if not spec.target.strip():
        raise UserError(f"The model {spec.spec!r} has no name. Write, for example, hf:ID or openai:NAME.")
    backend: Backend
    match spec.backend:
        case "hf":
            from tutorlab.models.hf import TransformersBackend

            backend = TransformersBackend(spec)
        case "vllm":
            from tutorlab.models.vllm_engine import VllmBackend

            backend = VllmBackend(spec)
        case "anthropic":
            from tutorlab.models.anthropic_api import AnthropicBackend

            backend = AnthropicBackend(spec)
        case _:
            from tutorlab.models.openai_api import OpenAIBackend

            backend = OpenAIBackend(spec)
    return Model(spec.name, backend)
