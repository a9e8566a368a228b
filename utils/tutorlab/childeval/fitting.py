"""The training loop. It takes the same steps on one process or many, and resumes from a checkpoint."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.nn.functional import cross_entropy

from tutorlab.childeval.examples import Example
from tutorlab.errors import UserError
from tutorlab.io.files import Row, replacing
from tutorlab.io.progress import progress
from tutorlab.models.weights import Weights
from tutorlab.profiles import Training

MAX_GRADIENT_NORM = 1.0


class Learner(Protocol):
    parameters: dict[str, torch.nn.Parameter]
    """All that is trained."""

    def loss(self, example: Example) -> Tensor:
        """The cross-entropy of the example's reply, summed over its tokens."""

    def save(self, folder: Path, base: Weights) -> None: ...


def reply_states(network: Any, example: Example) -> Tensor:
    """The last hidden states from which the reply's tokens are predicted."""
    tokens = torch.tensor([example.prompt + example.reply[:-1]], device=network.device)
    return network.base_model(input_ids=tokens, use_cache=False).last_hidden_state[0, -len(example.reply) :]


def reply_loss(network: Any, states: Tensor, example: Example) -> Tensor:
    # The states replace those of one token in the network's own forward, which may scale or cap the logits.
    with network.get_output_embeddings().register_forward_pre_hook(lambda *_: states[None]):
        logits = network(input_ids=torch.tensor([example.reply[:1]], device=states.device), use_cache=False).logits
    logits = logits[0].float()
    return cross_entropy(logits, torch.tensor(example.reply, device=logits.device), reduction="sum")


def _batches(examples: Sequence[Example], settings: Training, seed: int) -> list[list[Example]]:
    rng, size = random.Random(seed), settings.batch_size
    epochs = [rng.sample(examples, len(examples)) for _ in range(settings.epochs)]
    return [epoch[start : start + size] for epoch in epochs for start in range(0, len(epoch), size)]


def _mean_loss(learner: Learner, examples: Sequence[Example], accelerator: Accelerator) -> float:
    """Return the mean loss of a reply token. Each process takes its share, and adds gradients if they are enabled."""
    tokens = sum(len(example.reply) for example in examples)
    total = torch.zeros((), device=accelerator.device)
    for example in examples[accelerator.process_index :: accelerator.num_processes]:
        loss = learner.loss(example) / tokens
        if loss.requires_grad:
            accelerator.backward(loss)
        total += loss.detach()
    return float(accelerator.reduce(total, "sum"))


def lowest(history: Sequence[Row]) -> Row:
    """Return the first step with the lowest held-out loss."""
    return min((row for row in history if row["heldout_loss"] is not None), key=lambda row: row["heldout_loss"])


def fit(
    learner: Learner,
    train: Sequence[Example],
    heldout: Sequence[Example],
    settings: Training,
    learning_rate: float,
    seed: int,
    checkpoint: Path,
    accelerator: Accelerator,
) -> list[Row]:
    """Trains the learner in place, and returns a row for each step, from step 0.

    `train_loss` is that of the step's batch before its update, so step 0 repeats step 1's. With
    `settings.validation`, the learner ends as it was at the lowest held-out loss.
    """
    batches = _batches(train, settings, seed)
    measured = set(np.linspace(0, len(batches), settings.evaluations + 1).round().astype(int))
    parameters = list(learner.parameters.values())
    optimizer = torch.optim.AdamW(parameters, lr=learning_rate, weight_decay=0)
    history: list[Row] = []
    best: dict[str, Tensor] = {}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        for name, parameter in learner.parameters.items():
            parameter.data.copy_(state["parameters"][name])
        optimizer.load_state_dict(state["optimizer"])
        history, best = state["history"], state.get("best", {})
    accelerator.wait_for_everyone()

    with progress(len(batches) + 1, "training", "step", initial=len(history)) as bar:
        for step in range(len(history), len(batches) + 1):
            train_loss = None
            if step:
                train_loss = _mean_loss(learner, batches[step - 1], accelerator)
                if not np.isfinite(train_loss):
                    raise UserError(f"The loss is not finite at step {step}. Lower the learning rate.")
                # Summed here rather than by DDP, since a process may have no example in the last batch.
                for parameter in parameters:
                    gradient = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
                    parameter.grad = accelerator.reduce(gradient, "sum")
                torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
                optimizer.param_groups[0]["lr"] = learning_rate * (1 - (step - 1) / len(batches))
                optimizer.step()
                optimizer.zero_grad()
            with torch.no_grad():
                heldout_loss = _mean_loss(learner, heldout, accelerator) if step in measured else None
            history.append({"step": step, "train_loss": train_loss, "heldout_loss": heldout_loss})
            values = {name: parameter.data for name, parameter in learner.parameters.items()}
            if settings.validation and lowest(history)["step"] == step:
                best = {name: value.clone() for name, value in values.items()}
            if accelerator.is_main_process:
                state = {"parameters": values, "optimizer": optimizer.state_dict(), "history": history, "best": best}
                with replacing(checkpoint) as scratch, scratch.open("wb") as file:
                    torch.save(state, file)
                bar.update()
    for name, value in best.items():
        learner.parameters[name].data.copy_(value)
    history[0]["train_loss"] = history[1]["train_loss"]
    return history
