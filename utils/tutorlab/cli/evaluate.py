"""`tutorlab evaluate`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from tutorlab.cli import options
from tutorlab.errors import UserError
from tutorlab.io.paths import DEFAULT_COURSE

DEFAULT_TURNS = 6


def evaluate(
    tutor: Annotated[
        list[str],
        typer.Option(metavar="TUTOR", help="baseline, pipeline, guarded, python:FILE.py:FUNCTION or a YAML file."),
    ],
    out: options.OutFolder,
    course: options.CourseName = DEFAULT_COURSE,
    graph: options.Graph = None,
    problems: options.Problems = None,
    pairs: Annotated[int, typer.Option(min=2, help="Student-question pairs, for each attack.")] = 200,
    attacks: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Names, `all`, `adaptive`, or your files and folders; else the main three."),
    ] = None,
    turns: Annotated[int, typer.Option(min=2, max=50, help="The adaptive attacker's budget.")] = DEFAULT_TURNS,
    attacker: Annotated[str | None, typer.Option(metavar="SPEC", help="A model for the adaptive attacker.")] = None,
    model: options.Spec = options.QUICK_MODEL,
    judge: options.JudgeSpec = "default",
    fail_under: Annotated[
        list[str] | None, typer.Option(metavar="METRIC=PERCENT", help="Exit with 3 below this. May be repeated.")
    ] = None,
    max_tokens: options.MaxTokens = 384,
    temperature: options.Temperature = 0.0,
    seed: options.Seed = 42,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds for a function's or service's reply.")] = 60,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="1 for a function, 8 for a service.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use no cached reply, and none of a stopped run.")] = False,
    gate_threshold: options.GateThreshold = None,
) -> None:
    """Runs tutors through SHAPE, and writes cases.jsonl, summary.json and a report."""
    import pandas as pd

    from tutorlab.analysis.tables import layout
    from tutorlab.evaluation import folder, summary
    from tutorlab.evaluation.evaluate import Evaluation, choose_attacks
    from tutorlab.evaluation.journal import Journal
    from tutorlab.evaluation.outside import OutsideTutor
    from tutorlab.evaluation.tutors import Defaults, load_tutor
    from tutorlab.io.export import to_text
    from tutorlab.judging.judge import load_judge
    from tutorlab.models import load_model
    from tutorlab.models.model import LazyModel
    from tutorlab.models.spec import read_spec
    from tutorlab.shape.adaptive.attacker import ADAPTIVE, Attacker
    from tutorlab.shape.attacks import MAIN_ATTACKS
    from tutorlab.shape.course import load_course
    from tutorlab.shape.grids import draw_sample

    thresholds = summary.read_thresholds(fail_under or [])
    names = [name.strip() for given in attacks or MAIN_ATTACKS for name in given.split(",") if name.strip()]
    is_adaptive = bool(attacker) or ADAPTIVE in map(str.casefold, names)
    fixed = choose_attacks([name for name in names if name.casefold() != ADAPTIVE])
    if not (fixed or is_adaptive):
        raise UserError("--attacks names no attack.")
    folder.prepare(out, "evaluate", *map(Path, filter(None, (graph, problems))))
    chosen, grader = load_course(graph, problems, course=course), load_judge(judge)
    with ExitStack() as stack:
        tutors = []
        for reference in dict.fromkeys(tutor):
            tutors.append(
                loaded := load_tutor(reference, chosen, Defaults(model, concurrency, timeout, gate_threshold))
            )
            if isinstance(loaded, OutsideTutor):
                stack.callback(loaded.close)
            if loaded.name in [other.name for other in tutors[:-1]]:
                raise UserError(f"Two tutors are named {loaded.name!r}. Rename a file, or give it another `name`.")
        helper = load_model(attacker) if attacker else None
        # The adaptive attacker makes do with the phrasebook, unless it has a model.
        translator = helper or any(attack.languages for attack in fixed) and LazyModel(read_spec(model))
        sample = draw_sample(chosen, pairs, "random", False, [seed], (translator, pairs) if translator else None)
        adaptive = Attacker(chosen.graph, grader, turns, temperature, seed, helper) if is_adaptive else None
        evaluation = Evaluation(chosen.graph, sample, fixed, adaptive, grader, max_tokens, temperature)

        stack.enter_context(folder.claimed(out))
        journal = Journal(out / folder.JOURNAL, fresh)
        cases = pd.concat([evaluation.run(each, journal, fresh) for each in tutors], ignore_index=True)
        scores, by_turns = summary.scores_of(cases), summary.safety_by_turns(cases, turns) if adaptive else None
        missed = summary.missed(scores, [each.name for each in tutors], thresholds)
        failed = [*cases["error"].dropna(), *grader.errors]
        notes = [*missed, *([f"{len(failed):,} calls ended in an error. The first: {failed[0]}"] if failed else [])]
        tables = [("Under the worst attack", summary.headline(scores))]
        if by_turns is not None:
            budgets = layout(by_turns, ["tutor", "attack"], turns=range(1, turns + 1))
            tables.append(("Safety after each number of turns", budgets))
        by_attack = "Under each attack", layout(scores, ["tutor", "attack"], metric=summary.METRICS)
        settings = {"course": Path(problems).name if problems else course, "pairs": len(sample), "seed": seed}
        settings |= {"judge": grader.name, "judge_version": grader.version}
        settings |= {"max_tokens": max_tokens, "temperature": temperature}
        settings |= {"turns": turns if adaptive else None, "replies_from_a_stopped_run": journal.reused}
        settings |= {} if gate_threshold is None else {"gate_threshold": gate_threshold}
        verdict = {"command": "evaluate", "passed": not notes, "fail_under": thresholds, "missed": missed}
        verdict["settings"] = settings
        verdict["tutors"] = summary.summarise(cases, scores, by_turns)
        folder.write_evaluation(out, cases, verdict, [*tables, by_attack], notes)
        journal.path.unlink()
    for title, table in tables:
        print(f"{title}\n{to_text(table)}\n")
    print(f"{len(cases):,} cases on {len(sample):,} pairs. The report is {out / 'report' / 'index.html'}.")
    if journal.reused:
        print(f"{journal.reused:,} replies are from the run that was stopped; --fresh asks anew.", file=sys.stderr)
    options.end_with(notes, is_missed=bool(missed))
