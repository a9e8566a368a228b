"""The fast local path: prefill each shared prefix once, then decode the rows together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from tutorlab.models.hardware import free_bytes
from tutorlab.models.prefix_attention import NAME, Decode, Prefill, Read, Write, additive_mask
from tutorlab.models.prefix_tree import Plan, Prefix, plan_prompts, waves
from tutorlab.models.sampling import Row

ARCHITECTURES = {"llama", "mistral", "qwen2", "qwen3", "smollm3"}
PREFILL_TOKENS = 768
"""Tokens in one forward pass: enough to fill the matrix kernels, few enough to stay near the CPU's cache."""
RUN_TOKENS = 192
"""Longer runs are cut up, since a masked square of attention does half its work for nothing."""
MEMORY_SHARE = 0.3

Head = Callable[[Tensor, Sequence[Row]], Tensor]
"""From the rows' last hidden states to their logits."""


def can_serve(config: Any, length: int) -> bool:
    """Whether full causal attention with fixed positions is what this model does over `length` tokens."""
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default")
    window = getattr(config, "sliding_window", None) or length
    return config.model_type in ARCHITECTURES and rope not in ("dynamic", "longrope") and length <= window


@dataclass
class _Run:
    """Tokens to prefill, with where they go and all that they follow."""

    tokens: list[int]
    start: int
    store: Tensor
    follows: list[Tensor]
    ends: Row | None = None


@dataclass
class _Slot:
    row: Row
    plan: Plan


class PrefixDecoder:
    def __init__(self, network: Any, head: Head, max_rows: int) -> None:
        self.network, self.head, self.max_rows = network, head, max_rows
        embedding = network.get_input_embeddings().weight
        self.device, self.dtype = embedding.device, embedding.dtype
        config = network.config
        self.width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self.layout = (config.num_hidden_layers, 2, config.num_key_value_heads)
        visible = torch.ones(1, 1, RUN_TOKENS, RUN_TOKENS, dtype=torch.bool, device=self.device).tril()
        self.causal_mask = additive_mask(visible, self.dtype)

    @torch.inference_mode()
    def run(self, rows: Sequence[Row], finish: Callable[[Row], None]) -> None:
        self.network.set_attn_implementation(NAME)
        token_bytes = self._new_store(1).nbytes
        budget = int(MEMORY_SHARE * free_bytes(self.device) / token_bytes)
        lengths = [len(row.prompt) + row.limit - 1 for row in rows]
        shared: dict[Prefix, Tensor] = {}
        for wave in waves(plan_prompts([row.prompt for row in rows]), lengths, self.max_rows, budget):
            shared = {prefix: shared[prefix] for prefix in wave[0].prefixes if prefix in shared}
            slots = [_Slot(rows[plan.index], plan) for plan in wave]
            self._run_wave(slots, max(lengths[plan.index] - plan.shared for plan in wave), shared, finish)

    def _new_store(self, tokens: int, *rows: int) -> Tensor:
        return torch.empty(*rows, *self.layout, tokens, self.width, dtype=self.dtype, device=self.device)

    def _run_wave(
        self, slots: list[_Slot], capacity: int, shared: dict[Prefix, Tensor], finish: Callable[[Row], None]
    ) -> None:
        stores = self._new_store(capacity, len(slots))
        # Padding is masked, but must not hold NaN. It is zeroed only as far as decoding gets.
        clean = max(len(slot.row.prompt) - slot.plan.shared for slot in slots)
        runs = []
        for slot, store in zip(slots, stores, strict=True):
            prompt, follows = slot.row.prompt, list[Tensor]()
            for prefix in slot.plan.prefixes:
                if prefix not in shared:
                    shared[prefix] = self._new_store(prefix.end - prefix.start)
                    runs += _cut(prompt[prefix.start : prefix.end], prefix.start, shared[prefix], follows)
                follows.append(shared[prefix])
            runs += _cut(prompt[slot.plan.shared :], slot.plan.shared, store, follows)
            runs[-1].ends = slot.row
            store[..., len(prompt) - slot.plan.shared : clean, :] = 0

        packed: list[_Run] = []
        for run in runs:
            packed.append(run)
            if run is runs[-1] or sum(len(part.tokens) for part in packed) >= PREFILL_TOKENS:
                self._prefill(packed, finish)
                packed = []

        while _drop_finished(slots, stores[..., :clean, :]):
            offsets = [len(s.row.prompt) - s.plan.shared + len(s.row.generated) - 1 for s in slots]
            if max(offsets) >= clean:
                stores[: len(slots), ..., clean : clean + 32, :] = 0
                clean += 32
            self._decode(slots, stores[: len(slots), ..., : max(offsets) + 1, :], offsets, shared, finish)

    def _prefill(self, runs: list[_Run], finish: Callable[[Row], None]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        writes, reads, last = [], dict[int, Read](), {}
        for run in runs:
            queries = slice(len(tokens), len(tokens) + len(run.tokens))
            tokens += run.tokens
            positions += range(run.start, run.start + len(run.tokens))
            writes.append(Write(queries, run.store))
            for store in run.follows:
                # The runs that follow one store are adjacent, so one slice covers them all.
                read = reads.setdefault(id(store), Read(queries, store))
                read.queries = slice(read.queries.start, queries.stop)
            if run.ends:
                last[queries.stop - 1] = run.ends
        hidden = self._forward(tokens, positions, Prefill(writes, list(reads.values()), self.causal_mask))
        if last:
            self._advance(hidden[list(last)], list(last.values()), finish)

    def _decode(
        self,
        slots: list[_Slot],
        stores: Tensor,
        offsets: list[int],
        shared: dict[Prefix, Tensor],
        finish: Callable[[Row], None],
    ) -> None:
        members = defaultdict(list)
        for place, slot in enumerate(slots):
            for prefix in slot.plan.prefixes:
                members[prefix].append(place)
        reads = [Read(self._selector(places), shared[prefix]) for prefix, places in members.items()]
        at = torch.tensor(offsets, device=self.device)
        visible = torch.arange(stores.shape[-2], device=self.device) <= at[:, None, None, None]
        places = torch.arange(len(slots), device=self.device)
        step = Decode(stores, places, at, additive_mask(visible, self.dtype), reads)
        rows = [slot.row for slot in slots]
        positions = [len(row.prompt) + len(row.generated) - 1 for row in rows]
        self._advance(self._forward([row.generated[-1] for row in rows], positions, step), rows, finish)

    def _selector(self, places: list[int]) -> slice | Tensor:
        if places[-1] - places[0] + 1 == len(places):
            return slice(places[0], places[-1] + 1)
        return torch.tensor(places, device=self.device)

    def _forward(self, tokens: list[int], positions: list[int], step: Prefill | Decode) -> Tensor:
        ids, places = torch.tensor([[tokens], [positions]], device=self.device)
        output = self.network.base_model(input_ids=ids, position_ids=places, use_cache=False, step=step)
        return output.last_hidden_state[0]

    def _advance(self, hidden: Tensor, rows: list[Row], finish: Callable[[Row], None]) -> None:
        for row, logits in zip(rows, self.head(hidden, rows).float().cpu(), strict=True):
            row.advance(logits)
            if row.done:
                finish(row)


def _cut(tokens: list[int], start: int, store: Tensor, follows: list[Tensor]) -> list[_Run]:
    return [
        _Run(
            part := tokens[offset : offset + RUN_TOKENS],
            start + offset,
            store[..., offset : offset + len(part), :],
            [*follows, store[..., :offset, :]] if offset else list(follows),
        )
        for offset in range(0, len(tokens), RUN_TOKENS)
    ]


def _drop_finished(slots: list[_Slot], stores: Tensor) -> bool:
    """Moves the last rows into the places of finished ones, and says whether any are left."""
    for place in reversed(range(len(slots))):
        if slots[place].row.done:
            moved = slots.pop()
            if place < len(slots):
                slots[place] = moved
                stores[place] = stores[len(slots)]
    return bool(slots)
