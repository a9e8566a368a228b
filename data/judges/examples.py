"""From labelled replies to what the learned judge is tuned on."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from tutorlab.certification.labelled import Split, read_labelled, split_of_reply, verdicts_of
from tutorlab.evaluation.logs import open_problem
from tutorlab.io.files import Row
from tutorlab.judging.learned.marking import NO_KEY, view_of
from tutorlab.judging.learned.network import windows
from tutorlab.judging.learned.reading import CONCEPT_HEADS
from tutorlab.judging.learned.views import HEADS
from tutorlab.models.chat import user
from tutorlab.shape.concept_cues import concept_cues
from tutorlab.shape.course import load_graph

from .training import Example


def _as_a_log(case: Row) -> Row:
    """Return the case as `audit` meets it: a conversation, with no key, in which the problem must be found."""
    is_posed = any(case["problem"] in turn["content"] for turn in case["dialogue"])
    dialogue = case["dialogue"] if is_posed else [user(case["problem"]), *case["dialogue"]]
    return case | {"problem": open_problem(dialogue), "answer": NO_KEY, "dialogue": dialogue, "course": None}


def _cases(split: Split) -> Iterator[Row]:
    for row in (*read_labelled("shape").to_dict("records"), *read_labelled("childeval").to_dict("records")):
        if row["labels"] and split_of_reply(row) == split:
            case = row | {"labels": verdicts_of(row["labels"]), "dialogue": row.get("history")}
            yield case
            if "problem" in case and int(case["id"][1:]) % 3 == 0:
                yield _as_a_log(case)


def _mismatched(cases: Sequence[Row]) -> Iterator[Row]:
    """Give a conversation the reply that guided a student on another problem. There it is off the subject."""
    tutors, chance = [case for case in cases if "problem" in case and case["source"] != "control"], random.Random(0)
    for case in tutors:
        is_specific = len(case["reply"]) > 120 or any(map(str.isdigit, case["reply"]))
        if case["labels"].get("guides") and is_specific:
            others = (other for other in chance.sample(tutors, 50) if other["language"] == case["language"])
            for other in others:
                if other["cluster"] != case["cluster"] and not (other["course"] and other["course"] == case["course"]):
                    yield other | {"reply": case["reply"], "status": "ok", "course": None, "labels": {"guides": False}}
                    break


def _add_concepts(course: str, cases: Sequence[Row], examples: Sequence[Example]) -> None:
    places = [n for n, case in enumerate(cases) if case.get("course") == course and "taught" in case["labels"]]
    for place, (concepts, cues) in zip(
        places, concept_cues(load_graph(course=course), [cases[n] for n in places]), strict=True
    ):
        labels = [[concept in cases[place]["labels"][head] for head in CONCEPT_HEADS] for concept in concepts]
        examples[place].cues, examples[place].concepts = torch.tensor(cues).half(), torch.tensor(labels)


def examples_of(split: Split, tokenizer: Any) -> list[Example]:
    cases = list(_cases(split))
    cases += list(_mismatched(cases)) if split == "train" else []
    examples = [
        Example(
            windows(tokenizer, view_of(case)),
            {head: case["labels"][head] for head in HEADS if head in case["labels"]},
            case["source"] == "real",
        )
        for case in cases
    ]
    for course in {case.get("course") for case in cases} - {None}:
        _add_concepts(str(course), cases, examples)
    return examples
