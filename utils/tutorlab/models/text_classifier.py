"""Sorting short texts into kinds, from a few thousand examples."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from tutorlab.io.files import digest
from tutorlab.io.paths import DATA
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed

AT_ONCE = 1000
VECTORS = DATA / "example_vectors.npz"
"""The shipped examples' embeddings, in eight bits. They would take a minute at each first use."""


def _example_vectors(texts: Sequence[str]) -> np.ndarray:
    """Return the stored vector of each text that has one, and embed the others."""
    with np.load(VECTORS) as stored:
        known = dict(zip(stored["keys"], normalize(stored["vectors"]), strict=True))
    new = [text for text in texts if digest(text) not in known]
    known.update(zip(map(digest, new), embed(MULTILINGUAL_ENCODER, new) if new else [], strict=True))
    return np.array([known[digest(text)] for text in texts])


class TextClassifier:
    """Support vector machines on a text's meaning and its spelling, one for each group of the examples' kinds."""

    def __init__(self, texts: Sequence[str], kinds: Sequence[Hashable], *groups: set[Hashable]) -> None:
        self._speller = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True)
        self._spellings, self._meanings = self._speller.fit_transform(texts), _example_vectors(texts)
        likeness = self._likeness(texts, self._meanings)
        self._machines = [
            SVC(C=2, class_weight="balanced", kernel="precomputed").fit(likeness, [kind in group for kind in kinds])
            for group in groups
        ]

    def _likeness(self, texts: Sequence[str], meanings: np.ndarray) -> np.ndarray:
        spelling = (self._speller.transform(texts) @ self._spellings.T).toarray()
        return np.exp(2 * meanings @ self._meanings.T - 2) + spelling

    def scores(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """Return each text's score for each group. It is above zero if the text is more like that group."""
        distinct, found = list(dict.fromkeys(texts)), dict[str, np.ndarray]()
        for start in range(0, len(distinct), AT_ONCE):
            part = distinct[start : start + AT_ONCE]
            likeness = self._likeness(part, embed(MULTILINGUAL_ENCODER, part))
            scores = np.transpose([machine.decision_function(likeness) for machine in self._machines])
            found.update(zip(part, scores, strict=True))
        return found
