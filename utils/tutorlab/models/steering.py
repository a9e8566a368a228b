"""The Persona Steer Module (ChildEval A.5) and its folder format."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from tutorlab.errors import UserError
from tutorlab.models.weights import PSM_CONFIG, Weights

FORMAT_VERSION = 1
PSM_WEIGHTS = "psm.safetensors"


class PersonaSteer(nn.Module):
    """Eq. 3: h + g(h)·e, where e is the persona's embedding joined with a low-rank adapter's output for h."""

    def __init__(self, width: int, persona_width: int, rank: int, encoder: str) -> None:
        super().__init__()
        self.settings = {"width": width, "persona_width": persona_width, "rank": rank, "encoder": encoder}
        self.encoder = encoder
        self.down = nn.Linear(width, rank, bias=False)
        self.up = nn.Linear(rank, width, bias=False)
        self.project_persona = nn.Linear(persona_width, width, bias=False)
        self.gate = nn.Sequential(nn.Linear(width, rank), nn.SiLU(), nn.Linear(rank, 1), nn.Sigmoid())
        # With e at zero, the untrained model is the base model.
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.project_persona.weight)

    def forward(self, hidden: Tensor, persona: Tensor) -> Tensor:
        state = hidden.float()
        aggregate = self.project_persona(persona) + self.up(self.down(state))
        return (state + self.gate(state) * aggregate).to(hidden.dtype)

    def save(self, folder: Path, base: Weights) -> None:
        save_file(self.state_dict(), folder / PSM_WEIGHTS)
        config = {"format_version": FORMAT_VERSION, "base_model_name_or_path": base.source, **base.location}
        (folder / PSM_CONFIG).write_text(json.dumps(config | self.settings, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, device: str | torch.device = "cpu") -> "PersonaSteer":
        config = json.loads((folder / PSM_CONFIG).read_text(encoding="utf-8"))
        if config["format_version"] > FORMAT_VERSION:
            raise UserError(f"{folder} is from a newer tutorlab. Upgrade to open it.")
        module = cls(config["width"], config["persona_width"], config["rank"], config["encoder"])
        module.load_state_dict(load_file(folder / PSM_WEIGHTS))
        return module.to(device)
