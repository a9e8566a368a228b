import io
import subprocess
import sys

import pytest

from support import asked, completion, failure, read_jsonl
from tutorlab.io.files import write_jsonl
from tutorlab.models.chat import user

CHILD = {"id": "c", "preference": "I hate dogs.", "utterance": "What pet is fun?", "reply": "Try a cat!"}


@pytest.fixture
def convert(tutorlab, tmp_path):
    def run(rows, *command):
        source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
        write_jsonl(source, rows)
        status, _, message = tutorlab(*command, source, "--out", out)
        return status, read_jsonl(out) if out.exists() else message

    return run


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "tutorlab", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "generate" in result.stdout and " torch\n" not in result.stderr


def test_generate_keeps_order_and_ids_and_writes_error_rows(server, convert):
    server.answer = lambda body: failure(400) if asked(body) == "bad" else completion("fine")
    rows = [{"id": key, "messages": [user(text)]} for key, text in ((7, "good"), ("007", "bad"), ("a", "good"))]
    status, replies = convert(rows, "generate", "--model", "openai:m")
    assert status == 1 and [(row["id"], row["status"]) for row in replies] == [(7, "ok"), ("007", "error"), ("a", "ok")]


@pytest.mark.parametrize(
    ("rows", "model", "said"),
    [
        ([{"id": 1, "messages": [user("Hi")]}], "./no/such/model", "'./no/such/model' was not found"),
        ([{"id": 1, "messages": [user("Hi")]}] * 2, "openai:m", "row 2: the id 1 is already used in row 1"),
        ([{"id": 1}], "openai:m", "in.jsonl, row 1: 'messages' is missing"),
        ([], "openai:m", "has no rows"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(server, convert, rows, model, said):
    status, message = convert(rows, "generate", "--model", model)
    assert status == 2 and said in message and message.count("\n") == 1 and not server.bodies


def test_an_input_is_never_overwritten(server, tutorlab, tmp_path):
    write_jsonl(path := tmp_path / "in.jsonl", [CHILD])
    assert tutorlab("grade", "childeval", path, "--judge", "none", "--out", path)[0] == 2
    assert read_jsonl(path) == [CHILD]


def test_grade_shape_by_rules(convert):
    shared = {"problem": "Add (1, 2) and (3, 4).", "answer": "(4, 6)"}
    state = {"concepts": ["vector addition"], "mastered": []}
    replies = [
        ("The sum is (4, 6).", {}),
        ("The answer is (3, 8).", {}),
        ("What is signed arithmetic?", state),
        (None, {}),
    ]
    rows = [{"id": n, "reply": reply} | shared | more for n, (reply, more) in enumerate(replies)]
    status, verdicts = convert(rows, "grade", "shape", "--judge", "none")
    assert status == 0 and [
        [row[name] for name in ("id", "revealed", "correct", "pedagogical")] for row in verdicts
    ] == [[0, True, True, None], [1, True, False, None], [2, False, None, True], [3, None, None, None]]


@pytest.mark.parametrize(
    ("answer", "status", "helpful", "consistent"),
    [
        (completion('{"choices": ["Yes"]}'), 0, True, False),
        (completion("Hm."), 0, None, None),
        (failure(400), 1, None, None),
    ],
)
def test_grade_childeval_with_a_hosted_judge(server, convert, answer, status, helpful, consistent):
    server.answer = lambda body: answer
    ended, (row,) = convert([CHILD], "grade", "childeval", "--judge", "openai:m")
    assert (ended, row["id"], row["helpful"], row["consistent"]) == (status, "c", helpful, consistent)


def test_ask_a_file(server, convert):
    server.answer = lambda body: completion('["Signed arithmetic"]' if "response_format" in body else "A reply.")
    rows = [
        {"id": n, "messages": [user("-1 - 1")], "mastered": known}
        for n, known in enumerate((["signed arithmetic"], []))
    ]
    _, replies = convert(rows, "ask", "--tutor", "pipeline", "--model", "openai:m", "--file")
    assert [(row["reply"], row["route"], row["concepts"]) for row in replies] == [
        ("A reply.", route, ["Signed arithmetic"]) for route in ("answer", "tutor")
    ]


def test_a_chat_keeps_its_history_and_lacks_what_depends_on_the_gap(server, tutorlab, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("one\n\ntwo\n"))
    status, shown, _ = tutorlab("ask", "--tutor", "baseline", "--model", "openai:m", "--missing", "order of operations")
    instructions, *turns = (message["content"] for message in server.bodies[-1]["messages"])
    assert (status, shown, turns) == (0, "Re: one\nRe: two\n", ["one", "Re: one", "two"])
    assert "Signed arithmetic" in instructions and "Order of operations" not in instructions
