"""Training a variant once: its result is kept in the cache, under a hash of all its inputs."""

import json
import shutil
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from accelerate import Accelerator
from filelock import FileLock

from tutorlab.childeval.examples import Example, make_examples
from tutorlab.childeval.filler import Filler
from tutorlab.childeval.fitting import Learner, fit, lowest
from tutorlab.childeval.methods.lora import LoraLearner
from tutorlab.childeval.methods.psm import SteerLearner
from tutorlab.childeval.records import with_validation
from tutorlab.errors import UserError
from tutorlab.io.files import Row, digest, write_text
from tutorlab.io.paths import cache_dir
from tutorlab.models.cache import CALLS
from tutorlab.models.chat_format import ChatFormat
from tutorlab.models.hardware import DTYPES, best_device, choose_precision, pack_for_cpu
from tutorlab.models.hf import load_network
from tutorlab.models.weights import PSM_VERSION, Weights, find_weights, release
from tutorlab.profiles import Finetuning, Variant

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    folder: Path
    """A model like any other: `hf:FOLDER`."""
    history: pd.DataFrame
    examples: int
    skipped: int
    """Records too long for the model."""
    learning_rate: float
    kept_step: int
    tried: dict[str, float]
    """The lowest held-out loss of each learning rate."""


def train(
    settings: Finetuning,
    variant: Variant,
    records: pd.DataFrame,
    fillers: Mapping[str, Filler],
    seed: int,
    out: Path,
    learning_rate: float | None = None,
) -> Result:
    """Trains at this learning rate, or else at each of the settings'. The best model is copied to `out`."""
    base, training = find_weights(settings.model.target), settings.training
    if base.adapter_hash:
        raise UserError(f"{settings.model.target} is already an adapter. Train its base model instead.")
    chat, records = ChatFormat(base), records[records["language"].isin(settings.languages)]
    records = with_validation(records, training.heldout) if training.validation else records

    def examples_of(split: str, count: int | None) -> tuple[list[Example], int]:
        chosen = records[records["split"] == split].groupby("language").head(count or len(records))
        return make_examples(chosen, variant, fillers, chat, seed)

    examples, skipped = examples_of("train", training.examples)
    heldout, _ = examples_of("validation" if training.validation else "test", training.heldout)
    if not (examples and heldout):
        raise UserError(f"{variant.name}: no {settings.language!r} record of one of the splits fits the model.")

    device = settings.model.device or best_device()
    accelerator, precision = Accelerator(cpu=device == "cpu"), choose_precision(settings.model.precision, device)
    psm = [find_weights(training.encoder).identity, PSM_VERSION] if variant.method == "psm" else None
    contents, name = [digest(vars(e)) for e in examples + heldout], f"{variant.method}_learning_rate"
    # A PSM's hidden states do not depend on the learning rate, so its trainings share them.
    shared = digest([vars(base), precision, training.model_dump(), psm, seed, contents])
    states = cache_dir() / "trained" / f"states-{shared}"

    def trained_at(rate: float) -> tuple[Path, list[Row]]:
        options = training.model_dump(exclude=set() if training.validation else {"validation"}) | {name: rate}
        inputs = [FORMAT_VERSION, vars(base), precision, variant.method, options, psm, seed]
        folder = cache_dir() / "trained" / digest([inputs, contents, len(heldout)])
        folder.mkdir(parents=True, exist_ok=True)
        result, work = folder / "history.json", folder / "work"
        with FileLock(folder / "lock") if accelerator.is_main_process else nullcontext():
            accelerator.wait_for_everyone()
            if not result.exists():
                learner = _learner(settings, variant, base, precision, examples + heldout, states, seed, accelerator)
                history = fit(learner, examples, heldout, training, rate, seed, work / "checkpoint.pt", accelerator)
                CALLS[f"training {variant.name}"] += len(examples) * training.epochs
                if accelerator.is_main_process:
                    (folder / "model").mkdir(exist_ok=True)
                    learner.save(folder / "model", base)
                    write_text(result, json.dumps(history))  # last, since it marks the training as finished
                    shutil.rmtree(work)
        accelerator.wait_for_everyone()
        return folder, json.loads(result.read_text(encoding="utf-8"))

    runs = {rate: trained_at(rate) for rate in ([learning_rate] if learning_rate else training.rates(variant))}
    losses = {rate: lowest(history)["heldout_loss"] for rate, (_, history) in runs.items()}
    folder, history = runs[chosen := min(losses, key=losses.__getitem__)]
    if accelerator.is_main_process:
        shutil.copytree(folder / "model", out, dirs_exist_ok=True)
        shutil.rmtree(states, ignore_errors=True)
    accelerator.wait_for_everyone()
    steps, kept = pd.DataFrame(history), lowest(history) if training.validation else history[-1]
    steps.insert(0, "method", variant.name)
    tried = {f"{rate:g}": loss for rate, loss in losses.items()}
    return Result(out, steps, len(examples), skipped, chosen, kept["step"], tried)


def _learner(
    settings: Finetuning,
    variant: Variant,
    base: Weights,
    precision: str,
    examples: list[Example],
    states: Path,
    seed: int,
    accelerator: Accelerator,
) -> Learner:
    release()
    network = load_network(base, DTYPES[precision]).to(accelerator.device)
    training = settings.training
    if variant.method == "lora":
        return LoraLearner(network, training.rank, seed)
    if (accelerator.device.type, precision) == ("cpu", "fp32"):
        pack_for_cpu(network.base_model)
    personas = sorted({example.persona for example in examples})
    return SteerLearner(network, training.rank, seed, training.encoder, personas, states)
