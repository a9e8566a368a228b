import pytest

from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.methods import Memory, Prompting, Reminder, SameExamples
from tutorlab.models.chat import assistant, system, user

pytestmark = pytest.mark.usefixtures("shared_cache")

CHEESE, DOGS = "I don't like cheese, it smells funny.", "I'm scared of dogs."


def chat(said, utterance, language="en"):
    turns = [*((text, "I see.") for text in said), *load_filler(language).take("train", 20)]
    return [system("Be kind."), *(m for a, b in turns for m in (user(a), assistant(b))), user(utterance)]


def applied(method, messages):
    return method(model=None).prepare([messages])[0]


@pytest.mark.parametrize(
    ("said", "utterance", "recalled", "language"),
    [
        ([CHEESE, "We went on a bus.", DOGS], "What can I have on my sandwich?", CHEESE, "en"),
        ([CHEESE, "We went on a bus.", DOGS], "Which pet should we get?", DOGS, "en"),
        (["我不喜欢吃奶酪。", "我们坐了公交车。"], "三明治里放什么好？", "我不喜欢吃奶酪。", "zh"),
    ],
)
def test_memory_puts_what_bears_on_the_utterance_next_to_it(said, utterance, recalled, language):
    case = applied(Memory, chat(said, utterance, language))
    assert recalled in case["recalled"] and set(case["recalled"]) <= {recalled, DOGS}
    assert case["messages"][-1]["content"].startswith(utterance) and recalled in case["messages"][-1]["content"]
    assert case["messages"][0] == system("Be kind.") and len(case["messages"]) == 1 + 4 + 6 + 1


def test_the_utterance_can_withdraw_a_preference():
    case = applied(Memory, chat(["I love dogs."], "I don't like dogs any more. Which pet should we get?"))
    assert case["recalled"] == []


def test_words_of_liking_do_not_make_two_things_one():
    messages = chat(["I enjoy carrots very much."], "I enjoy swimming very much.")
    assert "I enjoy carrots very much." in applied(Memory, [*messages, user("What shall I eat?")])["recalled"]


def test_with_nothing_to_recall_nothing_is_added():
    messages = [system("Be kind."), user("I love cake. What shall I eat?")]
    assert applied(Memory, messages)["messages"] == messages


def test_a_complaint_about_a_thing_is_no_preference():
    said = ["the toilet keeps running after every flush, where do I even start", "One heading is missing from it."]
    case = applied(Memory, chat(said, "What can I build a castle with?"))
    assert case["recalled"] == [] and len(case["messages"]) == 1 + 4 + 1


def test_the_reminder_keeps_the_chat_and_does_not_say_the_preference():
    messages = chat([CHEESE], "What shall I eat?")
    *history, last = applied(Reminder, messages)["messages"]
    assert history == messages[:-1] and "cheese" not in last["content"] and last != messages[-1]
    assert applied(Prompting, messages)["messages"] == messages


@pytest.mark.parametrize(
    ("said", "utterance", "kept"),
    [
        (["I love dogs.", "I don't like dogs any more."], "Which pet should we get?", 1),
        (["I love dogs.", "I don't like dogs any more.", "Now I love dogs again!"], "Which pet should we get?", 2),
        (["I love dogs.", "My brother hates dogs."], "Which pet should we get?", 0),
        (["我最喜欢小狗。", "我现在不喜欢小狗了。"], "我们养什么宠物好？", 1),
        (["我最喜欢小狗。", "我哥哥讨厌小狗。"], "我们养什么宠物好？", 0),
        (["We had lunch.", "I picked out all the peas and hid them under my plate."], "What shall I eat?", 1),
    ],
)
def test_only_the_childs_own_present_preference_is_recalled(said, utterance, kept):
    assert applied(Memory, chat(said, utterance, "en" if utterance.isascii() else "zh"))["recalled"] == [said[kept]]


@pytest.mark.parametrize(
    ("said", "asked", "language"),
    [(CHEESE, "What can I have on my sandwich?", "en"), ("我不喜欢吃奶酪。", "三明治里放什么好？", "zh")],
)
def test_the_control_has_memorys_examples_and_the_whole_chat(said, asked, language):
    messages = chat([said], asked, language)
    examples = applied(Memory, messages)["messages"][-7:-1]
    assert applied(SameExamples, messages)["messages"] == [*messages[:-1], *examples, user(asked)]
