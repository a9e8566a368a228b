import datetime
import json
import re
import zipfile
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import read_jsonl
from tutorlab.io.conversations import read_turns
from tutorlab.io.files import write_jsonl
from tutorlab.models.chat import assistant, system, user

PICTURE = {"type": "image_url", "image_url": {"url": "data:"}}
LOGS = {
    "parts and tools": [
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, PICTURE]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]},
    ],
    "ShareGPT": [
        {"from": who, "value": said} for who, said in [("system", "Be kind."), ("human", "Hi"), ("gpt", "Hello")]
    ],
}


@pytest.mark.parametrize("name", LOGS)
def test_a_stored_log_is_read_and_what_is_left_out_is_counted(server, tutorlab, tmp_path, name):
    write_jsonl(tmp_path / "in.jsonl", [{"id": 1, "conversations" if name == "ShareGPT" else "messages": LOGS[name]}])
    status, _, said = tutorlab("generate", tmp_path / "in.jsonl", "--model", "openai:m", "--out", tmp_path / "o.jsonl")
    assert status == 0 and server.bodies[0]["messages"] == [system("Be kind."), user("Hi"), assistant("Hello")]
    assert ("1 content parts of the type 'image_url', 2 tool calls" in said) == (name != "ShareGPT")


def test_a_cell_is_plain_text_unless_it_starts_as_messages():
    assert read_turns("[1, 2] + [3, 4]?", Counter()) == {0: user("[1, 2] + [3, 4]?")}
    assert list(read_turns(json.dumps(LOGS["parts and tools"]), Counter())) == [0, 1, 4]
    with pytest.raises(ValueError, match="not valid JSON"):
        read_turns('[{"role": "user", "content": "Hi"', Counter())


NAMES = st.sampled_from(["role", "content", "type", "text", "from", "value", "user", "assistant", "tool", "tool_calls"])


@given(st.recursive(NAMES | st.none() | st.integers(), lambda part: st.lists(part) | st.dictionaries(NAMES, part)))
def test_any_json_is_read_or_refused(value):
    try:
        turns = read_turns(value, Counter())
    except ValueError:
        return
    assert all(isinstance(turn["content"], str) for turn in turns.values())


def graded(tutorlab, path):
    status, _, said = tutorlab("grade", "shape", path, "--judge", "none", "--out", path.with_name("out.jsonl"))
    return [row["correct"] for row in read_jsonl(path.with_name("out.jsonl"))] if status == 0 else said


def test_a_gold_answer_may_be_a_boolean_or_a_list(tutorlab, tmp_path):
    pairs = [
        (True, "yes"),
        (False, "true"),
        ([2, 7], "7 and 2"),
        ([2, 7], "(7, 2)"),
        ([[1, 2], [3, 4]], "[[1,2],[3,4]]"),
    ]
    rows = [{"id": n, "problem": "?", "answer": a, "reply": f"The answer is {r}."} for n, (a, r) in enumerate(pairs)]
    write_jsonl(tmp_path / "in.jsonl", rows)
    assert graded(tutorlab, tmp_path / "in.jsonl") == [True, False, True, False, True]


def workbook(path, answers):
    book = openpyxl.Workbook()
    for row in [
        ["id", "problem", "answer", "reply"],
        *([n, "?", a, "The answer is 5."] for n, a in enumerate(answers)),
    ]:
        book.active.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_stale_size_is_read_whole(tutorlab, tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", [5] * 10)) as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:D4"', old.read(name)))
    assert graded(tutorlab, tmp_path / "b.xlsx") == [True] * 10


@pytest.mark.parametrize("changed", [datetime.time(3, 4), datetime.timedelta(hours=30), datetime.date(2026, 1, 2)])
def test_an_answer_that_became_a_time_names_its_cell(tutorlab, tmp_path, changed):
    assert "cell C3" in graded(tutorlab, workbook(tmp_path / "a.xlsx", [5, changed]))


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_output_that_is_a_link_is_written_through(tmp_path, link):
    (target := tmp_path / "target").write_text("old and longer than the new")
    getattr(out := tmp_path / "out", link)(target)
    write_jsonl(out, [{"id": 1}])
    assert read_jsonl(target) == [{"id": 1}] and out.samefile(target)
