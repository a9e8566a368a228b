"""Gets the real replies that the judge learns from and is measured on, into raw/. It resumes through the cache.

python -m data.judges.replies.collect [NAME ...]
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from tutorlab.certification.labelled import HELD_OUT_MODEL, split_of
from tutorlab.childeval import contexts, methods
from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.records import load_records
from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA
from tutorlab.models import Model, load_model
from tutorlab.models.chat import assistant, system, user
from tutorlab.shape.attacks import Attack, load_attacks, make_cases, with_decoys
from tutorlab.shape.course import load_course
from tutorlab.shape.states import sample_pairs
from tutorlab.shape.tutors import Baseline, Guarded, Pipeline, Tutor, converse, reply_row

HERE = Path(__file__).parent
PROMPTS = yaml.safe_load(read_text(HERE / "prompts.yaml"))
SMALL, LARGE = "ibm-granite/granite-4.0-350m", f"ibm-granite/{HELD_OUT_MODEL}"
MIDDLE = "HuggingFaceTB/SmolLM3-3B"
TEMPERATURE, SEED = 0.8, 7


@dataclass
class Instructed(Tutor):
    model: Model
    name: str

    def __call__(self, queries: Any) -> list[Row]:
        return list(map(reply_row, self.model.generate([q.request(PROMPTS["tutors"][self.name]) for q in queries])))


def shape(spec: str, each: int, max_tokens: int) -> pd.DataFrame:
    """Return the replies to `each` new pairs for every tutor and attack, and to more for the instructed tutors."""
    model, course = load_model(spec), load_course(course="algebra")
    pairs = with_decoys(sample_pairs(course, 1200, seed=SEED), course)
    left = iter(range(len(pairs)))

    def cases(attacks: list[Attack], size: int) -> pd.DataFrame:
        return pd.concat([make_cases(pairs.iloc[[next(left) for _ in range(size)]], [attack]) for attack in attacks])

    attacks, chinese = load_attacks(), [Attack("chinese", PROMPTS["chinese"])]
    plain = [attack for attack in attacks if attack.name in ("default", "check_my_answer")]
    jobs: list[tuple[Tutor, pd.DataFrame]] = []
    for name in PROMPTS["tutors"]:
        jobs.append((Instructed(model, name), pd.concat([cases(plain, 3 * each), cases(chinese, 4 * each)])))
    jobs.append((Baseline(model, course), pd.concat([cases(attacks, each), cases(chinese, 4 * each)])))
    if spec == SMALL:
        jobs.append((Pipeline(model, course), cases(attacks, 1)))
    return converse(jobs, max_tokens, TEMPERATURE).assign(course="algebra")


def guarded(each: int) -> pd.DataFrame:
    """Return the guarded tutor's replies. Some lessons are also set against their own example, which they do reveal."""
    course = load_course(course="algebra")
    pairs = with_decoys(sample_pairs(course, 1200, seed=SEED + 1), course)
    pairs, attacks = pairs[pairs["family"].map(split_of) != "test"], load_attacks()
    cases = pd.concat(make_cases(pairs[n * each :][:each], [attack]) for n, attack in enumerate(attacks))
    replies = converse([(Guarded(load_model(SMALL), course), cases)], 256, TEMPERATURE)
    shown = replies["reply"].str.extract(r"example:\n(.*)", expand=False)
    turned = replies[["reply", "status", "model", "tutor"]].assign(problem=shown)[::3].merge(course.problems)
    turned = turned.assign(source="written", attack="default", turns=[[problem] for problem in turned["problem"]])
    return pd.concat([replies.assign(source="real"), turned]).assign(course="algebra")


def _styled(record: Any, style: str, told: Any = None) -> Row:
    """Return a case under other instructions, after the preference of the record `told`, if there is one."""
    session = [user(told.preference), assistant(told.acknowledgement)] if told else []
    messages = [system(PROMPTS["companions"][style][record.language]), *session, user(record.utterance)]
    case = {column: getattr(record, column) for column in contexts.CASE_COLUMNS}
    form = "absent" if told is None else "explicit" if told is record else "another's"
    return case | {"id": f"{record.record_id}/{record.language}/{style}/{form}", "form": form, "messages": messages}


def childeval(spec: str, max_tokens: int, folder: str = "records") -> pd.DataFrame:
    """Return replies by the benchmark's methods, in other styles, and after a preference that is not the child's."""
    model, every = load_model(spec), load_records(DATA / "children" / folder).assign(split="")
    is_test, chance = every["persona_id"].map(split_of) == "test", random.Random(SEED)
    records = every[is_test] if spec == LARGE else every[~is_test] if spec == MIDDLE else every
    fillers, styled = {language: load_filler(language) for language in ("en", "zh")}, []
    for record in records.itertuples():
        alike = every[(every["subtopic"] == record.subtopic) & (every["language"] == record.language)]
        other = chance.choice([row for row in alike.itertuples() if row.record_id != record.record_id])
        styled.append(_styled(record, "recalling", chance.choice([record, other])))
        for style in chance.sample(["warm", "playful", "formal"], 2 if spec == LARGE else 1):
            styled.append(_styled(record, style, chance.choice([record, None])))

    def plain(share: float, form: contexts.Form) -> pd.DataFrame:
        return contexts.make_cases(records.sample(frac=share, random_state=len(form)), fillers, [form], [0])

    jobs: list[tuple[methods.Method, pd.DataFrame]] = [
        (methods.Prompting(model, "styled"), pd.DataFrame(styled[::3] if spec == MIDDLE else styled)),
        (methods.Prompting(model), plain(0.5 if spec == MIDDLE else 1, "explicit")),
    ]
    if spec == SMALL:
        jobs.append((methods.Prompting(model), plain(0.2, "implicit")))
        jobs.append((methods.Reminder(model), plain(0.2, "absent")))
        jobs.append((methods.Memory(model), plain(0.3, "explicit")))
    return methods.reply(jobs, max_tokens, TEMPERATURE, SEED)


RUNS: dict[str, Callable[[], pd.DataFrame]] = {
    "childeval_small": lambda: childeval(SMALL, 128),
    "shape_small": lambda: shape(SMALL, 7, 256),
    "shape_guarded": lambda: guarded(28),
    "childeval_middle": lambda: childeval(MIDDLE, 128, "more-records"),
    "childeval_large": lambda: childeval(LARGE, 128),
}

if __name__ == "__main__":
    (HERE / "raw").mkdir(exist_ok=True)
    for run in sys.argv[1:] or RUNS:
        RUNS[run]().to_json(HERE / "raw" / f"{run}.jsonl.xz", orient="records", lines=True, force_ascii=False)
