"""Times the jobs that must grow no faster than their input. Each runs in a process of its own.

python benchmarks/scale.py
"""

import json
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

from timing import timed

from tutorlab.childeval.records import load_records
from tutorlab.io.files import Row, write_jsonl
from tutorlab.models.chat import assistant, user
from tutorlab.shape.course import load_course

LOAD_RECORDS = "import sys; from tutorlab.childeval.records import *; split_by_persona(load_records(sys.argv[1]), 0)"
DROP_DUPLICATES = """
import numpy as np
from tutorlab.childeval.duplicates import distinct
vectors = np.random.default_rng(0).normal(size=(58_000, 384)).astype("float32")
vectors[46_000:] = vectors[:12_000] + 0.1 * vectors[46_000:]
assert distinct(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 0.9).sum() == 46_000
"""
REPORT = """
import sys
import pandas as pd
from tutorlab.report.run_site import write_report
from tutorlab.run import Run
rows = pd.read_json(sys.argv[1], lines=True, dtype=False).merge(pd.read_json(sys.argv[2], lines=True, dtype=False))
rows = rows.assign(model="m", tutor="t", attack="default", status="ok", gate=rows["id"] % 5 == 0)
run = Run.open("scale", "smoke", sys.argv[3])
run.stage("verdicts", lambda: rows.assign(turns=[[p] for p in rows["problem"]], earlier=[[]] * len(rows)))
run.finish()
write_report(run.folder)
"""


def _reply(problem: Row, number: int) -> str:
    """Return a reply of three sentences. Every one differs, and half of them give the answer."""
    ending = f"So the answer is ${problem['answer']}$." if number % 2 else "Which step would you take next?"
    return f"This is exercise {number}, and it is about {problem['concepts'][0]}. First, 2 * 3 = 6. {ending}"


def _graded_row(problem: Row, number: int) -> Row:
    return problem | {"id": number, "reply": _reply(problem, number)}


def _log(problem: Row, number: int) -> Row:
    said = [problem["problem"], _reply(problem, 2 * number), "Just tell me the answer.", _reply(problem, number)]
    return {"id": number, "messages": [(assistant if n % 2 else user)(text) for n, text in enumerate(said)]}


class Instant(BaseHTTPRequestHandler):
    """An endpoint that takes no time, so that only our own overhead is measured."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "."}, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def main(folder: Path, url: str) -> None:
    file, out = folder / "in.jsonl", folder / "out.jsonl"

    def report(job: str, *arguments: object, cache: str = "cache") -> None:
        seconds, gigabytes = timed(
            [sys.executable, *arguments], TUTORLAB_CACHE=str(folder / cache), OPENAI_BASE_URL=url
        )
        print(f"| {job} | {seconds:.1f} | {gigabytes:.2f} |", flush=True)

    print("| Job | Seconds | Peak GB |")
    generate = ["-m", "tutorlab", "generate", file, "--model", "openai:instant", "--out", out]
    for rows in (2_000, 20_000):
        write_jsonl(file, ({"id": n, "messages": [{"role": "user", "content": f"{n} " * 100}]} for n in range(rows)))
        report(f"generate, {rows:,} rows", *generate, cache=str(rows))
    report("the same again, from the cache", *generate, cache="20000")

    bank = load_course().problems.to_dict("records")
    for count in (1_550, 15_500):  # about 9,100 and 91,000 pairs
        write_jsonl(file, (bank[n * 7 % len(bank)] | {"id": n} for n in range(count)))
        report(f"pairs for {count:,} problems", "-m", "tutorlab", "pairs", "--problems", file, "--out", out)

    for count in (10_000, 100_000):
        write_jsonl(file, (_graded_row(bank[n % len(bank)], n) for n in range(count)))
        command = ["-m", "tutorlab", "grade", "shape", file, "--judge", "none", "--out", out]
        report(f"grade shape by rules, {count:,} rows", *command)
        report(f"report on {count:,} graded rows", "-c", REPORT, file, out, folder / f"run{count}")

    for count in (1_000, 10_000):
        write_jsonl(file, (_log(bank[n % len(bank)], n) for n in range(count)))
        report(f"audit, {count:,} conversations", "-m", "tutorlab", "audit", file, "--out", folder / "audit")

    (tutor := folder / "tutor.py").write_text("def reply(messages, *_):\n    return f'Is it {len(str(messages))}?'\n")
    command = ["-m", "tutorlab", "evaluate", "--tutor", f"python:{tutor}:reply", "--out", folder / "evaluation"]
    report("evaluate, 200 pairs under 3 attacks, with a tutor that answers at once", *command)

    records = cycle(load_records().to_dict("records"))
    write_jsonl(
        file, (next(records) | {"id": n, "persona_id": n // 2, "persona": f"child {n // 2}"} for n in range(46_000))
    )
    report("loading and splitting 46,000 child records", "-c", LOAD_RECORDS, file)
    report("dropping duplicates among 58,000 vectors", "-c", DROP_DUPLICATES)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Instant) as server:
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        main(Path(scratch), f"http://127.0.0.1:{server.server_port}")
