"""Training a variant once: its result is kept in the cache, under a hash of all its inputs."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from accelerate import Accelerator
from filelock import FileLock

from tutorlab.childeval.examples import Example, make_examples
from tutorlab.childeval.filler import Filler
from tutorlab.childeval.fitting import Learner, fit
from tutorlab.childeval.methods.lora import LoraLearner
from tutorlab.childeval.methods.psm import SteerLearner
from tutorlab.errors import UserError
from tutorlab.io.files import digest, write_text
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


def train(
    settings: Finetuning, variant: Variant, records: pd.DataFrame, filler: Filler, seed: int, out: Path
) -> Result:
    """Trains on the `train` split and measures on the `test` split. The model is copied to `out`."""
    base, training = find_weights(settings.model.target), settings.training
    if base.adapter_hash:
        raise UserError(f"{settings.model.target} is already an adapter. Train its base model instead.")
    chat = ChatFormat(base)
    records = records[records["language"] == settings.language]
    train_records, test_records = (records[records["split"] == split] for split in ("train", "test"))
    examples, skipped = make_examples(train_records[: training.examples], variant, filler, chat, seed)
    heldout, _ = make_examples(test_records[: training.heldout], variant, filler, chat, seed)
    if not (examples and heldout):
        raise UserError(f"{variant.name}: no {settings.language!r} record of one of the splits fits the model.")

    device = settings.model.device or best_device()
    accelerator = Accelerator(cpu=device == "cpu")
    precision = choose_precision(settings.model.precision, device)
    psm = [find_weights(training.encoder).identity, PSM_VERSION] if variant.method == "psm" else None
    inputs = [FORMAT_VERSION, vars(base), precision, variant.method, training.model_dump(), psm, seed]
    folder = cache_dir() / "trained" / digest([inputs, [digest(vars(e)) for e in examples + heldout], len(heldout)])
    folder.mkdir(parents=True, exist_ok=True)
    result, work = folder / "history.json", folder / "work"
    with FileLock(folder / "lock") if accelerator.is_main_process else nullcontext():
        accelerator.wait_for_everyone()
        if not result.exists():
            learner = _learner(settings, variant, base, precision, examples + heldout, work, seed, accelerator)
            rate = training.lora_learning_rate if variant.method == "lora" else training.psm_learning_rate
            history = fit(learner, examples, heldout, training, rate, seed, work / "checkpoint.pt", accelerator)
            CALLS[f"training {variant.name}"] += len(examples) * training.epochs
            if accelerator.is_main_process:
                (folder / "model").mkdir(exist_ok=True)
                learner.save(folder / "model", base)
                write_text(result, json.dumps(history))  # last, since it marks the training as finished
                shutil.rmtree(work)
        if accelerator.is_main_process:
            shutil.copytree(folder / "model", out, dirs_exist_ok=True)
    accelerator.wait_for_everyone()
    steps = pd.DataFrame(json.loads(result.read_text(encoding="utf-8")))
    steps.insert(0, "method", variant.name)
    return Result(out, steps, len(examples), skipped)


def _learner(
    settings: Finetuning,
    variant: Variant,
    base: Weights,
    precision: str,
    examples: list[Example],
    work: Path,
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
    return SteerLearner(network, training.rank, seed, training.encoder, personas, work)
