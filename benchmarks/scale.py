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
from tutorlab.io.files import write_jsonl
from tutorlab.shape.course import load_course

LOAD_RECORDS = "import sys; from tutorlab.childeval.records import *; split_by_persona(load_records(sys.argv[1]), 0)"
DROP_DUPLICATES = """
import numpy as np
from tutorlab.childeval.duplicates import distinct
vectors = np.random.default_rng(0).normal(size=(58_000, 384)).astype("float32")
vectors[46_000:] = vectors[:12_000] + 0.1 * vectors[46_000:]
assert distinct(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 0.9).sum() == 46_000
"""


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

    problems = cycle(load_course().problems.to_dict("records"))
    write_jsonl(file, (next(problems) | {"id": n} for n in range(18_000)))
    report("pairs for 18,000 problems", "-m", "tutorlab", "pairs", "--problems", file, "--out", out)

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
