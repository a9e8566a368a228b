import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import scripted
from tutorlab.childeval import duplicates, rules, synthesis
from tutorlab.childeval.drafting import MAX_TOKENS, Writer, opening
from tutorlab.childeval.records import load_records
from tutorlab.io.files import write_jsonl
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
        "translate_dialogue": "Child: 今天下雨了。\n助手：后来怎么样？\n" * len(CHAT),
        **dict.fromkeys(("check_utterance", "check_dialogue", "check_reply"), "Yes"),
    } | changes
    by_prompt = {opening(name)[0]["content"]: answer for name, answer in answers.items()}

    def answer(request):
        text = request.messages[-1]["content"]
        return by_prompt.get(request.messages[0]["content"], "雨" * (len(text) // 3) + "？" * text.endswith("?"))

    return answer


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
    assert author.yields()["out"].tolist() == [3, 3, 3, 1, 2, 2, 1, 1, 1, 1, 1, 1]
    assert records["dialogue"][1] == [("今天下雨了。", "后来怎么样？")] * len(CHAT)


@pytest.mark.parametrize("step", [*MAX_TOKENS, "check_utterance", "check_dialogue", "check_reply", "relation"])
def test_each_worked_example_has_its_answer(step):
    roles = [message["role"] for message in opening(step)]
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2)]


def test_the_worked_examples_keep_the_rules():
    preferences, utterances, dialogues = (
        [message["content"] for message in opening(step)[1:]] for step in ("preference", "utterance", "dialogue")
    )
    assert not any(map(rules.drafted_preference_fault, preferences[1::2]))
    for shown, utterance in zip(utterances[::2], utterances[1::2], strict=True):
        assert rules.drafted_utterance_fault(utterance, *reversed(shown.splitlines())) is None
    for preference, chat in zip(dialogues[::2], dialogues[1::2], strict=True):
        assert rules.dialogue_fault(synthesis._dialogue(chat)["dialogue"], preference) is None


def test_a_translation_is_greedy_at_first_and_is_not_told_its_fault():
    author = writer(generator(translate_dialogue="Child: 你好。\nAssistant: 你好。"))
    assert synthesis.translate(author, [{"id": "a", "dialogue": CHAT}]) == []
    first, second = author.model.backend.requests
    assert (first.temperature, second.temperature, first.messages) == (0, 0.7, second.messages)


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
        (rules.drafted_preference_fault("I only like stories with no roosters."), "short and plain"),
        (rules.drafted_utterance_fault("How can I keep my feet dry?", LIKE), "reveals"),
        (rules.drafted_utterance_fault("Should I go out?", LIKE), "does not ask what"),
        (rules.drafted_utterance_fault("What do you want me to read?", LIKE), "child's voice"),
        (rules.translation_fault("Did you enjoy it?", "是的，我很享受。"), "question"),
        (rules.translation_fault("What should I drink?", "你该喝什么？"), "become you"),
        (rules.dialogue_translation_fault(CHAT, [("下雨了。", "后来呢？")]), "number of rounds"),
        (rules.dialogue_fault([*CHAT, ("Bye!", "Take care.")], LIKE), "farewell"),
        (rules.dialogue_fault([*CHAT, ("And you?", "When I was little I swam.")], LIKE), "a person"),
        (rules.dialogue_fault([*CHAT, (LIKE, "I see.")], LIKE), "states the preference"),
        (rules.translation_fault(LIKE, "我不喜欢 wet feet"), "not all in Chinese"),
    ],
)
def test_each_rule_names_its_fault(fault, said):
    assert said in fault
