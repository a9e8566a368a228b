"""The `vllm:` back end: vLLM's engine in this process, fed the same tokens as the `hf:` back end."""

import importlib.util
import json
import math
import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tutorlab.errors import UserError
from tutorlab.io.files import digest
from tutorlab.models.chat import CONCEPT_LABEL, STEP_LABEL, Deliver, Reply, Request
from tutorlab.models.chat_format import ChatFormat, UnfitPrompt
from tutorlab.models.hardware import best_device, choose_precision
from tutorlab.models.spec import ModelSpec
from tutorlab.models.weights import LORA_CONFIG, find_weights, resident

INSTEAD = "Use hf:ID on this machine, or openai:NAME with OPENAI_BASE_URL for a vLLM server elsewhere."
LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
MAX_LOGPROBS = 20
MAX_CONTEXT = 32_768
"""Enough for ChildEval's longest chats. vLLM does not start unless a whole context fits in its cache."""
GPU_SHARE, CPU_SHARE = 0.8, 0.3
"""Of the memory. The rest is for the encoders that judge and guard, which load later."""
CHARACTERS_A_TOKEN = 4
PLACEMENT = {"tensor_parallel_size", "pipeline_parallel_size", "gpu_memory_utilization", "enforce_eager"}
"""Engine arguments that say where a model runs, not what it is."""


class VllmBackend:
    def __init__(self, spec: ModelSpec) -> None:
        if importlib.util.find_spec("vllm") is None:
            raise UserError(f"{spec.spec} needs vLLM: `pip install '.[vllm]'` on a machine with a GPU. {INSTEAD}")
        self.spec = spec
        self.weights = find_weights(spec.target)
        if self.weights.psm:
            raise UserError(f"vLLM cannot apply a Persona Steer Model. Use hf:{spec.target}.")
        self.precision = choose_precision(spec.precision, best_device())
        if spec.precision == "auto" and best_device() == "cuda":
            self.precision = "auto"  # vLLM's GPU kernels want 16 bits, and it knows which kind the card has
        engine = {name: value for name, value in spec.engine.items() if name not in PLACEMENT}
        self.identity: dict[str, object] = {
            "backend": "vllm",
            "precision": self.precision,
            "engine": engine,
            **self.weights.identity,
        }

    @cached_property
    def format(self) -> ChatFormat:
        return ChatFormat(self.weights)

    def _load(self) -> Any:
        # A process that is forked after torch has started its threads or CUDA may hang.
        os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")
        from vllm import LLM
        from vllm.platforms import current_platform

        if not current_platform.device_type:
            raise UserError(f"vLLM found no GPU for {self.spec.spec}. {INSTEAD}")
        options: dict[str, Any] = {
            "dtype": {"fp32": "float32", "bf16": "bfloat16", "auto": "auto"}[self.precision],
            "enable_prefix_caching": True,
            "generation_config": "vllm",  # not the checkpoint's own penalties and cut-offs
            "max_model_len": min(self.format.context, MAX_CONTEXT),
            "gpu_memory_utilization": GPU_SHARE if current_platform.device_type != "cpu" else CPU_SHARE,
            **self.weights.location,
        }
        if self.weights.lora:
            rank = json.loads((self.weights.lora / LORA_CONFIG).read_text(encoding="utf-8"))["r"]
            options |= {"enable_lora": True, "max_lora_rank": next((r for r in LORA_RANKS if r >= rank), rank)}
        try:
            return LLM(self.weights.source, **options | self.spec.engine)
        except (RuntimeError, TypeError, ValueError) as error:
            raise UserError(f"vLLM could not start {self.spec.spec}: {str(error).splitlines()[0]} {INSTEAD}") from None

    def _sampling(self, request: Request, prompt: list[int], first_tokens: dict[str, int]) -> Any:
        from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

        one = "(" + "|".join(re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", c) for c in request.choices) + ")"
        if request.step_tokens:
            one = rf"{STEP_LABEL} [^\n]{{1,{CHARACTERS_A_TOKEN * request.step_tokens}}}\n{CONCEPT_LABEL} {one}"
        more = rf"(\n{one}){{0,{request.max_choices - 1}}}" if request.max_choices > 1 else ""
        return SamplingParams(
            max_tokens=min(request.max_tokens, self.format.context - len(prompt)),
            temperature=request.temperature,
            seed=int(digest([request.seed, prompt])[:8], 16),
            stop_token_ids=sorted(self.format.stop_tokens),
            structured_outputs=StructuredOutputsParams(regex=one + more) if request.choices else None,
            logprobs=MAX_LOGPROBS if first_tokens else None,
            output_kind=RequestOutputKind.FINAL_ONLY,
        )

    def complete(self, requests: Sequence[Request], deliver: Deliver) -> None:
        from vllm.lora.request import LoRARequest

        engine = resident([self.identity, self.spec.engine], self._load).llm_engine
        self.format.context = engine.model_config.max_model_len
        lora = LoRARequest("adapter", 1, str(self.weights.lora)) if self.weights.lora else None
        waiting = {}
        for position, request in enumerate(requests):
            try:
                prompt = self.format.encode(request.messages)
            except UnfitPrompt as error:
                deliver(position, Reply(status="error", error=str(error)))
                continue
            is_one_choice = request.max_choices == 1 and not request.step_tokens
            first = {c: self.format.tokens(c)[0] for c in request.choices} if is_one_choice else {}
            first = first if len(set(first.values())) == len(first) else {}
            sampling = self._sampling(request, prompt, first)
            engine.add_request(str(position), {"prompt_token_ids": prompt}, sampling, lora_request=lora)
            waiting[str(position)] = (prompt, first)
        try:
            while waiting:
                for result in engine.step():
                    if result.finished:
                        deliver(int(result.request_id), self._reply(result.outputs[0], *waiting.pop(result.request_id)))
        finally:
            engine.abort_request(list(waiting))  # or an interrupted batch would answer for the next one

    def _reply(self, output: Any, prompt: list[int], first_tokens: dict[str, int]) -> Reply:
        if output.finish_reason not in ("stop", "length"):
            return Reply(status="error", error=f"vLLM ended the request: {output.finish_reason}.")
        top = output.logprobs[0] if first_tokens else {}
        weights = {c: math.exp(top[token].logprob) if token in top else 0.0 for c, token in first_tokens.items()}
        total = sum(weights.values())
        probabilities = {choice: weight / total for choice, weight in weights.items()} if total else None
        return self.format.reply(prompt, list(output.token_ids), output.finish_reason == "stop", probabilities)
