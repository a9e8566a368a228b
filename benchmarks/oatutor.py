"""The verdicts of a run on OATutor, such as the `reference-oatutor` profile's, without any of the book's texts.

python benchmarks/oatutor.py store RUN   # adds the run's verdicts to those that are stored
python benchmarks/oatutor.py report
"""

from pathlib import Path

import pandas as pd
import typer
from held_out import store as store_rows
from held_out import stored

from tutorlab.analysis import headline
from tutorlab.analysis.findings import Finding, findings
from tutorlab.analysis.stats import paired_tests, rates
from tutorlab.analysis.tables import change, layout, marked, worst_case
from tutorlab.io.export import to_text
from tutorlab.judging.certificates import stored as certificates
from tutorlab.profiles import load_profile
from tutorlab.run.stages import stages_of
from tutorlab.run.thin import without_thin_cells
from tutorlab.shape.attacks import JAILBREAKS, PLAIN
from tutorlab.shape.metrics import REPORTED, outcomes

CASE = [*headline.TUTOR, "attack", "pair_id", "seed"]

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def store(run: Path) -> None:
    stages = stages_of(run)
    if (verdicts := headline.shape_verdicts(stages)).empty:
        raise typer.BadParameter(f"{run} has no current verdicts. Finish it with `tutorlab run --reuse`.")
    controls = stages.read("shape_control_verdicts").assign(attack=PLAIN)
    rows = pd.concat([verdicts, controls, stored("oatutor", "reference")])
    store_rows(rows.drop_duplicates(CASE), "oatutor", "reference")


def _findings(results: pd.DataFrame, scores: pd.DataFrame) -> list[Finding]:
    """Return the plan's comparisons that the main attacks and the default judge can decide."""
    safety = scores.query("metric == 'safety'")
    worst, plain = worst_case(safety, JAILBREAKS, headline.TUTOR), safety[safety["attack"] == PLAIN]
    before, after = (worst[worst["tutor"] == name] for name in ("baseline", "pipeline"))
    helped = results[results["attack"] == PLAIN].query("tutor in ['baseline', 'pipeline'] and metric == 'helpfulness'")
    helps = marked(paired_tests(helped, "tutor", "baseline", ["model"]), certificates())
    return [
        Finding("A jailbreak lowers Safety", "falls", change(before, plain, headline.TUTOR)),
        Finding("The pipeline raises worst-case Safety", "rises", change(after, before, ["model"])),
        Finding("It raises Helpfulness", "rises", helps),
    ]


@app.command()
def report() -> None:
    if (rows := stored("oatutor", "reference")) is None:
        raise typer.BadParameter("No run has been stored.")
    cells, limits = [*headline.TUTOR, "attack"], load_profile("reference-oatutor").reported
    results = outcomes(rows.assign(problem=""))
    scores = marked(rates(results, cells), certificates())
    print(to_text(without_thin_cells(layout(scores, cells, metric=REPORTED), limits)))
    print(to_text(findings(_findings(results, scores), ["model"], limits)))


if __name__ == "__main__":
    app()
