"""Training examples: a context, and the good reply that the loss covers."""

import random
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from tutorlab.childeval.contexts import build_context
from tutorlab.childeval.filler import Filler
from tutorlab.models.chat_format import ChatFormat, UnfitPrompt
from tutorlab.profiles import Variant


@dataclass(frozen=True)
class Example:
    prompt: list[int]
    reply: list[int]
    """The last reply and its end-of-turn token."""
    persona: str


def make_examples(
    records: pd.DataFrame, variant: Variant, fillers: Mapping[str, Filler], chat: ChatFormat, seed: int
) -> tuple[list[Example], int]:
    """The examples, and how many records were skipped because they do not fit the model whole."""
    examples = []
    for record in records.itertuples():
        filler, is_tested = fillers[record.language], record.split == "test"
        turns = filler.take("test" if is_tested else "train", variant.turns)
        if not is_tested:  # each example gets its own, so that no fixed filler is learned
            turns = random.Random(f"{seed}/{record.record_id}").sample(filler.train, variant.turns)
        try:
            prompt = chat.encode(build_context(record, variant.form, turns, variant.with_persona))
        except UnfitPrompt:
            continue
        reply = [*chat.tokens(record.good_reply), chat.tokenizer.eos_token_id]
        if len(prompt) + len(reply) <= chat.context:
            examples.append(Example(prompt, reply, record.persona))
    return examples, len(records) - len(examples)
