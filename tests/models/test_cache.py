import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import scripted
from tutorlab.errors import UserError
from tutorlab.io.paths import cache_dir
from tutorlab.models import Request
from tutorlab.models.chat import user

REQUESTS = [Request([user(str(number))]) for number in range(50)]


def echo(request):
    return request.messages[0]["content"]


def test_equal_requests_are_paid_for_once():
    model = scripted(echo)
    assert [reply.text for reply in model.generate(REQUESTS[:2] * 2)] == ["0", "1", "0", "1"]
    model.generate(REQUESTS[:3])
    assert len(model.backend.requests) == 3


def test_an_interrupted_batch_keeps_what_it_finished():
    def interrupt(request):
        if echo(request) == "20":
            raise KeyboardInterrupt
        return "early"

    model = scripted(interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.generate(REQUESTS)
    model.backend.answer = lambda request: "late"
    assert [reply.text for reply in model.generate(REQUESTS)] == ["early"] * 20 + ["late"] * 30


def test_two_runs_at_once_pay_once():
    model = scripted(echo)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(model.generate, [REQUESTS] * 2)
    assert first == second and len(model.backend.requests) == 50


def test_a_newer_or_broken_cache_is_named_and_left_alone():
    cache_dir().mkdir()
    path = cache_dir() / "cache.sqlite"
    sqlite3.connect(path).execute("PRAGMA user_version=99").connection.close()
    with pytest.raises(UserError, match="newer tutorlab"):
        scripted(echo).generate(REQUESTS)
    path.write_text("This is not a database. " * 50)
    with pytest.raises(UserError, match="Cannot open the cache"):
        scripted(echo).generate(REQUESTS)
    assert path.read_text().startswith("This is not")
