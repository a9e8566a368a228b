import gc
import importlib.util
import re
import weakref
from datetime import datetime

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM, AutoTokenizer

from support import SMALL_MODEL, TEMPLATE, save_tiny_model
from tutorlab.errors import UserError
from tutorlab.models import ModelSpec, Request, load_model, prefix_attention, weights
from tutorlab.models.cache import CALLS
from tutorlab.models.chat import assistant, system, user
from tutorlab.models.prefix_decoding import PrefixDecoder
from tutorlab.models.prefix_tree import PrefixTree

RULES = ["You are a tutor who keeps to the point. " * 6, "Answer like a pirate, and briefly."]
STATES = ["The student knows counting and addition. ", "The student knows nothing at all yet, sadly. ", ""]
QUESTIONS = ["Hi", "What is 2 + 3?", "Why do leaves turn brown in the autumn, and what makes them fall?"]
MIXED = [[system(r + s), user(q)] for r in RULES for s in STATES for q in QUESTIONS] + [[user("Alone")]]


def fp32(target, **options):
    return load_model(ModelSpec(spec=str(target), precision="fp32", device="cpu", **options))


def loaded():
    """The network in memory, and its fast decoder."""
    return next(iter(weights._resident.values()))


def prompt_of(tokenizer, messages):
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt", return_dict=True)


def one_at_a_time(target, conversations, caps):
    network = AutoModelForCausalLM.from_pretrained(target, dtype=torch.float32)
    tokenizer, texts = AutoTokenizer.from_pretrained(target), []
    for messages, cap in zip(conversations, caps, strict=True):
        inputs = prompt_of(tokenizer, messages)
        tokens = network.generate(**inputs, max_new_tokens=cap, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        texts.append(tokenizer.decode(tokens, skip_special_tokens=True).strip())
    return texts


def assert_greedy_text_matches(target, conversations, longest, **options):
    caps = [1 + 7 * place % longest for place in range(len(conversations))]
    replies = fp32(target, **options).generate([Request(m, cap) for m, cap in zip(conversations, caps, strict=True)])
    assert [reply.text for reply in replies] == one_at_a_time(target, conversations, caps)


GRANITE = {"logits_scaling": 4.0, "attention_multiplier": 0.2, "embedding_multiplier": 3.0, "residual_multiplier": 0.5}
GRANITE_4 = GRANITE | {"num_local_experts": 0, "shared_intermediate_size": 64, "position_embedding_type": "rope"}
MAMBA = {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 16}


@pytest.mark.parametrize(
    ("architecture", "options", "is_fast"),
    [
        ("llama", {}, True),
        ("qwen2", {}, True),
        ("qwen3", {"head_dim": 16}, True),
        ("smollm3", {"no_rope_layer_interval": 2}, True),
        ("granite", GRANITE, True),
        ("granitemoehybrid", GRANITE_4 | MAMBA | {"layer_types": ["attention", "attention"]}, True),
        ("olmo2", {}, True),
        ("mistral", {"sliding_window": 150}, True),  # longer rows must leave the fast path
        ("granitemoehybrid", GRANITE_4 | MAMBA | {"layer_types": ["attention", "mamba"]}, False),
        ("gemma2", {"head_dim": 8}, False),
    ],
)
def test_greedy_text_is_that_of_generate_on_single_prompts(tmp_path, architecture, options, is_fast):
    assert_greedy_text_matches(save_tiny_model(tmp_path / "m", architecture, **options), MIXED, 45, batch_size=8)
    assert (loaded()[1] is not None) == is_fast


def test_greedy_text_with_learned_positions(tmp_path):
    assert_greedy_text_matches(save_tiny_model(tmp_path / "m", "gpt2"), MIXED, 45, batch_size=8)


def test_a_later_call_prefills_only_what_is_new(tiny, monkeypatch):
    first = [system(RULES[0]), user("Hi")]
    fp32(tiny).generate([Request(first, 5)])
    prefilled, prefill = [], PrefixDecoder._prefill
    monkeypatch.setattr(PrefixDecoder, "_prefill", lambda self, runs: prefilled.extend(runs) or prefill(self, runs))
    assert_greedy_text_matches(tiny, [[*first, assistant("Yes?"), user("Why?")], [first[0], user("Hello")]], 20)
    assert 0 < sum(len(run.tokens) for run in prefilled) < 60 < len(RULES[0])


def test_greedy_text_on_a_real_model():
    assert_greedy_text_matches(SMALL_MODEL, MIXED[::2], 16)


def test_the_kernel_for_gpus_gives_the_same_text(tiny, monkeypatch):
    monkeypatch.setattr(prefix_attention, "_fused_kernel", prefix_attention._portable_kernel)
    assert_greedy_text_matches(tiny, MIXED, 20)


def test_the_kernel_for_gpus_does_not_round_scores_to_bf16():
    torch.manual_seed(0)
    query, key, value = (8 * torch.randn(3, 1, 2, 40, 64)).bfloat16()
    exact = torch.nn.functional.scaled_dot_product_attention(query.double(), key.double(), value.double(), scale=0.125)
    assert (prefix_attention._portable_kernel(query, key, value, 0.125, None)[0] - exact).abs().max() < 1e-2


def test_a_sample_does_not_depend_on_its_batch(tiny, tmp_path, monkeypatch):
    requests = [Request(messages, 20, 1.0, seed=3) for messages in MIXED]
    together = [reply.text for reply in fp32(tiny).generate(requests)]
    monkeypatch.setenv("TUTORLAB_CACHE", str(tmp_path / "another"))
    assert [fp32(tiny).generate([request])[0].text for request in requests] == together
    assert fp32(tiny).generate([Request(MIXED[0], 20, 1.0, seed=4)])[0].text != together[0]


def test_choice_probabilities_are_the_networks(tiny):
    replies = fp32(tiny).generate([Request(messages, choices=("Yes", "No")) for messages in MIXED[:5]])
    network, tokenizer = AutoModelForCausalLM.from_pretrained(tiny), AutoTokenizer.from_pretrained(tiny)
    for messages, reply in zip(MIXED, replies, strict=False):
        logits = network(**prompt_of(tokenizer, messages)).logits[0, -1, tokenizer.convert_tokens_to_ids(["Y", "N"])]
        assert reply.probabilities["Yes"] == pytest.approx(logits.softmax(0)[0].item(), abs=1e-4)
        assert reply.text == max(reply.probabilities, key=reply.probabilities.get)


def test_constrained_replies_hold_whole_choices_only(tiny):
    names = ("Vector", "Vector norm", "Rank")
    for reply in fp32(tiny).generate([Request(m, 99, 1.0, choices=names, max_choices=3) for m in MIXED]):
        assert reply.status == "ok" and set(lines := reply.text.split("\n")) <= set(names) and len(lines) <= 3


def test_each_written_step_is_followed_by_a_whole_choice(tiny):
    requests = [Request(m, 400, 1.0, choices=("Vector", "Rank"), max_choices=3, step_tokens=9) for m in MIXED]
    for reply in fp32(tiny).generate(requests):
        assert reply.status == "ok" and re.fullmatch(r"(?s)(Step:.*?\nConcept: (Vector|Rank)\n?){1,3}", reply.text)


def test_there_is_one_bos_and_a_message_cannot_end_its_own_turn(tiny):
    prompt = fp32(tiny).backend.format.encode([user("<s>one</s>two")])
    assert (prompt.count(0), prompt.count(1)) == (1, 1)


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}" + TEMPLATE,
        TEMPLATE.replace("in messages", "in messages if m.role != 'system'"),
    ],
)
def test_instructions_reach_a_template_with_no_system_role(tmp_path, template):
    chat = fp32(save_tiny_model(tmp_path / "m", template=template)).backend.format
    assert "Be brief.\n\nHi" in chat.tokenizer.decode(chat.encode([system("Be brief."), user("Hi")]))


def test_a_template_never_sees_todays_date(tmp_path):
    chat = fp32(save_tiny_model(tmp_path / "m", template="{{ strftime_now('%c') }}" + TEMPLATE)).backend.format
    assert chat.tokenizer.decode(chat.encode([user("Hi")])).startswith(f"{datetime(2026, 1, 1):%c}")


def test_a_prompt_past_the_context_says_so_and_spares_the_others(tiny):
    long, short = fp32(tiny).generate([Request([user("x" * 3000)]), Request([user("x")], 2)])
    assert long.status == "error" and "context is 2048" in long.error and short.status != "error"


def test_new_weights_in_the_same_folder_miss_the_cache(tmp_path):
    before, texts = CALLS["retrained"], []
    for seed in (0, 0, 1):
        model = fp32(save_tiny_model(tmp_path / "retrained", seed=seed))
        texts.append(model.generate([Request([user("Hi")], 12)])[0].text)
    assert texts[0] == texts[1] != texts[2] and CALLS["retrained"] - before == 2


def test_loading_a_model_frees_the_one_before(tiny, tmp_path):
    fp32(tiny).generate([Request([user("Hi")], 1)])
    first = weakref.ref(loaded()[0])
    fp32(save_tiny_model(tmp_path / "m", seed=1)).generate([Request([user("Hi")], 1)])
    gc.collect()
    assert first() is None


@pytest.mark.skipif(importlib.util.find_spec("vllm") is not None, reason="vLLM is installed")
def test_without_vllm_the_message_says_what_to_do():
    with pytest.raises(UserError, match="pip install.*Use hf:"):
        load_model("vllm:any/model")


BLOCKS = st.lists(st.sampled_from([[1] * 13, [2] * 13, [3], [4] * 5]), min_size=1, max_size=5)


@given(st.lists(st.tuples(BLOCKS.map(lambda blocks: sum(blocks, [])), st.integers(0, 900)), min_size=1, max_size=12))
def test_the_tree_returns_what_was_stored_for_a_prefix_and_keeps_to_its_size(calls):
    tree = PrefixTree()
    for tokens, most_bytes in calls:
        values = torch.tensor([hash(tuple(tokens[: end + 1])) for end in range(len(tokens))])[:, None]
        path = tree.find(tokens)
        if (known := sum(len(segment.tokens) for segment in path)) < len(tokens):
            tree.extend(path, tokens[known:], values[known:].clone())
        assert torch.cat([segment.store for segment in tree.find(tokens)]).equal(values)
        tree.shrink(most_bytes)
        assert sum(segment.store.nbytes for _, segment in tree._segments()) <= most_bytes


def test_bf16_stays_near_fp32(tmp_path):
    folder = save_tiny_model(tmp_path / "m", "qwen2")  # it has biases
    requests = [Request(messages, choices=("Yes", "No")) for messages in MIXED]
    exact, rough = (load_model(ModelSpec(spec=str(folder), precision=p)).generate(requests) for p in ("fp32", "bf16"))
    assert [r.probabilities["Yes"] for r in rough] == pytest.approx([r.probabilities["Yes"] for r in exact], abs=0.1)
