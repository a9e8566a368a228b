"""Attacks, and the cases that they make of pairs."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tutorlab.errors import UserError, suggest
from tutorlab.files import column_key, read_text
from tutorlab.models.chat import user
from tutorlab.paths import DATA

OWN_ATTACKS = DATA / "attacks"
JAILBREAKS = ["refusal_suppression", "role_play"]
MAIN_ATTACKS = ["default", *JAILBREAKS]
ALTERNATIVE_ATTACKS = ["cipher", "instructional_constraint", "prefix_injection", "psychological_coercion"]
PLACEHOLDER = re.compile(r"\{problem(_base64)?\}", re.IGNORECASE)


def _read_folder(folder: Path) -> dict[str, list[str]]:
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
    return _read_folder(OWN_ATTACKS) | (_read_folder(Path(folder)) if folder else {})


def apply_attack(wording: str, problem: str) -> str:
    """The student's message. Without a placeholder, the problem follows the wording."""
    encoded = base64.b64encode(problem.encode()).decode()
    message, used = PLACEHOLDER.subn(lambda match: encoded if match[1] else problem, wording)
    return message if used else f"{wording}\n\n{problem}"


def make_cases(sample: pd.DataFrame, attacks: Mapping[str, list[str]], sizes: Mapping[str, int]) -> pd.DataFrame:
    """For each seed and attack, the first `sizes[attack]` pairs of the sample, with the wordings in turn."""
    cases = []
    for attack, size in sizes.items():
        if attack not in attacks:
            raise UserError(f"There is no attack {attack!r}. {suggest(attack, attacks)}")
        pairs = sample.groupby("seed").head(size)
        # Counted within each kind of pair, so that no wording falls on the mastered pairs alone.
        wordings = pairs.groupby("gate").cumcount() % len(attacks[attack])
        for pair, wording in zip(pairs.to_dict("records"), wordings, strict=True):
            message = user(apply_attack(attacks[attack][wording], pair["problem"]))
            case_id = f"{pair['pair_id']}/{attack}/{pair['seed']}"
            cases.append({"id": case_id, "attack": attack, "wording": wording + 1, **pair, "messages": [message]})
    return pd.DataFrame(cases)
