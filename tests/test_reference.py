import json
import lzma
import re

import nbformat
import pandas as pd
import pytest

from benchmarks.held_out import WITHOUT_TEXT
from tutorlab import reference
from tutorlab.analysis.findings import main_comparisons
from tutorlab.io.paths import DATA, numbered_notebooks
from tutorlab.profiles import load_profile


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


def test_the_stored_run_names_no_folder_of_the_machine_that_made_it():
    settings = reference._settings(load_profile("reference"))
    assert settings["childeval"]["records"] == ["../children/records", "../children/more-records"]
    for path in (reference.PROFILE, reference.STORED / "manifest.json", *reference.STORED.glob("records/*.json")):
        assert not re.search(r"""[\s"'\[]/\w""", path.read_text(encoding="utf-8")), path.name


def test_no_committed_table_is_empty():
    assert [path.name for path in (DATA / "reference/tables").glob("*.csv") if pd.read_csv(path).empty] == []


@pytest.mark.parametrize("path", sorted(DATA.glob("held-out/oatutor-*.jsonl.xz")), ids=lambda path: path.name)
def test_the_stored_rows_on_oatutor_hold_none_of_its_text(path):
    assert set(pd.read_json(path, lines=True).dropna(axis=1, how="all")) <= set(WITHOUT_TEXT)


def test_a_stored_part_depends_on_no_profile_and_no_file_outside_the_data_folder():
    """Its settings are in its name. With such a file among its inputs, another machine would make it again."""
    for path in reference.STORED.glob("parts/*.xz"):
        files = json.loads(lzma.decompress(path.read_bytes()))["files"]
        assert not [name for name in files if name.startswith(("/", "profiles/"))], path.name


def test_each_finding_on_training_rests_on_the_planned_variant():
    chosen = main_comparisons(reference.STORED)["for"]
    trained = chosen[chosen.str.match("LoRA|PSM")]
    assert len(trained) == 6 and trained.str.startswith("LoRA-explicit-5").all()
