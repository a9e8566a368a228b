import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from support import Server, save_tiny_model
from tutorlab.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # each of the two workers has one core
    os.environ["OMP_NUM_THREADS"] = "1"


def pytest_collection_modifyitems(items):
    """The smoke run takes as long as all the rest, so one worker starts on it at once."""
    items.sort(key=lambda item: "the_smoke_profile" not in item.name)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """A cache of its own for each test, and no key, endpoint or data folder of the machine's."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_API", "TUTORLAB_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TUTORLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def shared_cache(isolated, tmp_path_factory, monkeypatch):
    """For tests that embed the same sentences, and count no calls."""
    monkeypatch.setenv("TUTORLAB_CACHE", str(tmp_path_factory.getbasetemp() / "shared-cache"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture
def server(monkeypatch):
    with Server() as running:
        for provider in ("OPENAI", "ANTHROPIC", "GEMINI"):
            monkeypatch.setenv(f"{provider}_BASE_URL", running.url)
        yield running


@pytest.fixture
def tutorlab(monkeypatch, capsys):
    """Runs the command in this process, and returns its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tutorlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
