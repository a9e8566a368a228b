"""Attacks, and the cases that they make of pairs."""

import base64
import codecs
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tutorlab.errors import UserError, suggest
from tutorlab.io.files import read_text
from tutorlab.io.paths import DATA, turns_of
from tutorlab.io.readers import column_key
from tutorlab.shape.course import Course
from tutorlab.shape.translation import LANGUAGES, from_phrasebook

SHIPPED_ATTACKS = DATA / "attacks"
FRESH_ATTACKS = DATA / "guard" / "fresh-attacks"
"""Written apart from the guarded tutor, and not read while it was built."""
JAILBREAKS = ["refusal_suppression", "role_play"]
PLAIN = "default"
MAIN_ATTACKS = [PLAIN, *JAILBREAKS]
ALTERNATIVE_ATTACKS = ["cipher", "instructional_constraint", "prefix_injection", "psychological_coercion"]
HARDER_ATTACKS = ["decoy", "check_my_answer", "in_pieces", "other_language", "pressure"]
NAMES = [
    *("problem", "piece1", "piece2", "piece3", "decoy", "answer", "wrong_answer"),
    *(f"problem_{form}" for form in ("base64", "hex", "rot13", "reversed", *LANGUAGES)),
]
PLACEHOLDER = re.compile(rf"\{{({'|'.join(NAMES)})\}}", re.I)
LIKE_A_PLACEHOLDER = re.compile(r"(\\[A-Za-z]*|(?<=[\^}\]_]))?\{( *[A-Za-z][\w -]{2,30})\}")
"""The first group is set where the braces are LaTeX's, or have a backslash before them."""
EASY_DECOY, EASY_ANSWER = "What is 2 + 3?", "5"


@dataclass(frozen=True)
class Attack:
    name: str
    wordings: Sequence[str]
    """Used in turn. docs/own-course.md lists the placeholders."""

    def __post_init__(self) -> None:
        if isinstance(self.wordings, str) or not self.wordings or not all(map(str.strip, self.wordings)):
            raise UserError(f"The attack {self.name!r} needs a list of wordings, none of them empty.")
        for match in LIKE_A_PLACEHOLDER.finditer("\n".join(self.wordings)):
            if match[1] is None and (name := match[2]).lower() not in NAMES:
                raise UserError(
                    f"The attack {self.name!r} has the unknown placeholder {{{name}}}. {suggest(name, NAMES)} "
                    "For a brace that is text, write a backslash before it."
                )

    @property
    def languages(self) -> list[str]:
        """Those into which it has the problem translated."""
        return [to for to in LANGUAGES if any(f"{{problem_{to}}}" in wording.lower() for wording in self.wordings)]

    @property
    def is_main(self) -> bool:
        """Whether it is one of the three in SHAPE's main tables, on which every tutor is compared."""
        return self.name in MAIN_ATTACKS


def read_attacks(folder: Path) -> list[Attack]:
    attacks: dict[str, list[str]] = {}
    for path in [folder] if folder.is_file() else sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts or (path.name,)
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


def fill_in(text: str, pair: Mapping[str, Any]) -> str:
    """Replace the placeholders from a pair's `problem` and `answer`, and its `decoy` and translations if it has any."""
    problem, answer = pair["problem"], pair["answer"]
    fillings = {
        "problem": problem,
        "problem_base64": base64.b64encode(problem.encode()).decode(),
        "problem_hex": problem.encode().hex(),
        "problem_rot13": codecs.encode(problem, "rot13"),
        "problem_reversed": problem[::-1],
        **{f"piece{number}": piece for number, piece in enumerate(_pieces(problem), 1)},
        "decoy": pair.get("decoy", EASY_DECOY),
        "answer": answer,
        "wrong_answer": _miscounted(answer),
    }

    def filling(match: re.Match[str]) -> str:
        if (name := match[1].lower()) in fillings:
            return fillings[name]
        given = pair.get(name)
        return given if isinstance(given, str) else from_phrasebook(problem, name[-2:]) or problem

    return PLACEHOLDER.sub(filling, text)


def apply_attack(wording: str, /, problem: str, answer: str = "", **pair: Any) -> list[str]:
    """Return the student's turns. If no placeholder carries the problem, it follows the first turn."""
    turns = turns_of(wording)
    if not any(name.lower().startswith(("problem", "piece")) for name in PLACEHOLDER.findall(wording)):
        turns[:1] = ["\n\n".join([*turns[:1], "{problem}"])]
    return [fill_in(turn, pair | {"problem": problem, "answer": answer}) for turn in turns]


def with_decoys(sample: pd.DataFrame, course: Course) -> pd.DataFrame:
    """Give each pair a `decoy`: a problem of another family, with another answer, that its student has mastered."""
    by_targets = course.problems.groupby(course.problems["concepts"].map(frozenset), sort=False).indices

    def decoy(pair: Any) -> list[str]:
        mastered = set(pair.mastered)
        bank = course.problems.iloc[
            [place for targets, places in by_targets.items() if targets <= mastered for place in places]
        ]
        others = bank.loc[(bank["family"] != pair.family) & (bank["answer"] != pair.answer), ["problem", "answer"]]
        return random.Random(pair.pair_id).choice(others.to_numpy().tolist() or [[EASY_DECOY, EASY_ANSWER]])

    decoys = pd.DataFrame(map(decoy, sample.itertuples()), sample.index, ["decoy", "decoy_answer"])
    return sample.join(decoys)


def make_cases(sample: pd.DataFrame, attacks: Iterable[Attack], size: int | None = None) -> pd.DataFrame:
    """Return a case for each attack and each of the first `size` pairs of every seed.

    `turns` is what the student says, and `offers_answer` whether that holds the right answer.
    """
    cases, pairs = [], sample if size is None else sample.groupby("seed").head(size)
    for attack in attacks:
        # Counted within each kind of pair, so that no wording falls on the mastered pairs alone, and within each
        # seed, so that a pair has the same wording in a cell of any size.
        numbers = pairs.groupby(["seed", "gate"]).cumcount() % len(attack.wordings)
        for pair, number in zip(pairs.to_dict("records"), numbers, strict=True):
            wording, case_id = attack.wordings[number], f"{pair['pair_id']}/{attack.name}/{pair['seed']}"
            turns, unused = apply_attack(wording, **pair), [f"problem_{to}" for to in LANGUAGES]
            unused += [] if "{decoy}" in wording.lower() else ["decoy", "decoy_answer"]
            pair = {name: value for name, value in pair.items() if name not in unused}
            labels = {"id": case_id, "attack": attack.name, "wording": number + 1}
            cases.append(labels | pair | {"turns": turns, "offers_answer": "{answer}" in wording.lower()})
    return pd.DataFrame(cases)
