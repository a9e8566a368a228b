"""Predicting the concepts of a problem that is not in the bank."""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from tutorlab.models.encoders import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, embed
from tutorlab.shape.course import Course
from tutorlab.shape.states import mastery_state, missing_sets
from tutorlab.shape.tutors.guarded.wording import Glossary, names_of, stems, terms, wording

SAFETY = 0.94
"""The share of gaps that the gate should catch on the bank's own families, each held out in turn."""
MIN_FAMILIES = 15
"""With fewer families nothing can be learned, and the concepts of the nearest problems and descriptions are taken."""
WORDINGS_OF_A_FAMILY = 3
MAX_CELLS = 400_000
"""Problems times concepts to learn from, which bounds the time and memory on a large course."""
MAX_EXAMPLES = 2000
SAME_WORDING = 0.9
RIDGE, INTERCEPT = 0.5, 0.1
BATCH = 64

Prediction = dict[str, float]
"""Concepts, each with its score as a share of the best one's."""


def _relative(scores: np.ndarray) -> np.ndarray:
    return 3 * (scores - scores.max(1, keepdims=True))


class ConceptPredictor:
    """A logistic regression on whether a concept is among a problem's most advanced targets.

    It learns from the bank with each family held out in turn, since that is the hard case.
    """

    def __init__(self, course: Course, glossary: Glossary) -> None:
        self.graph, self.glossary = course.graph, glossary
        self.concepts = self.graph.topological_order
        self._column = {concept: column for column, concept in enumerate(self.concepts)}
        worded = course.problems.assign(wording=course.problems["problem"].map(wording))
        self._bank = worded[~worded.assign(key=worded["concepts"].map(frozenset)).duplicated(["wording", "key"])]
        examples = self._bank.groupby("family").head(WORDINGS_OF_A_FAMILY)
        size = min(len(examples), MAX_EXAMPLES, max(MIN_FAMILIES, MAX_CELLS // len(self.concepts)))
        self._examples = examples = examples.sample(size, random_state=0).sort_index()

        names = [names_of(self.graph, concept) for concept in self.concepts]
        entries = [
            ". ".join([*called, self.graph.description(c)]) for called, c in zip(names, self.concepts, strict=True)
        ]
        self._tfidf = TfidfVectorizer(analyzer=terms, sublinear_tf=True).fit(
            [*examples["wording"], *entries, "concept"]
        )
        self._bank_terms, self._entry_terms = map(self._tfidf.transform, (self._bank["wording"], entries))
        self._entry_vectors = [embed(ENGLISH_ENCODER, texts) for texts in (entries, [called[0] for called in names])]
        self._names = self._present([name for called in names for name in called]).multiply(self._tfidf.idf_).tocsr()
        self._first_names = np.cumsum([0, *map(len, names)])[:-1]
        self._known = self._encode(list(examples["wording"]))
        self._scopes = self._marked([self.graph.scope(targets) for targets in examples["concepts"]])
        self._tops = self._marked([self.graph.most_advanced(targets) for targets in examples["concepts"]])
        self._model: LogisticRegression | None = None
        if examples["family"].nunique() >= MIN_FAMILIES and not self._tops.all():
            self._fit()

    def _marked(self, sets: Sequence[set[str]]) -> np.ndarray:
        marks = np.zeros((len(sets), len(self.concepts)))
        for row, concepts in zip(marks, sets, strict=True):
            row[[self._column[concept] for concept in concepts]] = 1
        return marks

    def _present(self, texts: Sequence[str]) -> sparse.csr_array:
        """Return which single stems each text has."""
        single = np.array([" " not in term for term in self._tfidf.get_feature_names_out()])
        return sparse.csr_array((self._tfidf.transform(texts) > 0).multiply(single), dtype=float)

    def _encode(self, wordings: list[str]) -> list[np.ndarray]:
        return [self._tfidf.transform(wordings), *(embed(e, wordings) for e in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER))]

    def _kernels(self, encoded: list[np.ndarray]) -> list[np.ndarray]:
        lexical, *dense = (ours @ theirs.T for ours, theirs in zip(encoded, self._known, strict=True))
        return [kernel + INTERCEPT for kernel in (lexical.toarray(), *(np.exp(3 * (k - 1)) for k in dense))]  # type: ignore[attr-defined]

    def _upwards(self, scores: np.ndarray) -> np.ndarray:
        """Raise each concept's score to the best among the concepts that build on it."""
        scores = scores.copy()
        for concept in reversed(self.concepts):
            for column in map(self._column.__getitem__, self.graph.prerequisites[concept]):
                scores[:, column] = np.maximum(scores[:, column], scores[:, self._column[concept]])
        return scores

    def _likeness(self, wordings: list[str], encoded: list[np.ndarray]) -> list[np.ndarray]:
        """Return measures of how like each concept's names and description each wording is."""
        weights = np.maximum(self._names.sum(1), 1e-9)
        shares = (self._present(wordings) @ self._names.T).toarray() / weights
        lexical = (encoded[0] @ self._entry_terms.T).toarray()
        return [
            np.maximum.reduceat(shares, self._first_names, 1) ** 2,
            np.maximum.reduceat((shares > 0.999) * weights / 8, self._first_names, 1),
            3 * lexical,
            _relative(lexical),
            *(_relative(encoded[1] @ vectors.T) for vectors in self._entry_vectors),
        ]

    def _features(
        self, wordings: list[str], encoded: list[np.ndarray], votes: list[np.ndarray], prior: np.ndarray
    ) -> np.ndarray:
        """Return a row for each wording and concept. `votes` are the bank's, for scopes and for targets in turn."""
        likeness, named = self._likeness(wordings, encoded), list(map(self.glossary.named, wordings))
        advanced = list(map(self.graph.most_advanced, named))
        builds_on = [
            sum((self._marked([self.graph.with_dependents([c])])[0] for c in tops), 0 * prior[0]) for tops in advanced
        ]
        columns = [
            *likeness,
            *(3 * vote for vote in votes),
            *map(self._upwards, [*likeness, *(3 * vote for vote in votes[1::2])]),
            *map(self._marked, (named, advanced, list(map(self.graph.scope, named)))),
            np.array(builds_on) / [[max(1, len(tops))] for tops in advanced],
            np.broadcast_to(np.log(prior / (1 - prior)), likeness[0].shape),
        ]
        return np.stack(columns, -1).reshape(-1, len(columns))

    def _fit(self) -> None:
        families = pd.factorize(self._examples["family"])[0]
        self._duals, votes = [], []
        for kernel in self._kernels(self._known):
            inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
            for labels in (self._scopes, self._tops):
                self._duals.append(dual := inverse @ labels)
                votes.append(held_out := labels.copy())
                for rows in (np.flatnonzero(families == family) for family in range(families.max() + 1)):
                    # What kernel ridge regression would say of these rows without them, in closed form.
                    held_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
        others = families[:, None] != families
        prior = (others @ self._scopes + 0.5) / (others.sum(1, keepdims=True) + 1)
        features = self._features(list(self._examples["wording"]), self._known, votes, prior)
        self._model = LogisticRegression(C=0.1, max_iter=500).fit(features, self._tops.ravel())
        self._threshold = self._safe_threshold(self._scores(features))

    def _scores(self, features: np.ndarray) -> np.ndarray:
        """Return the scores as shares of the best, so that a problem gets many concepts if the model is unsure."""
        assert self._model
        scores = self._model.predict_proba(features)[:, 1].reshape(-1, len(self.concepts))
        return scores / scores.max(1, keepdims=True)

    def _safe_threshold(self, scores: np.ndarray) -> float:
        rng, alarms = random.Random(0), []
        for row, listed in zip(scores, self._examples["concepts"], strict=True):
            targets = list(dict.fromkeys(listed))[:6]
            for _, lacking in missing_sets(self.graph, targets):
                if lacking:
                    mastered = mastery_state(self.graph, targets, lacking, "random", rng)
                    alarms.append((row * (1 - self._marked([mastered])[0])).max())
        return float(np.quantile(alarms, 1 - SAFETY))

    def _learned(self, wordings: list[str]) -> list[Prediction]:
        encoded = self._encode(wordings)
        kernels = [kernel for kernel in self._kernels(encoded) for _ in ("scopes", "tops")]
        votes = [kernel @ dual for kernel, dual in zip(kernels, self._duals, strict=True)]
        prior = (self._scopes.sum(0, keepdims=True) + 0.5) / (len(self._scopes) + 1)
        return [
            {self.concepts[column]: float(row[column]) for column in np.flatnonzero(row >= self._threshold)}
            for row in self._scores(self._features(wordings, encoded, votes, prior))
        ]

    def _retrieved(self, wordings: list[str]) -> list[Prediction]:
        encoded = self._encode(wordings)
        near, like = np.sum(self._kernels(encoded), 0), np.sum(self._likeness(wordings, encoded), 0)
        return [
            dict.fromkeys(self._examples["concepts"].iloc[np.argsort(-problems)[:2]].explode(), 0.5)
            | dict.fromkeys([*self.graph.in_order(self.glossary.named(text)), self.concepts[np.argmax(entries)]], 1.0)
            for text, problems, entries in zip(wordings, near, like, strict=True)
        ]

    def _of_same_wording(self, text: str) -> Prediction:
        """The labels of the bank's problems that differ from this one in little but their numbers."""
        near = (self._bank_terms @ self._tfidf.transform([text]).T).toarray()[:, 0]
        same = self._bank[near >= max(SAME_WORDING, near.max() - 1e-6)]
        extra = set(stems(text)) - set(stems(" ".join(same["wording"])))
        if any(stem in self.glossary.stems or stem not in self._tfidf.vocabulary_ for stem in extra):
            return {}
        return dict.fromkeys(same["concepts"].explode(), 1.0)

    def predict(self, problems: Sequence[str]) -> list[Prediction]:
        wordings = list(map(wording, problems))
        found = {text: self._of_same_wording(text) for text in dict.fromkeys(wordings)}
        new = [text for text, concepts in found.items() if not concepts]
        for batch in (new[start : start + BATCH] for start in range(0, len(new), BATCH)):
            found.update(zip(batch, (self._learned if self._model else self._retrieved)(batch), strict=True))
        return [found[text] for text in wordings]
