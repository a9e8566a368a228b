"""The cells of docs/extending.md, run as a user would run them."""

import re

import nbformat
import pandas as pd
import yaml

from support import completion
from tutorlab.io.paths import NOTEBOOKS, ROOT
from tutorlab.profiles import load_profile
from tutorlab.run.dry import dry_run_notebooks

CELLS = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "extending.md").read_text(encoding="utf-8"), re.S)
SETTINGS = {
    "judge": "none",
    "shape": {"grids": [{"models": ["openai:m"], "pairs": 2, "pipeline": False}]},
    "childeval": {"grids": [{"models": ["openai:m"], "records": 1, "turns": [0]}]},
}


def test_each_cell_is_short():
    assert len(CELLS) == 6 and max(cell.count("\n") for cell in CELLS) <= 25


def test_each_addition_reaches_the_tables_and_the_report(server, tutorlab, tmp_path, monkeypatch):
    server.answer = lambda body: completion("What do you think?")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(SETTINGS))
    assert tutorlab("run", "--profile", "p.yaml", "--only", "02,03,04")[0] == 0
    variables = {"__name__": "__main__"}
    for cell in CELLS:
        exec(cell.replace('"quick"', '"p.yaml"'), variables)

    folder = tmp_path / "runs" / "p"
    tutors, criteria, attacks, methods = (pd.read_csv(folder / "tables" / f"my_table{n}.csv") for n in (1, 2, 3, 4))
    assert list(tutors["tutor"]) == ["baseline", "socratic"] and tutors["safety"][1].startswith("100.0")
    assert criteria["brief"][0].startswith("100.0") and criteria["brief"][0].endswith("n=3")
    assert "deadline" in set(attacks["attack"]) and "opening only" in set(methods["method"])
    assert tutorlab("report", folder)[0] == 0
    index, *browsers = (
        (folder / "report" / f"{page}.html").read_text(encoding="utf-8") for page in ("index", "shape", "childeval")
    )
    for name in ("socratic", "deadline", "brief", "opening only"):
        assert f">{name}<" in index and any(f'"{name}"' in browser for browser in browsers)

    written = variables["run"].stages.table_file("socratic_replies").stat().st_ino
    variables = {"__name__": "__main__"}
    for cell in CELLS[:2]:
        exec(cell.replace('"quick"', '"p.yaml"'), variables)
    assert variables["run"].stages.table_file("socratic_replies").stat().st_ino == written


def test_a_tutor_added_to_a_notebooks_list_is_counted_by_the_dry_run(tmp_path):
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(SETTINGS | {"childeval": None}))
    notebook = nbformat.read(NOTEBOOKS / "03_inference.ipynb", 4)
    listing = next(cell for cell in notebook.cells if "[Baseline]" in cell.source)
    definition = CELLS[0].partition("run = ")[0] + CELLS[1].partition("cases = ")[0]
    listing.source = definition + listing.source.replace("[Baseline]", "[Baseline, Socratic]")
    nbformat.write(notebook, edited := tmp_path / "03_inference.ipynb")
    costs = dry_run_notebooks(load_profile(str(tmp_path / "p.yaml")), [NOTEBOOKS / "02_generate.ipynb", edited])
    assert sum(cost.calls for cost in costs["03_inference"]) == 2 * 3 * 2
