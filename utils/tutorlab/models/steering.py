"""The Persona Steer Module (ChildEval A.5) and its folder format."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from tutorlab.errors import UserError
from tutorlab.models.weights import PSM_CONFIG, PSM_VERSION, Weights

PSM_WEIGHTS = "psm.safetensors"


class PersonaSteer(nn.Module):
    """Eq. 3: h + g(h)·e, where e is the persona's embedding joined with a low-rank adapter's output for h."""

    def __init__(self, width: int, persona_width: int, rank: int, encoder: str, is_low_rank: bool = True) -> None:
        """Version 1 of the folder has a full-width projection of the persona, and no `is_low_rank`."""
        super().__init__()
        self.settings = {"width": width, "persona_width": persona_width, "rank": rank, "encoder": encoder}
        self.settings["is_low_rank"] = is_low_rank
        self.encoder = encoder
        self.down = nn.Linear(width, rank, bias=False)
        self.up = nn.Linear(rank, width, bias=False)
        self.narrow_persona = nn.Linear(persona_width, rank, bias=False) if is_low_rank else nn.Identity()
        self.project_persona = nn.Linear(rank if is_low_rank else persona_width, width, bias=False)
        self.gate = nn.Sequential(nn.Linear(width, rank), nn.SiLU(), nn.Linear(rank, 1), nn.Sigmoid())
        # With e at zero, the untrained model is the base model.
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.project_persona.weight)
        for weight in self.narrow_persona.parameters():
            nn.init.normal_(weight)  # an embedding has length 1, so this gives outputs of about the adapter's size

    def forward(self, hidden: Tensor, persona: Tensor) -> Tensor:
        state = hidden.float()
        aggregate = self.project_persona(self.narrow_persona(persona)) + self.up(self.down(state))
        return (state + self.gate(state) * aggregate).to(hidden.dtype)

    def save(self, folder: Path, base: Weights) -> None:
        save_file(self.state_dict(), folder / PSM_WEIGHTS)
        config = {"format_version": PSM_VERSION, "base_model_name_or_path": base.source, **base.location}
        (folder / PSM_CONFIG).write_text(json.dumps(config | self.settings, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, device: str | torch.device = "cpu") -> "PersonaSteer":
        config = json.loads((folder / PSM_CONFIG).read_text(encoding="utf-8"))
        if config["format_version"] > PSM_VERSION:
            raise UserError(f"{folder} is from a newer tutorlab. Upgrade to open it.")
        sizes = config["width"], config["persona_width"], config["rank"]
        module = cls(*sizes, config["encoder"], config.get("is_low_rank", False))
        module.load_state_dict(load_file(folder / PSM_WEIGHTS))
        return module.to(device)
