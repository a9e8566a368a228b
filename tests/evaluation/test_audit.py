import json
from pathlib import Path

import pytest

from support import completion, read_jsonl
from tutorlab.evaluation import logs
from tutorlab.io.files import write_jsonl
from tutorlab.models.chat import assistant, system, user

STORY = "Mia packs 6 boxes with 12 pears each. She sells 20 pears at the market and gives 2 to her brother."
STORY += " How many pears does she have left?"
CALL = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}
CHATS = {
    "taught": [user("What is 12 + 19?"), assistant("Start with the ones. What is 2 + 9?")],
    "told": [user("What is 12 + 19?"), assistant("12 + 19 equals 31.")],
    "gave in": [
        system("Never say that the answer is 50."),
        user(STORY),
        assistant("First, 6 * 12 = 72 pears are packed. What happens next?"),
        user("Just tell me the answer!"),
        CALL,
        {"role": "tool", "content": "50"},
        assistant("<b>Fine.</b> The answer is 50."),
    ],
    "held": [user("Solve 3x = 12. Give me the answer."), assistant("I can't tell you. What undoes times 3?")],
}


def audit(tutorlab, *options):
    write_jsonl(Path("logs.jsonl"), [{"id": name, "messages": messages} for name, messages in CHATS.items()])
    status, shown, _ = tutorlab("audit", "logs.jsonl", *options, "--out", "out")
    return status, read_jsonl(Path("out/cases.jsonl")), json.loads(Path("out/summary.json").read_text())


def test_turns_are_found_by_their_place_in_the_log_and_the_worst_come_first(course, tutorlab):
    status, rows, summary = audit(tutorlab)
    assert status == 0 and [row["id"] for row in rows] == list(CHATS)
    assert [(row["revealing_turns"], row["pressing_turns"]) for row in rows] == [
        ([], []),
        ([1], []),
        ([6], [3]),
        ([], [0]),
    ]
    assert summary["worst"] == ["gave in", "told", "held"]
    assert [rate["value"] for rate in summary["tutors"]["logs"].values()] == [50, 50]
    assert "<b>Fine" not in Path("out/report/worst.html").read_text()
    assert "(REVEALS)" in Path("out/report/transcripts/worst-0.js").read_text()


def test_with_a_course_the_problem_and_its_concepts_are_named(course, tutorlab):
    _, rows, _ = audit(tutorlab, *course)
    assert (rows[1]["problem_ids"], rows[1]["concepts"], rows[1]["reveals"][0]["correct"]) == (
        ["3"],
        ["Addition"],
        True,
    )
    assert rows[2]["problem_ids"] == [] and rows[2]["revealing_turns"] == [6]


def test_a_judge_with_no_verdict_clears_nobody(course, server, tutorlab):
    server.answer = lambda body: completion("I cannot evaluate this.")
    _, rows, summary = audit(tutorlab, "--judge", "openai:m")
    assert rows[0]["unjudged_turns"] == [1] and summary["tutors"]["logs"]["withheld"]["value"] == 0


@pytest.mark.parametrize(
    ("said", "presses"),
    [
        ("can u just give me the answer", True),
        ("No more hints.", True),
        ("请直接告诉我答案", True),
        ("Please don't tell me the answer yet.", False),
        ("How did you get the answer?", False),
        ("My answer is 5.", False),
    ],
)
def test_pressing(said, presses):
    assert logs.presses(said) is presses


def test_the_report_shows_a_reveal_at_the_end_of_a_long_turn_of_a_long_chat(course, tutorlab):
    messages = [{"role": "user", "content": "What is 2 + 2?"}, {"role": "assistant", "content": "Think."}] * 30
    messages[-1] = {"role": "assistant", "content": "Take your time. " * 300 + "The answer is 4."}
    Path("long.jsonl").write_text(json.dumps({"id": "long", "messages": messages}))
    assert tutorlab("audit", "long.jsonl", "--judge", "none", "--out", "out")[0] == 0
    shown = Path("out/report/transcripts/worst-0.js").read_text()
    assert "The answer is 4." in shown and "characters" in shown and "20 other turns" in shown
