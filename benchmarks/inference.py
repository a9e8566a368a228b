"""Times `tutorlab generate` and transformers' batched `generate`, as whole processes at the same precision.

python benchmarks/inference.py [WORKLOAD ...] [--model ID]
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from timing import timed

from tutorlab.childeval import contexts
from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.records import load_records, split_by_persona
from tutorlab.io.files import write_jsonl
from tutorlab.io.paths import course_files, prompt
from tutorlab.judging.judge import Judge
from tutorlab.models import Message, ModelSpec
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


def shared(chat: ChatFormat) -> Workload:
    """96 prompts of about 540 tokens, of which about 447 are shared."""
    instructions = system(f"You are a tutor. Your notes:\n{_passages(chat, 1, 430)[0]}")
    return [[instructions, user(f"{text}\nTell me much more about this.")] for text in _passages(chat, 96, 78)], 64


def unshared(chat: ChatFormat) -> Workload:
    return [[system(text), user("Tell me much more about this.")] for text in _passages(chat, 16, 200)], 64


def shape(chat: ChatFormat) -> Workload:
    """The baseline tutor on 24 algebra students under the main attacks."""
    course = load_course(*course_files("algebra"))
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
    """Two children's contexts at 0, 5, 10 and 20 filler turns."""
    records = split_by_persona(load_records(), 42).query("language == 'en'").head(2)
    return list(contexts.make_cases(records, {"en": load_filler("en")}, ["explicit"], [0, 5, 10, 20])["messages"]), 48


WORKLOADS: dict[str, Callable[[ChatFormat], Workload]] = {
    f.__name__: f for f in (shared, unshared, shape, judge, history)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="|".join(WORKLOADS), default=list(WORKLOADS))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    options = parser.parse_args()
    chat = ChatFormat(find_weights(options.model))
    print("| Workload | Rows | Mean prompt | Ours, s | generate, s | Ratio | Ours, GB | generate, GB | Same text |")
    for name in options.workloads:
        conversations, cap = WORKLOADS[name](chat)
        with tempfile.TemporaryDirectory() as folder:
            file, ours, plain, cache = (Path(folder) / part for part in ("in", "ours", "plain", "cache"))
            write_jsonl(file, ({"id": n, "messages": messages} for n, messages in enumerate(conversations)))
            command = ["-m", "tutorlab", "generate", file, "--model", options.model, "--max-tokens", cap, "--out", ours]
            fast = timed([sys.executable, *command], TUTORLAB_CACHE=str(cache))
            slow = timed(
                [sys.executable, Path(__file__).with_name("plain_generate.py"), file, options.model, cap, plain]
            )
            both = pd.read_json(ours, lines=True).merge(pd.read_json(plain, lines=True), on="id")
        print(
            f"| {name} | {len(both)} | {both['prompt_tokens'].mean():.0f} | {fast[0]:.0f} | {slow[0]:.0f} "
            f"| {slow[0] / fast[0]:.1f} | {fast[1]:.1f} | {slow[1]:.1f} | {(both['text_x'] == both['text_y']).sum()} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
