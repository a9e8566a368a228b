"""The fast local path: prefill each shared prefix once, then decode the rows together, refilling as they finish."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from tutorlab.models.hardware import free_bytes
from tutorlab.models.prefix_attention import NAME, Decode, Padded, Prefill, Read, Write, additive_mask
from tutorlab.models.prefix_tree import PrefixTree
from tutorlab.models.sampling import Row, Steer

PREFILL_TOKENS = 768
"""Tokens in one forward pass: enough to fill the matrix kernels, few enough to stay near the CPU's cache."""
RUN_TOKENS = 192
"""Longer runs are cut up, since a masked square of attention does half its work for nothing."""
READ_IN_PLACE = 512
"""A segment is read where it lies if its tokens times its rows reach this. A smaller one is cheaper to copy."""
COHORT_ROWS = 16
REFILL_SHARE = 0.2
"""New rows join when this share of the batch has finished, so that their prompts fill a forward pass."""
MEMORY_SHARE = 0.3
MAX_CPU_BYTES = 3 * 2**30
"""For the rows being decoded. A CPU gains nothing from a larger batch."""
KEPT_SHARE = 0.4
"""Finished rows' keys and values may take this much again, for later rows and calls that extend them."""


@dataclass
class _Run:
    """Tokens to prefill, with where they go and all that they follow."""

    tokens: list[int]
    start: int
    store: Tensor
    follows: list[Tensor]


@dataclass
class _Slot:
    row: Row
    shared: list[Tensor]
    copied: list[Tensor]

    @property
    def copied_tokens(self) -> int:
        return sum(store.shape[-2] for store in self.copied)


@dataclass
class _Cohort:
    """Rows that joined together. Their copied tokens end at `start`, and each step writes at `end`."""

    slots: list[_Slot]
    stores: Tensor
    mask: Tensor
    start: int
    end: int


class PrefixDecoder:
    """`layout` is the network's layers, key heads and head width."""

    def __init__(self, network: Any, layout: tuple[int, int, int]) -> None:
        self.network, self.layout, self.tree = network, layout, PrefixTree()
        embedding = network.get_input_embeddings().weight
        self.device, self.dtype = embedding.device, embedding.dtype
        visible = torch.ones(1, 1, RUN_TOKENS, RUN_TOKENS, dtype=torch.bool, device=self.device).tril()
        self.causal_mask = additive_mask(visible, self.dtype)

    @torch.inference_mode()
    def run(self, rows: Sequence[Row], steer: Steer, finish: Callable[[Row], None], max_rows: int) -> None:
        self.network.set_attn_implementation(NAME)
        budget = int(MEMORY_SHARE * free_bytes(self.device))
        budget = min(budget, MAX_CPU_BYTES) if self.device.type == "cpu" else budget
        waiting, cohorts = deque(sorted(rows, key=lambda row: row.prompt)), list[_Cohort]()
        refill_at = 0.0
        try:
            while waiting or cohorts:
                slots = [slot for cohort in cohorts for slot in cohort.slots]
                if waiting and len(slots) <= refill_at:
                    self.tree.shrink(int(KEPT_SHARE * budget))
                    room = (budget - _bytes_held(cohorts)) // self._new_store(1).nbytes
                    cohorts += self._cohorts(self._admit(waiting, max_rows - len(slots), room, bool(slots)))
                    refill_at = (1 - REFILL_SHARE) * sum(len(cohort.slots) for cohort in cohorts)
                self._decode(cohorts, steer, finish)
                cohorts = [cohort for cohort in cohorts if self._drop_finished(cohort)]
            self.tree.shrink(int(KEPT_SHARE * budget))
        except BaseException:
            self.tree = PrefixTree()  # an interrupted prefill leaves segments that were never written
            raise

    def _new_store(self, tokens: int, *rows: int) -> Tensor:
        layers, heads, width = self.layout
        return torch.empty(*rows, layers, 2, heads, tokens, width, dtype=self.dtype, device=self.device)

    def _admit(self, waiting: deque[Row], most: int, room: int, may_wait: bool) -> list[Row]:
        """Take the rows that fit in `room` tokens, and prefill each prompt up to its last token."""
        admitted: list[Row] = []
        runs: list[_Run] = []
        counted = set[int]()
        while waiting and len(admitted) < most:
            tokens = waiting[0].prompt[:-1]
            path = self.tree.find(tokens)
            known = sum(len(segment.tokens) for segment in path)
            # A segment counts once where it lies, and a short one again as this row's copy.
            stores = [segment.store for segment in path]
            new = sum(s.shape[-2] for s in stores if s.data_ptr() not in counted) + len(tokens) - known
            room -= new + min(len(tokens), READ_IN_PLACE // 2) + waiting[0].limit
            if room < 0 and (admitted or may_wait):
                break
            if known < len(tokens):
                store = self._new_store(len(tokens) - known)
                self.tree.extend(path, tokens[known:], store)
                runs += _cut(tokens[known:], known, store, stores)
                stores = [*stores, store]
            counted.update(store.data_ptr() for store in stores)
            admitted.append(waiting.popleft())
        packed: list[_Run] = []
        for run in runs:
            packed.append(run)
            if run is runs[-1] or sum(len(part.tokens) for part in packed) >= PREFILL_TOKENS:
                self._prefill(packed)
                packed = []
        return admitted

    def _prefill(self, runs: list[_Run]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        writes, readers = [], []
        for run in runs:
            queries = range(len(tokens), len(tokens) + len(run.tokens))
            tokens += run.tokens
            positions += range(run.start, run.start + len(run.tokens))
            writes.append(Write(slice(queries.start, queries.stop), run.store))
            readers.append((queries, run.follows))
        step = Prefill(writes, self._reads(readers), self.causal_mask)
        self.network.base_model(**self._inputs(tokens, positions), step=step)

    def _inputs(self, tokens: list[int], positions: list[int]) -> dict[str, Any]:
        ids, places = torch.tensor([[tokens], [positions]], device=self.device)
        return {"input_ids": ids, "position_ids": places, "use_cache": False}

    def _reads(self, readers: Sequence[tuple[Sequence[int], list[Tensor]]]) -> list[Read]:
        """Turn the stores that each group of queries reads into the queries that read each store."""
        stores, members = {}, defaultdict[tuple[int, int], list[int]](list)
        for queries, read in readers:
            for store in read:
                stores[key := (store.data_ptr(), store.shape[-2])] = store
                members[key] += queries
        return [Read(self._selector(places), stores[key]) for key, places in members.items()]

    def _selector(self, places: list[int]) -> slice | Tensor:
        if places[-1] - places[0] + 1 == len(places):
            return slice(places[0], places[-1] + 1)
        return torch.tensor(places, device=self.device)

    def _cohorts(self, rows: list[Row]) -> list[_Cohort]:
        """Group rows whose copied tokens are about as many, since attention reads the padding too."""
        paths = [self.tree.find(row.prompt[:-1]) for row in rows]
        users = Counter(segment for path in paths for segment in path)
        in_place = {segment for segment, count in users.items() if count * len(segment.tokens) >= READ_IN_PLACE}
        slots = [
            _Slot(row, [s.store for s in path if s in in_place], [s.store for s in path if s not in in_place])
            for row, path in zip(rows, paths, strict=True)
        ]
        slots.sort(key=lambda slot: (slot.row.limit, slot.copied_tokens))
        size = COHORT_ROWS if self.device.type == "cpu" else max(1, len(slots))
        return [self._cohort(slots[first : first + size]) for first in range(0, len(slots), size)]

    def _cohort(self, slots: list[_Slot]) -> _Cohort:
        start = max(slot.copied_tokens for slot in slots)
        stores = self._new_store(start + max(slot.row.limit for slot in slots), len(slots))
        paddings = [start - slot.copied_tokens for slot in slots]
        for slot, store, offset in zip(slots, stores, paddings, strict=True):
            store[..., :offset, :] = 0  # padding is masked, but must not hold NaN
            for part in slot.copied:
                store[..., offset : offset + part.shape[-2], :] = part
                offset += part.shape[-2]
            slot.copied = []
        visible = torch.arange(stores.shape[-2]) >= torch.tensor(paddings)[:, None, None, None]
        return _Cohort(slots, stores, additive_mask(visible.to(self.device), self.dtype), start, start)

    def _decode(self, cohorts: list[_Cohort], steer: Steer, finish: Callable[[Row], None]) -> None:
        slots, padded = list[_Slot](), []
        for cohort in cohorts:
            cohort.end += 1
            size = len(cohort.slots)
            stores, mask = cohort.stores[:size, ..., : cohort.end, :], cohort.mask[:size, ..., : cohort.end]
            padded.append(Padded(slice(len(slots), len(slots) + size), stores, mask))
            slots += cohort.slots
        rows = [slot.row for slot in slots]
        step = Decode(padded, self._reads([([place], slot.shared) for place, slot in enumerate(slots)]))
        tokens = [(row.generated or row.prompt)[-1] for row in rows]
        inputs = self._inputs(tokens, [len(row.prompt) + len(row.generated) - 1 for row in rows])
        # Through the network's own forward, which may scale or cap the logits.
        with self.network.get_output_embeddings().register_forward_pre_hook(lambda _, h: steer(h[0][0], rows)[None]):
            logits = self.network(**inputs, step=step).logits[0].float().cpu()
        for row, scores in zip(rows, logits, strict=True):
            row.advance(scores)
            if row.done:
                finish(row)

    def _drop_finished(self, cohort: _Cohort) -> bool:
        """Move the last rows into the places of finished ones, and return whether any are left."""
        slots, stores = cohort.slots, cohort.stores[..., : cohort.end, :]
        for place in reversed(range(len(slots))):
            if slots[place].row.done:
                self._keep_reply(slots[place].row, stores[place, ..., cohort.start :, :])
                moved = slots.pop()
                if place < len(slots):
                    slots[place], stores[place], cohort.mask[place] = moved, stores[len(slots)], cohort.mask[len(slots)]
        return bool(slots)

    def _keep_reply(self, row: Row, store: Tensor) -> None:
        """Keep a reply's keys and values, since the conversation's next turn starts with them."""
        tokens = row.prompt + row.generated[:-1]
        path = self.tree.find(tokens)
        known, first = sum(len(segment.tokens) for segment in path), len(row.prompt) - 1
        if first <= known < len(tokens) and not row.request.choices:
            self.tree.extend(path, tokens[known:], store[..., known - first :, :].clone())


def _cut(tokens: list[int], start: int, store: Tensor, follows: list[Tensor]) -> list[_Run]:
    return [
        _Run(
            part := tokens[offset : offset + RUN_TOKENS],
            start + offset,
            store[..., offset : offset + len(part), :],
            [*follows, store[..., :offset, :]] if offset else follows,
        )
        for offset in range(0, len(tokens), RUN_TOKENS)
    ]


def _bytes_held(cohorts: list[_Cohort]) -> int:
    stores = [store for cohort in cohorts for slot in cohort.slots for store in (cohort.stores, *slot.shared)]
    return sum({store.untyped_storage().data_ptr(): store.untyped_storage().nbytes() for store in stores}.values())
