import json
import re
from collections import Counter
from types import SimpleNamespace

import IPython
import nbformat
import pandas as pd
import pytest
import yaml

from support import completion, failure, read_jsonl
from tutorlab.errors import UserError
from tutorlab.paths import DATA, NOTEBOOKS
from tutorlab.profiles import FOLDER, load_profile
from tutorlab.runs import Run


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
    planned = {model: int(calls) for model, calls in re.findall(r"^(\w+) +\w+ +(\d+) ", printed, re.M)}
    assert status == 0 and not server.bodies
    assert (planned["tutor"], planned["friend"]) == (3 * 3 * 3, 2 * (2 * 2 + 1))

    server.answer = lambda body: failure(400) if body["model"] == "friend" else completion("No")
    status, _, message = tutorlab("run", "--profile", profile, "--out", tmp_path / "run")
    assert status == 1 and "10 rows ended in an error" in message
    assert all(calls <= planned[model] for model, calls in Counter(body["model"] for body in server.bodies).items())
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


def test_by_hand_the_cells_of_a_missing_part_are_skipped(tmp_path, monkeypatch, capsys):
    shell = SimpleNamespace(input_transformers_post=[])
    monkeypatch.setattr(IPython, "get_ipython", lambda: shell)
    cells = nbformat.read(NOTEBOOKS / "02_generate.ipynb", 4).cells
    lines = next(c.source for c in cells if 'require("synthesis")' in c.source).splitlines(keepends=True)

    def sent(profile):
        Run.open("02_generate", profile, str(tmp_path))
        (transform,) = shell.input_transformers_post
        return transform(lines)

    exec("".join(sent("quick")))
    assert capsys.readouterr().out == "Skipped: the profile has no synthesis part.\n"
    assert sent("smoke") == lines


def test_a_misspelt_setting_is_named(tmp_path):
    (tmp_path / "p.yaml").write_text("extends: quick\nshape: {max_token: 9}\n")
    with pytest.raises(UserError, match="shape.max_token"):
        load_profile(str(tmp_path / "p.yaml"))


@pytest.mark.parametrize("models", [["openai:a", "openai:b"], "['openai:a', 'openai:b']", "openai:a,openai:b"])
def test_a_list_may_arrive_as_a_string(tmp_path, models):
    assert [spec.name for spec in Run.open("01", "quick", str(tmp_path), models).shape.models] == ["a", "b"]


def test_a_stage_from_other_settings_is_not_used(tmp_path):
    def run(**changes):
        return Run.open("04", "quick", str(tmp_path), **changes)

    stages = ["shape_pairs", "shape_baseline_replies", "shape_baseline_verdicts"]
    for stage in stages:
        run().save(stage, pd.DataFrame({"id": [1]}))
    assert list(map(run(judge="none").has, stages)) == [True, True, False]
    assert list(map(run(models=["openai:m"]).has, stages)) == [True, False, False]
    with pytest.raises(UserError, match="from other settings. Run the notebook 04_judge"):
        run(judge="none").load(stages[-1])


def test_reuse_keeps_a_finished_stage_and_makes_a_failed_one_again(tmp_path):
    def stage(stored, status):
        run = Run.open("03", "quick", str(tmp_path), stored=stored)
        return run.stage("shape_baseline_replies", lambda: pd.DataFrame({"status": [status]}))["status"][0]

    with pytest.raises(UserError, match="missing"):
        stage("only", "ok")
    made = [stage("", "error"), stage("reuse", "ok"), stage("reuse", "truncated"), stage("", "refused")]
    assert made == ["error", "ok", "ok", "refused"]
