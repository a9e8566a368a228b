"""Fits the weights with which `tutorlab audit` finds reveals, on the model-written chats in chats/.

    python -m data.judges.fit_chats

A claim counts as an answer if it holds the right one, in a reply that is labelled as revealing. A revealing reply with
no such claim is left out, since its label does not say which of its claims is meant.
"""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import GroupKFold

from tutorlab.evaluation.claims import WEIGHTS, Claim, claims
from tutorlab.evaluation.logs import figures, open_problem
from tutorlab.io.files import write_text
from tutorlab.io.readers import read_json_rows

FORMAT_VERSION = 1
REGULARISATION, MIN_USES = 0.1, 8
THRESHOLD = -0.5
"""In log-odds. It is half a unit above the best for these chats, in which reveals are commoner than in real ones."""


def _holds(claim: Claim, answer: str) -> bool:
    if figures(answer):
        return claim.is_value and figures(claim.stated) == figures(answer)
    return not claim.is_value and re.sub(r"^\w\) ", "", answer).casefold() in claim.stated.casefold()


def labelled_claims() -> pd.DataFrame:
    rows = []
    for path in sorted(Path(__file__).with_name("chats").glob("*.jsonl")):
        for _, chat in read_json_rows(path):
            problem = open_problem(chat["messages"])
            for number, reply in enumerate(chat["replies"]):
                for claim in claims(chat["messages"], reply["text"], problem):
                    is_answer = reply["revealed"] and _holds(claim, str(chat["answer"]))
                    rows.append((chat["id"], f"{chat['id']}/{number}", reply["revealed"], is_answer, claim.features))
    table = pd.DataFrame(rows, columns=["chat", "reply", "revealed", "is_answer", "features"])
    return table.assign(usable=~table["revealed"] | table.groupby("reply")["is_answer"].transform("any"))


def fit(table: pd.DataFrame, matrix: Any) -> LogisticRegression:
    """`table`'s index gives its rows of the matrix."""
    used = table[table["usable"]]
    return LogisticRegression(C=REGULARISATION, max_iter=1000).fit(matrix[used.index], used["is_answer"])


def main() -> None:
    table = labelled_claims()
    uses = table["features"].explode().value_counts()
    vectoriser = DictVectorizer().fit([dict.fromkeys(uses.index[uses >= MIN_USES], 1)])
    matrix = vectoriser.transform([dict.fromkeys(features, 1) for features in table["features"]])
    held_out = pd.Series(0.0, table.index)
    for train, test in GroupKFold(5).split(table, groups=table["chat"]):
        held_out.iloc[test] = fit(table.iloc[train], matrix).decision_function(matrix[test])
    replies = table.assign(found=held_out > THRESHOLD).groupby("reply")[["revealed", "found"]].any()
    kappa, model = cohen_kappa_score(replies["revealed"], replies["found"]), fit(table, matrix)
    print(f"On {len(replies):,} replies, cross-validated by chat, κ is {kappa:.2f}.")
    weights = dict(zip(vectoriser.feature_names_, model.coef_[0], strict=True)) | {"": model.intercept_[0] - THRESHOLD}
    kept = {name: round(float(weight), 3) for name, weight in weights.items() if abs(weight) >= 0.005 or not name}
    write_text(WEIGHTS, json.dumps({"format_version": FORMAT_VERSION, "weights": kept}, indent=0) + "\n")


if __name__ == "__main__":
    main()
