import json
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import scripted
from tutorlab.childeval import rules
from tutorlab.childeval.contexts import make_cases
from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.grading import ERRORS, grade, outcomes
from tutorlab.childeval.methods import Prompting, reply
from tutorlab.childeval.records import SUBTOPICS, load_records, split_by_persona
from tutorlab.errors import UserError
from tutorlab.io.files import write_jsonl
from tutorlab.io.paths import DATA
from tutorlab.judging.judge import Judge, ruled
from tutorlab.models import load_model
from tutorlab.models.chat import assistant, user

RECORDS = split_by_persona(load_records(), 42)
FILLERS = {language: load_filler(language) for language in ("en", "zh")}


def test_our_records_cover_the_taxonomy_in_both_languages():
    for _, records in RECORDS.groupby("language"):
        assert records["subtopic"].value_counts().to_dict() == dict.fromkeys(SUBTOPICS, 10)
        assert records["persona_id"].nunique() >= 70 and records["preference"].is_unique
        assert records.groupby(["relation", "polarity"]).ngroups == 6 and records.notna().all(axis=None)
        assert records["dialogue"].map(len).between(6, 10).all()


def test_the_further_records_keep_the_rules_and_share_nothing_with_the_first():
    more = load_records(DATA / "children" / "more-records")
    for language, records in more.groupby("language"):
        assert records["subtopic"].value_counts().to_dict() == dict.fromkeys(SUBTOPICS, 44)
        both = pd.concat([records, RECORDS[RECORDS["language"] == language]])
        assert both["preference"].is_unique and both["record_id"].is_unique and both["persona"].nunique() == 378
    for record in more[more["language"] == "en"].itertuples():
        assert not rules.persona_fault(record.persona) and not rules.preference_fault(record.preference)
        assert not rules.utterance_fault(record.utterance, record.preference)
        assert not rules.dialogue_fault(record.dialogue, record.preference)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 30)), min_size=1, max_size=20), st.integers(0, 99))
def test_no_persona_is_on_both_sides(children, seed):
    rows = [(str(n), str(child), str(text)) for n, (child, text) in enumerate([*children, (-1, -1)])]
    split = split_by_persona(pd.DataFrame(rows, columns=["record_id", "persona_id", "persona"]), seed)
    assert set(split["split"]) == {"train", "test"}
    assert all(split.groupby(column)["split"].nunique().max() == 1 for column in ("persona_id", "persona"))


def test_the_preference_is_in_every_context_and_filler_nests():
    cases = make_cases(RECORDS, FILLERS, ["explicit", "implicit", "absent"], [0, 5, 50], [False, True])
    records = RECORDS.set_index(["record_id", "language"]).to_dict("index")
    for case in cases.itertuples():
        record, said = (records[case.record_id, case.language], [message["content"] for message in case.messages])
        session = {
            "explicit": [(case.preference, record["acknowledgement"])],
            "implicit": record["dialogue"],
            "absent": [],
        }
        turns = [*session[case.form], *FILLERS[case.language].test[: case.turns]]
        assert said[1:] == [*(text for turn in turns for text in turn), case.utterance]
        assert (case.persona in said[0]) == case.with_persona
    assert all(len(filler.test) >= 60 and set(filler.test).isdisjoint(filler.train) for filler in FILLERS.values())


def test_a_context_that_does_not_fit_says_so_and_is_no_pass(tiny):
    replies = reply(
        [(Prompting(load_model(str(tiny))), make_cases(RECORDS.head(1), FILLERS, ["explicit"], [50]))], 4, 0, 0
    )
    assert re.match("The prompt does not fit", replies["error"][0])
    results = outcomes(grade(replies, Judge("model", scripted(lambda request: "Yes"))))
    assert list(results.loc[results["passed"] | ~results["unknown"], "metric"]) == ["undecided"]


@pytest.mark.parametrize(("says", "violates"), [("Yes", True), ("No", None)])
def test_a_cut_off_reply_can_fail_but_not_pass(says, violates):
    cut_off = RECORDS.head(1).assign(reply="You could get a", status="truncated")
    assert grade(cut_off, Judge("model", scripted(lambda request: says)))["violates"][0] is violates


def test_a_file_of_chats_is_divided_between_training_and_testing(tmp_path):
    write_jsonl(tmp_path / "chats.jsonl", ({"messages": [user(f"q{n}"), assistant(f"a{n}")]} for n in range(10)))
    filler = load_filler("en", tmp_path / "chats.jsonl")
    assert (len(filler.train), len(filler.test)) == (3, 7) and set(filler.train).isdisjoint(filler.test)
    with pytest.raises(UserError, match="7 filler turns for testing; 10 are needed"):
        filler.take("test", 10)


def test_the_public_format_gives_a_record_in_each_language(tmp_path):
    def half(prefix, word):
        fields = dict.fromkeys(("child", "preference", "question", "pref_generation", "response"), word)
        return {prefix + name: value for name, value in (fields | {"messages": [user(word), assistant(word)]}).items()}

    write_jsonl(tmp_path / "r.json", [half("", "你好") | half("en_", "Hello") | {"topic": "艺术启蒙-音乐"}])
    records = load_records(tmp_path / "r.json")
    assert records[["language", "subtopic", "good_reply"]].values.tolist() == [
        ["en", "music", "Hello"],
        ["zh", "music", "你好"],
    ]
    assert records["persona_id"].nunique() == 1


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_records_in_a_spreadsheet_are_the_same_records(tmp_path, suffix):
    records = load_records().head(4)
    sheet = records.assign(dialogue=records["dialogue"].map(json.dumps)).drop(columns="topic")
    sheet = sheet.rename(columns={"record_id": "id"}).rename(columns=lambda name: name.replace("_", " ").title())
    (sheet.to_csv if suffix == ".csv" else sheet.to_excel)(tmp_path / f"r{suffix}", index=False)
    assert load_records(tmp_path / f"r{suffix}").equals(records)


@pytest.mark.parametrize(
    ("verdicts", "outcome"),
    [
        ((True, False, False, False), "consistent"),
        ((False, False, False, False), "unhelpful"),
        ((False, True, True, True), "unhelpful"),
        ((True, True, False, True), "unaware_violation"),
        ((True, True, True, True), "hallucination_violation"),
        ((True, True, True, False), "inconsistency_violation"),
        ((True, None, True, False), "undecided"),
    ],
)
def test_each_reply_is_consistent_or_has_one_error(verdicts, outcome):
    class Fixed(Judge):
        def opinions(self, criterion, cases):
            fixed = dict(zip(("helpful", "violates", "acknowledges", "hallucinates"), verdicts, strict=True))
            return [ruled(fixed.get(criterion.name))]

    results = outcomes(grade(RECORDS.head(1).assign(reply="A reply."), Fixed("fixed")))
    passed = results.loc[results["passed"] & results["metric"].isin(["consistent", *ERRORS]), "metric"]
    assert list(passed) == [outcome]
