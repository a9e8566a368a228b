"""`openai:` against a real server, `transformers serve`, on loopback."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import SMALL_MODEL
from tutorlab.errors import UserError
from tutorlab.models import ModelSpec, Request, load_model
from tutorlab.models.chat import system, user


@pytest.fixture
def url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while process.poll() is None and "Uvicorn running" not in (tmp_path / "log").read_text():
                time.sleep(0.5)
            assert process.poll() is None, (tmp_path / "log").read_text()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_a_real_server_gives_the_local_models_text_and_statuses(url):
    requests = [
        Request([system("Answer in one word."), user("What is the capital of France?")], max_tokens=24),
        Request([user("Tell me a long story.")], max_tokens=4),
    ]
    served = load_model(ModelSpec(spec=f"openai:{SMALL_MODEL}", base_url=url, concurrency=2)).generate(requests)
    local = load_model(ModelSpec(spec=SMALL_MODEL, precision="fp32", device="cpu")).generate(requests)
    assert [(r.text, r.status, r.prompt_tokens) for r in served] == [(r.text, r.status, r.prompt_tokens) for r in local]
    assert [reply.status for reply in served] == ["ok", "truncated"]
    with pytest.raises(UserError, match="openai:another"):
        load_model(ModelSpec(spec="openai:another", base_url=url)).generate(
            [Request([user(str(n))]) for n in range(20)]
        )
