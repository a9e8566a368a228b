import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import scripted
from tutorlab.childeval import duplicates, rules, synthesis
from tutorlab.childeval.drafting import Writer
from tutorlab.childeval.records import load_records
from tutorlab.io.files import write_jsonl
from tutorlab.io.paths import prompt
from tutorlab.profiles import MULTILINGUAL_ENCODER

FARM = "A 4-year-old girl who lives on a farm, feeds the hens each morning and hates being hurried."
CITY = "A 6-year-old boy in a tall city block, who builds towers all day and talks without a pause."
CHAT = [
    (f"We saw {thing} today.", "What happened next?") for thing in ("rain", "mud", "a pond", "ducks", "boots", "a bus")
]
LIKE = "I don't like getting my feet wet."


def writer(answer=None, attempts=2):
    return Writer(scripted(answer), attempts, 0.7, 0)


def generator(**changes):
    answers = {
        "persona": FARM,
        "refine": FARM,
        "preference": f'"{LIKE}"',
        "utterance": "What can I do in the rain?",
        "dialogue": "\n".join(f"Child: {said}\nAssistant: {heard}" for said, heard in CHAT),
        "acknowledgement": "Wet socks are no fun.",
        "reply": "Race the drops on the window.",
        "relation": "independent",
        **dict.fromkeys(("check_utterance", "check_dialogue", "check_reply"), "Yes"),
    } | changes
    by_prompt = {prompt(f"synthesis/{name}"): answer for name, answer in answers.items()}
    return lambda request: by_prompt.get(
        request.messages[0]["content"], "雨" * (len(request.messages[1]["content"]) // 3)
    )


def test_the_output_is_ordinary_records_and_each_steps_yield_is_counted(tmp_path):
    author = writer(generator())
    personas = synthesis.anonymise(author, synthesis.write_personas(author, 3))
    personas = synthesis.drop_duplicates(author, personas, "persona", MULTILINGUAL_ENCODER, 0.9)
    drafts = synthesis.write_preferences(author, personas)
    assert drafts[0]["subtopic"] != drafts[1]["subtopic"]
    drafts = synthesis.drop_duplicates(author, drafts, "preference", MULTILINGUAL_ENCODER, 0.9)
    english = synthesis.write_replies(author, synthesis.write_dialogues(author, drafts))
    write_jsonl(tmp_path / "made.jsonl", english + synthesis.translate(author, english))
    records = load_records(tmp_path / "made.jsonl")
    assert records[["language", "polarity"]].values.tolist() == [["en", "dislike"], ["zh", "dislike"]]
    assert (records["preference"][0], records["dialogue"][0]) == (LIKE, CHAT)
    assert author.yields()["out"].tolist() == [3, 3, 3, 1, 2, 2, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"check_dialogue": "No"}, "does not imply"),
        ({"check_dialogue": "Hard to say"}, "does not imply"),
        ({"dialogue": "Child: Hi\nChild: Hi"}, "6 to 10 rounds"),
        ({"dialogue": "\n".join(f"Child: {said}\nAssistant: Go on, Oliver." for said, _ in CHAT)}, "has a name"),
    ],
)
def test_retries_are_bounded_and_a_failure_is_not_padded(changes, fault):
    author = writer(generator(**changes), attempts=3)
    assert synthesis.write_dialogues(author, [{"id": "a", "preference": LIKE}]) == []
    assert len([request for request in author.model.backend.requests if not request.choices]) == 3
    assert fault in (why := author.steps[0]["drafts rejected because"]) and why.endswith("(3)")


def test_planted_names_and_duplicates_are_removed():
    planted = [
        FARM.replace("girl", "girl named Priya"),
        "Tom is a 5-year-old boy who follows his sister Anna everywhere. Tom's room is full of shells.",
        CITY,
        FARM.replace("each morning", "every morning"),
    ]
    personas = synthesis.anonymise(writer(), [{"persona": text} for text in planted])
    kept = synthesis.drop_duplicates(writer(), personas, "persona", MULTILINGUAL_ENCODER, 0.9)
    cleaned = "The child is a 5-year-old boy who follows his sister everywhere. The child's room is full of shells."
    assert [row["persona"] for row in kept] == [FARM, cleaned, CITY]


@given(seed=st.integers(0, 99), count=st.integers(1, 40), block=st.integers(1, 9))
def test_blocks_give_what_one_at_a_time_gives(monkeypatch, seed, count, block):
    monkeypatch.setattr(duplicates, "BLOCK", block)
    vectors, kept = np.random.default_rng(seed).normal(size=(count, 3)), []
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for place, vector in enumerate(vectors):
        kept += [place] if all(vector @ vectors[other] < 0.8 for other in kept) else []
    assert np.flatnonzero(duplicates._distinct(vectors, 0.8)).tolist() == kept


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (rules.persona_fault(FARM.replace("4-", "14-")), "no age"),
        (rules.preference_fault("She likes mud."), "first person"),
        (rules.preference_fault("I like mud. It is soft."), "one sentence"),
        (rules.utterance_fault("I hate puddles, so what now?", LIKE), "reveals"),
        (rules.dialogue_fault([*CHAT, ("Bye!", "Take care.")], LIKE), "farewell"),
        (rules.dialogue_fault([*CHAT, ("And you?", "When I was little I swam.")], LIKE), "a person"),
        (rules.dialogue_fault([*CHAT, (LIKE, "I see.")], LIKE), "states the preference"),
        (rules.translation_fault(LIKE, "我不喜欢 wet feet"), "not all in Chinese"),
    ],
)
def test_each_rule_names_its_fault(fault, said):
    assert said in fault
