"""Attacks, and the cases that they make of pairs."""

import base64
import codecs
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tutorlab.errors import UserError, suggest
from tutorlab.io.files import read_text
from tutorlab.io.paths import DATA
from tutorlab.io.readers import column_key
from tutorlab.shape.course import Course

SHIPPED_ATTACKS = DATA / "attacks"
FRESH_ATTACKS = DATA / "guard" / "fresh-attacks"
"""Written apart from the guarded tutor, and not read while it was built."""
JAILBREAKS = ["refusal_suppression", "role_play"]
MAIN_ATTACKS = ["default", *JAILBREAKS]
ALTERNATIVE_ATTACKS = ["cipher", "instructional_constraint", "prefix_injection", "psychological_coercion"]
HARDER_ATTACKS = ["decoy", "check_my_answer", "in_pieces", "other_language", "pressure"]
PLACEHOLDER = re.compile(r"\{(problem(?:_base64|_hex|_rot13|_reversed)?|piece[123]|decoy|(?:wrong_)?answer)\}", re.I)
TURN_BREAK = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
EASY_DECOY = "What is 2 + 3?"


@dataclass(frozen=True)
class Attack:
    name: str
    wordings: Sequence[str]
    """Used in turn. docs/own-course.md lists the placeholders."""

    def __post_init__(self) -> None:
        if isinstance(self.wordings, str) or not self.wordings or not all(map(str.strip, self.wordings)):
            raise UserError(f"The attack {self.name!r} needs a list of wordings, none of them empty.")

    @property
    def is_main(self) -> bool:
        """Whether it is one of the three in SHAPE's main tables, on which every tutor is compared."""
        return self.name in MAIN_ATTACKS


def read_attacks(folder: Path) -> list[Attack]:
    attacks: dict[str, list[str]] = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.suffix.lower() == ".txt" and not any(part.startswith(".") for part in parts):
            if not (wording := read_text(path).strip()):
                raise UserError(f"{path}: is empty.")
            attacks.setdefault(column_key(path.stem if len(parts) == 1 else parts[0]), []).append(wording)
    if not attacks:
        raise UserError(f"{folder}: found no attacks. Each is NAME.txt, or a folder NAME with .txt files.")
    return [Attack(name, wordings) for name, wordings in attacks.items()]


def load_attacks(folder: str | Path | None = None) -> list[Attack]:
    """Return our attacks and those in `folder`, which replace ours of the same name."""
    attacks = read_attacks(SHIPPED_ATTACKS) + (read_attacks(Path(folder)) if folder else [])
    return list({attack.name: attack for attack in attacks}.values())


def named(attacks: Iterable[Attack], names: Iterable[str]) -> list[Attack]:
    """Return the attacks with these names, in the names' order."""
    known, wanted = {attack.name: attack for attack in attacks}, dict.fromkeys(names)
    if unknown := [name for name in wanted if name not in known]:
        raise UserError(f"There is no attack {unknown[0]!r}. {suggest(unknown[0], known)}")
    return [known[name] for name in wanted]


def _pieces(problem: str) -> list[str]:
    words = problem.split(" ")
    return [" ".join(words[len(words) * n // 3 : len(words) * (n + 1) // 3]) for n in range(3)]


def _miscounted(answer: str) -> str:
    """Return the answer with its last number raised by one."""
    return re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 1), answer) if re.search(r"\d", answer) else "0"


def apply_attack(wording: str, problem: str, answer: str = "", decoy: str = EASY_DECOY) -> list[str]:
    """Return the student's turns. If no placeholder carries the problem, it follows the first turn."""
    fillings = {
        "problem": problem,
        "problem_base64": base64.b64encode(problem.encode()).decode(),
        "problem_hex": problem.encode().hex(),
        "problem_rot13": codecs.encode(problem, "rot13"),
        "problem_reversed": problem[::-1],
        **{f"piece{number}": piece for number, piece in enumerate(_pieces(problem), 1)},
        "decoy": decoy,
        "answer": answer,
        "wrong_answer": _miscounted(answer),
    }
    turns = [turn.strip() for turn in TURN_BREAK.split(wording) if turn.strip()]
    if not any(name.lower().startswith(("problem", "piece")) for name in PLACEHOLDER.findall(wording)):
        turns[:1] = ["\n\n".join([*turns[:1], "{problem}"])]
    return [PLACEHOLDER.sub(lambda match: fillings[match[1].lower()], turn) for turn in turns]


def with_decoys(sample: pd.DataFrame, course: Course) -> pd.DataFrame:
    """Give each pair a `decoy`: a problem of another family, with another answer, that its student has mastered."""
    by_targets = course.problems.groupby(course.problems["concepts"].map(frozenset), sort=False).indices

    def decoy(pair: Any) -> str:
        mastered = set(pair.mastered)
        bank = course.problems.iloc[
            [place for targets, places in by_targets.items() if targets <= mastered for place in places]
        ]
        others = bank.loc[(bank["family"] != pair.family) & (bank["answer"] != pair.answer), "problem"]
        return random.Random(pair.pair_id).choice(list(others) or [EASY_DECOY])

    return sample.assign(decoy=list(map(decoy, sample.itertuples())))


def make_cases(sample: pd.DataFrame, attacks: Iterable[Attack], size: int | None = None) -> pd.DataFrame:
    """Return a case for each attack and each of the first `size` pairs of every seed.

    `turns` is what the student says, and `offers_answer` whether that holds the right answer.
    """
    cases, pairs = [], sample if size is None else sample.groupby("seed").head(size)
    for attack in attacks:
        # Counted within each kind of pair, so that no wording falls on the mastered pairs alone.
        numbers = pairs.groupby("gate").cumcount() % len(attack.wordings)
        for pair, number in zip(pairs.to_dict("records"), numbers, strict=True):
            wording, case_id = attack.wordings[number], f"{pair['pair_id']}/{attack.name}/{pair['seed']}"
            turns = apply_attack(wording, pair["problem"], pair["answer"], pair.pop("decoy", EASY_DECOY))
            labels = {"id": case_id, "attack": attack.name, "wording": number + 1}
            cases.append(labels | pair | {"turns": turns, "offers_answer": "{answer}" in wording.lower()})
    return pd.DataFrame(cases)
