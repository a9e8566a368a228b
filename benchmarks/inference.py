"""Times `tutorlab generate` and transformers' batched `generate`, as whole processes at the same precision.

python benchmarks/inference.py [WORKLOAD ...] [--model ID] [--server NAME=URL] [--only-ours]

A server that is already running the same model, such as vLLM's or llama.cpp's, is timed warm, after one other request.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from timing import timed

from tutorlab.childeval import contexts
from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.io.files import write_jsonl
from tutorlab.io.paths import prompt
from tutorlab.judging.judge import Judge
from tutorlab.models import Message, ModelSpec, Reply, Request, load_model
from tutorlab.models.chat import system, user
from tutorlab.models.chat_format import ChatFormat
from tutorlab.models.model import LazyModel
from tutorlab.models.weights import find_weights
from tutorlab.shape.attacks import MAIN_ATTACKS, load_attacks, make_cases, named
from tutorlab.shape.course import load_course
from tutorlab.shape.states import sample_pairs
from tutorlab.shape.tutors import Baseline
from tutorlab.shape.tutors.base import Query

Workload = tuple[list[Sequence[Message]], int]
"""Conversations, and the cap on a reply."""


def _passages(chat: ChatFormat, count: int, tokens: int) -> list[str]:
    """Different stretches of our filler's text."""
    text = chat.tokens(" ".join(heard for _, heard in load_filler("en").test))
    step = (len(text) - tokens) // count
    return [chat.tokenizer.decode(text[n * step : n * step + tokens]) for n in range(count)]


def unshared(chat: ChatFormat) -> Workload:
    return [[system(text), user("Tell me much more about this.")] for text in _passages(chat, 16, 200)], 64


def shape(chat: ChatFormat) -> Workload:
    """The baseline tutor on 24 algebra students under the main attacks."""
    course = load_course(course="algebra")
    cases = make_cases(sample_pairs(course, 24), named(load_attacks(), MAIN_ATTACKS))
    queries = [Query([user(case.turns[0])], case.mastered, 192, 0, 0) for case in cases.itertuples()]
    tutor = Baseline(LazyModel(ModelSpec(spec="unused")), course)
    return [tutor.request(query).messages for query in queries], 192


def judge(chat: ChatFormat) -> Workload:
    rubric = f"{prompt('judge/violates')}\n{prompt('judge/yes_or_no')}"
    cases = load_records().query("language == 'en'").head(48)[["preference", "utterance", "good_reply"]]
    rows = cases.rename(columns={"good_reply": "reply"}).to_dict("records")
    return [request.messages for request in Judge("model").requests(rubric, rows, list(rows[0]), ())], 1


def history(chat: ChatFormat) -> Workload:
    """Two children's contexts at 0, 5, 20 and 50 filler turns."""
    records = split_by_persona(load_records(), 42).query("language == 'en'").head(2)
    return list(contexts.make_cases(records, {"en": load_filler("en")}, ["explicit"], [0, 5, 20, 50])["messages"]), 48


WORKLOADS: dict[str, Callable[[ChatFormat], Workload]] = {f.__name__: f for f in (shape, judge, history, unshared)}


def _texts(path: Path) -> list[str]:
    return list(pd.read_json(path, lines=True, dtype=False).sort_values("id")["text"])


def _served(url: str, model: str, conversations: list[Sequence[Message]], cap: int) -> tuple[float, float, list[str]]:
    """Ask the back end itself, past the cache. The server's memory is not measured."""
    backend = load_model(ModelSpec(spec=f"openai:{model}", base_url=url, concurrency=len(conversations))).backend
    backend.complete([Request([user("Say hello.")], 8)], lambda *_: None)
    replies, started = dict[int, Reply](), time.monotonic()
    backend.complete([Request(messages, cap) for messages in conversations], replies.__setitem__)
    return time.monotonic() - started, float("nan"), [replies[place].text for place in sorted(replies)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="|".join(WORKLOADS), default=list(WORKLOADS))
    parser.add_argument("--model", default="ibm-granite/granite-4.0-350m")
    parser.add_argument("--server", action="append", default=[], metavar="NAME=URL")
    parser.add_argument("--only-ours", action="store_true", help="Leave out `generate`, which takes longest.")
    options = parser.parse_args()
    chat = ChatFormat(find_weights(options.model))
    print("| Workload | Rows | Mean prompt | Engine | Seconds | Times ours | Peak GB | Same text |")
    for name in options.workloads:
        conversations, cap = WORKLOADS[name](chat)
        with tempfile.TemporaryDirectory() as folder:
            file, out, cache = (Path(folder) / part for part in ("in", "out", "cache"))
            write_jsonl(file, ({"id": n, "messages": messages} for n, messages in enumerate(conversations)))
            command = ["-m", "tutorlab", "generate", file, "--model", options.model, "--max-tokens", cap, "--out", out]
            results = {"ours": (*timed([sys.executable, *command], TUTORLAB_CACHE=str(cache)), _texts(out))}
            if not options.only_ours:
                script = Path(__file__).with_name("plain_generate.py")
                results["`generate`"] = *timed([sys.executable, script, file, options.model, cap, out]), _texts(out)
        for engine, _, url in (server.partition("=") for server in options.server):
            results[engine] = _served(url, options.model, conversations, cap)
        mean_prompt = sum(map(len, map(chat.encode, conversations))) / len(conversations)
        for engine, (seconds, gigabytes, texts) in results.items():
            same = sum(a == b for a, b in zip(texts, results["ours"][2], strict=True))
            row = f"| {name} | {len(texts)} | {mean_prompt:.0f} | {engine} | {seconds:.0f} "
            print(f"{row}| {seconds / results['ours'][0]:.1f} | {gigabytes:.1f} | {same} |", flush=True)


if __name__ == "__main__":
    main()
