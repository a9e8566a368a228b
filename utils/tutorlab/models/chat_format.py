"""From a conversation to the tokens that a local model sees, and back."""

import re
from collections.abc import Sequence
from datetime import datetime

from jinja2 import TemplateError
from transformers import AutoConfig, AutoTokenizer, GenerationConfig, PreTrainedTokenizerFast

from tutorlab.errors import UserError
from tutorlab.models.chat import Message, Reply, split_reasoning, system, user
from tutorlab.models.weights import Weights, quiet_transformers

# Some templates print today's date. A fixed one keeps a cached reply true to its prompt.
TEMPLATE_DATE = datetime(2026, 1, 1)
TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


class UnfitPrompt(Exception):
    """This one conversation cannot be given to the model."""


class ChatFormat:
    def __init__(self, weights: Weights) -> None:
        quiet_transformers()
        try:
            self.config = AutoConfig.from_pretrained(weights.source, **weights.location).get_text_config()
            self.tokenizer = AutoTokenizer.from_pretrained(weights.source, **weights.location)
            if not hasattr(self.tokenizer, "chat_template") or "MistralCommon" in type(self.tokenizer).__name__:
                # With mistral-common installed, as it is beside vLLM, that library's tokenizer comes first.
                self.tokenizer = PreTrainedTokenizerFast.from_pretrained(weights.source, **weights.location)
        except (ImportError, OSError, ValueError) as error:
            raise UserError(f"Cannot load {weights.source}: {str(error).splitlines()[0]}") from None
        if not self.tokenizer.chat_template:
            raise UserError(
                f"{weights.source} has no Jinja chat template. Choose an instruction-tuned model that has one, "
                "or serve this one and reach it through openai:NAME."
            )
        self._template = TODAY.sub(lambda m: repr(TEMPLATE_DATE.strftime(m[2])), self.tokenizer.get_chat_template())
        try:
            generation = GenerationConfig.from_pretrained(weights.source, **weights.location)
        except OSError:
            generation = GenerationConfig.from_model_config(self.config)
        stops = generation.eos_token_id
        self.stop_tokens = {self.tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])}
        self.stop_tokens.discard(None)
        self.context: int = getattr(self.config, "max_position_embeddings", self.tokenizer.model_max_length)
        special = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        try:
            self._has_system_role = "PROBE" in self._render([system("PROBE"), user("Hello")])
        except TemplateError:
            self._has_system_role = False

    def _render(self, messages: Sequence[Message]) -> str:
        return self.tokenizer.apply_chat_template(
            list(messages),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            chat_template=self._template,
        )

    def _as_text(self, content: str) -> str:
        """Breaks control tokens with a zero-width space, so that a message cannot end its own turn."""
        return self._special.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", content)

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(self._as_text(text), add_special_tokens=False)

    def encode(self, messages: Sequence[Message]) -> list[int]:
        """The prompt's tokens. One that leaves no room for a reply is refused, never cut."""
        turns = [Message(role=m["role"], content=self._as_text(m["content"])) for m in messages]
        if not self._has_system_role:
            instructions = [turn["content"] for turn in turns if turn["role"] == "system"]
            turns = [turn for turn in turns if turn["role"] != "system"]
            if instructions:
                first = [turns.pop(0)["content"]] if turns and turns[0]["role"] == "user" else []
                turns.insert(0, user("\n\n".join(instructions + first)))
        try:
            # The template writes BOS itself where the model wants one.
            prompt = self.tokenizer.encode(self._render(turns), add_special_tokens=False)
        except TemplateError as error:
            raise UnfitPrompt(f"The model's chat template rejects this conversation: {error}") from None
        if len(prompt) >= self.context:
            raise UnfitPrompt(
                f"The prompt does not fit: {len(prompt)} tokens, and the model's context is {self.context}."
            )
        return prompt

    def reply(
        self, prompt: list[int], generated: list[int], stopped: bool, probabilities: dict[str, float] | None = None
    ) -> Reply:
        spoken = generated[:-1] if generated and generated[-1] in self.stop_tokens else generated
        opened = "<think>" if self.tokenizer.decode(prompt[-4:]).rstrip().endswith("<think>") else ""
        text, reasoning = split_reasoning(opened + self.tokenizer.decode(spoken, skip_special_tokens=True))
        status = "ok" if stopped else "truncated"
        return Reply(text, status, len(prompt), len(generated), reasoning, probabilities=probabilities)  # type: ignore[arg-type]
