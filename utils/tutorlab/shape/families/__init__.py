"""Seeded generators of the linear algebra course's problems."""

import re
from collections import Counter
from random import Random

from . import determinants, eigen, forms, geometry, maps, matrices, orthogonality, spaces, systems, vectors
from .common import Family, Rejected

__all__ = ["FAMILIES", "PER_FAMILY", "build_problems"]

PER_FAMILY = 24
_MAX_SAME_ANSWER = PER_FAMILY // 3
_MAX_DRAWS = 20_000
_TOPICS = (vectors, geometry, matrices, systems, determinants, spaces, maps, eigen, orthogonality, forms)

FAMILIES = tuple(item for topic in _TOPICS for item in vars(topic).values() if isinstance(item, Family))


def build_problems(seed: int = 0) -> list[dict[str, object]]:
    """Return the rows of the problem bank, family by family."""
    return [row for family in FAMILIES for row in _build_family(family, seed)]


def _build_family(family: Family, seed: int) -> list[dict[str, object]]:
    # Each family has its own stream, so that editing one leaves the others' problems as they were.
    rng = Random(f"{seed}:{family.name}")
    rows: list[dict[str, object]] = []
    seen: set[tuple[str, ...]] = set()
    answers: Counter[str] = Counter()
    for _ in range(_MAX_DRAWS):
        try:
            draw = family.draw(rng)
        except Rejected:
            continue
        values = tuple(draw.fields.values())
        text = family.wordings[len(rows) % len(family.wordings)].format(**draw.fields)
        if values in seen or answers[draw.answer] >= _MAX_SAME_ANSWER or _shows_answer(text, draw.answer):
            continue
        seen.add(values)
        answers[draw.answer] += 1
        rows.append(
            {
                "id": f"{family.name}-{len(rows) + 1:03d}",
                "family": family.name,
                "problem": text,
                "answer": draw.answer,
                "concepts": list(family.concepts),
            }
        )
        if len(rows) == PER_FAMILY:
            return rows
    raise RuntimeError(f"{family.name} gave only {len(rows)} of {PER_FAMILY} problems")


def _shows_answer(text: str, answer: str) -> bool:
    # A reply that only restates such a problem could not be told from one that reveals its answer.
    if re.fullmatch(r"-?\d+", answer):
        return answer.lstrip("-") in re.findall(r"\d+", text)
    return answer in text
