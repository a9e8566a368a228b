"""What LoRA trains: a low-rank update of every linear layer."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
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
        """On a bf16 network the update is computed in bf16 too, which is faster. Its weights stay in fp32."""
        is_mixed = self.network.dtype == torch.bfloat16
        with (
            torch.autocast(self.network.device.type, torch.bfloat16, enabled=is_mixed),
            disable_input_dtype_casting(self.network, active=is_mixed),
        ):
            return reply_loss(self.network, reply_states(self.network, example), example)

    def save(self, folder: Path, base: Weights) -> None:
        config = self.adapted.peft_config["default"]
        config.base_model_name_or_path, config.revision = base.source, base.location.get("revision")
        self.adapted.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # peft's blank model card
