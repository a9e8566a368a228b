"""What LoRA trains: a low-rank update of every linear layer."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor

from tutorlab.childeval.examples import Example
from tutorlab.childeval.fitting import reply_loss, reply_states
from tutorlab.models.weights import Weights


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
