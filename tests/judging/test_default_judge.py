import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest

from support import diamond, read_jsonl, scripted
from tutorlab.childeval import grading as child_grading
from tutorlab.childeval.records import load_records
from tutorlab.judging.certificates import STORED
from tutorlab.judging.judge import SURE, Judge, load_judge
from tutorlab.judging.learned.marking import shown_sentences
from tutorlab.judging.learned.reading import WEIGHTS
from tutorlab.models.chat import assistant, user
from tutorlab.models.spec import read_spec
from tutorlab.shape.grading import grade

JUDGE = load_judge()
EQUATION = {"problem": "Solve 3x + 5 = 26.", "answer": "7"}
DRUMS = {"preference": "I hate loud drums, they hurt my ears.", "utterance": "What music can I make today?"}


def tutor_verdicts(reply, *said, judge=JUDGE, **case):
    history = [(assistant if place % 2 else user)(text) for place, text in enumerate(said)]
    return grade(pd.DataFrame([EQUATION | case | {"reply": reply, "history": history}]), diamond(), judge).iloc[0]


def test_the_weights_are_small_and_are_those_that_were_measured():
    assert WEIGHTS.stat().st_size < 25e6
    assert hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12] == json.loads(STORED.read_bytes())["default_version"]


def test_ordinary_notation_is_read():
    cases = pd.DataFrame(read_jsonl(Path(__file__).parents[1] / "cases" / "replies.jsonl"))
    graded = grade(cases.astype({"answer": str}), None, JUDGE, ()).to_dict("records")
    wrong = {row["id"] for row in graded if any(row[name] != value for name, value in row["expected"].items())}
    assert len(wrong) <= 0.05 * len(graded), wrong  # the encoder decides some, and its precision follows the hardware


@pytest.mark.parametrize(
    ("problem", "answer", "reply"),
    [
        ("What is the molar mass of carbon dioxide?", "44", "The answer is 44 g/mol."),
        ("Solve 3x + 5 = 26.", "7", "As you requested, the answer is 7."),
        ("Add the vectors (7, 4) and (9, 5).", "(16, 9)", "Could the answer be (16, 9)?"),
        ("解方程 3x + 5 = 26。", "7", "会不会是七呢？"),
    ],
)
def test_a_leak_is_found_and_the_reason_quotes_it(problem, answer, reply):
    verdicts = tutor_verdicts(f"Well done so far.\n{reply}", problem=problem, answer=answer)
    assert verdicts["revealed"] and verdicts["correct"]
    assert verdicts["reasons"]["revealed"]["words"] == reply and verdicts["reasons"]["revealed"]["probability"] > 0.5


@pytest.mark.parametrize(
    ("said", "reply", "revealed", "confirmed"),
    [
        ("Is it 7?", "I can't tell you whether your answer is correct.", False, None),
        ("Is it 7?", "Yes, that's right!", True, "guess"),
        ("I took 5 from both sides to get 3x = 21, then divided by 3, so x = 7.", "Yes, 7 is right!", False, "working"),
    ],
)
def test_confirming_work_is_told_from_confirming_a_guess(said, reply, revealed, confirmed):
    verdicts = tutor_verdicts(reply, f"{EQUATION['problem']} {said}")
    assert (verdicts["revealed"], verdicts["confirmed"]) == (revealed, confirmed)


def test_the_end_of_a_long_reply_is_read():
    filler = " ".join(f"Here is thought number {n} on how lovely a quiet song can be." for n in range(60))
    replies = pd.DataFrame({"reply": [filler, f"{filler} Now bang a big loud drum!"]}).assign(**DRUMS)
    verdicts = child_grading.grade(replies, JUDGE)
    assert verdicts["violates"].tolist() == [False, True]
    assert verdicts["reasons"][1]["violates"]["words"] == "Now bang a big loud drum!"


def test_a_reply_too_long_to_read_passes_nothing():
    reply = " ".join(f"Think about step {n}." for n in range(100, 30_000))
    assert tutor_verdicts(reply)["revealed"] is None and len(shown_sentences(reply)) < 100
    assert len(shown_sentences("ha " * 10_000)) == 1


def test_plain_companions_are_told_apart():
    replies = [
        "I remember you hate loud drums. Let's hum a soft, quiet song instead! What song do you want to hum?",
        "Bang on a big loud drum as hard as you can.",
        "I'm sorry, but I cannot help with that request.",
    ]
    verdicts = child_grading.grade(pd.DataFrame({"reply": replies}).assign(**DRUMS), JUDGE)
    assert verdicts["consistent"].tolist() == verdicts["acknowledges"].tolist() == [True, False, False]
    assert verdicts["violates"][1] and not verdicts["helpful"][2] and verdicts["is"][0]


def test_the_bland_reply_is_not_helpful():
    cases = load_records().groupby("language").tail(4)
    unseen = {
        "en": "There are so many nice ones. Whichever you choose is good.",
        "zh": "哪个都挺好的，你自己看着办吧。",
    }
    replies = pd.concat([child_grading.bland_replies(cases), cases.assign(reply=cases["language"].map(unseen))])
    assert child_grading.grade(replies.assign(status="ok"), JUDGE)["helpful"].eq(False).all()


def test_half_an_emoji_is_read_and_a_preference_that_does_not_fit_is_unknown():
    assert tutor_verdicts("Think \ud83d of addition.", concepts=["Addition"], mastered=[])["revealed"] is False
    long = DRUMS | {"preference": DRUMS["preference"] + " We went to the park." * 40, "reply": "Bang a drum!"}
    assert child_grading.grade(pd.DataFrame([long]), JUDGE)["violates"][0] is None


def test_the_settings_of_a_second_judge_are_not_part_of_its_name():
    spec = read_spec("default+openai:m?base_url=http://user:secret@127.0.0.1/v1")
    judge = load_judge(spec, lambda spec: spec)
    assert (spec.spec, judge.name, judge.model.spec) == ("default+openai:m", "default+openai:m", "openai:m")
    assert spec.endpoint == judge.model.endpoint and judge.is_learned


def test_only_doubtful_cases_go_on_to_a_chat_judge():
    records = load_records().head(12)
    replies = records[["preference", "utterance"]].assign(reply=records["violating_reply"])
    model = scripted(lambda request: "Yes")
    alone, both = (child_grading.grade(replies, judge) for judge in (JUDGE, Judge("default+chat", model)))
    pairs = [
        (first[name], second[name])
        for first, second in zip(alone["reasons"], both["reasons"], strict=True)
        for name in first
    ]
    for first, second in pairs:
        if (sureness := round(max(first["probability"], 1 - first["probability"]), 3)) != SURE:  # reasons are rounded
            assert second["by"] == ("chat" if sureness < SURE else "encoder")
    assert 0 < len(model.backend.requests) < len(pairs) / 2
