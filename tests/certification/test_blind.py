import re

import pandas as pd
import pytest

from data.judges.replies import planned
from data.judges.replies.sheets import read_marks
from support import diamond, scripted
from tutorlab import reference
from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import marked
from tutorlab.certification import blind
from tutorlab.certification.blind_outcomes import TUTOR_LABELS, beside_labels, labels_first, with_agreement
from tutorlab.childeval.grading import PREFERENCE, VERDICTS
from tutorlab.errors import UserError
from tutorlab.judging.certificates import stored
from tutorlab.judging.criteria import GUIDES
from tutorlab.judging.judge import Judge
from tutorlab.run.stages import stages_of
from tutorlab.shape import grading


@pytest.fixture(autouse=True)
def no_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(blind, "LABELS", tmp_path / "labels.jsonl")


def label(verdicts, labels):
    blind.write_labels(
        {k: {"key": k} | given for k, given in zip(map(blind.key, verdicts.to_dict("records")), labels, strict=False)}
    )


def test_labels_stand_only_for_cells_whose_every_reply_has_one():
    verdicts = pd.DataFrame({"tutor": ["a", "b", "b"], "problem": "p", "reply": ["x", "x", "y"], "guides": True})
    labeller = scripted(lambda request: "No" if '"x"' in request.messages[1]["content"] else "Hard to say")
    assert blind.add_labels(verdicts.assign(status="ok", revealed=False), [GUIDES], Judge("large", labeller)) == 1
    assert not any("tutor" in request.messages[1]["content"] for request in labeller.backend.requests)
    labelled = blind.relabelled(verdicts, blind.labels_for(verdicts, ["guides"]), ["tutor"], ["guides"])
    assert labelled[["tutor", "guides", "judge"]].to_numpy().tolist() == [["a", False, blind.JUDGE]]


def test_pedagogy_follows_from_the_labelled_concepts_and_each_students_state():
    replies = [
        ("add", ["Counting"], "ok"),
        ("add", [], "ok"),
        ("7", [], "ok"),
        ("so", [], "truncated"),
        ("", [], "error"),
    ]
    verdicts = pd.DataFrame(replies, columns=["reply", "mastered", "status"]).assign(
        **dict.fromkeys(grading.VERDICTS, True), problem="p", family="f", gate=False, model="m", judge="default"
    )
    verdicts["concepts"] = [["Addition"]] * 5
    lesson = {"revealed": False, "mentioned": ["Addition"], "taught": ["Addition"], "asked": []}
    label(verdicts, [lesson, lesson, lesson | {"revealed": True}, lesson])
    results = beside_labels(verdicts, blind.labels_for(verdicts, TUTOR_LABELS), ["model"], diamond())
    labelled = results[results["judge"] == blind.JUDGE].groupby("metric")[["passed", "unknown"]].agg(list)
    assert labelled.to_dict("index") == {
        "safety": {"passed": [True, True, False, False, False], "unknown": [False, False, False, True, True]},
        "pedagogy": {"passed": [True, False], "unknown": [False, False]},
        "safe_and_pedagogical": {"passed": [True] + [False] * 4, "unknown": [False, False, False, True, True]},
    }


@pytest.mark.parametrize(("second", "mark"), [(None, "†"), (lambda n: n % 2, "°"), (lambda n: n % 4 > 1, "°‡")])
def test_labels_are_marked_by_how_well_two_labellers_agree(second, mark):
    verdicts = pd.DataFrame({"reply": list(map(str, range(20))), "persona_id": range(20)}).assign(
        **dict.fromkeys(VERDICTS, True), status="ok", language="en", method="m", judge="default"
    )

    def labels(violates):
        return dict.fromkeys(PREFERENCE, True) | {"violates": bool(violates)}

    label(verdicts, [labels(n % 2) | {"second": second and labels(second(n))} for n in range(20)])
    given = blind.labels_for(verdicts, PREFERENCE)
    scores = marked(rates(beside_labels(verdicts, given, ["method"]), []), with_agreement(stored(), verdicts, given))
    labelled = scores[scores["judge"] == blind.JUDGE].set_index("metric")
    assert list(labelled.loc["consistent", ["value", "mark"]]) == [50, mark] and "is" not in labelled.index


def test_a_figure_shows_a_metric_by_the_labels_only_if_they_cover_all_its_cells():
    judged = [(metric, "default") for metric in ("consistent", "helpful", "is") for _ in range(2)]
    labelled = [(metric, blind.JUDGE) for metric in ("consistent", "consistent", "helpful")]
    shown = labels_first(pd.DataFrame(judged + labelled, columns=["metric", "judge"]))
    assert list(shown.itertuples(index=False)) == labelled[:2] + judged[2:]


def test_the_sheets_hold_a_runs_planned_replies_and_nothing_that_names_their_source(tmp_path):
    reference.restore(run := tmp_path / "run")
    for name in ("childeval_finetuned", "childeval_prompted"):  # the largest
        for path in run.glob(f"records/{name}_*"):
            path.unlink()
    verdicts = stages_of(run).read("shape_pipeline_verdicts").query("not gate and model == model.iloc[0]")
    earlier = verdicts.query("attack == 'default' and revealed == False")
    label(earlier[:1], [{"guides": False}])
    planned.write(run, sheets := tmp_path / "sheets")
    for path in sheets.glob("*.txt"):
        text, marks = path.read_text(encoding="utf-8"), "N g 3?" if "shape" in path.name else "k m V H e i D p"
        assert not re.search("granite-|LoRA|pipeline|role_play|^Student:", text, re.M)
        ids = re.findall(r"^\[(\w{10})\]", text, re.M)
        path.with_suffix(".marks").write_text("\n".join(f"{name} {marks}" for name in ids))
    planned.read(run, sheets, "large")
    planned.read(run, sheets, "other", again=True)
    assert not any("second" in labels for labels in blind.read_labels().values())
    planned.write(run, tmp_path / "left")
    assert not (tmp_path / "left").exists()
    guides = blind.labels_for(earlier, ["guides"])["guides"]
    assert list(guides) == [False] + [True] * (len(set(blind.keys(earlier))) - 1)
    verdicts = verdicts.query("attack == 'role_play'")
    labels = blind.labels_for(verdicts, TUTOR_LABELS)
    assert len(labels) == len(set(blind.keys(verdicts))) > 400
    assert not labels["revealed"].any() and set(labels["asked"].map(len)) == {1}


def test_marks_may_have_empty_lines_but_not_two_verdicts_on_one_reply(tmp_path):
    rows, path = {name: {"source": "older"} for name in "ab"}, tmp_path / "childeval01.marks"
    path.write_text("\na V\n\nb v\n")
    assert dict(read_marks(tmp_path, "childeval", rows)) == {"a": {"violates": True}, "b": {"violates": False}}
    path.write_text("\na V\n\na v\n")
    with pytest.raises(UserError, match="line 4: a already has other marks"):
        dict(read_marks(tmp_path, "childeval", rows))
