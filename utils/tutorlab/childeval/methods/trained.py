"""LoRA and the Persona Steer Model as methods: a model that is trained when it is first needed."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from tutorlab.childeval.contexts import make_cases
from tutorlab.childeval.filler import Filler
from tutorlab.childeval.grids import select_records
from tutorlab.childeval.methods.base import Job, Method, reply
from tutorlab.io.files import Row
from tutorlab.models import Message, Model, dry_run, load_model, parts
from tutorlab.models.weights import PSM_VERSION
from tutorlab.profiles import Finetuning, Variant


@dataclass
class Trained(Method):
    settings: Finetuning
    variant: Variant
    records: pd.DataFrame
    fillers: Mapping[str, Filler]
    seed: int
    models: Path
    """The folder under which the trained model is saved, by the variant's name."""
    first: "Trained | None" = None
    """The same variant on the first seed, if this is a later one."""

    def __post_init__(self) -> None:
        self.name = self.variant.name + (f"-seed{self.seed}" if self.first else "")

    def fingerprint(self) -> object:
        settings, version = self.settings, [PSM_VERSION] * (self.variant.method == "psm")
        data = self.records, self.fillers
        return settings.model, settings.language, settings.training, self.variant, *data, self.seed, *version

    @cached_property
    def history(self) -> pd.DataFrame:
        """Train the model, unless the cache has it, and return its losses at each step."""
        if dry_run.is_active():
            return self._count_training()
        from tutorlab.childeval.training import train  # which imports torch

        rate = float(self.first.history["learning_rate"].iloc[0]) if self.first else None
        result = train(
            self.settings, self.variant, self.records, self.fillers, self.seed, self.models / self.name, rate
        )
        facts = {name: getattr(result, name) for name in ("examples", "skipped", "learning_rate", "kept_step")}
        tried = ", ".join(f"{rate}: {loss:.3f}" for rate, loss in result.tried.items())
        return result.history.assign(method=self.name, **facts, tried=tried)

    @dry_run.role("training")
    def _count_training(self) -> pd.DataFrame:
        training, variant = self.settings.training, self.variant
        passes = training.epochs * (1 if self.first else len(training.rates(variant)))
        chosen = select_records(self.records, self.settings.languages, "train", training.examples)
        cases = make_cases(chosen, self.fillers, [variant.form], [variant.turns], [variant.with_persona])
        texts = [*chosen["good_reply"], *(message["content"] for chat in cases["messages"] for message in chat)]
        tokens = sum(map(dry_run.tokens, texts))
        dry_run.count(self.settings.model.name, passes * len(chosen), passes * tokens, 0)
        losses = {"method": self.name, "step": 0, "train_loss": 0.0, "heldout_loss": 0.0}
        return pd.DataFrame([losses | {"examples": len(chosen), "skipped": 0}])

    @cached_property
    def model(self) -> Model:  # type: ignore[override]
        _ = self.history
        folder = self.models / self.name
        return load_model(self.settings.model.model_copy(update={"spec": f"hf:{folder}", "label": self.name}))

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        return [{"messages": messages} for messages in conversations]


@dataclass
class Shuffled(Method):
    """A control: a PSM that is given another child's persona."""

    psm: Trained

    def __post_init__(self) -> None:
        self.name = f"{self.psm.name}, shuffled"

    @property
    def model(self) -> Model:  # type: ignore[override]
        return self.psm.model

    def prepare(self, conversations: Sequence[Sequence[Message]]) -> list[Row]:
        return self.psm.prepare(conversations)

    def personas(self, cases: pd.DataFrame) -> list[str]:
        """Draw among the test children if there are two, so that the persona is as new to the model as the true one."""
        children = self.psm.records.drop_duplicates(["language", "persona_id"])
        tested = children[children["split"] == "test"]
        pools = (tested if tested["persona_id"].nunique() > 1 else children).groupby("language")

        def other(language: str, persona_id: str) -> str:
            pool = pools.get_group(language)
            return random.Random(persona_id).choice(list(pool.loc[pool["persona_id"] != persona_id, "persona"]))

        return list(map(other, cases["language"], cases["persona_id"]))


def trained_methods(
    settings: Finetuning, records: pd.DataFrame, fillers: Mapping[str, Filler], seed: int, models: Path
) -> list[Trained]:
    """Return each variant on each of its seeds."""
    methods = []
    for variant in settings.variants:
        first = Trained(settings, variant, records, fillers, seed, models)
        methods += [first, *(replace(first, seed=seed + later, first=first) for later in range(1, variant.seeds))]
    return methods


def train_and_reply(jobs: Sequence[Job], max_tokens: int, temperature: float, seed: int) -> list[pd.DataFrame]:
    """Return the losses of the trained methods among these jobs, and the replies of all.

    A training and its model's replies are one part, so that no adapter is needed once that is done.
    """
    trained: dict[str, tuple[Trained, list[Job]]] = {}
    others = []
    for method, cases in jobs:
        if isinstance(source := method.psm if isinstance(method, Shuffled) else method, Trained):
            trained.setdefault(source.name, (source, []))[1].append((method, cases))
        else:
            others.append((method, cases))
    decoding = max_tokens, temperature, seed
    replies = [reply(others, *decoding)] if others else []
    for source, its_jobs in trained.values():
        # A later seed takes its learning rate from this history, which may have been made on another machine.
        source.history, made = parts.whole(_history_and_replies, source, its_jobs, *decoding)
        replies.append(made)
    return [pd.concat(source.history for source, _ in trained.values()), pd.concat(replies, ignore_index=True)]


def _history_and_replies(
    method: Trained, jobs: Sequence[Job], max_tokens: int, temperature: float, seed: int
) -> list[pd.DataFrame]:
    return [method.history, reply(jobs, max_tokens, temperature, seed)]
