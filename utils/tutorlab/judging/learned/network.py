"""The learned judge's network. A verdict's score is that of the sentence which bears on it most."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tutorlab.judging.learned.views import HEADS, OF_EVERY_SENTENCE, Mark, View

MAX_TOKENS, WINDOWS_AT_ONCE = 512, 4
ROLE_WIDTH = 8
"""The numbers that say what a sentence does, such as explain or ask. The concept head reads them."""
CONCEPT_CUES = 12
ADAPTED = ["query_proj", "key_proj", "value_proj", "dense"]


class Window(NamedTuple):
    """The context and as many whole sentences as fit, token by token."""

    tokens: list[int]
    marks: list[int]
    sentences: list[int]
    """The sentence that a token is of, or -1."""


def windows(tokenizer: Any, view: View) -> list[Window]:
    parts = [*view.context, *view.sentences]
    texts = [part.text.encode(errors="replace").decode() for part in parts]  # a tokenizer refuses half an emoji
    encoded = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
    tokens, first = encoded["input_ids"], len(view.context)
    repeated = {Mark.IN_FIRST_CONTEXT: set(tokens[0]), Mark.IN_LAST_CONTEXT: set(tokens[first - 1])}
    opening = Window([tokenizer.cls_token_id], [0], [-1])
    found: list[Window] = []
    for place, (part, ids, offsets) in enumerate(zip(parts, tokens, encoded["offset_mapping"], strict=True)):
        marks = [part.marks_at(*span) for span in offsets]
        if place < first:
            opening.tokens.extend([*ids[-part.room :], tokenizer.sep_token_id])
            opening.marks.extend([*marks[-part.room :], 0])
            opening.sentences.extend([-1] * (len(opening.tokens) - len(opening.sentences)))
            continue
        ids = ids[: MAX_TOKENS - len(opening.tokens)] or [tokenizer.unk_token_id]
        if not found or len(found[-1].tokens) + len(ids) > MAX_TOKENS:
            found.append(Window(*map(list, opening)))
        found[-1].tokens.extend(ids)
        for token, mark in zip(ids, marks or [0], strict=False):
            found[-1].marks.append(mark | sum(kind for kind, seen in repeated.items() if token in seen))
        found[-1].sentences.extend([place - first] * len(ids))
    return found


def pooled(scores: Tensor) -> Tensor:
    """Return a soft maximum over the first axis, which the other sentences of a long reply hardly dilute."""
    return (scores.softmax(0) * scores).sum(0)


def verdict_scores(sentences: Tensor) -> Tensor:
    """Return a reply's log-odds for each of HEADS. One OF_EVERY_SENTENCE is scored by what speaks against it."""
    scores = pooled(sentences[:, : len(HEADS)]).clone()
    for head in OF_EVERY_SENTENCE:
        scores[HEADS.index(head)] *= -1
    return scores


class ConceptHead(nn.Module):
    """Whether a reply mentions, teaches and asks about each of some concepts. It knows no course."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(CONCEPT_CUES + ROLE_WIDTH, 64), nn.GELU(), nn.Linear(64, 3))

    def forward(self, cues: Tensor, roles: Tensor) -> Tensor:
        """Return the log-odds [sentence, concept, 3] of cues [sentence, concept, cue] and roles [sentence, role]."""
        return self.layers(torch.cat([cues, roles[:, None].expand(-1, cues.shape[1], -1)], -1))


class JudgeNetwork(nn.Module):
    """A DeBERTa encoder whose lower layers are frozen, and whose upper ones see the marks and have adapters."""

    def __init__(self, encoder: Any, rank: int, frozen_layers: int) -> None:
        from peft import LoraConfig, get_peft_model

        super().__init__()
        width, self.frozen_layers = encoder.config.hidden_size, frozen_layers
        tuned = list(range(frozen_layers, encoder.config.num_hidden_layers))
        adapters = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=ADAPTED, layers_to_transform=tuned)
        self.encoder = get_peft_model(encoder, adapters)
        self.marks = nn.Linear(len(Mark), width, bias=False)
        nn.init.normal_(self.marks.weight, std=0.05)
        self.sentence = nn.Sequential(
            nn.Linear(2 * width + len(Mark), 256), nn.GELU(), nn.Dropout(0.1), nn.Linear(256, len(HEADS) + ROLE_WIDTH)
        )
        self.concepts = ConceptHead()

    def learned(self) -> Mapping[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def _through(self, layers: slice, states: Tensor, is_token: Tensor) -> Tensor:
        stack, most = self.encoder.encoder, WINDOWS_AT_ONCE * MAX_TOKENS // states.shape[1]
        if len(states) > most and not self.training:
            parts = zip(states.split(most), is_token.split(most), strict=True)
            return torch.cat([self._through(layers, *part) for part in parts])
        mask, distances, table = (
            stack.get_attention_mask(is_token),
            stack.get_rel_pos(states),
            stack.get_rel_embedding(),
        )
        # DeBERTa scores each token against every distance. Those beyond the text's length are never looked up.
        middle = len(table) // 2
        span = min(middle, states.shape[1])
        for layer in stack.layer[layers]:
            layer.attention.self.pos_ebd_size = span
            states = layer(states, mask, relative_pos=distances, rel_embeddings=table[middle - span : middle + span])[0]
        return states

    def lower_states(self, batch: Sequence[Window]) -> list[Tensor]:
        """Return what the frozen layers make of each window. Training computes this once."""
        rows = [torch.tensor(window.tokens) for window in batch]
        tokens = pad_sequence(rows, batch_first=True, padding_value=-1).to(self.marks.weight.device)
        states = self._through(slice(self.frozen_layers), self.encoder.embeddings(tokens.clamp(min=0)), tokens >= 0)
        return [part[: len(row)] for part, row in zip(states, rows, strict=True)]

    def forward(self, replies: Sequence[Sequence[Window]], lower: Sequence[Tensor] = ()) -> list[Tensor]:
        """Return, for each reply, [sentence, a score for each of HEADS and then its role]."""
        device, counts = self.marks.weight.device, [reply[-1].sentences[-1] + 1 for reply in replies]
        starts = [sum(counts[:place]) for place in range(len(counts))]
        rows = [
            torch.tensor([window.marks, [n + start if n >= 0 else -1 for n in window.sentences]]).T
            for reply, start in zip(replies, starts, strict=True)
            for window in reply
        ]
        marks, owners = pad_sequence(rows, batch_first=True, padding_value=-1).to(device).unbind(-1)
        bits = (marks.clamp(min=0)[..., None] >> torch.arange(len(Mark), device=device) & 1).float()
        states = pad_sequence(lower or self.lower_states([w for reply in replies for w in reply]), batch_first=True)
        states = states + self.marks(bits).to(states.dtype)
        hidden = self._through(slice(self.frozen_layers, None), states, marks >= 0).float()
        states, is_reply = torch.cat([hidden, hidden[:, :1].expand_as(hidden)], -1), owners >= 0

        def by_sentence(values: Tensor, how: str) -> Tensor:
            values, empty = values[is_reply], values.new_zeros(sum(counts), values.shape[-1])
            return empty.scatter_reduce(0, owners[is_reply][:, None].expand_as(values), values, how, include_self=False)

        scores = self.sentence(torch.cat([by_sentence(states, "mean"), by_sentence(bits, "amax")], -1))
        return list(scores.float().split(counts))
