"""The `hf:` back end: a transformers model in this process."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import torch

from tutorlab.errors import UserError
from tutorlab.models.chat import Deliver, Reply, Request
from tutorlab.models.hardware import DTYPES, best_device, choose_precision, pack_for_cpu
from tutorlab.models.sampling import Choices, Row, Steer
from tutorlab.models.spec import ModelSpec
from tutorlab.models.weights import Weights, find_weights, quiet_transformers, resident

if TYPE_CHECKING:
    from tutorlab.models.chat_format import ChatFormat


def load_network(weights: Weights, dtype: torch.dtype | str) -> Any:
    """The transformers model, with its LoRA if it has one."""
    from safetensors import SafetensorError
    from transformers import AutoModelForCausalLM

    quiet_transformers()
    try:
        network, report = AutoModelForCausalLM.from_pretrained(
            weights.source, dtype=dtype, output_loading_info=True, **weights.location
        )
        if report["missing_keys"]:
            raise ValueError(f"its files lack the weights {sorted(report['missing_keys'])[0]}")
        if weights.lora:
            from peft import PeftModel

            # Not merged: in 16 bits, merging would round much of a small update away.
            # In bf16 its two factors are rounded, as they were in training.
            adapted = PeftModel.from_pretrained(network, weights.lora, autocast_adapter_dtype=dtype != torch.bfloat16)
            network = adapted.get_base_model()
    except (OSError, ValueError, SafetensorError) as error:
        raise UserError(f"Cannot load {weights.lora or weights.source}: {str(error).splitlines()[0]}") from None
    return network.eval()


class TransformersBackend:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.weights = find_weights(spec.target)
        self.device = spec.device or best_device()
        self.precision = choose_precision(spec.precision, self.device)
        self.identity: dict[str, object] = {"backend": "hf", "precision": self.precision, **self.weights.identity}

    @cached_property
    def format(self) -> "ChatFormat":
        from tutorlab.models.chat_format import ChatFormat  # a run from the cache never imports transformers

        return ChatFormat(self.weights)

    def _load(self) -> tuple[Any, Any]:
        """Return the network, and its fast decoder if it can have one."""
        from tutorlab.models.admission import fast_decoder

        if self.device != "cpu":
            network = load_network(self.weights, DTYPES[self.precision]).to(self.device)
        else:
            network = load_network(self.weights, "auto" if self.precision == "fp32" else torch.bfloat16)
            pack_for_cpu(network, self.precision)
            network = network.float() if self.precision == "fp32" else network
        return network, fast_decoder(network)

    def complete(self, requests: Sequence[Request], deliver: Deliver) -> None:
        from tutorlab.models import plain_decoding
        from tutorlab.models.admission import longest_served

        rows = self._rows(requests, deliver)
        if not rows:
            return
        # A PSM leaves the network as it is, so it shares the loaded base model.
        lora = self.weights.adapter_hash if self.weights.lora else None
        network, decoder = resident([self.weights.revision, lora, self.precision, self.device], self._load)
        steer = self._steering(rows)

        def finish(row: Row) -> None:
            deliver(row.position, self.format.reply(row.prompt, row.generated, row.stopped, row.probabilities))

        longest = longest_served(network.config.get_text_config()) if decoder else 0
        plain = [row for row in rows if len(row.prompt) + row.limit > longest]
        if fast := [row for row in rows if len(row.prompt) + row.limit <= longest]:
            decoder.run(fast, steer, finish, self.spec.batch_size)
        if plain:
            plain_decoding.run(network, steer, plain, finish, self.spec.batch_size)

    def _rows(self, requests: Sequence[Request], deliver: Deliver) -> list[Row]:
        from tutorlab.models.chat_format import UnfitPrompt

        choice_tree = cache(lambda choices, steps: Choices(choices, self.format, steps) if choices else None)
        rows = []
        for position, request in enumerate(requests):
            try:
                if self.weights.psm and not request.persona:
                    raise UnfitPrompt("A Persona Steer Model needs the row's 'persona'.")
                prompt = self.format.encode(request.messages)
            except UnfitPrompt as error:
                deliver(position, Reply(status="error", error=str(error)))
                continue
            room = self.format.context - len(prompt)
            choices = choice_tree(tuple(request.choices), bool(request.step_tokens))
            rows.append(Row(position, request, prompt, room, self.format.stop_tokens, choices))
        return rows

    def _steering(self, rows: Sequence[Row]) -> Steer:
        if not self.weights.psm:
            return lambda hidden, batch: hidden
        from tutorlab.models.encoders import embed
        from tutorlab.models.steering import PersonaSteer

        module = PersonaSteer.load(self.weights.psm, self.device)
        vectors = torch.from_numpy(embed(module.encoder, [row.request.persona or "" for row in rows]))
        by_position = {row.position: vector for row, vector in zip(rows, vectors.to(self.device), strict=True)}
        return lambda hidden, batch: module(hidden, torch.stack([by_position[row.position] for row in batch]))
