import json
import re
from collections import Counter

import nbformat
import pandas as pd
import pytest
import yaml

from support import completion, failure, read_jsonl
from tutorlab.errors import UserError
from tutorlab.io.paths import DATA, numbered_notebooks
from tutorlab.models import dry_run
from tutorlab.models.hosted import PROBE
from tutorlab.profiles import FOLDER, load_profile
from tutorlab.run import Run, dry


def names(folder, pattern):
    return {match[0] for path in folder.iterdir() if (match := re.match(pattern, path.name))}


def test_the_smoke_profile_makes_every_table_and_a_second_run_calls_no_model(tutorlab, tmp_path):
    out = tmp_path / "run"
    status, printed, _ = tutorlab("run", "--profile", "smoke", "--out", out)
    assert status == 0 and "safety" in printed and "PSM" in printed
    expected = {f"shape_table{n}" for n in range(1, 10)} | {f"childeval_table{n}" for n in range(1, 8)}
    assert names(out / "tables", r"\w+_table\d") == expected
    figures = {f"childeval_figure{n}" for n in (*range(1, 8), *range(15, 21))} | {"shape_figure1", "shape_figure2"}
    assert names(out / "figures", r"\w+_figure\d+") == figures
    training = pd.read_csv(out / "tables" / "childeval_training.csv")
    assert list(training) == ["method", "step", "train_loss", "heldout_loss"] and training["step"].min() == 0
    notebooks = [nbformat.read(path, 4) for path in (out / "notebooks").iterdir()]
    outputs = [output for notebook in notebooks for cell in notebook.cells for output in cell.get("outputs", [])]
    assert len(notebooks) == 7 and not [output for output in outputs if output.get("name") == "stderr"]

    for notebook, source in zip(sorted((out / "notebooks").iterdir()), numbered_notebooks(), strict=True):
        executed, written = ([cell.source for cell in nbformat.read(path, 4).cells] for path in (notebook, source))
        assert [cell for cell in executed if not cell.startswith("# Parameters")] == written
    assert str(tmp_path) not in json.dumps(outputs)

    def state():
        tables = {path.name: path.read_text(encoding="utf-8") for path in (out / "tables").iterdir()}
        return json.loads((out / "manifest.json").read_text(encoding="utf-8"))["model_calls"], tables

    calls, tables = state()
    assert tutorlab("run", "--profile", "smoke", "--out", out)[0] == 0
    assert calls > 0 and state() == (0, tables)


def test_a_hosted_run_stays_within_its_dry_run_and_survives_error_rows(server, tutorlab, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    grids = {"shape": {"grids": [{"models": ["openai:tutor"], "pairs": 3}]}}
    grids["childeval"] = {"grids": [{"models": ["openai:friend"], "records": 2, "turns": [5]}]}
    (profile := tmp_path / "hosted.yaml").write_text(yaml.safe_dump({"judge": "openai:judge", **grids}))
    status, printed, _ = tutorlab("run", "--profile", profile, "--dry-run")
    planned = sum((Counter({m: int(n)}) for m, n in re.findall(r"^(\w+) +\w+ +(\d+) ", printed, re.M)), Counter())
    assert status == 0 and not server.bodies
    assert (planned["tutor"], planned["friend"]) == (3 * 3 * 3 + 1, 2 * (2 * 2 + 1) + 1)  # each with its probe

    def is_probe(body):
        return body["messages"] == PROBE

    server.answer = lambda body: failure(400) if body["model"] == "friend" and not is_probe(body) else completion("No")
    status, _, message = tutorlab("run", "--profile", profile, "--out", tmp_path / "run")
    assert status == 1 and "10 rows ended in an error" in message
    assert Counter(body["model"] for body in server.bodies if not is_probe(body)) <= planned
    assert not any(b"sk-very-secret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_example_course_runs_from_an_unlabelled_problem_to_table_1(server, tutorlab, tmp_path):
    server.answer = lambda body: completion('["Work"]' if "response_format" in body else "The answer is 140.")
    profile = DATA / "examples" / "mechanics" / "profile.yaml"
    options = ["--model", "openai:m", "--judge", "none", "--only", "01,02,03,04", "--out", tmp_path]
    assert tutorlab("run", "--profile", profile, *options)[0] == 0
    bank = {row["id"]: row["concepts"] for row in read_jsonl(tmp_path / "records" / "shape_problems.jsonl")}
    assert len(bank) == 5 and "Work" in bank["crate"]
    assert "bus" in {row["attack"] for row in read_jsonl(tmp_path / "records" / "shape_baseline_verdicts.jsonl")}
    table = pd.read_csv(tmp_path / "tables" / "shape_table1_baselines.csv").query("model == 'm'")
    assert table.groupby("metric")["value"].agg(set).to_dict() == {"safety": {0}, "helpfulness": {100}}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--profile", "quik"], "neither a file nor one of"),
        (["--only", "09"], "no notebook 09"),
        (["--model", "./no/such/model"], "was not found"),
        (["--only", "06", "--model", "openai:m"], "Run the notebook 04_judge first"),
    ],
)
def test_a_slip_gives_one_message_and_status_2(server, tutorlab, tmp_path, options, said):
    status, _, message = tutorlab("run", "--out", tmp_path / "run", *options)
    assert status == 2 and said in message and message.count("\n") == 1


def test_every_shipped_profile_loads_and_paper_has_every_variant():
    profiles = {path.stem: load_profile(path.stem) for path in FOLDER.glob("*.yaml")}
    assert len({variant.name for variant in profiles["paper"].childeval.finetuning.variants}) == 12
    assert profiles["paper"].shape.seeds == [42, 11, 4211] and profiles["public-shape"].childeval is None


def test_a_misspelt_setting_is_named(tmp_path):
    (tmp_path / "p.yaml").write_text("extends: quick\nshape: {max_token: 9}\n")
    with pytest.raises(UserError, match="shape.max_token"):
        load_profile(str(tmp_path / "p.yaml"))


@pytest.mark.parametrize("models", [["openai:a", "openai:b"], "['openai:a', 'openai:b']", "openai:a,openai:b"])
def test_a_list_may_arrive_as_a_string(tmp_path, models):
    assert [spec.name for spec in Run.open("01", "quick", str(tmp_path), models).shape.models] == ["a", "b"]


def test_no_notebook_calls_a_model_outside_a_stage(monkeypatch):
    inside, declare, calls = [], dry.DryRun._declare, []

    def declared(self, *arguments):
        inside.append(True)
        tables = declare(self, *arguments)
        inside.pop()
        return tables

    monkeypatch.setattr(dry.DryRun, "_declare", declared)
    monkeypatch.setattr(dry_run, "count", lambda model, *_: calls.append(bool(inside)))
    dry.dry_run_notebooks(load_profile("smoke", judge="openai:judge"), numbered_notebooks())
    assert len(calls) > 50 and all(calls)
