"""`tutorlab train`."""

from pathlib import Path

from tutorlab.cli.options import Folder, Models, ProfileName
from tutorlab.errors import UserError
from tutorlab.profiles import load_profile


def train(profile: ProfileName = "quick", out: Folder = None, model: Models = None) -> None:
    """Trains a profile's LoRA and PSM variants, as notebook 07 would. For `accelerate launch -m tutorlab`."""
    settings = load_profile(profile, model or ())
    childeval = settings.childeval
    if not (childeval and (finetuning := childeval.finetuning)):
        raise UserError(f"The profile {profile} trains nothing: it needs childeval.finetuning and an hf: model.")

    from accelerate import PartialState

    from tutorlab.childeval import training
    from tutorlab.childeval.grids import load_fillers
    from tutorlab.childeval.records import load_records, split_by_persona

    records = split_by_persona(load_records(childeval.records), childeval.seed)
    filler = load_fillers(childeval)[finetuning.language]
    for variant in finetuning.variants:
        folder = (out or Path("runs") / settings.name) / "models" / variant.name
        losses = training.train(finetuning, variant, records, filler, childeval.seed, folder).history["heldout_loss"]
        PartialState().print(
            f"{variant.name}: held-out loss {losses.iloc[0]:.3f} -> {losses.iloc[-1]:.3f}, in {folder}"
        )
