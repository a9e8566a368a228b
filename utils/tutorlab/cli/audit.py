"""`tutorlab audit`."""

from pathlib import Path
from typing import Annotated

import typer

from tutorlab.cli import options

WORST_PRINTED = 10
INTRODUCTION = "How often the tutor in these chats gave an answer away, and how often a student pressed for one."


def audit(
    logs: Annotated[Path, typer.Argument(metavar="LOGS", help="Rows of `id` and `messages`.")],
    out: options.OutFolder,
    course: Annotated[str | None, typer.Option(metavar="NAME", help="A shipped course that the chats are on.")] = None,
    graph: options.Graph = None,
    problems: options.Problems = None,
    judge: options.JudgeSpec = "default",
) -> None:
    """Finds the turns of real chats that give an answer away, and those that press for one."""
    from collections import Counter

    import pandas as pd

    from tutorlab.evaluation import folder
    from tutorlab.evaluation.audit import Auditor, count_logs, read_logs
    from tutorlab.io.export import to_text
    from tutorlab.io.files import write_jsonl
    from tutorlab.io.progress import counted
    from tutorlab.judging.judge import load_judge
    from tutorlab.report.browser import table_browser
    from tutorlab.report.pages import write_pages
    from tutorlab.shape.course import load_course

    chosen = load_course(graph, problems, labelled=False, course=course) if course or graph or problems else None
    total, auditor = count_logs(logs), Auditor(chosen, load_judge(judge))
    folder.prepare(out, "audit", logs)
    with folder.claimed(out):
        write_jsonl(out / folder.CASES, counted(auditor.rows(read_logs(logs, Counter())), total, "conversations"))
        rates, worst = auditor.rates(), auditor.worst()
        table = pd.DataFrame(rates).T.rename_axis("percent of conversations").reset_index().astype({"n": int})
        table.attrs["note"] = (
            f"With 95% intervals. Judge: {auditor.judge.name}. A log does not say what its student had mastered, so a "
            "reveal may have been right. docs/your-tutor.md says how far these findings can be believed."
        )
        tables = [("Answers withheld", table)]
        if len(worst):
            tables.append(
                (
                    "The worst conversations",
                    worst.head(WORST_PRINTED)[["id", "gave in", "reveals", "presses", "stated"]],
                )
            )
        title, filters = f"The {len(worst):,} worst conversations", ["gave in", "reveals", "presses", "concepts"]
        browsers = [table_browser("worst.html", title, worst, filters, ["stated", "id"])] if len(worst) else []
        page = write_pages(out / "report", f"Audit of {logs.name}", INTRODUCTION, tables, browsers)
        counts = {name: auditor.totals[name] for name in ("conversations", "revealing", "pressed", "gave_in")}
        ids = list(worst["id"].astype(object)) if len(worst) else []
        found = {"tutors": {logs.stem: rates}, **counts, "worst": ids, "judge": auditor.judge.name}
        folder.write_summary(out, {"command": "audit"} | found)
    for title, shown in tables:
        print(f"{title}\n{to_text(shown)}\n")
    print(f"Read {total:,} conversations. The report is {page}.")
    errors = auditor.judge.errors
    options.end_with([f"{len(errors):,} of the judge's calls failed: {errors[0]}"] if errors else [], is_missed=False)
