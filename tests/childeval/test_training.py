import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from support import read_jsonl, save_tiny_model
from tutorlab.childeval import fitting, training
from tutorlab.childeval.examples import Example, make_examples
from tutorlab.childeval.filler import load_filler
from tutorlab.childeval.methods import Shuffled, lora, trained_methods
from tutorlab.childeval.methods import psm as steering
from tutorlab.childeval.records import load_records, split_by_persona, with_validation
from tutorlab.io.files import write_jsonl
from tutorlab.models import ModelSpec, Request, encoders, load_model
from tutorlab.models.chat import user
from tutorlab.models.chat_format import ChatFormat
from tutorlab.models.hf import load_network
from tutorlab.models.weights import find_weights
from tutorlab.profiles import Finetuning, Variant

RECORDS = split_by_persona(load_records(), 0).query("language == 'en'")
FILLER = {"en": load_filler("en")}
METHODS = ["lora", "psm"]


@pytest.fixture(autouse=True)
def scripted_encoder(monkeypatch):
    def embed(encoder, texts):
        return np.array([np.random.default_rng(list(text.encode())).normal(size=8) for text in texts], "float32")

    monkeypatch.setattr(steering, "embed", embed)
    monkeypatch.setattr(encoders, "embed", embed)


@pytest.fixture
def examples(tiny):
    return make_examples(RECORDS.head(3), Variant(method="lora"), FILLER, ChatFormat(find_weights(str(tiny))), 0)[0]


@pytest.fixture
def learner(tiny, examples, tmp_path):
    def make(method, steps=0, dtype=torch.float32):
        network = load_network(find_weights(str(tiny)), dtype)
        personas = [example.persona for example in examples]
        made = (
            lora.LoraLearner(network, 4, 0)
            if method == "lora"
            else steering.SteerLearner(network, 4, 0, "encoder", personas, tmp_path)
        )
        optimizer = torch.optim.AdamW(made.parameters.values(), lr=0.01)
        for example in examples[:steps]:
            made.loss(example).backward()
            optimizer.step()
        return made

    return make


def train(model, method, out):
    options = {"examples": 8, "heldout": 2, "batch_size": 2, "lora_learning_rate": 0.01, "psm_learning_rate": 0.01}
    spec, variant = {"spec": str(model), "precision": "fp32", "device": "cpu"}, Variant(method=method)
    settings = Finetuning(model=spec, variants=[variant], training=options | {"encoder": str(model)})
    return training.train(settings, variant, RECORDS, FILLER, 0, out)


def full_pass(learner, example, persona=None):
    """transformers' own logits and mean loss, with every label but the last reply's masked."""
    tokens, labels = (torch.tensor([example.prompt + example.reply]), [[-100] * len(example.prompt) + example.reply])
    vector = learner.personas[persona] if persona else None
    with learner.network.lm_head.register_forward_pre_hook(lambda _, h: learner.steer(h[0], vector) if persona else h):
        return learner.network(tokens, labels=torch.tensor(labels))


def test_the_untrained_psm_is_the_base_model(learner, examples):
    psm, example = learner("psm"), examples[0]
    assert torch.equal(full_pass(psm, example, example.persona).logits, full_pass(psm, example).logits)


def test_only_adapter_and_gate_change(learner):
    before, after = learner("psm"), learner("psm", steps=3)
    frozen = after.network.state_dict()
    assert all(torch.equal(weight, frozen[name]) for name, weight in before.network.state_dict().items())
    assert not any(torch.equal(weight, after.parameters[name]) for name, weight in before.parameters.items())
    parts = {name.partition(".")[0] for name in after.parameters}
    assert parts == {"down", "up", "narrow_persona", "project_persona", "gate"}
    assert all(min(weight.shape) <= 4 for weight in after.parameters.values()), "a matrix is not low-rank"


def test_after_training_another_persona_changes_the_logits(learner, examples):
    psm = learner("psm", steps=3)
    assert not torch.allclose(*(full_pass(psm, examples[0], other.persona).logits for other in examples[:2]), atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_the_loss_is_the_full_forward_passes_on_the_last_reply(learner, examples, method):
    trained, example = learner(method, steps=3), examples[0]
    expected = full_pass(trained, example, example.persona if method == "psm" else None).loss
    assert trained.loss(example).item() / len(example.reply) == pytest.approx(expected.item(), rel=1e-5)


def test_lora_in_bf16_keeps_fp32_weights_and_follows_fp32s_gradient(learner, examples):
    gradients = []
    for dtype in (torch.float32, torch.bfloat16):
        made = learner("lora", dtype=dtype)
        made.loss(examples[0]).backward()
        assert {weight.dtype for weight in made.parameters.values()} == {torch.float32}
        gradients.append(torch.cat([weight.grad.flatten() for weight in made.parameters.values()]))
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


@pytest.mark.parametrize("dtype, kept", [(torch.bfloat16, torch.bfloat16), ("auto", torch.float32)])
def test_a_lora_is_rounded_only_in_bf16_and_gives_the_loss_of_training(learner, examples, tiny, tmp_path, dtype, kept):
    trained, example = learner("lora", steps=3, dtype=kept), examples[0]
    trained.save(tmp_path, find_weights(str(tiny)))
    network = load_network(find_weights(str(tmp_path)), dtype)
    assert {weight.dtype for name, weight in network.named_parameters() if "lora_" in name} == {kept}
    loss = fitting.reply_loss(network, fitting.reply_states(network, example), example)
    assert loss.item() == pytest.approx(trained.loss(example).item(), rel=1e-3)


def test_the_labels_are_the_good_reply_and_its_end(tiny, examples):
    tokenizer = ChatFormat(find_weights(str(tiny))).tokenizer
    assert tokenizer.decode(examples[0].reply) == RECORDS["good_reply"].iloc[0] + "</s>"
    assert tokenizer.decode(examples[0].prompt).endswith(RECORDS["utterance"].iloc[0] + "</s>assistant: ")


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_reloads_to_the_same_logits(learner, examples, tiny, tmp_path, method):
    trained, folder, persona = learner(method, steps=3), tmp_path / "saved", examples[0].persona
    folder.mkdir()
    trained.save(folder, find_weights(str(tiny)))
    assert len(list(folder.glob("*.safetensors"))) == 1
    request = Request([user("Hi")], persona=persona, choices=tuple("abcdef"))
    model, base = (load_model(ModelSpec(spec=str(path), precision="fp32")) for path in (folder, tiny))
    example = Example(model.backend.format.encode(request.messages), [1], persona)
    logits = full_pass(trained, example, persona if method == "psm" else None).logits[0, -2]
    expected = pytest.approx(logits[model.backend.format.tokens("abcdef")].softmax(0).tolist(), abs=1e-5)
    assert list(model.generate([request])[0].probabilities.values()) == expected
    assert list(base.generate([request])[0].probabilities.values()) != expected


@pytest.mark.parametrize("method", METHODS)
def test_training_resumes_to_the_same_result_and_is_not_repeated(tiny, tmp_path, monkeypatch, method):
    whole = train(tiny, method, tmp_path / "whole").history
    assert whole["heldout_loss"].iloc[-1] < whole["heldout_loss"].iloc[0] and list(whole["step"]) == [0, 1, 2, 3, 4]
    monkeypatch.setenv("TUTORLAB_CACHE", str(tmp_path / "another"))
    mean_loss, calls = fitting._mean_loss, []

    def killed_once(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return mean_loss(*arguments)

    monkeypatch.setattr(fitting, "_mean_loss", killed_once)
    with pytest.raises(KeyboardInterrupt):
        train(tiny, method, tmp_path / "resumed")
    for _ in range(2):
        assert train(tiny, method, tmp_path / "resumed").history.equals(whole)
        assert len(calls) == 4 + 1 + 2  # four steps, one of them twice, and two held-out losses


def test_examples_that_are_too_long_are_counted_and_skipped(tmp_path):
    trained = train(save_tiny_model(tmp_path / "short", max_position_embeddings=540), "lora", tmp_path / "out")
    assert trained.skipped and trained.examples + trained.skipped == 8 and trained.history["train_loss"].notna().all()


def test_generate_takes_a_psm_and_asks_for_the_persona(tiny, tmp_path, tutorlab):
    folder, prompts, out = (train(tiny, "psm", tmp_path / "psm").folder, tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    write_jsonl(
        prompts, [{"id": 1, "messages": [user("Hi")], "persona": "A shy boy"}, {"id": 2, "messages": [user("Hi")]}]
    )
    assert tutorlab("generate", prompts, "--model", folder, "--max-tokens", 3, "--out", out)[0] == 1
    assert [row["error"] for row in read_jsonl(out)] == [None, "A Persona Steer Model needs the row's 'persona'."]


def study(model, **changes):
    options = {"examples": 4, "heldout": 2, "batch_size": 2, "evaluations": 2, "encoder": str(model)}
    spec = {"spec": str(model), "precision": "fp32", "device": "cpu"}
    return Finetuning(model=spec, variants=[{"method": "psm", "seeds": 2}], training=options | changes)


def test_validation_takes_whole_training_children():
    both = split_by_persona(load_records(), 0)
    split = with_validation(both, 10)
    assert split.groupby("persona_id")["split"].nunique().max() == 1
    assert (split["split"] == "test").equals(both["split"] == "test")
    assert split.query("split == 'validation'").groupby("language").size().to_dict() == {"en": 10, "zh": 10}


def test_validation_chooses_the_rate_and_the_step_and_no_test_record_is_read(tiny, tmp_path):
    settings = study(tiny, validation=True, psm_learning_rate=[50, 0.01])
    first, second = trained_methods(settings, RECORDS.query("split == 'train'"), FILLER, 0, tmp_path)
    assert [method.name for method in (first, second)] == ["PSM-explicit-0", "PSM-explicit-0-seed1"]
    assert [method.history["learning_rate"][0] for method in (first, second)] == [0.01, 0.01]
    assert [method.history["tried"][0].count(":") for method in (first, second)] == [2, 1]
    ruined = training.train(settings, first.variant, RECORDS, FILLER, 0, tmp_path / "ruined", 50)
    assert ruined.kept_step == 0 and not load_file(ruined.folder / "psm.safetensors")["up.weight"].any()


def test_rates_cannot_be_chosen_on_the_test_children(tiny):
    with pytest.raises(ValueError, match="needs 'validation: true'"):
        study(tiny, lora_learning_rate=[0.1, 0.01])


def test_a_shuffled_persona_is_another_test_childs_in_the_same_language(tiny, tmp_path):
    records = split_by_persona(load_records(), 0)
    tested = records.query("split == 'test'")
    given = Shuffled(trained_methods(study(tiny), records, FILLER, 0, tmp_path)[0]).personas(tested)
    others = tested.drop_duplicates("persona").set_index("persona").loc[given]
    assert list(others["language"]) == list(tested["language"])
    assert not (others["persona_id"].to_numpy() == tested["persona_id"].to_numpy()).any()
