"""Tuning the learned judge's network. It needs only torch, transformers and peft."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tutorlab.judging.learned.network import JudgeNetwork, Window, pooled, verdict_scores
from tutorlab.judging.learned.views import HEADS

Scores = tuple[Tensor, Tensor | None]
"""A reply's log-odds: for HEADS, and for its concepts."""
HARD_HEADS = {"revealed", "confirms_guess", "confirms_work", "guides", "violates"}


@dataclass(frozen=True)
class Settings:
    rank: int = 32
    frozen_layers: int = 3
    epochs: int = 1
    share: float = 1
    """Of the written examples, drawn at random. Every real reply is kept."""
    learning_rate: float = 6e-4
    batch: int = 4
    accumulation: int = 4
    emphasis: float = 4
    """The weight of HARD_HEADS in the loss. The others are learned within half an epoch."""
    dropout: float = 0
    seed: int = 0


@dataclass
class Example:
    windows: list[Window]
    labels: dict[str, bool]
    is_real: bool = False
    cues: Tensor | None = None
    """[sentence, concept, cue]."""
    concepts: Tensor | None = None
    """[concept, mentioned or taught or asked]."""
    lower: list[Tensor] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(len(window.tokens) for window in self.windows)


@torch.no_grad()
def add_lower_states(network: JudgeNetwork, examples: Sequence[Example]) -> None:
    network.eval()
    ordered = sorted(examples, key=lambda example: example.size)
    for start in range(0, len(ordered), 12):
        batch = ordered[start : start + 12]
        states = iter(network.lower_states([window for example in batch for window in example.windows]))
        for example in batch:
            example.lower = [next(states) for _ in example.windows]


def _steps(examples: Sequence[Example], settings: Settings, chance: random.Random) -> list[list[list[Example]]]:
    """Return an epoch's steps. Each has some batches, and a batch's examples are of one length, to spare padding."""
    ordered = sorted(examples, key=lambda example: example.size + 3 * chance.random())
    batches = [ordered[start : start + settings.batch] for start in range(0, len(ordered), settings.batch)]
    chance.shuffle(batches)
    return [batches[start : start + settings.accumulation] for start in range(0, len(batches), settings.accumulation)]


def _scores(network: JudgeNetwork, batch: Sequence[Example]) -> Iterator[Scores]:
    device = network.marks.weight.device
    with torch.autocast(device.type, torch.bfloat16, enabled=network.encoder.dtype == torch.bfloat16):
        replies = network([example.windows for example in batch], [part for example in batch for part in example.lower])
    for example, sentences in zip(batch, replies, strict=True):
        roles = sentences[:, len(HEADS) :]
        concepts = None if example.cues is None else pooled(network.concepts(example.cues.to(roles), roles))
        yield verdict_scores(sentences), concepts


def _loss(network: JudgeNetwork, batch: Sequence[Example], emphasis: float) -> Tensor:
    verdicts, concepts = zip(*_scores(network, batch), strict=True)
    scores = torch.stack(verdicts)
    labels = scores.new_tensor([[example.labels.get(head, False) for head in HEADS] for example in batch])
    weights = scores.new_tensor([[head in example.labels for head in HEADS] for example in batch])
    weights *= scores.new_tensor([emphasis if head in HARD_HEADS else 1 for head in HEADS])
    loss = cross_entropy(scores, labels, weights, reduction="sum")
    if named := [example.concepts for example in batch if example.concepts is not None]:
        found = torch.cat([part for part in concepts if part is not None])
        loss = loss + 0.3 * cross_entropy(found, torch.cat(named).to(found), reduction="sum")
    return loss / len(batch)


def train(network: JudgeNetwork, examples: Sequence[Example], settings: Settings) -> Iterator[tuple[float, float]]:
    """Tune the network in place. After each step, yield the share that is done and the step's loss."""
    from transformers import get_linear_schedule_with_warmup

    chance, learned = random.Random(settings.seed), network.learned()
    groups = [
        {"params": [w for name, w in learned.items() if name.startswith(part)], "lr": settings.learning_rate * times}
        for part, times in {"encoder.": 1, "marks.": 2, "sentence.": 2, "concepts.": 20}.items()
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    steps = [step for _ in range(settings.epochs) for step in _steps(examples, settings, chance)]
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 25, len(steps))
    for number, batches in enumerate(steps, 1):
        network.train()
        total = 0.0
        for batch in batches:
            (loss := _loss(network, batch, settings.emphasis) / len(batches)).backward()
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(list(learned.values()), 2)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        yield number / len(steps), total


@torch.no_grad()
def predict(network: JudgeNetwork, examples: Sequence[Example]) -> list[Scores]:
    network.eval()
    order = sorted(range(len(examples)), key=lambda place: examples[place].size)
    found = {}
    for start in range(0, len(order), 16):
        places = order[start : start + 16]
        for place, (verdicts, concepts) in zip(places, _scores(network, [examples[n] for n in places]), strict=True):
            found[place] = verdicts.cpu(), None if concepts is None else concepts.cpu()
    return [found[place] for place in range(len(examples))]
