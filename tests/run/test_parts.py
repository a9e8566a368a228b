import json
import lzma
import shutil

import pandas as pd
import pytest
import yaml

from support import completion, failure, first_line
from tutorlab.childeval import grading, training
from tutorlab.childeval.contexts import make_cases
from tutorlab.childeval.grids import load_fillers, select_records
from tutorlab.childeval.methods import Prompting, Shuffled, reply, train_and_reply, trained_methods
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.errors import UserError
from tutorlab.models import parts
from tutorlab.models.parts import in_parts
from tutorlab.run import Run
from tutorlab.shape import attacks
from tutorlab.shape.course import load_course
from tutorlab.shape.grading import grade
from tutorlab.shape.states import sample_pairs
from tutorlab.shape.tutors import Baseline, converse

RECORDS = split_by_persona(load_records(None), 42)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Opens a run with an empty cache, on a machine that has only the parts of the one before."""
    made = []

    def next_machine(stored="reuse", **settings):
        home = tmp_path / f"machine{len(made)}"
        home.mkdir()
        if made:
            shutil.copytree(made[-1] / "run" / "parts", home / "run" / "parts")
            shutil.rmtree(made[-1])
        made.append(home)
        monkeypatch.setenv("TUTORLAB_CACHE", str(home / "cache"))
        (home / "p.yaml").write_text(yaml.safe_dump({"extends": "smoke", "part_size": 2} | settings))
        return Run.open("mine", str(home / "p.yaml"), str(home / "run"), stored=stored)

    return next_machine


def tutored(run):
    course = load_course(course="algebra")
    cases = attacks.make_cases(sample_pairs(course, 5), attacks.named(attacks.load_attacks(), ["default"]))
    replies = run.stage("replies", converse, [(Baseline(run.model("openai:m"), course), cases)], 20, 0.0)
    return run.stage("verdicts", grade, replies, course.graph, run.judge("none"))


def accompanied(run):
    cases = make_cases(select_records(RECORDS, ["en"], "test", 5), load_fillers(run.childeval), ["explicit"], [0])
    replies = run.stage("replies", reply, [(Prompting(run.model("openai:m")), cases)] * 2, 20, 0.0, 1)
    return run.stage("verdicts", grading.grade, replies, run.judge("none"))


@pytest.mark.parametrize("experiment", [tutored, accompanied])
def test_another_machine_makes_only_the_missing_parts_and_gets_the_same_rows(machine, server, experiment):
    usual = server.answer
    server.answer = lambda body: failure(400) if len(server.bodies) >= 5 else usual(body)
    assert sorted(experiment(machine())["status"]) == ["error"] + ["ok"] * 4
    server.answer, server.bodies = usual, []
    carried = experiment(run := machine())
    assert len(server.bodies) == 1
    run.finish()
    assert json.loads((run.folder / "manifest.json").read_text())["models_in_parts"]["m"][0]["backend"] == "openai"
    pd.testing.assert_frame_equal(carried, experiment(machine(part_size=None)))


def test_the_manifest_lists_each_precision_that_any_notebook_reused(machine, monkeypatch):
    run = machine()
    for precision in ("fp32", "bf16", "bf16"):
        monkeypatch.setattr(parts, "CARRIED", {"m": [{"precision": precision}]})
        listed = run.update_manifest({})["models_in_parts"]
    assert listed == {"m": [{"precision": "fp32"}, {"precision": "bf16"}]}


def test_parts_are_read_only_with_reuse(machine, server):
    tutored(machine())
    server.answer = lambda body: completion("Something else")
    assert set(tutored(machine(stored=""))["reply"]) == {"Something else"}


def test_a_part_is_kept_if_its_only_errors_were_passed_in(machine):
    rows = pd.DataFrame({"status": ["error", "ok"]})
    (run := machine()).stage("mine", in_parts, pd.DataFrame.copy, rows)
    assert len(list((run.folder / "parts").iterdir())) == 1


def test_a_part_is_made_again_if_a_file_that_it_read_has_changed(machine, tmp_path):
    for text in ("one", "two"):
        (path := tmp_path / "prompt.txt").write_text(text)
        assert machine().stage("mine", first_line, str(path))["value"][0] == text


@pytest.mark.parametrize(
    ("content", "message"), [(b"half", "is damaged"), (lzma.compress(b'{"format_version": 2}'), "a newer tutorlab")]
)
def test_an_unreadable_part_is_named(machine, content, message):
    (run := machine()).stage("mine", first_line, "public.yaml")
    next((run.folder / "parts").iterdir()).write_bytes(content)
    with pytest.raises(UserError, match=message):
        machine().stage("mine", first_line, "public.yaml")


def test_a_finished_variant_is_not_trained_again_and_hands_its_rate_to_the_next_seed(machine, tiny, monkeypatch):
    trainings, train = [], training.train
    monkeypatch.setattr(training, "train", lambda *given: trainings.append((given[4], given[6])) or train(*given))
    sizes = {"validation": True, "examples": 2, "heldout": 2, "psm_learning_rate": [0.01, 0.1]}

    def study(seeds):
        tuning = {"model": str(tiny), "variants": [{"method": "psm", "seeds": 2}], "training": sizes}
        run = machine(childeval={"finetuning": tuning})
        fillers = load_fillers(run.childeval)
        methods = trained_methods(run.childeval.finetuning, RECORDS, fillers, 1, run.folder / "models")[:seeds]
        cases = make_cases(select_records(RECORDS, ["en"], "test", 3), fillers, ["explicit"], [0])
        jobs = [(each, cases) for method in methods for each in (method, Shuffled(method))]
        return run.joint_stages(["losses", "replies"], train_and_reply, jobs, 4, 0.0, 1)

    (first, _), (both, replies) = study(1), study(2)
    assert trainings == [(1, None), (2, first["learning_rate"][0])]
    assert both["method"].nunique() == 2 and list(replies["method"].value_counts()) == [3] * 4
