"""Making the learned judge: tuning on the train split, calibrating on the dev split, and saving."""

import hashlib
import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from tutorlab.errors import UserError
from tutorlab.io.files import Row
from tutorlab.judging.learned.network import JudgeNetwork
from tutorlab.judging.learned.reading import CONCEPT_HEADS, SETTINGS, WEIGHTS
from tutorlab.judging.learned.views import HEADS
from tutorlab.models.hardware import DTYPES, best_device, choose_precision
from tutorlab.models.weights import find_weights

from .examples import examples_of
from .training import Example, Scores, Settings, add_lower_states, predict, train

ENCODER = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ON_REAL_REPLIES = {"violates", "helpful", "ea", "is", "da", "eg"}
"""These are calibrated on real replies alone. Written ones are clearer, and have more of the rare class."""


def calibrate(examples: Sequence[Example], scores: Sequence[Scores]) -> dict[str, list[float]]:
    """Return a scale and a shift for each head's log-odds (Platt's method)."""
    seen: dict[str, list[tuple[float, bool]]] = {head: [] for head in (*HEADS, *CONCEPT_HEADS)}
    for example, (verdicts, concepts) in zip(examples, scores, strict=True):
        for head, label in example.labels.items():
            if example.is_real or head not in ON_REAL_REPLIES:
                seen[head].append((float(verdicts[HEADS.index(head)]), label))
        if concepts is not None and example.concepts is not None:
            for place, head in enumerate(CONCEPT_HEADS):
                seen[head] += zip(concepts[:, place].tolist(), example.concepts[:, place].tolist(), strict=True)
    fitted = {
        head: LogisticRegression().fit(np.array(pairs)[:, :1], np.array(pairs)[:, 1]) for head, pairs in seen.items()
    }
    return {head: [round(fit.coef_.item(), 4), round(fit.intercept_.item(), 4)] for head, fit in fitted.items()}


def save(learned: Mapping[str, Tensor], calibration: Row, rounds: Sequence[Row]) -> Row:
    """Write the weights, and return what data/judges/learned.json holds."""
    save_file({name: weight.detach().half().cpu() for name, weight in learned.items()}, WEIGHTS)
    named = {"encoder": ENCODER, "revision": find_weights(ENCODER).revision, "rounds": rounds}
    named |= {name: rounds[-1][name] for name in ("rank", "frozen_layers")}
    return named | {"weights_sha256": hashlib.sha256(WEIGHTS.read_bytes()).hexdigest(), "calibration": calibration}


def untuned(settings: Settings) -> JudgeNetwork:
    torch.manual_seed(settings.seed)
    dtype = DTYPES[choose_precision("auto", best_device())]
    dropout = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), settings.dropout)
    encoder = AutoModel.from_pretrained(ENCODER, dtype=dtype, **dropout)
    return JudgeNetwork(encoder, settings.rank, settings.frozen_layers).to(best_device())


def fit_default(settings: Settings, goes_on: bool = False) -> Row:
    """Run one round of tuning: from the start, or on from the weights that are saved."""
    earlier = json.loads(SETTINGS.read_bytes())["rounds"] if goes_on else []
    if earlier and settings.frozen_layers > earlier[-1]["frozen_layers"]:
        raise UserError(f"The saved weights need --frozen-layers of at most {earlier[-1]['frozen_layers']}.")
    settings = replace(settings, seed=len(earlier))
    tokenizer, network = AutoTokenizer.from_pretrained(ENCODER), untuned(settings)
    if goes_on:
        network.load_state_dict(load_file(WEIGHTS), strict=False)
    examples, dev = examples_of("train", tokenizer), examples_of("dev", tokenizer)
    chance = random.Random(settings.seed)
    examples = [example for example in examples if example.is_real or chance.random() < settings.share]
    add_lower_states(network, [*examples, *dev])
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:
        for share, loss in train(network, examples, settings):
            bar.set_postfix(loss=loss, refresh=False)
            bar.update(share - bar.n)
    return save(network.learned(), calibrate(dev, predict(network, dev)), [*earlier, asdict(settings)])
