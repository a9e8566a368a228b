"""The usual way to answer a file of conversations: transformers' `generate`, in padded batches of 16.

python benchmarks/plain_generate.py FILE MODEL MAX_TOKENS OUT
"""

import json
import sys
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

from tutorlab.models.hardware import DTYPES, best_device, choose_precision

BATCH = 16


def main(file: str, model: str, max_tokens: str, out: str) -> None:
    device = best_device()
    network = AutoModelForCausalLM.from_pretrained(model, dtype=DTYPES[choose_precision("auto", device)]).to(device)
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    rows = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    rows.sort(key=lambda row: len(str(row["messages"])))  # as a careful user would, to pad less
    with Path(out).open("w", encoding="utf-8") as replies:
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            inputs = tokenizer.apply_chat_template(
                [row["messages"] for row in batch], add_generation_prompt=True, padding=True, return_tensors="pt"
            ).to(device)
            tokens = network.generate(**inputs, max_new_tokens=int(max_tokens), do_sample=False)
            texts = tokenizer.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
            for row, text in zip(batch, texts, strict=True):
                print(json.dumps({"id": row["id"], "text": text.strip()}), file=replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
