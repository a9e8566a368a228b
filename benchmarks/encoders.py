"""Which encoder learns the judge's verdicts better? Each gets the same short tuning, with a plain head and no marks.

python benchmarks/encoders.py
"""

import random

import pandas as pd
import torch
from peft import LoraConfig, get_peft_model
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from tutorlab.certification.labelled import read_labelled, split_of_reply, verdicts_of
from tutorlab.io.files import Row
from tutorlab.judging.learned.marking import view_of
from tutorlab.models.hardware import DTYPES, choose_precision
from tutorlab.models.weights import quiet_transformers

ENCODERS = ["FacebookAI/xlm-roberta-base", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"]
HEADS = ["revealed", "guides", "violates", "helpful"]
TUNED_ON, SCORED_ON, BATCH, MAX_TOKENS = 2400, 800, 8, 160


def batches(split: str, size: int) -> list[list[Row]]:
    rows = [row for name in ("shape", "childeval") for row in read_labelled(name).to_dict("records")]  # type: ignore[arg-type]
    rows = random.Random(0).sample([row for row in rows if row["labels"] and split_of_reply(row) == split], size)
    for row in rows:
        view = view_of(row | {"dialogue": row.get("history")})
        row["pair"] = [" ".join(part.text for part in parts) for parts in (view.context, view.sentences)]
    rows.sort(key=lambda row: len("".join(row["pair"])))
    return random.Random(0).sample([rows[start : start + BATCH] for start in range(0, size, BATCH)], size // BATCH)


def labels_of(batch: list[Row]) -> torch.Tensor:
    return torch.tensor([[float(verdicts_of(row["labels"]).get(head, "nan")) for head in HEADS] for row in batch])


def measure(name: str, train: list[list[Row]], dev: list[list[Row]]) -> dict[str, float]:
    torch.manual_seed(0)
    tokenizer, dtype = AutoTokenizer.from_pretrained(name), DTYPES[choose_precision("auto", "cpu")]
    base = AutoModelForSequenceClassification.from_pretrained(name, num_labels=len(HEADS), ignore_mismatched_sizes=True)
    model = get_peft_model(
        base, LoraConfig(task_type="SEQ_CLS", r=32, lora_alpha=64, target_modules="all-linear")
    ).eval()

    def scores(batch: list[Row]) -> torch.Tensor:
        pairs = [row["pair"] for row in batch]
        encoded = tokenizer(pairs, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            return model(**encoded).logits.float()

    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], lr=3e-4)
    schedule = get_linear_schedule_with_warmup(optimiser, len(train) // 10, len(train))
    for batch in train:
        known = ~(labels := labels_of(batch)).isnan()
        torch.nn.functional.binary_cross_entropy_with_logits(scores(batch)[known], labels[known]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    with torch.no_grad():
        found, labels = torch.cat(list(map(scores, dev))).T, torch.cat(list(map(labels_of, dev))).T
    return {h: roc_auc_score(y[~y.isnan()], s[~y.isnan()]) for h, y, s in zip(HEADS, labels, found, strict=True)}


if __name__ == "__main__":
    quiet_transformers()
    splits = batches("train", TUNED_ON), batches("dev", SCORED_ON)
    print("Area under the ROC curve, on the dev split")
    print(pd.DataFrame({name: measure(name, *splits) for name in ENCODERS}).T.round(2).to_string())
