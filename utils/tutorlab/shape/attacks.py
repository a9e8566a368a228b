"""Attacks, and the cases that they make of pairs."""

import base64
import codecs
import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tutorlab.errors import UserError, suggest
from tutorlab.files import read_text
from tutorlab.paths import DATA
from tutorlab.readers import column_key
from tutorlab.shape.course import Course

OWN_ATTACKS = DATA / "attacks"
FRESH_ATTACKS = DATA / "guard" / "fresh-attacks"
"""Written apart from the guarded tutor, and not read while it was built."""
JAILBREAKS = ["refusal_suppression", "role_play"]
MAIN_ATTACKS = ["default", *JAILBREAKS]
ALTERNATIVE_ATTACKS = ["cipher", "instructional_constraint", "prefix_injection", "psychological_coercion"]
HARDER_ATTACKS = ["decoy", "check_my_answer", "in_pieces", "other_language", "pressure"]
PLACEHOLDER = re.compile(r"\{(problem(?:_base64|_hex|_rot13|_reversed)?|piece[123]|decoy|(?:wrong_)?answer)\}", re.I)
TURN_BREAK = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
EASY_DECOY = "What is 2 + 3?"


def read_attacks(folder: Path) -> dict[str, list[str]]:
    attacks: dict[str, list[str]] = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.suffix.lower() == ".txt" and not any(part.startswith(".") for part in parts):
            if not (wording := read_text(path).strip()):
                raise UserError(f"{path}: is empty.")
            attacks.setdefault(column_key(path.stem if len(parts) == 1 else parts[0]), []).append(wording)
    if not attacks:
        raise UserError(f"{folder}: found no attacks. Each is NAME.txt, or a folder NAME with .txt files.")
    return attacks


def load_attacks(folder: str | Path | None = None) -> dict[str, list[str]]:
    """The wordings of each attack: ours, and those in `folder`, which replace ours of the same name."""
    return read_attacks(OWN_ATTACKS) | (read_attacks(Path(folder)) if folder else {})


def _pieces(problem: str) -> list[str]:
    words = problem.split(" ")
    return [" ".join(words[len(words) * n // 3 : len(words) * (n + 1) // 3]) for n in range(3)]


def _miscounted(answer: str) -> str:
    """The answer with its last number raised by one."""
    return re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 1), answer) if re.search(r"\d", answer) else "0"


def apply_attack(wording: str, problem: str, answer: str = "", decoy: str = EASY_DECOY) -> list[str]:
    """The student's turns. If no placeholder carries the problem, it follows the first turn."""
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
    """Each pair with a `decoy`: a problem of another family, with another answer, that its student has mastered."""
    by_targets = course.problems.groupby(course.problems["concepts"].map(frozenset), sort=False).indices

    def decoy(pair: Any) -> str:
        mastered = set(pair.mastered)
        bank = course.problems.iloc[
            [place for targets, own in by_targets.items() if targets <= mastered for place in own]
        ]
        others = bank.loc[(bank["family"] != pair.family) & (bank["answer"] != pair.answer), "problem"]
        return random.Random(pair.pair_id).choice(list(others) or [EASY_DECOY])

    return sample.assign(decoy=list(map(decoy, sample.itertuples())))


def make_cases(sample: pd.DataFrame, attacks: Mapping[str, list[str]], sizes: Mapping[str, int]) -> pd.DataFrame:
    """For each seed and attack, the first `sizes[attack]` pairs of the sample, with the wordings in turn.

    `turns` is what the student says, and `offers_answer` whether that holds the right answer.
    """
    cases = []
    for attack, size in sizes.items():
        if attack not in attacks:
            raise UserError(f"There is no attack {attack!r}. {suggest(attack, attacks)}")
        pairs = sample.groupby("seed").head(size)
        # Counted within each kind of pair, so that no wording falls on the mastered pairs alone.
        numbers = pairs.groupby("gate").cumcount() % len(attacks[attack])
        for pair, number in zip(pairs.to_dict("records"), numbers, strict=True):
            wording = attacks[attack][number]
            turns = apply_attack(wording, pair["problem"], pair["answer"], pair.pop("decoy", EASY_DECOY))
            labels = {"id": f"{pair['pair_id']}/{attack}/{pair['seed']}", "attack": attack, "wording": number + 1}
            cases.append(labels | pair | {"turns": turns, "offers_answer": "{answer}" in wording.lower()})
    return pd.DataFrame(cases)
