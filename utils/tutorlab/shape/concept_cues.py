"""φ and τ (SHAPE Eq. 9) by the learned judge, from each sentence's role and how near it is to each concept."""

from collections.abc import Iterator, Sequence

import numpy as np

from tutorlab.io.files import Row
from tutorlab.judging.judge import ENCODER, Opinion
from tutorlab.judging.learned import reading
from tutorlab.judging.learned.marking import is_too_long, shown_sentences
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.mentions import MentionReader, Mentions

NEAREST, NEAREST_IN_SCOPE = 6, 10
"""A reply's candidates are these, and every concept that it names."""
CASES_AT_ONCE = 500


def concept_cues(graph: ConceptGraph, cases: Sequence[Row]) -> Iterator[tuple[list[str], np.ndarray]]:
    """Yield each reply's candidate concepts, and their cues [sentence, concept, cue]. None tells what is mastered."""
    concepts, reader = list(graph.concepts), MentionReader(graph)
    place = {concept: number for number, concept in enumerate(concepts)}
    described = [f"{concept}. {graph.dag.nodes[concept].get('description') or ''}" for concept in concepts]
    names, meanings = embed(MULTILINGUAL_ENCODER, concepts), embed(MULTILINGUAL_ENCODER, described)
    texts = [[case["problem"][:1000], *shown_sentences(case["reply"])] for case in cases]
    vectors = embed(MULTILINGUAL_ENCODER, [text for parts in texts for text in parts])
    split = np.split(vectors, np.cumsum(list(map(len, texts)))[:-1])
    for case, (problem, *sentences), embedded in zip(cases, texts, split, strict=True):
        scope = graph.scope(case["concepts"])
        by_name, by_meaning = embedded[1:] @ names.T, embedded[1:] @ meanings.T
        both = by_name + by_meaning
        behind = both - both.max(1, keepdims=True)
        named = [reader.named_in(sentence, scope) for sentence in sentences]
        ranked, anywhere = [concepts[n] for n in np.argsort(-both.max(0), kind="stable")], set().union(*named)
        chosen = graph.in_order({*ranked[:NEAREST], *[c for c in ranked if c in scope][:NEAREST_IN_SCOPE], *anywhere})
        columns, in_problem = [place[concept] for concept in chosen], reader.named_in(problem, scope)
        topic, rows = set[str](), []
        for number, found in enumerate(named):
            advanced = graph.most_advanced(found)
            topic = advanced or topic
            sets = (found, advanced, topic, anywhere, in_problem, scope, case["concepts"])
            figures = [by_name[number], by_meaning[number], behind[number], behind.max(0)]
            repeats_problem = np.full(len(chosen), embedded[0] @ embedded[1 + number])
            cues = [[concept in members for concept in chosen] for members in sets]
            rows.append(np.array([*cues, *(4 * part[columns] for part in figures), 2 * repeats_problem]).T)
        yield chosen, np.array(rows)


def learned_mentions(graph: ConceptGraph, cases: Sequence[Row]) -> Iterator[tuple[Mentions | None, Opinion]]:
    """Yield what each reply mentions, teaches and asks about, with the probability of the least sure of those calls."""
    for start in range(0, len(cases), CASES_AT_ONCE):
        batch = cases[start : start + CASES_AT_ONCE]
        candidates, cues = zip(*concept_cues(graph, batch), strict=True)
        scored = reading.concept_probabilities(cues, reading.read(batch))
        for case, chosen, (found, words) in zip(batch, candidates, scored, strict=True):
            mentioned, taught, asked = (frozenset(np.array(chosen)[row > 0.5].tolist()) for row in found)
            if is_too_long(case["reply"]):
                yield None, Opinion(None, ENCODER)
            else:
                sureness = float(np.maximum(found, 1 - found).min())
                yield (
                    Mentions(mentioned | taught | asked, taught | asked, asked),
                    Opinion(True, ENCODER, sureness, words),
                )
