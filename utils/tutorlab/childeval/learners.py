"""What LoRA and the Persona Steer Model each train, and their loss on one example."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import cross_entropy

from tutorlab.childeval.examples import Example
from tutorlab.files import digest, replacing
from tutorlab.models.encoders import embed
from tutorlab.models.steering import PersonaSteer
from tutorlab.models.weights import Weights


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
    logits = network.get_output_embeddings()(states).float()
    return cross_entropy(logits, torch.tensor(example.reply, device=logits.device), reduction="sum")


class LoraLearner:
    def __init__(self, network: Any, rank: int, seed: int) -> None:
        torch.manual_seed(seed)
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
        self.network, self.adapted = network, get_peft_model(network, config)
        self.parameters = {name: p for name, p in self.adapted.named_parameters() if p.requires_grad}

    def loss(self, example: Example) -> Tensor:
        return reply_loss(self.network, reply_states(self.network, example), example)

    def save(self, folder: Path, base: Weights) -> None:
        config = self.adapted.peft_config["default"]
        config.base_model_name_or_path, config.revision = base.source, base.location.get("revision")
        self.adapted.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card


class SteerLearner:
    """The backbone is frozen, so each example's hidden states are computed once and kept in `store`."""

    def __init__(self, network: Any, rank: int, seed: int, encoder: str, personas: Sequence[str], store: Path) -> None:
        self.network, self.store = network.requires_grad_(False), store
        vectors = torch.from_numpy(embed(encoder, personas)).to(network.device)
        self.personas = dict(zip(personas, vectors, strict=True))
        width = network.get_output_embeddings().in_features
        torch.manual_seed(seed)
        self.steer = PersonaSteer(width, vectors.shape[1], rank, encoder).to(network.device)
        self.parameters = dict(self.steer.named_parameters())

    def _states(self, example: Example) -> Tensor:
        path = self.store / f"{digest([example.prompt, example.reply])}.safetensors"
        if not path.exists():
            with torch.no_grad(), replacing(path) as scratch:
                save_file({"states": reply_states(self.network, example).contiguous()}, scratch)
        return load_file(path)["states"].to(self.network.device)

    def loss(self, example: Example) -> Tensor:
        return reply_loss(self.network, self.steer(self._states(example), self.personas[example.persona]), example)

    def save(self, folder: Path, base: Weights) -> None:
        self.steer.save(folder, base)
