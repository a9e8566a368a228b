"""Whether the shared-prefix path can serve a network: it must give the logits that plain decoding gives."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from tutorlab.models.chat import Request
from tutorlab.models.prefix_decoding import PrefixDecoder
from tutorlab.models.sampling import Row

PROBE = "tutorlab_probe"
PROMPTS = [[*range(20, 32), *ending] for ending in ([40, 41], [50])]
TOLERANCE = {torch.float32: 1e-3, torch.bfloat16: 0.1}
"""Of the error's norm, relative to that of the centred logits."""
ALTERS_SCORES = ("softcap", "s_aux")
"""Capped scores and attention sinks. A short prompt may not show their effect."""


def longest_served(config: Any) -> float:
    """Return up to how many tokens the network's attention is full, with fixed positions."""
    if any(f"'{kind}'" in str(getattr(config, "rope_parameters", "")) for kind in ("dynamic", "longrope")):
        return 0
    windows = (getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size"))
    return min(filter(None, windows), default=float("inf"))


class _RecordingRow(Row):
    def __init__(self, prompt: list[int]) -> None:
        super().__init__(0, Request([], 3), prompt, 3, set())
        self.logits: list[Tensor] = []

    def advance(self, logits: Tensor) -> int:
        self.logits.append(logits)
        return super().advance(logits)


def _record_shape(module: Any, query: Tensor, key: Tensor, *_: Any, shapes: list[Any], **options: Any) -> Any:
    is_plain = all(options.get(name) is None for name in ALTERS_SCORES)
    shapes.append((key.shape[1], key.shape[3]) if is_plain else None)
    return torch.zeros_like(query).transpose(1, 2), None


AttentionInterface.register(PROBE, _record_shape)


@torch.inference_mode()
def fast_decoder(network: Any) -> PrefixDecoder | None:
    """Return a decoder for the network if it passes the check, and otherwise None."""
    plain, shapes = network.config._attn_implementation, list[Any]()
    try:
        network.set_attn_implementation(PROBE)
        network.base_model(input_ids=torch.tensor([[20]], device=network.device), use_cache=False, shapes=shapes)
        if len(set(shapes)) != 1 or not shapes[0]:
            return None
        heads, width = shapes[0]
        decoder, rows = PrefixDecoder(network, (len(shapes), heads, width)), list(map(_RecordingRow, PROMPTS))
        decoder.run(rows, lambda hidden, _: hidden, lambda _: None, len(rows))
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        return None  # the ways in which a model's code can fail to fit
    finally:
        network.set_attn_implementation(plain)
    for row in rows:
        tokens = torch.tensor([row.prompt + row.generated[:-1]], device=network.device)
        expected = network(input_ids=tokens, use_cache=False).logits[0, -len(row.logits) :].float().cpu()
        error = (torch.stack(row.logits) - expected).norm() / (expected - expected.mean(-1, keepdim=True)).norm()
        if not error <= TOLERANCE[decoder.dtype]:
            return None
    return decoder
