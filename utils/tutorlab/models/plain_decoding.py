"""transformers' own `generate`, for the architectures that the shared-prefix path cannot serve."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from tutorlab.models.sampling import Row, Steer

MAX_ROWS = 16
MAX_PROMPT_TOKENS = 16_384


@torch.inference_mode()
def run(network: Any, steer: Steer, rows: Sequence[Row], finish: Callable[[Row], None], max_rows: int) -> None:
    if network.config._attn_implementation not in ("sdpa", "eager"):
        network.set_attn_implementation("sdpa")
    # The checkpoint's own penalties and cut-offs would make this path sample differently from the other.
    network.generation_config = GenerationConfig()
    waiting = sorted(rows, key=lambda row: len(row.prompt) + row.limit)
    while waiting:
        size = max(1, min(MAX_ROWS, max_rows, MAX_PROMPT_TOKENS // len(waiting[-1].prompt)))
        batch = [waiting.pop()]
        # A finished row is still fed tokens, so all must have room for the longest reply of the batch.
        while waiting and len(batch) < size and waiting[-1].limit == batch[0].limit:
            batch.append(waiting.pop())
        _run_batch(network, steer, batch, finish)


def _run_batch(network: Any, steer: Steer, rows: list[Row], finish: Callable[[Row], None]) -> None:
    def force_each_rows_token(_: Tensor, scores: Tensor) -> Tensor:
        forced = torch.full_like(scores, float("-inf"))
        for place, (row, logits) in enumerate(zip(rows, scores.float().cpu(), strict=True)):
            was_done = row.done
            forced[place, 0 if was_done else row.advance(logits)] = 0
            if row.done and not was_done:
                finish(row)
        return forced

    def all_done(tokens: Tensor, _: Tensor, **__: Any) -> Tensor:
        return torch.full((len(rows),), all(row.done for row in rows), device=tokens.device)

    width = max(len(row.prompt) for row in rows)
    padded = torch.tensor([[-1] * (width - len(row.prompt)) + row.prompt for row in rows], device=network.device)
    head = network.get_output_embeddings()
    with head.register_forward_pre_hook(lambda _, inputs: steer(inputs[0][:, -1], rows)[:, None]):
        network.generate(
            input_ids=padded.clamp(min=0),
            attention_mask=(padded >= 0).long(),
            max_new_tokens=rows[0].limit,
            do_sample=False,
            pad_token_id=0,
            logits_processor=[force_each_rows_token],
            stopping_criteria=[all_done],
        )
