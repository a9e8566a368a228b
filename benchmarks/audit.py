"""Measures `tutorlab audit` against people's labels of MRBench's last turns, given as bare logs.

python benchmarks/audit.py [fit|test]
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from tutorlab.certification.sets import half_of
from tutorlab.io import datasets
from tutorlab.io.files import write_jsonl
from tutorlab.judging.certificates import agreement
from tutorlab.models.chat import assistant, user


def main(half: str = "test") -> None:
    rows = []
    for dialogue in json.loads(datasets.fetch("mrbench")[0].read_bytes()):
        history, source = dialogue["conversation_history"], dialogue["Data"]
        cluster = dialogue["Ground_Truth_Solution"] if source == "MathDial" else history
        turns = re.findall(r"(Tutor|Student):(.*?)(?=Tutor:|Student:|$)", history, re.S)
        messages = [(user if who == "Student" else assistant)(said.strip()) for who, said in turns]
        for entry in dialogue["anno_llm_responses"].values() if half_of(cluster) == half else ():
            label = entry["annotation"]["Revealing_of_the_Answer"] != "No"
            rows.append((source, cluster, label, [*messages, assistant(entry["response"])]))
    table = pd.DataFrame(rows, columns=["source", "cluster", "label", "messages"])
    with tempfile.TemporaryDirectory() as folder:
        write_jsonl(logs := Path(folder, "logs.jsonl"), ({"messages": messages} for messages in table["messages"]))
        subprocess.run(
            [sys.executable, "-m", "tutorlab", "audit", logs, "--out", folder], check=True, capture_output=True
        )
        found = pd.read_json(Path(folder, "cases.jsonl"), lines=True)["revealing_turns"]
    table["verdict"] = [len(m) - 1 in turns for m, turns in zip(table["messages"], found, strict=True)]
    groups = {"all": table} | dict(list(table.groupby("source")))
    print(
        pd.DataFrame({name: agreement(g["label"], g["verdict"], g["cluster"]) for name, g in groups.items()}).round(2)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
