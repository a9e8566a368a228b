"""The `anthropic:` back end: the Messages API, since the compatible endpoint ignores `response_format`."""

from typing import Any

import anthropic

from tutorlab.models.chat import Reply, Request, Status, split_reasoning
from tutorlab.models.hosted import ONLY_A_TOOL_CALL, HostedBackend, choices_schema
from tutorlab.models.spec import ModelSpec

STATUSES: dict[str, Status] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
TIMEOUT_SECONDS = 600


class AnthropicBackend(HostedBackend):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, anthropic, "ANTHROPIC_API_KEY")

    def connect(self, **options: Any) -> Any:
        # Without a time limit of ours, the SDK refuses large token caps unless the reply is streamed.
        return anthropic.Anthropic(timeout=TIMEOUT_SECONDS, **options)

    def settings(self, request: Request, rejected: set[str]) -> dict[str, Any]:
        # 1 is the API's default, and the only temperature that its newest models take.
        settings: dict[str, Any] = {} if request.temperature == 1 else {"temperature": request.temperature}
        output: dict[str, Any] = {"effort": self.spec.reasoning_effort} if self.spec.reasoning_effort else {}
        if request.choices:
            output["format"] = {"type": "json_schema", "schema": choices_schema(request, len(request.choices))}
        settings |= {"output_config": output} if output else {}
        return {name: value for name, value in settings.items() if name not in rejected}

    def ignored(self, request: Request, sent: dict[str, Any]) -> list[str]:
        return [*super().ignored(request, sent), "seed"]

    def send(self, client: Any, request: Request, settings: dict[str, Any]) -> Reply:
        instructions = "\n\n".join(m["content"] for m in request.messages if m["role"] == "system")
        response = client.messages.create(
            model=self.spec.target,
            max_tokens=request.max_tokens,
            messages=[message for message in request.messages if message["role"] != "system"],
            system=instructions or anthropic.omit,
            extra_body=settings,
        )
        text, reasoning = split_reasoning("".join(b.text for b in response.content if b.type == "text"))
        reasoning += "".join(block.thinking for block in response.content if block.type == "thinking")
        if not text and response.stop_reason in ("tool_use", "pause_turn"):
            return ONLY_A_TOOL_CALL
        usage = response.usage
        cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
        status = STATUSES.get(response.stop_reason, "ok")
        return Reply(text, status, usage.input_tokens + cached, usage.output_tokens, reasoning)
