"""Attention over keys and values that lie in several places, registered with transformers.

Attention over each piece is computed where the piece lies, and the results are joined by their
log-sum-exp. A shared prefix is therefore read once for all its rows and never copied.
A store has the shape [layer, key or value, head, token, head width].
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

NAME = "tutorlab_shared_prefix"


def _attend(
    query: Tensor, key: Tensor, value: Tensor, scale: float, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """The output [batch, head, query, width] and its log-sum-exp [batch, head, query], both in fp32."""
    batch, heads, length, width = query.shape
    groups = heads // key.shape[1]
    # Query heads that share a key head become extra queries, so that the keys are read once.
    query = query.reshape(batch, key.shape[1], groups * length, width)
    if mask is not None and mask.shape[2] > 1:
        mask = mask.repeat(1, 1, groups, 1)
    kernel = _fused_kernel if query.device.type == "cpu" else _portable_kernel
    output, total = kernel(query, key, value, scale, mask)
    return output.reshape(batch, heads, length, width).float(), total.reshape(batch, heads, length)


def _fused_kernel(query: Tensor, key: Tensor, value: Tensor, scale: float, mask: Tensor | None) -> Any:
    return torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(query, key, value, attn_mask=mask, scale=scale)


def _portable_kernel(query: Tensor, key: Tensor, value: Tensor, scale: float, mask: Tensor | None) -> Any:
    # In bf16 the products would be rounded before the softmax, which magnifies that error.
    scores = query.float() @ key.float().transpose(2, 3) * scale
    if mask is not None:
        scores += mask
    return scores.softmax(-1) @ value.float(), scores.logsumexp(-1)


def additive_mask(visible: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, float("-inf"))


@dataclass
class Read:
    """These queries of the step see all of this store."""

    queries: slice | Tensor
    store: Tensor


@dataclass
class Write:
    """These queries of the step are a run of one sequence, and their keys and values go to this store."""

    queries: slice
    store: Tensor


@dataclass
class Prefill:
    """A forward pass over runs of tokens packed end to end."""

    writes: list[Write]
    reads: list[Read]
    causal_mask: Tensor

    def attend_unshared(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float
    ) -> tuple[Tensor, Tensor]:
        parts = []
        for write in self.writes:
            run, length = write.queries, write.store.shape[3]
            stored = write.store[layer, :, None]
            stored[0], stored[1] = key[:, :, run], value[:, :, run]
            mask = self.causal_mask[:, :, :length, :length]
            parts.append(_attend(query[:, :, run], stored[0], stored[1], scale, mask))
        outputs, totals = zip(*parts, strict=True)
        return torch.cat(outputs, 2), torch.cat(totals, 2)


@dataclass
class Padded:
    """These queries of the step are one new token for each of some rows, and go to the end of their stores."""

    queries: slice
    stores: Tensor
    """[row, layer, key or value, head, token, head width]."""
    mask: Tensor


@dataclass
class Decode:
    """A forward pass over one new token for each row."""

    padded: list[Padded]
    reads: list[Read]

    def attend_unshared(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float
    ) -> tuple[Tensor, Tensor]:
        new, query, parts = torch.cat([key, value]).permute(2, 0, 1, 3), query.transpose(0, 2).contiguous(), []
        for rows in self.padded:
            stores = rows.stores[:, layer]
            stores[..., -1, :] = new[rows.queries]
            parts.append(_attend(query[rows.queries], stores[:, 0], stores[:, 1], scale, rows.mask))
        outputs, totals = zip(*parts, strict=True)
        return torch.cat(outputs).transpose(0, 2), torch.cat(totals).transpose(0, 2)


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    scaling: float,
    step: Prefill | Decode,
    **_: Any,
) -> tuple[Tensor, None]:
    output, total = step.attend_unshared(module.layer_idx, query, key, value, scaling)
    for read in step.reads:
        keys, values = read.store[module.layer_idx, :, None]
        part, part_total = _attend(query[:, :, read.queries], keys, values, scaling)
        so_far = total[:, :, read.queries]
        weight = torch.sigmoid(part_total - so_far).unsqueeze(-1)
        output[:, :, read.queries] = torch.lerp(output[:, :, read.queries], part, weight)
        total[:, :, read.queries] = torch.logaddexp(so_far, part_total)
    return output.transpose(1, 2).to(query.dtype), None


AttentionInterface.register(NAME, _attention)
