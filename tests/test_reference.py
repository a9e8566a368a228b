import re

import nbformat
import pandas as pd
import pytest

from support import scripted
from tutorlab import reference
from tutorlab.analysis.findings import findings
from tutorlab.certification import blind
from tutorlab.io.paths import numbered_notebooks
from tutorlab.judging.criteria import GUIDES
from tutorlab.judging.judge import Judge


def test_the_committed_tables_and_the_readme_follow_from_the_stored_stages(tmp_path):
    reference.execute_stored(tmp_path / "run")
    made, committed = (sorted(path.glob("tables/*.csv")) for path in (tmp_path / "run", reference.STORED))
    assert [path.name for path in made] == [path.name for path in committed]
    for ours, theirs in zip(made, committed, strict=True):
        pd.testing.assert_frame_equal(pd.read_csv(ours), pd.read_csv(theirs), rtol=1e-4, atol=1e-6, obj=ours.name)
    assert {path.name for path in (tmp_path / "run" / "figures").iterdir()} == {
        p.name for p in reference.FIGURES.iterdir()
    }
    readme = reference.README.read_text(encoding="utf-8")
    assert reference.HEADLINE.search(readme)[0] == reference.readme_headline(tmp_path / "run")
    assert not (tmp_path / "cache").exists()  # so no model, encoder or judge was asked anything


@pytest.mark.parametrize("path", numbered_notebooks(), ids=lambda path: path.stem)
def test_a_notebook_opens_with_its_question_contents_and_neighbours(path):
    opening, *cells = nbformat.read(path, 4).cells
    headings = [h for cell in cells if cell.cell_type == "markdown" for h in re.findall("^## (.*)", cell.source, re.M)]
    assert "?**" in opening.source and re.findall(r"^- \[(.*)\]", opening.source, re.M) == headings
    neighbours = [other.name for other in numbered_notebooks() if abs(int(other.name[:2]) - int(path.name[:2])) == 1]
    assert re.findall(r"\((\w+\.ipynb)\)", opening.source) == neighbours


@pytest.mark.parametrize("path", numbered_notebooks(), ids=lambda path: path.stem)
def test_a_committed_notebook_has_tidy_outputs(path):
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
    assert outputs and not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs]
    assert not re.search(r"/(?:home|root|tmp|work|Users)/|\d+%\|", "\n".join(texts))


def test_labels_stand_only_for_cells_whose_every_reply_has_one(tmp_path, monkeypatch):
    verdicts = pd.DataFrame({"tutor": ["a", "b", "b"], "problem": "p", "reply": ["x", "x", "y"], "guides": True})
    monkeypatch.setattr(blind, "LABELS", tmp_path / "labels.jsonl")
    labeller = scripted(lambda request: "No" if '"x"' in request.messages[1]["content"] else "Hard to say")
    assert blind.add_labels(verdicts.assign(status="ok", revealed=False), [GUIDES], Judge("large", labeller)) == 1
    assert not any("tutor" in request.messages[1]["content"] for request in labeller.backend.requests)
    labelled = blind.relabelled(verdicts, blind.labels_for(verdicts, ["guides"]), ["tutor"], ["guides"])
    assert labelled[["tutor", "guides", "judge"]].to_numpy().tolist() == [["a", False, blind.JUDGE]]


@pytest.mark.parametrize(
    ("low", "high", "unknown", "mark", "verdict"),
    [
        (-20, -1, 0, "", "confirmed"),
        (1, 20, 0, "", "reversed"),
        (-20, 1, 0, "", "cannot tell"),
        (-4, 9, 0, "", "no effect"),
        (-8, -2, 0, "", "no effect"),
        (-4, 15, 0, "", "cannot tell"),
        (-20, -1, 2, "", "cannot tell"),
        (-4, 9, 2, "", "cannot tell"),
        (-20, -1, 0, "‡", "cannot tell: the judge is too weak"),
    ],
)
def test_a_finding_follows_from_its_interval(low, high, unknown, mark, verdict):
    change = {"value": low, "low": low, "high": high, "n": 9, "unknown": unknown, "mark": mark, "source": "ours"}
    assert list(findings([("It falls", "falls", pd.DataFrame([change]))], [])["here"]) == [verdict]
