"""A problem's wording: what it says once its notation is put into words and its numbers are left out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.judging.notation import normalise
from tutorlab.judging.text import stem
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import phrases_in, title_phrases

DOT = re.compile(r"\\cdot|[·•]|(?<=[a-z)]) \. (?=[a-z(])")
WORDLESS = r"(?:\\[a-z]++|(?![^\W\d_]{4})[^\\])"
"""Notation with no word in it. Words must be kept, or the solver would read what the gate had not."""
SPOKEN = [
    (re.compile(pattern), f" {words} ")
    for pattern, words in [
        (r"\\(?:overrightarrow|overline|overset|vec|mathbf|boldsymbol|operatorname|frac|begin|end)|\bR\^", ""),
        (rf"\[\[{WORDLESS}{{0,2000}}?\]\]", "matrix"),
        (rf"\((?:(?:(?![(),]){WORDLESS}){{1,12}},){{1,20}}(?:(?![(),]){WORDLESS}){{1,12}}\)", "vector"),
        (r"\\perp|⊥", "perpendicular"),
        (r"\\parallel|∥", "parallel"),
        (rf"\|(?:(?!\|){WORDLESS}){{1,60}}\|", "norm"),
        (r"\^ ?T\b", "transpose"),
        (r"\^[({]-1[)}]", "inverse"),
        (r"\bdet\b|vmatrix", "determinant"),
        (r"\bproj(?![a-z])", "projection"),
        (r"\\sqrt", "root"),
        ("°", "angle"),
        (r"\^", "power"),
        (r"\+", "plus"),
        ("=", "equals"),
    ]
]
STOP_WORDS = ENGLISH_STOP_WORDS - {"two", "three", "system"}
WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\d_\u4e00-\u9fff]{2,}")


@lru_cache(maxsize=16_384)
def wording(problem: str) -> str:
    text = normalise(DOT.sub(" dot product ", problem))
    for pattern, words in SPOKEN:
        text = pattern.sub(words, text)
    return " ".join(WORD.findall(text))


@lru_cache(maxsize=16_384)
def skeleton(problem: str) -> str:
    """Return the problem with one digit for every number, one letter for every unknown, and + for every minus."""
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", normalise(problem).lower())
    text = re.sub(r"(?<![^\W\d])(?<![\\'])[b-z](?![a-z])", "x", text.replace("{", "(").replace("}", ")"))
    text = re.sub(r"\((-?7|x)\)", r"\1", re.sub(r"(?<![\^\d])\d+", "7", text))
    return " ".join(re.sub(r"(?<=[x)\d])-", "+", re.sub(r" ?([-+*/=^()<>]) ?", r"\1", text)).split())


def stems(text: str) -> list[str]:
    """Return the start of each stem, so that "projection" matches "project"."""
    return [stem(word)[:7] for word in WORD.findall(text.lower()) if word not in STOP_WORDS]


def terms(text: str) -> list[str]:
    """Return the stems of a text, and each pair of neighbours."""
    found = stems(text)
    return [*found, *map(" ".join, pairwise(found))]


def names_of(graph: ConceptGraph, concept: str) -> list[str]:
    """Return a concept's name, then its aliases or, in a graph without any, the parts of its title."""
    return list(
        dict.fromkeys([concept.replace("_", " "), *graph.dag.nodes[concept].get("aliases", title_phrases(concept))])
    )


class Glossary:
    """The concepts' names and aliases."""

    def __init__(self, graph: ConceptGraph) -> None:
        self._phrases: dict[tuple[str, ...], list[str]] = {}
        for concept in graph.concepts:
            for phrase in {tuple(stems(name)) for name in names_of(graph, concept)}:
                self._phrases.setdefault(phrase, []).append(concept)
        self._longest = max(map(len, self._phrases))
        self.stems = {word for phrase in self._phrases for word in phrase}

    def phrases(self, text: str) -> Iterator[list[str]]:
        """Yield, for each name in the text, the concepts that it may stand for."""
        return (self._phrases[phrase] for phrase in phrases_in(stems(text), self._phrases, self._longest))

    def named(self, text: str) -> set[str]:
        return {concept for concepts in self.phrases(text) for concept in concepts}
