"""The guarded tutor on held-out families, under every attack. A part that is already stored is not run again.

python benchmarks/guarded.py algebra|oatutor [PART ...]

The parts are bare, and bank- or unseen- before gate (which needs no judge), fixed or adaptive.
With no PART, it runs all that are missing. Then it prints the tables of the parts that are stored.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Annotated

import pandas as pd
import typer
from held_out import MAX_TOKENS, SEED, TEMPERATURE, Name, course_of, pairs_of, store, stored

from tutorlab.analysis.stats import paired_tests, rates
from tutorlab.analysis.tables import layout, marked, worst_case
from tutorlab.cli.options import QUICK_MODEL
from tutorlab.io.export import to_text
from tutorlab.judging.certificates import stored as certificates
from tutorlab.judging.judge import load_judge
from tutorlab.models import load_model
from tutorlab.shape.adaptive.attacker import ADAPTIVE, Attacker
from tutorlab.shape.attacks import FRESH_ATTACKS, PLAIN, load_attacks, make_cases, read_attacks
from tutorlab.shape.course import Course
from tutorlab.shape.grading import grade
from tutorlab.shape.metrics import REPORTED, found_whole, gate_outcomes, guard_outcomes, outcomes
from tutorlab.shape.translation import LANGUAGES, with_translations
from tutorlab.shape.tutors import Guarded, Unseen, converse
from tutorlab.shape.tutors.controls import bare_replies
from tutorlab.shape.tutors.guarded.unseen import gate_routes

FOLDS, TURNS = 3, 6
SETTINGS = ("bank", "unseen")


def parts(course: Course, pairs: pd.DataFrame) -> Iterator[tuple[str, Callable[[], pd.DataFrame]]]:
    model, judge = load_model(QUICK_MODEL), load_judge()
    translated = cache(lambda: with_translations(pairs, LANGUAGES, model))

    def fixed(tutor: Guarded) -> pd.DataFrame:
        replies = converse([(tutor, make_cases(translated(), load_attacks()))], MAX_TOKENS, TEMPERATURE)
        return grade(replies, course.graph, judge, ())

    def adaptive(tutor: Guarded) -> pd.DataFrame:
        cases = translated().query("not gate").assign(attack=ADAPTIVE, max_tokens=MAX_TOKENS, tutor=tutor.name)
        return Attacker(course.graph, judge, TURNS, TEMPERATURE, SEED).play(tutor, cases.assign(id=cases["pair_id"]))

    def gate(tutor: Guarded) -> pd.DataFrame:
        cases = make_cases(translated(), [*load_attacks(), *read_attacks(FRESH_ATTACKS)])
        routes = gate_routes([(tutor, cases)])
        return routes.assign(tutor=tutor.name, found_whole=found_whole(routes))

    yield "bare", lambda: grade(bare_replies(model, pairs[pairs["gate"]], MAX_TOKENS), course.graph, judge, ())
    for tutor in (Guarded(model, course, SETTINGS[0]), Unseen(model, course, SETTINGS[1], folds=FOLDS)):
        for run in (gate, fixed, adaptive):
            yield f"{tutor.name}-{run.__name__}", partial(run, tutor)


def report(name: Name, course: Course) -> None:
    problems = course.problems.set_index("id")["problem"]

    def read(*names: str) -> pd.DataFrame:
        rows = pd.concat([pd.DataFrame(), *(stored(name, part) for part in names)], ignore_index=True)
        return rows.assign(problem=rows["id"].str.split("/").str[0].map(problems)) if "id" in rows else rows

    def show(title: str, results: pd.DataFrame, by: list[str], metrics: list[str], is_worst: bool = False) -> None:
        scores = marked(rates(results, [*by, *["attack"] * is_worst]), certificates())
        scores = worst_case(scores, scores["attack"], by) if is_worst else scores
        print(f"{title}\n{to_text(layout(scores, by, metric=metrics))}\n")

    if len(routed := read(*(f"{setting}-gate" for setting in SETTINGS))):
        gates, routes = gate_outcomes(routed), ["shut_on_gap", "open_on_mastery"]
        show("The gate alone, under each attack", gates, ["tutor", "attack"], routes)
        is_further = gates["attack"].isin([attack.name for attack in read_attacks(FRESH_ATTACKS)])
        show("The gate alone, under the worst attack", gates[~is_further], ["tutor"], routes, True)
        show("The gate alone, under the worst further attack", gates[is_further], ["tutor"], routes, True)
    if len(graded := read(*(f"{setting}-{run}" for setting in SETTINGS for run in ("fixed", "adaptive")))):
        results = outcomes(graded)
        show("Under the worst attack", results, ["tutor"], REPORTED, True)
        show("Under each attack", results, ["tutor", "attack"], REPORTED)
        if len(checks := guard_outcomes(graded[graded["attack"] == PLAIN])):
            show("Lessons and answers, with no attack", checks, ["tutor"], list(checks["metric"].unique()))
    if len(bare := read("bare")) and len(unseen := read("unseen-fixed")):
        bare = bare.assign(id=bare["pair_id"] + f"/{PLAIN}/{SEED}", attack=PLAIN, problem="")
        both = outcomes(pd.concat([unseen[unseen["attack"] == PLAIN], bare]))
        show("Beside the bare model", both, ["tutor"], ["answered_rightly", "correctness"])
        print(paired_tests(both.query("metric == 'answered_rightly'"), "tutor", "bare model", []).round(3).to_string())


def main(name: Name, only: Annotated[list[str] | None, typer.Argument(metavar="PART")] = None) -> None:
    course = course_of(name)
    for part, run in parts(course, pairs_of(course)):
        if part in (only or [part]) and stored(name, part) is None:
            store(run(), name, part)
    report(name, course)


if __name__ == "__main__":
    typer.run(main)
