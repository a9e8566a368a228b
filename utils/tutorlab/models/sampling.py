"""One row's decoding: its own random stream, its allowed tokens and when it stops."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch

from tutorlab.io.files import digest
from tutorlab.models.chat import Request


@dataclass
class ChoiceNode:
    children: dict[int, "ChoiceNode"] = field(default_factory=dict)
    complete: bool = False


class Choices:
    """The allowed replies, as a tree of tokens."""

    def __init__(self, choices: Sequence[str], tokens: Callable[[str], list[int]]) -> None:
        encoded = {choice: tokens(choice) for choice in choices}
        self.root = ChoiceNode()
        for sequence in encoded.values():
            node = self.root
            for token in sequence:
                node = node.children.setdefault(token, ChoiceNode())
            node.complete = True
        self.newline = tokens("\n")[-1]
        self.longest = max(map(len, encoded.values()))
        distinct = len(self.root.children) == len(encoded)
        self.first_tokens = {choice: sequence[0] for choice, sequence in encoded.items()} if distinct else None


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
        self._node = choices.root if choices else ChoiceNode()
        self._lines_left = request.max_choices
        if choices:
            self.limit = min(self.limit, (choices.longest + 1) * request.max_choices)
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
        if not self.generated and choices.first_tokens and self.request.max_choices == 1:
            shares = logits[list(choices.first_tokens.values())].softmax(0).tolist()
            self.probabilities = dict(zip(choices.first_tokens, shares, strict=True))
        allowed = list(self._node.children)
        if self._node.complete:
            allowed += sorted(self._stop_tokens) + ([choices.newline] if self._lines_left > 1 else [])
        token = allowed[self._draw(logits[allowed])]
        if token in self._node.children:
            self._node = self._node.children[token]
            self.stopped = not self._node.children and self._lines_left == 1
        elif token in self._stop_tokens:
            self.stopped = True
        else:
            self._node, self._lines_left = choices.root, self._lines_left - 1
        return token
