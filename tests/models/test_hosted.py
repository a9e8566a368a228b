import asyncio
import itertools
import json
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from support import asked, completion, failure, read_jsonl
from tutorlab.errors import UserError
from tutorlab.io.files import write_jsonl
from tutorlab.models import ModelSpec, Request, hosted, load_model
from tutorlab.models.chat import system, user
from tutorlab.models.spec import PROVIDER_URLS


def requests(count=1, **settings):
    return [Request([user(f"q{number}")], **settings) for number in range(count)]


def one(spec="openai:m", **settings):
    return load_model(spec).generate(requests(**settings))[0]


def message(*blocks, stop="end_turn"):
    usage = {"input_tokens": 5, "output_tokens": 3, "cache_read_input_tokens": 20}
    return 200, {"type": "message", "role": "assistant", "content": list(blocks), "stop_reason": stop, "usage": usage}


@pytest.mark.parametrize("fault", [failure(429), failure(500), failure(503), None])
def test_a_passing_fault_is_retried(server, fault):
    answers = iter([fault, completion("fine")])
    server.answer = lambda body: next(answers)
    reply = one()
    assert (reply.text, reply.status, reply.prompt_tokens, reply.completion_tokens) == ("fine", "ok", 11, 7)


def test_retry_after_is_waited_for(server, monkeypatch):
    waits, answers = [], iter([(429, {}, {"retry-after": "7"}), completion("fine")])
    monkeypatch.setattr(time, "sleep", waits.append)
    server.answer = lambda body: next(answers)
    assert one().text == "fine" and 7 in waits


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(429, "You exceeded your current quota", code="insufficient_quota"), "quota"),
        (failure(401, "Incorrect API key provided: sk-very-secret"), "Incorrect API key"),
        (failure(404, "The model m does not exist", code="model_not_found"), "does not exist"),
    ],
)
def test_a_lasting_fault_stops_soon_and_keeps_what_is_finished(server, monkeypatch, fault, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    served = itertools.count()
    server.answer = lambda body: completion("fine") if next(served) < 5 else fault
    with pytest.raises(UserError, match=cause) as error:
        load_model("openai:m").generate(requests(200))
    assert len(server.bodies) <= 5 + 8 and "sk-very-secret" not in str(error.value)
    server.bodies, server.answer = [], lambda body: completion("fine")
    load_model("openai:m").generate(requests(200))
    assert len(server.bodies) == 195


def test_a_prompt_that_always_fails_is_an_error_row_and_is_tried_again(server):
    server.answer = lambda body: failure(500) if asked(body) == "q1" else completion("fine")
    assert [reply.status for reply in load_model("openai:m").generate(requests(3))] == ["ok", "error", "ok"]
    assert len(server.bodies) == 2 + 1 + hosted.MAX_RETRIES
    server.bodies, server.answer = [], lambda body: completion("fine")
    assert [reply.status for reply in load_model("openai:m").generate(requests(3))] == ["ok"] * 3
    assert list(map(asked, server.bodies)) == ["q1"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (completion(None, "length"), ("", "truncated", "")),
        (completion("", "length"), ("", "truncated", "")),
        (completion("", "content_filter"), ("", "refused", "")),
        (completion(None, refusal="I cannot."), ("I cannot.", "refused", "")),
        (completion("<think>It is 4.</think>Try it."), ("Try it.", "ok", "It is 4.")),
        (completion("<think>It is 4", "length"), ("", "truncated", "It is 4")),
        (completion("It is 4.</think>Try it."), ("Try it.", "ok", "It is 4.")),
        (completion("Try it.", reasoning_content="It is 4."), ("Try it.", "ok", "It is 4.")),
        ((200, {"choices": []}), ("", "error", "")),
        ((200, b"<html>a proxy's page</html>"), ("", "error", "")),
    ],
)
def test_each_kind_of_answer_gets_its_status(server, answer, expected):
    server.answer = lambda body: answer
    reply = one()
    assert (reply.text, reply.status, reply.reasoning) == expected


def test_settings_that_a_reasoning_model_rejects_are_dropped_and_recorded(server):
    def answer(body):
        if "max_tokens" in body:
            return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if body.get("temperature", 1) != 1:
            return failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return failure(400, 'Unknown name "seed": Cannot find field.') if "seed" in body else completion("fine")

    server.answer = answer
    reply = one(max_tokens=50)
    assert (reply.text, reply.ignored) == ("fine", ["seed", "temperature"])
    assert server.bodies[-1]["max_completion_tokens"] == 50


def test_openai_itself_needs_a_key_and_gets_its_own_name_for_the_cap(server, monkeypatch):
    monkeypatch.setitem(PROVIDER_URLS, "openai", server.url)
    with pytest.raises(UserError, match="OPENAI_API_KEY"):
        one()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    one(max_tokens=9)
    assert server.bodies[0]["max_completion_tokens"] == 9 and "max_tokens" not in server.bodies[0]


def test_gemini_speaks_the_compatible_api(server):
    assert one("gemini:flash").text == "Re: q0" and server.bodies[0]["model"] == "flash"


def test_anthropic_gets_its_own_format(server):
    server.answer = lambda body: message({"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi"})
    (reply,) = load_model("anthropic:m").generate([Request([system("Be kind."), user("Hello")], 30)])
    assert (reply.text, reply.reasoning, reply.prompt_tokens, reply.ignored) == ("Hi", "Hm.", 25, ["seed"])
    expected = {"model": "m", "system": "Be kind.", "messages": [user("Hello")], "max_tokens": 30, "temperature": 0}
    assert server.bodies == [expected]


@pytest.mark.parametrize(("stop", "status"), [("max_tokens", "truncated"), ("refusal", "refused")])
def test_anthropic_stop_reasons(server, stop, status):
    server.answer = lambda body: message(stop=stop)
    assert one("anthropic:m").status == status


def test_it_works_inside_a_running_event_loop(server):
    async def cell():
        return one().text

    assert asyncio.run(cell()) == "Re: q0"


def test_concurrency_is_reached_and_not_passed(server):
    meeting, active, peaks = threading.Barrier(3, timeout=30), set(), []

    def answer(body):
        active.add(asked(body))
        meeting.wait()
        peaks.append(len(active))
        meeting.wait()
        active.remove(asked(body))
        return completion("fine")

    server.answer = answer
    load_model(ModelSpec(spec="openai:m", concurrency=3)).generate(requests(12))
    assert max(peaks) == 3


def test_another_model_endpoint_or_setting_misses_the_cache(server):
    elsewhere = ModelSpec(spec="openai:m", base_url=f"{server.url}/other")
    for _ in range(2):
        one(), one("openai:n"), one(elsewhere), one(temperature=1), one(seed=1), one(max_tokens=5)
    assert len(server.bodies) == 6


def test_2000_prompts_survive_a_flaky_server_and_a_kill(server, tmp_path):
    prompts, out = tmp_path / "prompts.jsonl", tmp_path / "replies.jsonl"
    write_jsonl(prompts, ({"id": number, "messages": [user(str(number))]} for number in range(2000)))
    finishes = ["stop", "stop", "length", "content_filter"]
    served, answered, midway, killed = itertools.count(), Counter(), threading.Event(), threading.Event()

    def answer(body):
        if next(served) % 5 == 0:
            return failure(503)
        if len(answered) >= 900 and not killed.is_set():
            midway.set()
            killed.wait(60)
            return None
        answered[asked(body)] += 1
        return completion(f"Re: {asked(body)}", finishes[int(asked(body)) % 4])

    server.answer = answer
    command = [sys.executable, "-m", "tutorlab", "generate", prompts, "--model", "openai:m", "--out", out]
    with subprocess.Popen(command) as first:
        assert midway.wait(300)
        time.sleep(2)  # for the answers that are still on their way
        first.kill()
    killed.set()
    assert not out.exists()
    subprocess.run(command, check=True)
    statuses = ["ok", "ok", "truncated", "refused"]
    expected = [(number, f"Re: {number}", statuses[number % 4]) for number in range(2000)]
    assert [(row["id"], row["text"], row["status"]) for row in read_jsonl(out)] == expected
    assert set(answered.values()) == {1}


def test_choices_are_asked_for_as_a_schema(server):
    server.answer = lambda body: completion(json.dumps({"choices": ["No"]}))
    one(choices=("Yes", "No"))
    schema = server.bodies[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["choices"]["items"]["enum"] == ["Yes", "No"]
