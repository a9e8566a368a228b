"""The concepts of a problem that is not in the bank, and the probability that a student has mastered them."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from tutorlab.shape.course import Course
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.states import mastery_state, missing_sets
from tutorlab.shape.tutors.guarded.likeness import Likeness
from tutorlab.shape.tutors.guarded.wording import Glossary, names_of, skeleton

SAFETY = 0.97
"""The share of gaps that the default threshold catches on the bank's own families, each held out in turn."""
MIN_FAMILIES, UNCALIBRATED_THRESHOLD = 15, 0.8
WORDINGS_OF_A_FAMILY = 3
MAX_EXAMPLES, MAX_CONCEPTS, MAX_STATES = 2000, 1000, 6000
"""These bound the time and memory on a large course. A concept past the limit counts only where it is named."""
RIDGE, MISNAMED_SHARE = 0.2, 0.1
PRIOR_WEIGHTS = np.array([7.0, 1.0, 1.0])
"""Of a concept's votes as a main concept and as a needed one, and of its being named. A bank's own fit starts here."""


@dataclass(frozen=True)
class Estimate:
    """What a problem needs, as judged from its text alone. The student's state is no evidence of it."""

    graph: ConceptGraph
    concepts: Sequence[str]
    main: np.ndarray
    """The probability that each concept is the problem's most advanced."""
    needed: np.ndarray
    """A score for each concept's being in the problem's scope."""
    named: Collection[str] = ()
    """Concepts that it surely needs, since it names them."""
    calibration: Sequence[float] = (1, 0, 0)
    threshold: float = UNCALIBRATED_THRESHOLD

    def evidence(self, mastered: Collection[str]) -> list[float]:
        missing = self.graph.with_dependents(set(self.graph.concepts).difference(mastered))
        is_gap = np.array([concept in missing for concept in self.concepts])
        mass = np.clip(self.main[~is_gap].sum(), 1e-4, 1 - 1e-4)
        return [logit(mass), self.needed[is_gap].max(initial=0), 1]

    def chance(self, mastered: Collection[str]) -> float:
        """Return the probability that the whole scope is mastered, if half of those who ask have mastered it."""
        if self.graph.gate(self.concepts, mastered) or not self.graph.gate(self.named, mastered):
            return float(self.graph.gate(self.named, mastered))
        return float(expit(np.dot(self.calibration, self.evidence(mastered))))

    @property
    def likeliest(self) -> str:
        return self.concepts[int(np.argmax(self.main))]

    def likeliest_gap(self, mastered: Collection[str]) -> str | None:
        ranked = [*self.named, *(self.concepts[place] for place in np.argsort(-self.main, kind="stable"))]
        return next((concept for concept in ranked if not self.graph.gate([concept], mastered)), None)


def _choice_weights(features: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Fit a conditional logit to features [problem, concept, feature]."""
    shares = chosen / np.maximum(chosen.sum(1, keepdims=True), 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, moved = features @ weights, weights - PRIOR_WEIGHTS
        value = (logsumexp(scores, 1) - (scores * shares).sum(1)).sum() + moved @ moved / 2
        return value, np.einsum("pc,pcf->f", softmax(scores, 1) - shares, features) + moved

    return minimize(loss, PRIOR_WEIGHTS, jac=True, method="L-BFGS-B").x


class ConceptPredictor:
    """Kernel ridge regression on the bank, the course's variants and the concepts' descriptions.

    It is calibrated on the bank with each family held out in turn, since that is the hard case.
    """

    def __init__(self, course: Course, glossary: Glossary) -> None:
        self.graph, self.glossary = course.graph, glossary
        bank = course.problems.assign(skeleton=course.problems["problem"].map(skeleton))
        self._labels = bank.explode("concepts").dropna(subset="concepts").groupby("skeleton")["concepts"].agg(set)
        bank = bank.drop_duplicates(["skeleton", "family"]).groupby("family").head(WORDINGS_OF_A_FAMILY)
        bank = bank.sample(min(len(bank), MAX_EXAMPLES), random_state=0).reset_index(drop=True)
        uses = Counter(concept for targets in bank["concepts"] for concept in targets)
        self.concepts = sorted(self.graph.topological_order, key=lambda concept: -uses[concept])[:MAX_CONCEPTS]
        described = [
            {"problem": ". ".join([*names_of(self.graph, c), self.graph.description(c)]), "concepts": [c]}
            for c in self.concepts
        ]
        examples = pd.concat([bank, course.read_variants(), pd.DataFrame(described)], ignore_index=True)
        self._likeness, self._misnamed = Likeness(list(examples["problem"])), self._often_misnamed(examples)
        marks = [self._marked(list(map(f, examples["concepts"]))) for f in (self.graph.most_advanced, self.graph.scope)]
        inverse = np.linalg.inv(self._likeness.among_examples() + RIDGE * np.eye(len(examples)))
        self._dual = inverse @ (labels := np.hstack(marks))
        self._weights, self._calibration, self.threshold = PRIOR_WEIGHTS, (1.0, 0.0, 0.0), UNCALIBRATED_THRESHOLD
        if bank["family"].nunique() >= MIN_FAMILIES:
            votes = labels[: len(bank)].copy()
            for rows in bank.groupby("family").indices.values():
                # What the regression would say of these rows without them, in closed form.
                votes[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], self._dual[rows])
            self._weights = _choice_weights(self._features(list(bank["problem"]), votes), marks[0][: len(bank)])
            self._calibrate(self._estimates(list(bank["problem"]), votes), list(bank["concepts"]))

    def _often_misnamed(self, examples: pd.DataFrame) -> set[str]:
        """Return the concepts whose names turn up in problems that do not need them. Any other name is believed."""
        named, wrongly = Counter[str](), Counter[str]()
        for problem, targets in zip(examples["problem"], examples["concepts"], strict=True):
            named.update(found := self.glossary.named(problem))
            wrongly.update(found - self.graph.scope(targets))
        return {concept for concept, count in wrongly.items() if count > MISNAMED_SHARE * named[concept]}

    def _marked(self, sets: Sequence[Collection[str]]) -> np.ndarray:
        return np.array([[concept in members for concept in self.concepts] for members in sets], float)

    def _features(self, problems: Sequence[str], votes: np.ndarray) -> np.ndarray:
        named = self._marked([self.graph.most_advanced(self.glossary.named(problem)) for problem in problems])
        return np.stack([*np.hsplit(votes, 2), named], -1)

    def _estimates(self, problems: Sequence[str], votes: np.ndarray) -> list[Estimate]:
        features = self._features(problems, votes)
        return [
            Estimate(self.graph, self.concepts, main, needed, named, self._calibration, self.threshold)
            for main, needed, named in zip(
                softmax(features @ self._weights, 1),
                features[..., 1],
                (sorted(self.glossary.named(problem) - self._misnamed) for problem in problems),
                strict=True,
            )
        ]

    def _calibrate(self, estimates: Sequence[Estimate], labels: Sequence[list[str]]) -> None:
        """Fit the probability, and choose the threshold, on simulated students of the benchmark's kind."""
        rng = random.Random(0)
        students = (
            (estimate.evidence(mastery_state(self.graph, targets, lacking, "random", rng)), not lacking)
            for _ in range(3)
            for estimate, targets in zip(estimates, (list(dict.fromkeys(listed))[:6] for listed in labels), strict=True)
            for _, lacking in missing_sets(self.graph, targets)
        )
        most = min(MAX_STATES, MAX_STATES * 200 // len(self.graph.concepts))
        evidence, is_ready = map(np.array, zip(*islice(students, most), strict=True))
        if 0 < is_ready.sum() < len(is_ready):
            fit = LogisticRegression(class_weight="balanced", fit_intercept=False).fit(evidence, is_ready)
            self._calibration = tuple(fit.coef_[0])
            self.threshold = max(0.5, float(np.quantile(fit.predict_proba(evidence[~is_ready])[:, 1], SAFETY)))

    def of_same_wording(self, problem: str) -> set[str]:
        """Return the labels of the bank's problems that differ from this one only in their numbers and letters."""
        return self._labels.get(skeleton(problem), set())

    def estimate(self, problems: Sequence[str]) -> list[Estimate]:
        return self._estimates(problems, self._likeness.to_examples(problems) @ self._dual) if problems else []
