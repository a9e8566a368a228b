"""What the Persona Steer Model trains (A.5): an adapter and a gate on the frozen last hidden state."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from tutorlab.childeval.examples import Example
from tutorlab.childeval.fitting import reply_loss, reply_states
from tutorlab.io.files import digest, replacing
from tutorlab.models.encoders import embed
from tutorlab.models.steering import PersonaSteer
from tutorlab.models.weights import Weights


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
