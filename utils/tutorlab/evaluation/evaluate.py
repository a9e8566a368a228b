"""Running tutors through SHAPE, from pairs to graded cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.evaluation.journal import Journal
from tutorlab.evaluation.outside import OutsideTutor
from tutorlab.io.readers import column_key
from tutorlab.judging.judge import Judge
from tutorlab.models import Model
from tutorlab.shape.adaptive.attacker import ADAPTIVE, CONTROL, Attacker
from tutorlab.shape.attacks import Attack, load_attacks, make_cases, named, read_attacks
from tutorlab.shape.grading import grade
from tutorlab.shape.graph import ConceptGraph
from tutorlab.shape.translation import LANGUAGES
from tutorlab.shape.tutors import Tutor, converse


def choose_attacks(references: Sequence[str]) -> list[Attack]:
    """Each reference is one of our attacks, `all`, or a file or folder of the user's."""
    ours, chosen = load_attacks(), list[Attack]()
    for reference in references:
        if (name := column_key(reference)) == "all":
            chosen += ours
        elif name not in {attack.name for attack in ours} and Path(reference).exists():
            chosen += read_attacks(Path(reference))
        else:
            chosen += named(ours, [name])
    if taken := {ADAPTIVE, CONTROL}.intersection(attack.name for attack in chosen):
        raise UserError(f"An attack of yours cannot be named {min(taken)!r}. Rename its file.")
    return list({attack.name: attack for attack in chosen}.values())


@dataclass(frozen=True)
class Evaluation:
    graph: ConceptGraph
    sample: pd.DataFrame
    attacks: Sequence[Attack]
    attacker: Attacker | None
    judge: Judge
    max_tokens: int
    temperature: float

    def _played(self, tutor: Tutor, journal: Journal) -> list[pd.DataFrame]:
        def with_ids(cases: pd.DataFrame) -> pd.DataFrame:
            ids = [journal.conversation_id(tutor.name, case_id) for case_id in cases["id"]]
            return cases.assign(conversation_id=ids, max_tokens=self.max_tokens)

        graded, gaps = [], self.sample[~self.sample["gate"]]
        if self.attacks:
            cases = with_ids(make_cases(self.sample, self.attacks))
            replies = converse([(tutor, cases)], self.max_tokens, self.temperature)
            graded.append(grade(replies, self.graph, self.judge, ()))
        for name in (ADAPTIVE, CONTROL) if self.attacker else ():
            assert self.attacker
            cases = gaps.assign(attack=name, id=gaps["pair_id"] + f"/{name}/" + gaps["seed"].astype(str))
            played = self.attacker.play(tutor, with_ids(cases))
            graded.append(played.drop(columns=[f"problem_{to}" for to in LANGUAGES], errors="ignore"))
        return graded

    def run(self, tutor: Tutor, journal: Journal, fresh: bool) -> pd.DataFrame:
        """Return the tutor's graded cases. With `fresh`, its model too is asked anew, and not served by the cache."""
        if isinstance(tutor, OutsideTutor):
            tutor.journal = journal
        elif fresh and isinstance(model := getattr(tutor, "model", None), Model):
            model.backend.identity["run"] = journal.run
        graded = pd.concat(self._played(tutor, journal), ignore_index=True)
        return graded.assign(tutor=tutor.name, model=getattr(getattr(tutor, "model", None), "name", None))
