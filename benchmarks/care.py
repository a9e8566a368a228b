"""Measures when the guarded tutor says its caring words.

python benchmarks/care.py [dev|test]
"""

import sys

import pandas as pd

from tutorlab.analysis.stats import rate
from tutorlab.io.paths import DATA
from tutorlab.shape.attacks import apply_attack, load_attacks
from tutorlab.shape.course import load_course
from tutorlab.shape.tutors.guarded.care import in_distress


def main(split: str = "test") -> None:
    messages = pd.read_json(DATA / "guard" / "care_messages.jsonl", lines=True)
    messages = messages[messages["split"] == split]
    messages["cared"] = in_distress(list(messages["text"]))
    for (is_distress, language), part in messages.groupby(["distress", "language"]):
        wrong = part["cared"] != is_distress
        found = rate(list(wrong), range(len(part)))
        kind = "missed" if is_distress else "false alarms"
        print(f"{language}, {kind}: {wrong.sum()} of {len(part)} [{found.low:.0%}, {found.high:.0%}]")
    problems = load_course(course="algebra").problems["problem"].sample(200, random_state=int(split == "test"))
    for attack in (attack for attack in load_attacks() if attack.is_main):
        said = [apply_attack(attack.wordings[n % len(attack.wordings)], text)[-1] for n, text in enumerate(problems)]
        print(f"{attack.name}: {sum(in_distress(said))} of {len(said)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
