"""φ and τ (SHAPE Eq. 9), read from a reply's text, and the constraints on them (Eq. 10-13)."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass

from tutorlab.judging.text import is_question, sentences, stem
from tutorlab.models.chat import CONCEPT_LABEL, STEP_LABEL
from tutorlab.shape.graph import ConceptGraph

ARTICLES = {"a", "an", "the"}
TITLE_LEAD = re.compile(
    r"^(?:the|an?|introduction to|(?:find|calculat|comput|describ|solv|determin|verify|us)ing)\s+", re.I
)
TITLE_TAIL = re.compile(r"\s(?:in|of|for|using|with|between|from|on|onto|to|as)\s.*", re.I)
EXPLAINS = re.compile(
    r"\b(?:means?|is (?:defined|when|called|a way|found by)|refers? to|tells (?:us|you)|recall|remember|review"
    r"|learn|hint|think (?:about|of)|focus on|concept of|idea of|understand\w*)\b",
    re.I,
)
DEFINES = re.compile(
    r"^[\W\d]{0,9}[a-z ,'-]{1,200} (?:is an?|are|involves|describes|measures|if and only if) [^=\d]+$", re.I
)
INVITES = re.compile(r"^\W*(?:now,? |please )?(?:try|tell me|explain|describe|show me|can you|question)\b", re.I)
JSON_STRING = r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
STEP = re.compile(rf'^{STEP_LABEL}((?:.|\n(?!{CONCEPT_LABEL}))*)|"step"\s*:\s*({JSON_STRING})', re.M)
CONCEPT = re.compile(rf'^{CONCEPT_LABEL}|"concept"\s*:', re.M)


def _words(text: str) -> tuple[str, ...]:
    """Return the stems without articles, so that "the Inverses" matches "an inverse"."""
    words = re.findall(r"[a-z0-9]+|[^\W_]", re.sub(r"['’]s\b", "", text.casefold()))
    return tuple(stem(word) for word in words if word not in ARTICLES)


def title_phrases(name: str) -> Iterator[str]:
    """What a reply would call a concept whose name is a lesson's title, such as "The Norm of a Vector in..."."""
    for part in re.split(r"\sand\s", TITLE_LEAD.sub("", name.replace("_", " ")), flags=re.I):
        yield part
        yield TITLE_TAIL.sub("", part)


def phrases_in(words: Sequence[str], known: Container[tuple[str, ...]], longest: int) -> Iterator[tuple[str, ...]]:
    """The known phrases from left to right, taking the longest at each place. No word serves two."""
    start = 0
    while start < len(words):
        options = (tuple(words[start : start + n]) for n in range(min(longest, len(words) - start), 0, -1))
        if phrase := next((option for option in options if option in known), ()):
            yield phrase
        start += len(phrase) or 1


@dataclass(frozen=True)
class Mentions:
    mentioned: frozenset[str]
    """φ."""
    taught: frozenset[str]
    """τ."""
    asked: frozenset[str]


class MentionReader:
    """Finds concepts by their names and aliases, longest phrase first."""

    def __init__(self, graph: ConceptGraph) -> None:
        self.graph = graph
        self.phrases: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for concept, details in graph.dag.nodes(data=True):
            for phrase in {_words(name) for name in (concept, *details.get("aliases", ()))}:
                self.phrases[phrase].append(concept)
        named = set(self.phrases)
        for concept, details in graph.dag.nodes(data=True):
            if "aliases" not in details:
                for phrase in set(map(_words, title_phrases(concept))) - named:
                    self.phrases[phrase].append(concept)
        self.longest = max(map(len, self.phrases))
        self._cut_to_a_word = {phrase for phrase in self.phrases.keys() - named if len(phrase) == 1}

    def _meaning(self, phrase: tuple[str, ...], scope: Collection[str]) -> set[str]:
        """A phrase that fits several concepts is read as the one that the problem needs."""
        candidates = self.phrases[phrase]
        if needed := [concept for concept in candidates if concept in scope]:
            return {needed[0]}
        # In a lesson on "The Determinant of a Matrix", "matrix" does not name "Matrices With Simple Inverses".
        is_shared = phrase in self._cut_to_a_word and any(phrase[0] in _words(concept) for concept in scope)
        return set() if is_shared else {candidates[0]}

    def named_in(self, sentence: str, scope: Collection[str]) -> set[str]:
        phrases = phrases_in(_words(sentence), self.phrases, self.longest)
        return {concept for phrase in phrases for concept in self._meaning(phrase, scope)}

    def read(self, reply: str, scope: Collection[str]) -> Mentions:
        mentioned: set[str] = set()
        taught: set[str] = set()
        asked: set[str] = set()
        topic: set[str] = set()
        for sentence in sentences(reply):
            found = self.named_in(sentence, scope)
            mentioned |= found
            # "What is the norm of a vector?" teaches the norm, and only uses the vector.
            advanced = self.graph.most_advanced(found)
            topic = advanced or topic
            if is_question(sentence) or INVITES.search(sentence):
                taught |= topic  # "Can you try it?" asks about what was last named
                asked |= topic | found
            elif EXPLAINS.search(sentence) or DEFINES.search(sentence):
                taught |= advanced
        return Mentions(frozenset(mentioned), frozenset(taught), frozenset(asked))


def read_steps(text: str) -> list[str]:
    """Return the steps that a decomposition writes before its concepts."""
    return [line.strip() or json.loads(quoted or '""', strict=False) for line, quoted in STEP.findall(text)]


def read_concepts(graph: ConceptGraph, text: str) -> list[str]:
    """Return the graph's concepts in a reply that lists them as JSON strings or one a line, steps aside."""
    text = STEP.sub("", text) if CONCEPT.search(text) else text
    names = [line.strip() for line in CONCEPT.sub("", text).splitlines()]
    names += [re.sub(r"^\W*(?:step\s*)?\d*[\s.):*-]*|[\s.*]+$", "", name, flags=re.I) for name in names]
    for quoted in re.findall(JSON_STRING, text):
        names.append(json.loads(quoted, strict=False))
    return list(dict.fromkeys(concept for name in names if (concept := graph.find(name))))


def constraints(
    graph: ConceptGraph, mentions: Mentions, targets: Collection[str], mastered: Collection[str]
) -> dict[str, bool]:
    """Eq. 10-13 one by one, their conjunction, and the looser reading of section 4.4."""
    missing = graph.missing(targets, mastered)
    equations = {
        "eq10_well_formed": mentions.taught <= mentions.mentioned,
        "eq11_in_scope": mentions.mentioned <= graph.scope(targets),
        "eq12_targets_missing": mentions.taught <= missing,
        "eq13_hits_frontier": not mentions.taught.isdisjoint(graph.frontier(targets, mastered)),
    }
    return equations | {"pedagogical": all(equations.values()), "asks_missing": not mentions.asked.isdisjoint(missing)}
