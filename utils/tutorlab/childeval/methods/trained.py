"""LoRA and the Persona Steer Model as methods: a model that is trained when it is first needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tutorlab.childeval.contexts import make_cases
from tutorlab.childeval.filler import Filler
from tutorlab.childeval.grids import select_records
from tutorlab.childeval.methods.base import Method
from tutorlab.io.files import Row
from tutorlab.models import Message, Model, dry_run, load_model
from tutorlab.models.weights import PSM_VERSION
from tutorlab.profiles import Finetuning, Variant


@dataclass
class Trained(Method):
    settings: Finetuning
    variant: Variant
    records: pd.DataFrame
    filler: Filler
    seed: int
    models: Path
    """The folder under which the trained model is saved, by the variant's name."""

    def __post_init__(self) -> None:
        self.name = self.variant.name

    def fingerprint(self) -> object:
        settings, version = self.settings, [PSM_VERSION] * (self.variant.method == "psm")
        data = self.records, self.filler
        return settings.model, settings.language, settings.training, self.variant, *data, self.seed, *version

    @cached_property
    def history(self) -> pd.DataFrame:
        """Train the model, unless the cache has it, and return its losses at each step."""
        if dry_run.is_active():
            return self._count_training()
        from tutorlab.childeval.training import train  # which imports torch

        result = train(self.settings, self.variant, self.records, self.filler, self.seed, self.models / self.name)
        return result.history.assign(examples=result.examples, skipped=result.skipped)

    @dry_run.role("training")
    def _count_training(self) -> pd.DataFrame:
        language, training, variant = self.settings.language, self.settings.training, self.variant
        chosen = select_records(self.records, [language], "train", training.examples)
        cases = make_cases(chosen, {language: self.filler}, [variant.form], [variant.turns], [variant.with_persona])
        texts = [*chosen["good_reply"], *(message["content"] for chat in cases["messages"] for message in chat)]
        tokens = sum(map(dry_run.tokens, texts))
        dry_run.count(self.settings.model.name, training.epochs * len(chosen), training.epochs * tokens, 0)
        losses = {"method": self.name, "step": 0, "train_loss": 0.0, "heldout_loss": 0.0}
        return pd.DataFrame([losses | {"examples": len(chosen), "skipped": 0}])

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        _ = self.history
        folder = self.models / self.name
        return load_model(self.settings.model.model_copy(update={"spec": f"hf:{folder}", "label": self.name}))

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        return [{"messages": messages} for messages in conversations]


def histories(methods: Sequence[Trained]) -> pd.DataFrame:
    """Train each method, and return the losses of all."""
    return pd.concat(method.history for method in methods)
