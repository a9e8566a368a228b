"""A back end behind the cache, and the choice of back end from a SPEC."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from tutorlab.errors import UserError
from tutorlab.io.files import digest
from tutorlab.io.progress import warn
from tutorlab.models import dry_run
from tutorlab.models.cache import FAILURES, through_cache
from tutorlab.models.chat import Backend, Reply, Request
from tutorlab.models.spec import ModelSpec, read_spec

LONG_PROMPT = 1000
WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\s\u4e00-\u9fff]+")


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
        """Return a reply for each request, in order. Errors are returned as replies and never stored.

        Equal requests at a temperature above 0 are sampled apart.
        """
        requests = _sampled_apart(requests)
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
            keep=_is_worth_keeping,
        )
        FAILURES[self.name] += sum(value["status"] == "error" for value in values)
        replies = [Reply(**value) for value in values]
        _warn_of_lost_text(self.name, requests, replies)
        return replies


def _sampled_apart(requests: Sequence[Request]) -> list[Request]:
    """Give each repeat of a sampled request a seed of its own. The first keeps its seed, and so its cached reply."""
    seen, apart = Counter[str](), []
    for request in requests:
        if request.temperature:
            repeat = seen[key := digest(_cache_key(request))]
            seen[key] += 1
            request = replace(request, seed=int(digest([request.seed, repeat])[:7], 16)) if repeat else request
        apart.append(request)
    return apart


def _is_worth_keeping(request: Request, value: dict[str, Any]) -> bool:
    """A verdict or decomposition that ended before its first word is tried again, as an error is."""
    return value["status"] != "error" and not (request.choices and value["status"] == "truncated" and not value["text"])


def _warn_of_lost_text(name: str, requests: Sequence[Request], replies: Sequence[Reply]) -> None:
    empty = sum(reply.status == "truncated" and not reply.text for reply in replies)
    if empty > max(1, len(replies) / 2):
        warn(
            f"{empty:,} of {name}'s {len(replies):,} replies are empty: its reasoning used up the token cap. "
            "Raise the cap, or give it reasoning_tokens or a lower reasoning_effort (docs/models.md)."
        )
    # A text has at least as many tokens as words.
    words = (sum(len(WORD.findall(m["content"])) for m in request.messages) for request in requests)
    if cut := sum(
        n > LONG_PROMPT and 0 < (r.prompt_tokens or 0) < 0.9 * n for n, r in zip(words, replies, strict=True)
    ):
        warn(
            f"{name} counted fewer tokens than there are words in {cut:,} prompts. Its server seems to drop the "
            "oldest messages. Raise its context length (docs/models.md), and use a new TUTORLAB_CACHE."
        )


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
    model = LazyModel(read_spec(spec or "hf:"))
    if not dry_run.is_active():
        _ = model.backend
    return model
