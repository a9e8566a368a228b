"""What the hosted back ends share: bounded concurrency, and what to do with each kind of failure.

The providers' SDKs do the waiting and retrying. Threads rather than asyncio, so that it works in a kernel.
"""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from tutorlab.errors import UserError
from tutorlab.models import http_faults
from tutorlab.models.chat import CHOICE_TOKENS, Deliver, Reply, Request, user
from tutorlab.models.spec import PROVIDER_URLS, ModelSpec, public_endpoint

MAX_RETRIES = 8
FAILURES_IN_A_ROW = 4
MORE_ROOM = 4
"""A request with choices is sent again with this many times the cap, if reasoning left no room for the choice."""
NO_ANSWER = "No answer from"
ONLY_A_TOOL_CALL = Reply(status="error", error="The reply is only a tool call.")
PROBE = [user("Reply with the word OK.")]


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def choices_schema(request: Request, most_listed: int) -> dict[str, Any]:
    """A longer list of choices is left out of the schema. The prompt has it, and the reply is checked against it."""
    choice: dict[str, Any] = {"type": "string"}
    choice |= {"enum": list(request.choices)} if len(request.choices) <= most_listed else {}
    if request.step_tokens:
        return _object(steps={"type": "array", "items": _object(step={"type": "string"}, concept=choice)})
    return _object(choices={"type": "array", "items": choice})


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
            **spec.reasoning,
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
        http = self.sdk.DefaultHttpxClient(event_hooks={"response": [http_faults.tell_the_sdk]})
        client = self.connect(api_key=key or "none", base_url=self.base_url, max_retries=MAX_RETRIES, http_client=http)
        stop, checking, failures = threading.Event(), threading.Lock(), list[Reply]()

        def ask(request: Request) -> Reply | None:
            with checking:
                if stop.is_set():
                    return None
            try:
                reply = self._with_room(client, request)
                with checking:
                    failures[:] = [*failures, reply] if reply.error else []
                    if len(failures) >= FAILURES_IN_A_ROW and not stop.is_set():
                        self._check_the_endpoint(client, request, failures)
                        failures.clear()
            except UserError:
                stop.set()
                raise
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
                        fatal = fatal or error
                        continue
                    if reply:
                        deliver(futures[future], reply)
            finally:
                stop.set()
        if fatal:
            raise UserError(f"{self.spec.spec}: {fatal} Finished replies are kept in the cache.")

    def _check_the_endpoint(self, client: Any, request: Request, failures: list[Reply]) -> None:
        """Tell a run of bad rows from a fault of the whole run, by sending the same settings with a trivial prompt."""
        is_silent = all(str(reply.error).startswith(NO_ANSWER) for reply in failures)
        if is_silent or self._ask(client.with_options(max_retries=1), replace(request, messages=PROBE)).error:
            raise UserError(f"Every request fails. {failures[-1].error}")

    def _with_room(self, client: Any, request: Request) -> Reply:
        cap = max(request.max_tokens, CHOICE_TOKENS if request.choices else 0) + self.spec.reasoning_tokens
        reply = self._ask(client, replace(request, max_tokens=cap))
        if request.choices and reply.status == "truncated" and not reply.text:
            return self._ask(client, replace(request, max_tokens=MORE_ROOM * cap))
        return reply

    def _ask(self, client: Any, request: Request) -> Reply:
        rejected = self.rejected
        while True:
            settings = self.settings(request, rejected)
            try:
                reply = self.send(client, request, settings)
            except self.sdk.APIStatusError as error:
                # The body, since the SDK's own message leaves out the error's code.
                status, details = error.status_code, " ".join(str(error.body or error.message).split())
                said = self._without_key(f"HTTP {status}: {details}")
                if http_faults.is_filtered(status, details):
                    return Reply(status="refused")
                if http_faults.ends_the_run(status, details):
                    raise UserError(said) from None
                if name := http_faults.refused_setting(status, details, settings):
                    rejected = rejected | {name}
                    continue
                return Reply(status="error", error=said)
            except self.sdk.APIConnectionError as error:
                return Reply(status="error", error=f"{NO_ANSWER} {self.identity['endpoint']}: {error}")
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                return Reply(status="error", error=f"The server's answer is not a reply ({error!r}).")
            self.rejected = self.rejected | rejected  # only now, since an error may merely quote the request
            return replace(reply, ignored=self.ignored(request, settings))

    def _without_key(self, text: str) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        return (text.replace(key, "[key]") if len(key) > 4 else text)[:500]
