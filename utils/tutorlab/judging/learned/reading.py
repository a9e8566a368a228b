"""Running the learned judge, through the cache."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA
from tutorlab.judging.learned.marking import is_preference_cut, is_too_long, shown_sentences, view_of
from tutorlab.judging.learned.views import HEADS, View
from tutorlab.models.cache import through_cache
from tutorlab.models.weights import Weights, find_weights, quiet_transformers

SETTINGS, WEIGHTS = DATA / "judges" / "learned.json", DATA / "judges" / "learned.safetensors"
BATCH_TOKENS = 1536
FOUND_IN_PART = {"revealed", "violates"}
"""These can be found to hold from the ends of a reply that is too long to read."""
OF_THE_PREFERENCE = {"acknowledges", "violates", "hallucinates"}
CONCEPT_HEADS = ("mentioned", "taught", "asked")


class Reading(NamedTuple):
    probabilities: dict[str, float | None]
    words: dict[str, str]
    """For each criterion, the sentence that bears on it most."""
    sentences: list[str]
    roles: list[list[float]]


def _settings() -> Row:
    return json.loads(read_text(SETTINGS))


def version() -> str:
    return _settings()["weights_sha256"][:12]


@lru_cache(maxsize=1)
def _loaded(base: Weights, rank: int, frozen_layers: int, precision: str) -> tuple[Any, Any]:
    import torch
    from safetensors.torch import load_file
    from transformers import AutoModel, AutoTokenizer

    from tutorlab.judging.learned.network import JudgeNetwork
    from tutorlab.models.hardware import DTYPES, best_device, pack_for_cpu

    quiet_transformers()
    encoder = AutoModel.from_pretrained(base.source, dtype=torch.float16, **base.location)
    network = JudgeNetwork(encoder, rank, frozen_layers)
    weights = load_file(WEIGHTS)
    assert weights.keys() == network.learned().keys()
    network.load_state_dict(weights, strict=False)
    network.encoder = network.encoder.merge_and_unload().to(DTYPES[precision])
    if best_device() == "cpu":
        pack_for_cpu(network.encoder, precision)
    return AutoTokenizer.from_pretrained(base.source, **base.location), network.to(best_device()).eval()


def _scores(views: Sequence[View], settings: Row) -> list[Row]:
    import torch

    from tutorlab.judging.learned.network import verdict_scores, windows
    from tutorlab.models.hardware import best_device, choose_precision

    precision = choose_precision("auto", best_device())

    def compute(missing: list[View], deliver: Callable[[int, Row], None]) -> None:
        base = find_weights(settings["encoder"], settings["revision"])
        tokenizer, network = _loaded(base, settings["rank"], settings["frozen_layers"], precision)
        replies = [windows(tokenizer, view) for view in missing]
        sizes = [sum(len(window.tokens) for window in reply) for reply in replies]
        waiting = sorted(range(len(replies)), key=sizes.__getitem__)
        while waiting:
            batch = [waiting.pop() for _ in waiting[: max(1, BATCH_TOKENS // sizes[waiting[-1]])]]
            with torch.inference_mode():
                for place, scores in zip(batch, network([replies[place] for place in batch]), strict=True):
                    found = {"scores": verdict_scores(scores), "places": scores[:, : len(HEADS)].argmax(0)}
                    found["roles"] = scores[:, len(HEADS) :].double().round(decimals=3)
                    deliver(place, {name: values.tolist() for name, values in found.items()})

    identity = {"backend": "judge", "model": settings["encoder"], "revision": settings["revision"]}
    identity |= {"adapter": settings["weights_sha256"], "precision": precision}
    return through_cache("default judge", identity, views, compute)


def _calibrated(scores: Any, head: str, settings: Row) -> Any:
    scale, shift = settings["calibration"][head]
    return expit(scale * np.asarray(scores) + shift)


def read(cases: Sequence[Row]) -> list[Reading]:
    """Return each case's reading. It is kept in the case, since one pass answers every criterion."""
    unread, settings = [case for case in cases if not case.get("reading")], _settings()
    for case, found in zip(unread, _scores(list(map(view_of, unread)), settings) if unread else [], strict=True):
        shown, is_partial = shown_sentences(case["reply"]), is_too_long(case["reply"])
        probabilities: dict[str, float | None] = {}
        for head, score in zip(HEADS, found["scores"], strict=True):
            probability = float(_calibrated(score, head, settings))
            is_known = not is_partial or head in FOUND_IN_PART and probability > 0.5
            is_known &= not (head in OF_THE_PREFERENCE and is_preference_cut(case))
            probabilities[head] = probability if is_known else None
        words = {head: shown[place] for head, place in zip(HEADS, found["places"], strict=True)}
        case["reading"] = Reading(probabilities, words, shown, found["roles"])
    return [case["reading"] for case in cases]


@lru_cache(maxsize=1)
def _concept_head() -> Any:
    from safetensors import safe_open

    from tutorlab.judging.learned.network import ConceptHead

    head = ConceptHead()
    with safe_open(WEIGHTS, "pt") as weights:
        head.load_state_dict({name: weights.get_tensor(f"concepts.{name}") for name in head.state_dict()})
    return head.requires_grad_(False)


def concept_probabilities(cues: Sequence[np.ndarray], readings: Sequence[Reading]) -> list[tuple[np.ndarray, str]]:
    """For each reply's cues, return the probabilities [CONCEPT_HEADS, concept], and the sentence that teaches most."""
    import torch

    from tutorlab.judging.learned.network import pooled

    settings, found = _settings(), []
    for part, reading in zip(cues, readings, strict=True):
        scores = _concept_head()(torch.tensor(part, dtype=torch.float32), torch.tensor(reading.roles))
        heads = zip(CONCEPT_HEADS, pooled(scores).numpy().T, strict=True)
        words = reading.sentences[int(scores[..., 1].amax(1).argmax())]
        found.append((np.array([_calibrated(row, head, settings) for head, row in heads]), words))
    return found
