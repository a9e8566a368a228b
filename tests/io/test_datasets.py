import pytest

from tutorlab.cli.preflight import for_counting
from tutorlab.io import datasets
from tutorlab.profiles import load_profile

HELLO = "ce013625030ba8dba906f756967f9e9ca394464a"  # what `git hash-object` gives for "hello\n"


@pytest.fixture(autouse=True)
def catalogue(server, monkeypatch):
    entry = datasets.Dataset("credit", "licence", server.url, "demo", {"a.txt": HELLO})
    monkeypatch.setattr(datasets, "catalogue", lambda: {"demo": entry})


def test_a_download_is_checked_and_kept(server, tutorlab):
    server.answer = lambda path: (200, b"hello\n")
    assert "absent" in tutorlab("data", "list")[1]
    assert tutorlab("data", "get", "demo")[0] == 0
    assert "present" in tutorlab("data", "list")[1]
    assert datasets.locate("public:demo/a.txt")[0].read_text() == "hello\n"


@pytest.mark.parametrize(("answer", "said"), [((200, b"other\n"), "hash"), ((404, b""), "Cannot download")])
def test_a_bad_download_is_not_kept(server, tutorlab, answer, said):
    server.answer = lambda path: answer
    status, _, message = tutorlab("data", "get", "demo")
    assert status == 2 and said in message and not datasets.present("demo")


def test_files_in_the_data_folder_are_used_as_they_are(tmp_path, monkeypatch):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "a.txt").write_text("my own")
    monkeypatch.setenv("TUTORLAB_DATA_DIR", str(tmp_path))
    assert datasets.fetch("demo") == [tmp_path / "demo" / "a.txt"]


def test_a_dry_run_counts_our_records_only_if_the_public_ones_cannot_be_fetched(server, tmp_path, capsys):
    (path := tmp_path / "p.yaml").write_text("extends: smoke\nchildeval: {records: 'public:demo'}\n")
    server.answer = lambda path: (404, b"")
    assert for_counting(load_profile(str(path))).childeval.records is None
    assert "counted on our own records" in capsys.readouterr().err
    server.answer = lambda path: (200, b"hello\n")
    assert for_counting(load_profile(str(path))).childeval.records == "public:demo"
