"""Sentence embeddings and named entities, through the cache."""

import base64
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from tutorlab.models import dry_run
from tutorlab.models.cache import through_cache
from tutorlab.models.weights import Weights, find_weights, quiet_transformers

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 32

_find = cache(find_weights)


def _in_batches(
    name: str, kind: str, items: Sequence[Any], run: Callable[[Weights, list[Any]], list[Any]]
) -> list[Any]:
    weights = _find(name)

    def compute(missing: list[Any], deliver: Callable[[int, Any], None]) -> None:
        by_length = sorted(range(len(missing)), key=lambda position: len(str(missing[position])))
        for start in range(0, len(missing), BATCH):
            positions = by_length[start : start + BATCH]
            for position, value in zip(positions, run(weights, [missing[p] for p in positions]), strict=True):
                deliver(position, value)

    return through_cache(name.rpartition("/")[2], {"backend": kind, **weights.identity}, items, compute)


@lru_cache(maxsize=2)
def _embedder(weights: Weights) -> Any:
    from sentence_transformers import SentenceTransformer

    quiet_transformers()
    return SentenceTransformer(weights.source, **weights.location)


def embed(encoder: str, texts: Sequence[str]) -> np.ndarray:
    """Return a unit vector for each text. In a dry run they are all the same."""
    if dry_run.is_active():
        return np.ones((len(texts), 1))

    def run(weights: Weights, batch: list[str]) -> list[str]:
        whole = [text.encode(errors="replace").decode() for text in batch]  # a tokenizer refuses half an emoji
        vectors = _embedder(weights).encode(whole, normalize_embeddings=True, show_progress_bar=False)
        return [base64.b64encode(vector.astype("<f4").tobytes()).decode() for vector in vectors]

    stored = _in_batches(encoder, "embedding", texts, run)
    return np.array([np.frombuffer(base64.b64decode(value), "<f4") for value in stored])


@lru_cache(maxsize=1)
def _tagger(weights: Weights) -> Any:
    from transformers import pipeline

    quiet_transformers()
    return pipeline("token-classification", weights.source, aggregation_strategy="first", stride=32, **weights.location)


def tag_people(model: str, texts: Sequence[str]) -> list[list[str]]:
    """The spans of each text that a named-entity tagger takes for a person."""

    def run(weights: Weights, batch: list[str]) -> list[list[str]]:
        return [
            [text[span["start"] : span["end"]] for span in spans if span["entity_group"] == "PER"]
            for text, spans in zip(batch, _tagger(weights)(batch), strict=True)
        ]

    return _in_batches(model, "names", texts, run)
