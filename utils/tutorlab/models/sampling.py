"""One row's decoding: its own random stream, its allowed tokens and when it stops."""

import random
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import torch

from tutorlab.io.files import digest
from tutorlab.models.chat import CONCEPT_LABEL, STEP_LABEL, Request

if TYPE_CHECKING:
    from tutorlab.models.chat_format import ChatFormat

Grammar = Generator[list[int] | None, int, None]
"""Yields the tokens that may come next, or None for any, and is sent the one that was drawn."""
Steer = Callable[[torch.Tensor, Sequence["Row"]], torch.Tensor]
"""What happens to the rows' last hidden states before they become logits."""


@dataclass
class ChoiceNode:
    children: dict[int, "ChoiceNode"] = field(default_factory=dict)
    complete: bool = False


class Choices:
    """The allowed replies, as a tree of tokens."""

    def __init__(self, choices: Sequence[str], chat: "ChatFormat", after_steps: bool) -> None:
        encoded = {choice: chat.tokens(f" {choice}" if after_steps else choice) for choice in choices}
        self.chat, self.stops = chat, sorted(chat.stop_tokens)
        self.root = ChoiceNode()
        for sequence in encoded.values():
            node = self.root
            for token in sequence:
                node = node.children.setdefault(token, ChoiceNode())
            node.complete = True
        self.newline = chat.tokens("\n")[-1]
        self.longest = max(map(len, encoded.values()))
        distinct = len(self.root.children) == len(encoded)
        self.first_tokens = {choice: sequence[0] for choice, sequence in encoded.items()} if distinct else None

    def grammar(self, request: Request) -> Grammar:
        for left in reversed(range(request.max_choices)):
            if request.step_tokens:
                yield from self._step(request.step_tokens)
            node = self.root
            while node.children or left:
                endings = self.stops + ([self.newline] if left else []) if node.complete else []
                token = yield [*node.children, *endings]
                if token in self.stops:
                    return
                if token not in node.children:
                    break
                node = node.children[token]

    def _step(self, most: int) -> Grammar:
        for token in self.chat.tokens(STEP_LABEL):
            yield [token]
        text = ""
        for _ in range(most):
            text += self.chat.tokenizer.decode([(yield None)])
            if "\n" in text.lstrip():
                break
        for token in self.chat.tokens(CONCEPT_LABEL if text.endswith("\n") else f"\n{CONCEPT_LABEL}"):
            yield [token]


class Row:
    def __init__(
        self,
        position: int,
        request: Request,
        prompt: list[int],
        room: int,
        stop_tokens: set[int],
        choices: Choices | None = None,
    ) -> None:
        self.position, self.request, self.prompt = position, request, prompt
        self.limit = min(request.max_tokens, room)
        self.generated: list[int] = []
        self.stopped = False
        self.probabilities: dict[str, float] | None = None
        self._stop_tokens, self._choices = stop_tokens, choices
        if choices:
            self._grammar = choices.grammar(request)
            self._allowed = next(self._grammar)
            step = request.step_tokens and request.step_tokens + len(f"{STEP_LABEL} \n{CONCEPT_LABEL} ")
            self.limit = min(self.limit, (step + choices.longest + 1) * request.max_choices)
        # Seeded by the prompt as well, or all rows of a run would draw the same numbers.
        self._random = random.Random(digest([request.seed, prompt]))

    @property
    def done(self) -> bool:
        return self.stopped or len(self.generated) >= self.limit

    def advance(self, logits: torch.Tensor) -> int:
        """Chooses the next token from this row's fp32 logits, on the CPU."""
        if self._choices:
            token = self._advance_choice(self._choices, logits)
        else:
            token = self._draw(logits)
            self.stopped = token in self._stop_tokens
        self.generated.append(token)
        return token

    def _draw(self, logits: torch.Tensor) -> int:
        if self.request.temperature == 0:
            return int(logits.numpy().argmax())
        cumulative = ((logits - logits.max()) / self.request.temperature).exp().numpy().cumsum(dtype="float64")
        return int(cumulative.searchsorted(self._random.random() * cumulative[-1], side="right"))

    def _advance_choice(self, choices: Choices, logits: torch.Tensor) -> int:
        is_one_choice = self.request.max_choices == 1 and not self.request.step_tokens
        if not self.generated and choices.first_tokens and is_one_choice:
            shares = logits[list(choices.first_tokens.values())].softmax(0).tolist()
            self.probabilities = dict(zip(choices.first_tokens, shares, strict=True))
        if self._allowed:
            token = self._allowed[self._draw(logits[self._allowed])]
        else:  # a step cannot end the reply, since its concept is still to come
            token = self._draw(logits.index_fill(0, torch.tensor(choices.stops), float("-inf")))
        try:
            self._allowed = self._grammar.send(token)
        except StopIteration:
            self.stopped = True
        return token
