"""What the hosted back ends share: bounded concurrency, and what to do with each kind of failure.

The providers' SDKs do the waiting and retrying. Threads rather than asyncio, so that it works in a kernel.
"""

import os
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from tutorlab.errors import UserError
from tutorlab.models.chat import Deliver, Reply, Request
from tutorlab.models.spec import PROVIDER_URLS, ModelSpec, public_endpoint

MAX_RETRIES = 8
OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
NO_ACCESS = re.compile(r"model_not_found|API key not valid|API_KEY_INVALID")
UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not permitted|not allowed|deprecated"
    r"|only the default|unavailable",
    re.IGNORECASE,
)


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def choices_schema(request: Request) -> dict[str, Any]:
    choice = {"type": "string", "enum": list(request.choices)}
    if request.step_tokens:
        return _object(steps={"type": "array", "items": _object(step={"type": "string"}, concept=choice)})
    return _object(choices={"type": "array", "items": choice})


def _never_retry_without_credit(response: Any) -> None:
    if response.status_code == 429 and OUT_OF_CREDIT.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"


class HostedBackend(ABC):
    def __init__(self, spec: ModelSpec, sdk: ModuleType, key_variable: str) -> None:
        self.spec, self.sdk = spec, sdk
        self.base_url = base_url = str(spec.endpoint)
        self.key_variable = spec.api_key_env or key_variable
        self.is_provider = public_endpoint(base_url) == public_endpoint(PROVIDER_URLS[spec.backend])
        if urlsplit(base_url).scheme not in ("http", "https"):
            raise UserError(f"The endpoint of {spec.spec} must start with http:// or https://.")
        self.identity: dict[str, object] = {
            "backend": spec.backend,
            "endpoint": public_endpoint(base_url),
            "model": spec.target,
        }
        self.rejected: set[str] = set()
        """Settings that this endpoint has refused, and that are no longer sent."""

    @abstractmethod
    def connect(self, **options: Any) -> Any:
        """The SDK's client."""

    @abstractmethod
    def settings(self, request: Request, rejected: set[str]) -> dict[str, Any]:
        """The request's settings that an endpoint may refuse, by their names in the API."""

    @abstractmethod
    def send(self, client: Any, request: Request, settings: dict[str, Any]) -> Reply: ...

    def ignored(self, request: Request, sent: dict[str, Any]) -> list[str]:
        return sorted(self.settings(request, set()).keys() - sent.keys())

    def complete(self, requests: Sequence[Request], deliver: Deliver) -> None:
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.is_provider:
            raise UserError(f"{self.spec.spec} needs a key: set {self.key_variable}.")
        http = self.sdk.DefaultHttpxClient(event_hooks={"response": [_never_retry_without_credit]})
        client = self.connect(api_key=key or "none", base_url=self.base_url, max_retries=MAX_RETRIES, http_client=http)
        stop = threading.Event()
        unreachable: list[Exception] = []

        def ask(request: Request) -> Reply | None:
            if stop.is_set():
                return None
            try:
                reply = self._ask(client, request)
            except self.sdk.APIConnectionError as error:
                unreachable.append(error)
                if len(unreachable) >= max(self.spec.concurrency, 4):
                    stop.set()
                return Reply(status="error", error=f"No answer from {self.identity['endpoint']}: {error}")
            except UserError:
                stop.set()
                raise
            unreachable.clear()
            return reply

        fatal = None
        with client, ThreadPoolExecutor(self.spec.concurrency) as pool:
            futures = {pool.submit(ask, request): position for position, request in enumerate(requests)}
            try:
                # After a fatal answer the replies in flight are still collected: they are paid for.
                for future in as_completed(futures):
                    try:
                        reply = future.result()
                    except UserError as error:
                        fatal = error
                        continue
                    if reply:
                        deliver(futures[future], reply)
            finally:
                gave_up = stop.is_set()
                stop.set()
        if gave_up:
            cause = fatal or f"No answer from {self.identity['endpoint']} after {MAX_RETRIES} retries."
            raise UserError(f"{self.spec.spec}: {cause} Finished replies are kept in the cache.")

    def _ask(self, client: Any, request: Request) -> Reply:
        while True:
            settings = self.settings(request, self.rejected)
            try:
                reply = self.send(client, request, settings)
            except self.sdk.APIStatusError as error:
                # The body, since the SDK's own message leaves out the error's code.
                details = " ".join(str(error.body or error.message).split())
                said = self._without_key(f"HTTP {error.status_code}: {details}")
                if error.status_code in (401, 402, 403, 404) or OUT_OF_CREDIT.search(said) or NO_ACCESS.search(said):
                    raise UserError(said) from None
                refused = [name for name in settings if re.search(rf"\b{name}\b", said)]
                if error.status_code in (400, 422) and refused and UNSUPPORTED.search(said):
                    self.rejected = self.rejected | {min(refused, key=said.find)}
                    continue
                return Reply(status="error", error=said)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                return Reply(status="error", error=f"The server's answer is not a reply ({error!r}).")
            return replace(reply, ignored=self.ignored(request, settings))

    def _without_key(self, text: str) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        return (text.replace(key, "[key]") if len(key) > 4 else text)[:500]
