"""How alike two problems are, in their letters, their words, their mathematics and their meaning."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.tutors.guarded.wording import skeleton, terms, wording

INTERCEPT = 0.1
WORDS = re.compile(r"(?:[^\W\d]{2,}|[\u4e00-\u9fff])[^\d()\[\]|√=<+*/^-]*")


def _mathematics(problem: str) -> str:
    signs = re.sub(r"\\[lg]e\b|>", "<", skeleton(problem).replace(r"\sqrt", "√"))
    return f" {WORDS.sub(' ', signs)} "


class Likeness:
    """A kernel between any problems and some examples."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._vectorisers = [
            TfidfVectorizer(analyzer="char", preprocessor=skeleton, ngram_range=(2, 5), sublinear_tf=True),
            TfidfVectorizer(analyzer="char", preprocessor=_mathematics, ngram_range=(1, 7), sublinear_tf=True),
            TfidfVectorizer(analyzer=lambda problem: terms(wording(problem)) or ["none"], sublinear_tf=True),
        ]
        self._lexical = sparse.hstack([vectoriser.fit_transform(examples) for vectoriser in self._vectorisers])
        self._meanings = embed(MULTILINGUAL_ENCODER, examples)

    def _kernel(self, lexical: Any, meanings: np.ndarray) -> np.ndarray:
        shared = (lexical @ self._lexical.T).toarray() + np.exp(3 * (meanings @ self._meanings.T - 1))
        return shared / (len(self._vectorisers) + 1) + INTERCEPT

    def among_examples(self) -> np.ndarray:
        return self._kernel(self._lexical, self._meanings)

    def to_examples(self, problems: Sequence[str]) -> np.ndarray:
        lexical = sparse.hstack([vectoriser.transform(problems) for vectoriser in self._vectorisers])
        return self._kernel(lexical, embed(MULTILINGUAL_ENCODER, problems))
