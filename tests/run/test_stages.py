import json
import shutil

import pandas as pd
import pytest
import yaml

from support import completion, first_line, read_jsonl, scripted
from tutorlab.errors import UserError
from tutorlab.io.paths import DATA
from tutorlab.models import Reply, Request
from tutorlab.models.chat import user
from tutorlab.run import Run


@pytest.fixture
def reusing(tmp_path):
    return lambda notebook="mine": Run.open(notebook, "quick", str(tmp_path / "run"), stored="reuse")


def listed(*values):
    return pd.DataFrame({"value": values})


def times_written(run, name):
    return run.stages.table_file(name).stat().st_ino


def test_a_stage_of_any_name_is_kept_until_an_argument_or_a_file_that_it_read_changes(reusing, tmp_path):
    (path := tmp_path / "prompt.txt").write_text("one")
    assert reusing().stage("my_stage", first_line, str(path))["value"][0] == "one"
    written = times_written(reusing(), "my_stage")
    assert reusing().stage("my_stage", first_line, str(path))["value"][0] == "one"
    assert times_written(reusing(), "my_stage") == written
    path.write_text("two")
    assert reusing().stage("my_stage", first_line, str(path))["value"][0] == "two"
    assert [reusing().stage("my_stage", listed, value)["value"][0] for value in (1, 2)] == [1, 2]
    with pytest.raises(UserError, match="cannot be named"):
        reusing().stage("../outside", listed, 1)


def ask(model):
    return listed(model.generate([Request([user("Hi")])])[0].text)


def test_a_stage_with_a_failed_call_is_made_again(reusing):
    replies = iter([Reply(status="error", error="down"), Reply("Hello")])
    model, errors = scripted(lambda request: next(replies)), []
    for text in ("", "Hello", "Hello"):
        assert (run := reusing()).stage("replies", ask, model)["value"][0] == text
        run.finish()
        errors.append(json.loads((run.folder / "manifest.json").read_text())["error_rows"])
    assert errors == [1, 0, 0]


def test_a_stage_stops_being_current_when_its_upstream_changes_or_its_cell_is_gone(reusing):
    reusing("first").stage("upstream", listed, 1)
    (second := reusing("second")).stage("downstream", listed, *second.load("upstream")["value"])
    assert second.stages.is_current("downstream")
    reusing("first").stage("upstream", listed, 2)
    assert not second.stages.is_current("downstream") and second.stages.is_current("upstream")
    reusing("first").finish()
    assert not second.stages.is_current("upstream")


def test_reuse_notices_an_edited_problem_and_a_later_notebook_refuses_stale_replies(server, tutorlab, tmp_path):
    server.answer = lambda body: completion("No")
    course = shutil.copytree(DATA / "examples" / "mechanics", tmp_path / "course")
    (problems := course / "problems.csv").write_text("problem,answer,concepts\nHow fast is 6 m in 2 s?,3,Speed\n")
    shape = {"graph": "graph.csv", "problems": "problems.csv", "grids": [{"models": ["openai:m"], "pairs": 2}]}
    (profile := course / "p.yaml").write_text(yaml.safe_dump({"judge": "none", "shape": shape}))
    out = tmp_path / "run"

    def run():
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        server.bodies.clear()
        assert tutorlab("run", "--profile", profile, "--out", out, "--only", "02,03", "--reuse")[0] == 0
        return len(server.bodies)

    def load(**changes):
        return Run.open("04_judge", str(profile), str(out), **changes).load("shape_baseline_replies")

    assert run() == 6
    assert len(load(judge="openai:other")) == 6 and len(server.bodies) == 6  # replies do not depend on the judge
    with pytest.raises(UserError, match="from other settings. Run the notebook 03_inference"):
        load(models=["openai:other"])
    problems.write_text(problems.read_text().replace("6 m in 2", "9 m in 3"))
    with pytest.raises(UserError, match="from other settings"):
        load()
    assert run() == 6
    assert {row["problem"] for row in read_jsonl(out / "records" / "shape_baseline_replies.jsonl")} == {
        "How fast is 9 m in 3 s?"
    }
