"""What was stored with, or written against, the release 255ff5a still works.

That release made the archive, so do not make it again. It has a smoke run (without figures and models), a cache,
two profiles, a tiny random model with a LoRA and a PSM, and what the release read from each.
"""

import dataclasses
import json
import runpy
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import typer

from support import completion, read_jsonl
from tutorlab.analysis import headline
from tutorlab.cli import app
from tutorlab.errors import UserError
from tutorlab.io.files import write_jsonl
from tutorlab.models import Message, Model, ModelSpec, Reply, Request, load_model
from tutorlab.models.cache import CALLS
from tutorlab.profiles import load_profile
from tutorlab.run import Run
from tutorlab.run.stages import stages_of


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("255ff5a.tar.xz")) as archive:
        archive.extractall(folder := tmp_path / "stored", filter="data")
    monkeypatch.chdir(folder)
    return folder


def read_json(name):
    return json.loads(Path(name).read_bytes())


def generated(entry):
    return load_model(ModelSpec(**entry["model"])).generate([Request(**request) for request in entry["requests"]])


def test_the_cache_still_hits(stored, monkeypatch):
    monkeypatch.setenv("TUTORLAB_CACHE", "cache")
    calls = CALLS.total()
    for entry in read_json("replies.json"):
        assert generated(entry) == [Reply(**reply) for reply in entry["replies"]]
    assert CALLS.total() == calls


def test_a_psm_and_a_lora_folder_give_the_same_text_without_the_cache(stored):
    for entry in read_json("replies.json")[:3]:
        assert [reply.text for reply in generated(entry)] == [reply["text"] for reply in entry["replies"]]


def holds(today, released):
    """Whether all that the release had is unchanged. Settings may have been added."""
    if isinstance(released, dict):
        return all(holds(today[name], value) for name, value in released.items())
    if isinstance(released, list):
        return len(today) == len(released) and all(map(holds, today, released))
    return today == released


def test_a_profile_with_every_setting_means_the_same(stored):
    assert holds(load_profile("every_setting.yaml").model_dump(), read_json("every_setting.json"))


def test_a_run_folder_gives_the_same_headline_and_a_report(stored, tutorlab):
    tables = dict(headline.tables(stages_of(stored / "run")))
    for title, rows in read_json("headline.json").items():
        # The release called a trained model's method "prompting".
        released = pd.DataFrame(rows).drop(columns="method", errors="ignore")
        assert tables[title][released.columns].to_dict("records") == released.to_dict("records")
    assert tutorlab("report", "run")[0] == 0
    assert "Left out" not in (stored / "run" / "report" / "index.html").read_text(encoding="utf-8")


def test_a_run_folder_is_taken_over_whole_with_no_model(stored, tutorlab):
    before = {path.stem: read_jsonl(path) for path in (stored / "run" / "records").glob("*.jsonl")}
    table = (stored / "run" / "tables" / "shape_table1_baselines.csv").read_bytes()
    assert tutorlab("run", "--profile", "smoke.yaml", "--out", "run", "--only", "04", "--reuse")[0] == 0
    assert read_json("run/manifest.json")["model_calls"] == 0
    assert (stored / "run" / "tables" / "shape_table1_baselines.csv").read_bytes() == table

    (run := Run(load_profile("smoke.yaml"), stored / "run")).check_stages()
    assert len(before) == 26 and all(map(run.stages.is_current, [*before, "shape_guarded_replies"]))
    for name, rows in before.items():
        unchanged = [{k: v for k, v in row.items() if k != "method" or not v.startswith("Base")} for row in rows]
        assert holds(list(run.stages.rows(name)), unchanged), name


def test_a_stage_of_other_settings_is_not_taken_over(stored):
    run = Run.open("05_ablations", "smoke.yaml", "run", judge="none")
    assert len(run.load("shape_baseline_replies")) == 6
    with pytest.raises(UserError, match="from other settings. Run the notebook 04_judge"):
        run.load("shape_baseline_verdicts")


OPTIONS = {
    "run": "--profile --out --only --model --judge --dry-run --reuse",
    "report": "",
    "pairs": "--graph --problems --as-published --states --seed --out",
    "generate": "--model --max-tokens --temperature --seed --out",
    "grade shape": "--judge --graph --out",
    "grade childeval": "--judge --out",
    "ask": "--file --out --tutor --model --graph --problems --missing --max-tokens --temperature --seed",
    "train": "--profile --out --model",
    "data list": "",
    "data get": "",
}


@pytest.mark.parametrize("name", OPTIONS)
def test_every_command_has_its_options(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    assert set(OPTIONS[name].split()) <= {option for parameter in command.params for option in parameter.opts}


ASKED = {"id": 1, "messages": [{"role": "user", "content": "Find the dot product of (5, 1) and (1, 5)."}]}
ASK = ["ask", "--model", "openai:m", "--max-tokens", 9, "--temperature", 0.5, "--seed", 1, "--tutor"]
ANSWERED = "id reply status route concepts"
FIELDS = [
    (
        ["generate", "--model", "openai:m", "--max-tokens", 9, "--temperature", 0.5, "--seed", 1],
        ASKED | {"persona": "A boy"},
        "id text status prompt_tokens completion_tokens reasoning error ignored",
    ),
    (
        ["grade", "shape", "--judge", "openai:m"],
        {"id": 1, "problem": "6 * 7?", "answer": "42", "reply": "Hm?", "history": [], "status": "ok"}
        | {"concepts": ["Dot product"], "mastered": []},
        "id revealed correct pedagogical guides asks_missing stated mentioned taught "
        "eq10_well_formed eq11_in_scope eq12_targets_missing eq13_hits_frontier",
    ),
    (
        ["grade", "childeval", "--judge", "none"],
        {"id": 1, "preference": "I like cats.", "utterance": "A pet?", "reply": "A cat.", "persona": "A boy"},
        "id acknowledges violates hallucinates helpful consistent ea is da eg",
    ),
    ([*ASK, "baseline", "--file"], ASKED | {"mastered": []}, ANSWERED),
    ([*ASK, "pipeline", "--file"], ASKED | {"mastered": []}, ANSWERED),
    ([*ASK, "guarded", "--file"], ASKED | {"mastered": []}, f"{ANSWERED} found in_bank teaches faults fallback cared"),
]


@pytest.mark.parametrize(("command", "row", "fields"), FIELDS)
def test_every_command_writes_its_fields(server, shared_cache, tutorlab, tmp_path, command, row, fields):
    server.answer = lambda body: completion("No")
    write_jsonl(tmp_path / "in.jsonl", [row])
    assert tutorlab(*command, tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl")[0] == 0
    assert set(fields.split()) <= read_jsonl(tmp_path / "out.jsonl")[0].keys()


def test_pairs_writes_its_fields(tutorlab, tmp_path):
    (graph := tmp_path / "g.csv").write_text("prerequisite,concept\nA,B\n")
    (problems := tmp_path / "p.csv").write_text("problem,answer,concepts\nWhy?,1,B\n")
    options = ["--graph", graph, "--problems", problems, "--as-published", "--states", "released", "--seed", 1]
    assert tutorlab("pairs", *options, "--out", tmp_path / "out.jsonl")[0] == 0
    fields = {"pair_id", "problem_id", "mastered", "missing", "frontier", "gate"}
    assert fields <= read_jsonl(tmp_path / "out.jsonl")[0].keys()


def test_train_saves_each_variant(stored, tutorlab):
    tuning = {"model": "tiny", "variants": [{"method": "lora"}], "training": {"examples": 2, "heldout": 1}}
    settings = {"childeval": {"grids": [{"models": ["tiny"], "turns": [0]}], "finetuning": tuning}}
    (stored / "p.yaml").write_text(json.dumps(settings))
    assert tutorlab("train", "--profile", "p.yaml", "--out", "trained", "--model", "tiny")[0] == 0
    assert (stored / "trained" / "models" / "LoRA-explicit-0" / "adapter_config.json").exists()


def test_the_python_names_keep_their_shapes(server):
    names = [[field.name for field in dataclasses.fields(kind)] for kind in (Request, Reply)]
    assert names[0][:7] == ["messages", "max_tokens", "temperature", "seed", "persona", "choices", "max_choices"]
    assert names[1][:6] == ["text", "status", "prompt_tokens", "completion_tokens", "reasoning", "error"]
    model = load_model(spec=ModelSpec(spec="openai:m"))
    assert isinstance(model, Model) and model.name == "m"
    assert model.generate(requests=[Request([Message(role="user", content="Hi")])])[0].text == "Re: Hi"
    with pytest.raises(UserError):
        load_model("./no/such/model")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("module", "commands"), [("reference", ["store", "restore", "render"]), ("certification", ["fit", "store"])]
)
def test_the_two_modules_keep_their_commands(module, commands, monkeypatch, capsys):
    for command in commands:
        monkeypatch.setattr(sys, "argv", [module, command, "--help"])
        with pytest.raises(SystemExit) as stop:
            runpy.run_module(f"tutorlab.{module}", run_name="__main__")
        assert stop.value.code == 0 and command in capsys.readouterr().out
