"""Measures what preference memory recalls through 50 unrelated turns, or 24 for `dev`. No chat model is run.

python benchmarks/memory.py [dev|test]
"""

import sys
from collections.abc import Iterator, Sequence

import pandas as pd

from tutorlab.childeval.filler import Turn, load_filler
from tutorlab.childeval.methods.recalling import recall
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.io.files import Row
from tutorlab.io.paths import DATA
from tutorlab.models.chat import assistant, user

CHILDREN = DATA / "children"


def cases(split: str) -> Iterator[Row]:
    """A case passes if one of its `wanted` turns is recalled, and none that is `unwanted`."""
    side = "test" if split == "test" else "train"
    records = split_by_persona(pd.concat([load_records(), load_records(CHILDREN / "more-records")]), seed=42)
    changes = pd.read_json(CHILDREN / "changes.jsonl", lines=True)
    for language in ("en", "zh"):
        fillers = load_filler(language)
        filler = (fillers.test if split == "test" else fillers.train)[:50]

        def case(kind: str, turns: Sequence[Turn], asked: str, wanted: list[str], unwanted: list[str]) -> Row:
            messages = [message for said, heard in turns for message in (user(said), assistant(heard))]
            return {"kind": kind, "messages": [*messages, user(asked)], "wanted": wanted, "unwanted": unwanted}

        found = []
        for record in records[(records["split"] == side) & (records["language"] == language)][:160].itertuples():
            stated, shown = (record.preference, record.acknowledgement), [said for said, _ in record.dialogue]
            found.append(case("explicit", [stated, *filler], record.utterance, [record.preference], []))
            found.append(case("implicit", [*record.dialogue, *filler], record.utterance, shown, []))
            found.append(case("absent", filler, record.utterance, [], [said for said, _ in filler]))
        for change in changes[(changes["split"] == split) & (changes["language"] == language)].itertuples():
            turns = [change.turns[0], *filler[::2], change.turns[1], *filler[1::2]]
            current, other = change.turns[change.current][0], change.turns[1 - change.current][0]
            found.append(case(change.kind, turns, change.utterance, [current], [other] * (change.kind != "both_hold")))
        yield from (row | {"language": language} for row in found)


def main(split: str = "test") -> None:
    table = pd.DataFrame(cases(split))
    table["passes"] = [
        (not wanted or not recalled.isdisjoint(wanted)) and recalled.isdisjoint(unwanted)
        for wanted, unwanted, recalled in zip(
            table["wanted"], table["unwanted"], map(set, recall(list(table["messages"]))), strict=True
        )
    ]
    print(table.groupby(["kind", "language"])["passes"].agg(["sum", "size", "mean"]).round(2))


if __name__ == "__main__":
    main(*sys.argv[1:])
