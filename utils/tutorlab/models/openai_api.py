"""The `openai:` and `gemini:` back ends: the Chat Completions API, at any compatible endpoint."""

import os
from collections import Counter
from typing import Any

import openai

from tutorlab.io.conversations import content_text
from tutorlab.models.chat import Reply, Request, Status, split_reasoning
from tutorlab.models.hosted import ONLY_A_TOOL_CALL, HostedBackend, choices_schema
from tutorlab.models.spec import ModelSpec


class OpenAIBackend(HostedBackend):
    def __init__(self, spec: ModelSpec) -> None:
        key_variable = f"{spec.backend.upper()}_API_KEY"
        if spec.backend == "gemini" and key_variable not in os.environ and "GOOGLE_API_KEY" in os.environ:
            key_variable = "GOOGLE_API_KEY"
        super().__init__(spec, openai, key_variable)

    def connect(self, **options: Any) -> Any:
        return openai.OpenAI(**options)

    def _most_listed(self, request: Request) -> int:
        """OpenAI takes 1,000 values, or 250 if they pass 15,000 characters. Gemini refuses far fewer, unstated."""
        if self.spec.backend == "gemini":
            return 100
        return 250 if sum(map(len, request.choices)) > 15_000 else 1000

    def settings(self, request: Request, rejected: set[str]) -> dict[str, Any]:
        settings: dict[str, Any] = {"temperature": request.temperature, "seed": request.seed}
        if request.choices:
            schema = {"name": "choices", "strict": True, "schema": choices_schema(request, self._most_listed(request))}
            settings["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.spec.reasoning_effort:
            settings["reasoning_effort"] = self.spec.reasoning_effort
        # OpenAI's reasoning models take only the new name; many other servers silently ignore it.
        if not (self.is_provider and self.spec.backend == "openai"):
            settings["max_tokens"] = request.max_tokens
        return {name: value for name, value in settings.items() if name not in rejected}

    def ignored(self, request: Request, sent: dict[str, Any]) -> list[str]:
        return [name for name in super().ignored(request, sent) if name != "max_tokens"]

    def send(self, client: Any, request: Request, settings: dict[str, Any]) -> Reply:
        cap = {} if "max_tokens" in settings else {"max_completion_tokens": request.max_tokens}
        response = client.chat.completions.create(
            model=self.spec.target, messages=list(request.messages), **settings, **cap
        )
        choice, usage = response.choices[0], response.usage
        finish = str(choice.finish_reason)
        refusal = getattr(choice.message, "refusal", None)
        content = getattr(choice.message, "content", None)
        text, reasoning = split_reasoning(content_text(content, Counter()) or refusal or "")
        parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
        reasoning += content_text([part.get("thinking") for part in parts], Counter())  # as Mistral sends it
        refusal = refusal or any(part.get("type") == "refusal" for part in parts)
        apart = getattr(choice.message, "reasoning_content", None) or getattr(choice.message, "reasoning", None)
        status: Status = "ok"
        if refusal or finish.startswith("content_filter"):
            status = "refused"
        elif finish == "length":
            status = "truncated"
        elif finish in ("error", "abort") or choice.message is None:
            return Reply(status="error", error=f"The server gave no whole reply (finish reason {finish}).")
        elif not text and (choice.message.tool_calls or choice.message.function_call or "_call" in finish):
            return ONLY_A_TOOL_CALL
        tokens = (usage.prompt_tokens, usage.completion_tokens) if usage else (None, None)
        return Reply(text, status, tokens[0], tokens[1], reasoning or content_text(apart, Counter()))
