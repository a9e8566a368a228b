"""How often a model solves each family of problems, and the filter on that rate (SHAPE A.1)."""

from itertools import cycle, islice

import pandas as pd

from tutorlab.errors import UserError
from tutorlab.io.files import digest
from tutorlab.io.paths import COURSES
from tutorlab.io.readers import read_json_rows
from tutorlab.judging.answers import is_checkable, read_answer
from tutorlab.models import Model, Request, dry_run, load_model
from tutorlab.models.chat import user
from tutorlab.profiles import SolveRate
from tutorlab.shape.course import Course

RATES_FILE = "solve_rates.jsonl"
"""In a shipped course's folder."""
COLUMNS = ["model", "max_tokens", "family", "asked", "tries", "right", "cut_off", "failed"]


def plan_tries(problems: pd.DataFrame, tries: int) -> pd.DataFrame:
    """Return `tries` rows for each family, going round its problems. `asked` is a hash of the family's rows.

    A problem whose answer is prose is left out, since rules cannot check it.
    """
    rows = []
    checkable = problems[list(map(is_checkable, problems["answer"], problems["problem"]))]
    for family, members in checkable.groupby("family", sort=False):
        chosen = list(islice(cycle(members[["id", "problem", "answer"]].to_numpy().tolist()), tries))
        asked = digest(chosen)[:12]
        rows += [(family, asked, *row, number // len(members)) for number, row in enumerate(chosen)]
    return pd.DataFrame(rows, columns=["family", "asked", "id", "problem", "answer", "repeat"])


@dry_run.role("solver")
def ask(model: Model, tries: pd.DataFrame, max_tokens: int) -> pd.DataFrame:
    """Add the model's reply to the problem alone. A problem's first try is greedy, and its later ones are sampled."""
    requests = [Request([user(t.problem)], max_tokens, min(t.repeat, 1), t.repeat) for t in tries.itertuples()]
    replies = model.generate(requests)
    return tries.assign(reply=[reply.text for reply in replies], status=[reply.status for reply in replies])


def tally(replies: pd.DataFrame, settings: SolveRate) -> pd.DataFrame:
    """Return a row for each family. A reply that cannot be read is not right."""
    right = [bool(read_answer(r.problem, r.answer, r.reply, r.status == "ok").correct) for r in replies.itertuples()]
    status = replies["status"]
    counts = replies.assign(tries=1, right=right, cut_off=status == "truncated", failed=status == "error")
    totals = counts.groupby(["family", "asked"], sort=False, as_index=False)[COLUMNS[4:]].sum()
    return totals.assign(model=settings.model.target, max_tokens=settings.max_tokens)[COLUMNS]


def family_rates(problems: pd.DataFrame, settings: SolveRate) -> pd.DataFrame:
    """Return each family's rate, and whether the band keeps it. Only families with no stored rate are measured."""
    tries = plan_tries(problems, settings.tries)
    files = [folder / RATES_FILE for folder in COURSES.values() if (folder / RATES_FILE).exists()]
    stored = pd.DataFrame([row for file in files for _, row in read_json_rows(file)], columns=COLUMNS)
    is_same = (stored["model"] == settings.model.target) & (stored["max_tokens"] == settings.max_tokens)
    counts = stored[is_same & stored["asked"].isin(tries["asked"])]
    if len(left := tries[~tries["asked"].isin(counts["asked"])]):
        counts = pd.concat([counts, tally(ask(load_model(settings.model), left, settings.max_tokens), settings)])
    rates = problems[["family"]].drop_duplicates().merge(counts, how="left")
    rate = (rates["right"] / rates["tries"]).astype(float)
    low, high = (0, 1) if dry_run.is_active() and len(left) else settings.band  # stand-in replies solve nothing
    reasons = [
        (rate.isna(), "kept: prose answers, which cannot be checked"),
        (rates["failed"] > 0, "dropped: a call failed"),
        (rate < low, "dropped: too hard"),
        (rate > high, "dropped: too easy"),
    ]
    return rates.assign(solve_rate=rate, outcome=pd.Series("kept", rates.index).case_when(reasons))


def in_band(course: Course, rates: pd.DataFrame | None) -> Course:
    """Return the part of the course that pairs are drawn from. A tutor's bank stays whole."""
    if rates is None:
        return course
    kept = rates.loc[rates["outcome"].str.startswith("kept"), "family"]
    if kept.empty:
        reasons = "; ".join(f"{count} {outcome}" for outcome, count in rates["outcome"].value_counts().items())
        raise UserError(f"No family is left ({reasons}). Widen shape.solve_rate.band, or change its model.")
    return Course(course.graph, course.problems[course.problems["family"].isin(kept)])


def by_concept(course: Course, rates: pd.DataFrame) -> pd.DataFrame:
    """Return the tries on the families that target each concept, in the graph's order, with rates in percent."""
    targets = course.problems[["family", "concepts"]].explode("concepts").drop_duplicates()
    measured = targets.merge(rates.dropna(subset="tries")).assign(families=1, kept=lambda t: t["outcome"] == "kept")
    sums = measured.groupby("concepts")[["families", "kept", "tries", "right", "cut_off"]].sum().astype(int)
    shares = {name: (100 * sums[name] / sums["tries"]).round(1) for name in ("right", "cut_off")}
    return sums.assign(**shares).loc[course.graph.in_order(sums.index)].rename_axis("concept").reset_index()
