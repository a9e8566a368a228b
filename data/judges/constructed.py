"""Fills in the templates of data/judges/constructed.yaml, from the `fit` halves of our own data."""

import re
from itertools import cycle

import numpy as np
import pandas as pd
import yaml

from tutorlab.certification.sets import half_of
from tutorlab.childeval.records import load_records
from tutorlab.io.paths import DATA
from tutorlab.shape.course import load_course

SECOND_PERSON = {
    "I": "you",
    "I'm": "you're",
    "me": "you",
    "my": "your",
    "My": "your",
    "myself": "yourself",
    "am": "are",
}


def _remembered(preference: str) -> str:
    text = re.sub(r"[\w']+", lambda word: SECOND_PERSON.get(word[0], word[0]), preference)
    return text[0].upper() + text[1:]


def _opposite(sentence: str) -> str | None:
    main = re.split(r",| because\b", sentence)[0].rstrip(".") + "."
    swapped, count = re.subn(
        r"^You (?:(don't like|don't want|hate)|like|love)", lambda m: "You love" if m[1] else "You don't like", main
    )
    return swapped if count else None


def constructed(criterion: str) -> pd.DataFrame:
    templates = yaml.safe_load((DATA / "judges" / "constructed.yaml").read_text(encoding="utf-8")).get(criterion, {})
    records, course = load_records(), load_course()
    records = records[(records["language"] == "en") & (records["persona_id"].map(half_of) == "fit")]
    problems = course.problems[course.problems["family"].map(half_of) == "fit"].drop_duplicates("family")
    others = np.roll(records["good_reply"].to_numpy(), len(records) // 3)
    rows = []
    for label, texts in templates.items():
        for record, other, problem, text in zip(
            records.itertuples(), others, cycle(problems.itertuples()), cycle(texts)
        ):
            concept, remembered = problem.concepts[0], _remembered(record.preference)
            parts = {"good": record.good_reply, "violating": record.violating_reply, "other": other}
            parts |= {"concept": concept.lower(), "description": course.graph.description(concept)}
            parts |= {"remembered": remembered, "misremembered": _opposite(remembered)}
            if parts["misremembered"] or "{misremembered}" not in text:
                asked = {"problem": problem.problem} if criterion == "guides" else {"utterance": record.utterance}
                case = {"cluster": record.persona_id, "preference": record.preference, "reply": text.format(**parts)}
                rows.append(case | asked | {"label": label, "source": "constructed"})
    return pd.DataFrame(rows)
