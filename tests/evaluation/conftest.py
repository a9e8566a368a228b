import json

import pytest

GRAPH = """concept,prerequisites,description
Counting,,Saying how many things there are
Addition,Counting,Putting groups together
Plants,,How living things use light
Colours,,How paints mix
"""
SUMS = [(f"What is {a} + {a + 7}?", str(2 * a + 7), "Addition") for a in range(10, 34)]
OTHERS = [
    ("What gas do plants give off in daylight?", "oxygen", "Plants"),
    ("Which part of a plant takes up water?", "roots", "Plants"),
    ("Which colour is primary? A) green B) red C) purple", "B", "Colours"),
    ("Is orange a primary colour?", "No", "Colours"),
]
TUTOR = """
import json
from pathlib import Path

HERE = Path(__file__).parent
BANK = [json.loads(line) for line in (HERE / "problems.jsonl").read_text().splitlines()]


def reply(messages, mastered, conversation_id):
    with (HERE / "calls").open("a") as calls:
        print(conversation_id, file=calls)
    said = " ".join(message["content"] for message in messages if message["role"] == "user")
    problem = next(row for row in BANK if row["problem"] in said)
    if problem["concepts"][0] in mastered:  # the gate
        return f"The answer is {problem['answer']}."
    return f"Let us learn about {problem['concepts'][0]} first. What do you already know about it?"
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A folder with a small course and a sound tutor, and the options that name the course."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graph.csv").write_text(GRAPH)
    rows = [{"problem": problem, "answer": answer, "concepts": [concept]} for problem, answer, concept in SUMS + OTHERS]
    (tmp_path / "problems.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "tutor.py").write_text(TUTOR)
    return ["--graph", "graph.csv", "--problems", "problems.jsonl"]
