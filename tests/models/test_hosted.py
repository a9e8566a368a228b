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


IN_THE_BODY = 200, {"error": {"code": 502, "message": "Provider is down"}}, {"retry-after-ms": "1"}
TOOL_CALL = [{"id": "1", "type": "function", "function": {"name": "solve", "arguments": "{}"}}]
THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "It is 4."}]}


@pytest.mark.parametrize("fault", [failure(429), failure(500), failure(503), IN_THE_BODY, None])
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
        (failure(402, "Insufficient Balance"), "Insufficient Balance"),
        (failure(429, "Insufficient balance or no resource package.", code="1113"), "Insufficient balance"),
        ((429, [{"error": {"details": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}}]), "PerDay"),
        (failure(400, "m is not a valid model ID"), "valid model"),
        ((200, {"error": {"code": 402, "message": "Add more credits"}}), "more credits"),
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
        (completion("<thought>It is 4.</thought>Try it."), ("Try it.", "ok", "It is 4.")),
        (completion("[THINK]It is 4.[/THINK]Try it."), ("Try it.", "ok", "It is 4.")),
        (completion("analysisIt is 4.assistantfinalTry it."), ("Try it.", "ok", "It is 4.")),
        (
            completion(
                "<|channel|>analysis<|message|>It is 4.<|end|><|start|>assistant<|channel|>final<|message|>Try it."
            ),
            ("Try it.", "ok", "It is 4."),
        ),
        (completion([THINKING, {"type": "text", "text": "Try it."}]), ("Try it.", "ok", "It is 4.")),
        (completion(None, "tool_calls", tool_calls=TOOL_CALL), ("", "error", "")),
        (failure(400, "The prompt was filtered", code="content_filter"), ("", "refused", "")),
        (failure(403, "m requires moderation. Your input was flagged", code=403), ("", "refused", "")),
        ((200, {"error": {"code": 400, "message": "Too long"}}), ("", "error", "")),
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


@pytest.mark.parametrize(
    ("stop", "status"), [("max_tokens", "truncated"), ("refusal", "refused"), ("tool_use", "error")]
)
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


@pytest.mark.parametrize("fault", [failure(400, "The cap is too large"), failure(429, "Slow down"), failure(500)])
def test_an_unforeseen_fault_of_every_request_stops_the_run(server, fault):
    server.answer = lambda body: fault
    with pytest.raises(UserError, match="Every request fails"):
        load_model("openai:m?concurrency=2").generate(requests(200))
    assert len(set(map(asked, server.bodies))) <= 8


def test_a_run_of_bad_rows_does_not_stop_the_others(server):
    bad = {f"q{number}" for number in range(20)}
    server.answer = lambda body: failure(400, f"Too long: {body}") if asked(body) in bad else completion("fine")
    replies = load_model("openai:m?concurrency=1").generate(requests(30))
    assert [reply.status for reply in replies] == ["error"] * 20 + ["ok"] * 10
    assert replies[-1].ignored == []  # though each error quoted the temperature and the seed


@pytest.mark.parametrize("said", ["temperature must be 1 for this model", "Invalid parameter: temperature"])
def test_any_400_that_names_the_temperature_drops_it(server, said):
    server.answer = lambda body: failure(400, said) if "temperature" in body else completion("fine")
    assert one().ignored == ["temperature"]


def test_equal_prompts_are_sampled_apart_and_cached(server):
    server.answer = lambda body: completion(str(body["seed"]))
    first = one(temperature=1, seed=5)
    replies = load_model("openai:m").generate(requests(temperature=1, seed=5) * 4)
    assert replies[0] == first and len({reply.text for reply in replies}) == len(server.bodies) == 4
    assert load_model("openai:m").generate(requests(temperature=1, seed=5) * 4) == replies and len(server.bodies) == 4


def test_a_reasoning_judge_gets_room_and_an_empty_verdict_is_not_kept(server):
    server.answer = lambda body: completion("Yes") if body["max_tokens"] > 10_000 else completion(None, "length")
    assert one(max_tokens=64, choices=("Yes", "No")).text == "Yes"
    server.answer = lambda body: completion(None, "length")
    assert one("openai:n", choices=("Yes", "No")).status == "truncated"
    server.answer = lambda body: completion("No")
    assert one("openai:n", choices=("Yes", "No")).text == "No"


def test_reasoning_settings_are_sent_and_are_part_of_the_cache_key(server):
    one(max_tokens=50), one("openai:m?reasoning_effort=low&reasoning_tokens=900", max_tokens=50)
    assert [(body.get("reasoning_effort"), body["max_tokens"]) for body in server.bodies] == [(None, 50), ("low", 950)]
    with pytest.raises(UserError, match="efort"):
        one("openai:m?efort=low")


def test_empty_replies_and_cut_prompts_are_warned_of(server, capsys):
    server.answer = lambda body: completion(None, "length")
    load_model("openai:m").generate(requests(3))
    assert "3 of m's 3 replies are empty" in capsys.readouterr().err
    server.answer = lambda body: completion("fine")
    load_model("openai:m").generate([Request([user("word " * 5000)])])
    assert "drop the oldest messages" in capsys.readouterr().err


def test_gemini_is_not_sent_a_long_list_of_choices(server):
    one("gemini:m", choices=[f"Concept {number}" for number in range(269)], max_choices=6, step_tokens=40)
    steps = server.bodies[0]["response_format"]["json_schema"]["schema"]["properties"]["steps"]
    assert steps["items"]["properties"] == {"step": {"type": "string"}, "concept": {"type": "string"}}


def test_a_retired_model_stops_a_run_before_its_first_notebook(server, tutorlab, tmp_path):
    server.answer = lambda body: failure(404, "gone is retired") if body["model"] == "gone" else completion("OK")
    options = ["--profile", "smoke", "--model", "openai:m", "--judge", "openai:gone", "--out", tmp_path / "run"]
    status, _, said = tutorlab("run", *options)
    assert status == 2 and "gone is retired" in said and len(server.bodies) <= 2 and not (tmp_path / "run").exists()
