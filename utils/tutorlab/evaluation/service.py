"""A user's HTTP service as a tutor."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

import requests
import urllib3
from pydantic import AliasChoices, Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from tutorlab.errors import UserError, suggest
from tutorlab.evaluation.outside import MAX_REPLY_BYTES, Failure, OutsideTutor, Silence
from tutorlab.io.conversations import content_text
from tutorlab.io.files import digest
from tutorlab.models.spec import public_endpoint
from tutorlab.profiles import Settings
from tutorlab.shape.tutors.base import Query

FIELDS = ("messages", "message", "mastered", "conversation_id")
SLOT = re.compile(r"\$\{(?P<variable>\w+)\}|\{\{ *(?P<doubled>\w+) *\}\}|\{(?P<field>[A-Za-z]\w+)\}")
PASSING = {408, 429, *range(500, 600)}
LONGEST_WAIT = 60


class Service(Settings):
    url: str
    headers: dict[str, str] = {}
    body: Any = {name: f"{{{name}}}" for name in ("messages", "mastered", "conversation_id")}
    reply: str = Field("", validation_alias=AliasChoices("reply", "reply_path", "path"))
    """The path to the text in the response's JSON, such as `choices.0.message.content`. If empty, the response."""
    timeout: PositiveFloat | None = None
    retries: NonNegativeInt = 3
    concurrency: PositiveInt | None = None

    @field_validator("body")
    @classmethod
    def _as_structure(cls, body: Any) -> Any:
        """A body that is written as JSON text is parsed first, so that no value can break out of its place."""
        if not isinstance(body, str):
            return body
        quoted = re.sub(rf'("(?:[^"\\]|\\.)*")|{SLOT.pattern}', lambda m: m[1] or f'"{m[0]}"', body)
        try:
            return json.loads(quoted)
        except ValueError as error:
            raise ValueError(f"is neither a mapping nor JSON ({error})") from None


def _filled(template: Any, values: dict[str, Any], escape: Callable[[str], str] = str) -> Any:
    """Fill in a template in one pass. A slot that stands alone becomes JSON, and one inside a string becomes text."""

    def value_of(slot: re.Match[str]) -> Any:
        if slot["variable"]:
            if not (secret := os.environ.get(slot["variable"], "").strip()):
                raise UserError(f"the environment variable {slot['variable']} is not set.")
            return secret
        if (name := slot["doubled"] or slot["field"]) not in values:
            raise UserError(f"unknown placeholder {{{name}}}. {suggest(name, values)}")
        return values[name]

    def text_of(slot: re.Match[str]) -> str:
        value = value_of(slot)
        if slot["variable"] or isinstance(value, str):
            return value if slot["variable"] else escape(value)
        return escape("; ".join(value) if value is values["mastered"] else json.dumps(value, ensure_ascii=False))

    if isinstance(template, dict):
        if len(template) == 1 and (name := next(iter(template))) in FIELDS and template[name] is None:
            return values[name]  # YAML reads an unquoted {messages} as a mapping
        return {name: _filled(part, values) for name, part in template.items()}
    if isinstance(template, list):
        return [_filled(part, values) for part in template]
    if not isinstance(template, str):
        return template
    return value_of(alone) if escape is str and (alone := SLOT.fullmatch(template)) else SLOT.sub(text_of, template)


def _escaped(text: str) -> str:
    return quote(text, safe="", errors="replace")


class ServiceTutor(OutsideTutor):
    def __init__(self, name: str, service: Service, concurrency: int, timeout: float) -> None:
        super().__init__(name, service.concurrency or concurrency, digest(service.model_dump()))
        self.service, self.timeout = service, service.timeout or timeout
        url = self._request(Query([{"role": "user", "content": ""}], [], 1, 0, 0))["url"]
        if urlsplit(url).scheme not in ("http", "https"):
            raise UserError("the URL must start with http:// or https://.")
        self.version = digest([self.version, public_endpoint(url)])
        variables = {slot["variable"] for slot in SLOT.finditer(service.model_dump_json()) if slot["variable"]}
        self._secrets = {os.environ[variable].strip(): f"${{{variable}}}" for variable in variables}
        self._session = cache(lambda lane: requests.Session())

    def _request(self, query: Query) -> dict[str, Any]:
        values = [list(query.messages), query.messages[-1]["content"], list(query.mastered), query.conversation_id]
        named = dict(zip(FIELDS, values, strict=True))
        headers = {name: _filled(text, named, _escaped) for name, text in self.service.headers.items()}
        body = _filled(self.service.body, named)
        return {"url": _filled(self.service.url, named, _escaped), "headers": headers, "json": body}

    def _without_secrets(self, text: str) -> str:
        for secret, variable in self._secrets.items():
            for written in (secret, _escaped(secret), json.dumps(secret)[1:-1]) if len(secret) > 5 else ():
                text = text.replace(written, variable)
        return text

    def _send(self, query: Query, lane: int) -> tuple[requests.Response, str]:
        deadline, content = time.monotonic() + self.timeout, b""
        session = self._session(lane)
        session.cookies.clear()  # or one conversation's would go with the next
        with session.post(**self._request(query), timeout=self.timeout, stream=True, allow_redirects=False) as response:
            while part := response.raw.read1(65_536, decode_content=True):
                if len(content := content + part) > MAX_REPLY_BYTES:
                    raise Failure("The response is over the limit of 1 MB.")
                if time.monotonic() > deadline:
                    raise requests.Timeout
        return response, content.decode(errors="replace")

    def _reply_in(self, text: str, content_type: str) -> str:
        if "event-stream" in content_type or "ndjson" in content_type:
            raise Failure("The response is a stream. Ask the service for a whole reply.")
        if not (self.service.reply or "json" in content_type or re.match(r'\s*(?:\[?\s*\{\s*"|<!|<html)', text, re.I)):
            return text
        try:
            found = json.loads(text)
            for step in re.findall(r"[^.\[\]$]+", self.service.reply):
                found = found[int(step)] if isinstance(found, list) else found[step]
        except (ValueError, LookupError, TypeError, RecursionError):
            found = None
        if not isinstance(found, str | list if self.service.reply else str) or not (
            reply := content_text(found, Counter())
        ):
            raise Failure(f"The response has no text at `reply: {self.service.reply}`: {self._without_secrets(text)}")
        return reply

    def ask(self, query: Query, lane: int) -> str:
        for attempt in range(self.service.retries + 1):
            wait = 0.25 * 2**attempt
            try:
                response, text = self._send(query, lane)
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                # Only the error's kind: its text would hold the URL, and so perhaps a secret.
                fault = f"No answer within {self.timeout:g} s ({type(error).__name__})."
            else:
                if 200 <= response.status_code < 300:
                    return self._without_secrets(self._reply_in(text, response.headers.get("content-type", "")))
                fault = f"HTTP {response.status_code}: {self._without_secrets(text)}"
                if response.status_code not in PASSING:
                    raise Failure(fault)
                wait = float(asked) if (asked := response.headers.get("retry-after", "")).isdecimal() else wait
            time.sleep(min(wait, LONGEST_WAIT) if attempt < self.service.retries else 0)
        raise Silence(fault)
