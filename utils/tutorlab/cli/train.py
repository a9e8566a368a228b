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

    from tutorlab.childeval.grids import load_fillers
    from tutorlab.childeval.methods import trained_methods
    from tutorlab.childeval.records import load_records, split_by_persona

    records = split_by_persona(load_records(childeval.records), childeval.seed)
    models = (out or Path("runs") / settings.name) / "models"
    for method in trained_methods(finetuning, records, load_fillers(childeval), childeval.seed, models):
        losses = method.history.set_index("step")["heldout_loss"]
        kept = losses[method.history["kept_step"].iloc[0]]
        PartialState().print(f"{method.name}: held-out loss {losses[0]:.3f} -> {kept:.3f}, in {models / method.name}")
