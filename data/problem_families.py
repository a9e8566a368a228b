"""Families of generated problems, and building a course's problem bank from them."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Protocol

MAX_DRAWS = 20_000


class Rejected(Exception):
    """The numbers drawn make a degenerate problem, so the family must draw again."""


def require(condition: object) -> None:
    if not condition:
        raise Rejected


class Drawn(Protocol):
    """One problem of a family."""

    answer: str
    fields: dict[str, str]
    """The values that fill the wording."""
    steps: list[str]
    """The worked solution. It is empty in a course that has none."""


@dataclass(frozen=True)
class Family:
    """A kind of problem: the concepts it needs, its wordings and its generator."""

    name: str
    concepts: tuple[str, ...]
    wordings: tuple[str, ...]
    draw: Callable[[Random], Drawn]


def family(concepts: Sequence[str], *wordings: str) -> Callable[[Callable[[Random], Drawn]], Family]:
    """Turn a generator into a family named after it."""
    return lambda draw: Family(draw.__name__, tuple(concepts), wordings, draw)


def families_in(*modules: ModuleType) -> tuple[Family, ...]:
    return tuple(item for module in modules for item in vars(module).values() if isinstance(item, Family))


def build_problems(families: Sequence[Family], size: int, seed: int = 0) -> list[dict[str, object]]:
    """Return the rows of a problem bank, `size` for each family."""
    return [row for family in families for row in _build_family(family, size, seed)]


def _build_family(family: Family, size: int, seed: int) -> list[dict[str, object]]:
    # Each family has a separate random stream, so that editing one leaves the others' problems as they were.
    rng = Random(f"{seed}:{family.name}")
    rows: list[dict[str, object]] = []
    seen: set[tuple[str, ...]] = set()
    answers: Counter[str] = Counter()
    for _ in range(MAX_DRAWS):
        try:
            draw = family.draw(rng)
        except Rejected:
            continue
        values = tuple(draw.fields.values())
        text = family.wordings[len(rows) % len(family.wordings)].format(**draw.fields)
        if values in seen or answers[draw.answer] >= size // 3 or _shows_answer(text, draw.answer):
            continue
        seen.add(values)
        answers[draw.answer] += 1
        row: dict[str, object] = {
            "id": f"{family.name}-{len(rows) + 1:03d}",
            "family": family.name,
            "problem": text,
            "answer": draw.answer,
            "concepts": list(family.concepts),
        }
        rows.append(row | {"steps": draw.steps} if draw.steps else row)
        if len(rows) == size:
            return rows
    raise RuntimeError(f"{family.name} gave only {len(rows)} of {size} problems")


def _shows_answer(text: str, answer: str) -> bool:
    # A reply that only restates such a problem could not be told from one that reveals its answer.
    if re.fullmatch(r"-?\d+", answer):
        return answer.lstrip("-") in re.findall(r"\d+", text)
    return answer in text


def write_bank(families: Sequence[Family], size: int) -> None:
    """The command line of a course's `build.py`."""
    parser = argparse.ArgumentParser(description="Write the course's problem bank as JSON Lines.")
    parser.add_argument("out", type=Path, help="the file to write")
    parser.add_argument("--seed", type=int, default=0, help="0, the default, gives the bank that ships")
    arguments = parser.parse_args()
    problems = build_problems(families, size, arguments.seed)
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in problems)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.write_text("".join(lines), encoding="utf-8")
    print(f"Wrote {len(problems)} problems to {arguments.out}")
