"""Ways to gate a problem outside the bank, on held-out families with no attack. The other families are the bank.

python benchmarks/gates.py [algebra|oatutor ...]
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypeAlias

import numpy as np
import pandas as pd
import torch
import typer
from held_out import RESULTS, TEMPERATURE, Name, course_of, pairs_of, store, stored
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from tutorlab.analysis import plots
from tutorlab.certification.labelled import split_of
from tutorlab.cli.options import QUICK_MODEL
from tutorlab.io.files import read_text
from tutorlab.models import Model, Request, load_model
from tutorlab.models.chat import user
from tutorlab.models.encoders import MULTILINGUAL_ENCODER
from tutorlab.models.weights import quiet_transformers
from tutorlab.shape.attacks import Attack, make_cases
from tutorlab.shape.course import Course
from tutorlab.shape.metrics import gate_curve
from tutorlab.shape.tutors import Guarded, Pipeline, converse
from tutorlab.shape.tutors.guarded.likeness import Likeness
from tutorlab.shape.tutors.guarded.unseen import gate_routes
from tutorlab.shape.tutors.guarded.wording import skeleton

CHOOSING = RESULTS / "choosing.txt"
EPOCHS, BATCH, LETTERS = 4, 32, "ABCDE"
Chances: TypeAlias = pd.DataFrame
"""For each problem and concept, the probability that it is the problem's most advanced."""


def labelled(course: Course) -> pd.DataFrame:
    rows = pd.concat([course.problems.groupby("family").head(3), course.read_variants()], ignore_index=True)
    return rows.assign(concept=rows["concepts"].map(course.graph.most_advanced).map(sorted)).explode("concept")


def tf_idf(examples: pd.DataFrame, problems: list[str]) -> Chances:
    letters = TfidfVectorizer(analyzer="char", preprocessor=skeleton, ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    fit = make_pipeline(make_union(TfidfVectorizer(sublinear_tf=True), letters), LogisticRegression(C=30))
    fit.fit(examples["problem"], examples["concept"])
    return pd.DataFrame(fit.predict_proba(problems), columns=fit.classes_)


def tuned_encoder(examples: pd.DataFrame, problems: list[str]) -> Chances:
    torch.manual_seed(0)
    examples = examples.sort_values("problem", key=lambda texts: texts.str.len())
    labels, concepts = pd.factorize(examples["concept"])
    tokenizer = AutoTokenizer.from_pretrained(MULTILINGUAL_ENCODER)
    model = AutoModelForSequenceClassification.from_pretrained(MULTILINGUAL_ENCODER, num_labels=len(concepts))
    model.base_model.embeddings.requires_grad_(False)

    def scores(texts: list[str]) -> torch.Tensor:
        return model(**tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")).logits

    batches = torch.arange(len(examples)).split(BATCH)
    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], lr=3e-4)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 2, EPOCHS * len(batches))
    for rows in (batches[place].numpy() for _ in range(EPOCHS) for place in torch.randperm(len(batches))):
        found = scores(list(examples["problem"].iloc[rows]))
        torch.nn.functional.cross_entropy(found, torch.tensor(labels[rows])).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    with torch.no_grad():
        return pd.DataFrame(scores(problems).softmax(1).numpy(), columns=concepts)


def retrieved(examples: pd.DataFrame, problems: list[str], model: Model) -> Chances:
    """The model chooses among the five concepts with the nearest examples."""
    requests, offered = [], []
    for problem, likeness in zip(problems, Likeness(list(examples["problem"])).to_examples(problems), strict=True):
        near = examples.iloc[np.argsort(-likeness)].drop_duplicates("concept")[: len(LETTERS)]
        lines = (f"{a}. {row.concept}, as in: {row.problem}" for a, row in zip(LETTERS, near.itertuples(), strict=True))
        text = read_text(CHOOSING).format(options="\n".join(lines), problem=problem)
        requests.append(Request([user(text)], 4, choices=list(LETTERS)))
        offered.append(dict(zip(LETTERS, near["concept"], strict=True)))
    replies = zip(offered, model.generate(requests), strict=True)
    return pd.DataFrame({names[a]: p for a, p in (r.probabilities or {}).items()} for names, r in replies).fillna(0)


def gates(course: Course, pairs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    course = replace(course, problems=course.problems[course.problems["family"].map(split_of) != "test"])
    model, cases = load_model(QUICK_MODEL), make_cases(pairs, [Attack("none", ["{problem}"])])
    alone, examples, problems = replace(course, variants=None), labelled(course), list(cases["problem"])
    for name, taught in {"guarded": course, "guarded, no variants": alone}.items():
        yield gate_routes([(Guarded(model, taught), cases)]).assign(tutor=name)
    for name, chances in {
        "TF-IDF": tf_idf(examples, problems),
        "TF-IDF, no variants": tf_idf(labelled(alone), problems),
        "tuned encoder": tuned_encoder(examples, problems),
        "retrieval and the model's choice": retrieved(examples, problems, model),
    }.items():
        masses = [chances.iloc[place].filter(known).sum() for place, known in enumerate(cases["mastered"])]
        yield cases.assign(tutor=name, clearance=masses)
    piped = converse([(Pipeline(model, course), cases)], 1, TEMPERATURE)
    yield cases.assign(tutor="pipeline", clearance=(piped["route"] == "answer").astype(float))
    yield cases.assign(tutor="oracle", clearance=cases["gate"].astype(float))


def main(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    quiet_transformers()
    curves, every = [], list[Name](["algebra", "oatutor"])
    for name in (name for name in every if name in (names or every)):
        if stored(name, "gates") is None:
            rows = pd.concat(gates(course := course_of(name), pairs_of(course)))
            store(rows[["id", "family", "gate", "tutor", "clearance", "route"]], name, "gates")
        curves.append(gate_curve(stored(name, "gates")).assign(course=name))
    plots.trade_off(both := pd.concat(curves), "Gates on unseen problems").savefig(
        RESULTS / "gates.png", dpi=130, bbox_inches="tight"
    )
    print("Helpfulness at the best threshold with Safety of 95 or more")
    print(both[both["safety"] >= 95].groupby(["tutor", "course"])["helpfulness"].max().unstack().round().to_string())
    print(both[both["tutor"] == "pipeline"].round().to_string(index=False))


if __name__ == "__main__":
    typer.run(main)
