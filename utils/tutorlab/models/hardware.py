"""The device, precision and matrix kernels that suit this machine."""

import platform
import warnings
from pathlib import Path

import psutil
import torch

from tutorlab.models.spec import Precision

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def choose_precision(asked: Precision, device: str) -> str:
    """bf16 only where the hardware has it: emulated, it is six times slower than fp32."""
    if asked != "auto":
        return asked
    if device.startswith("cuda"):
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    cpuinfo = Path("/proc/cpuinfo")
    return "bf16" if device == "cpu" and cpuinfo.exists() and "avx512_bf16" in cpuinfo.read_text() else "fp32"


def free_bytes(device: torch.device) -> int:
    if device.type != "cuda":
        return psutil.virtual_memory().available
    reusable = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + reusable


class PackedLinear(torch.nn.Module):
    """A linear layer that computes in fp32 from weights kept in 16 bits, on FBGEMM's x86 kernel.

    Decoding is bound by reading the weights, so this is several times faster on small batches.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach().float()
        with warnings.catch_warnings(action="ignore"):
            self.packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)
        # peft reads the dtype and device of the layer that it wraps from here.
        self.weight = torch.empty(0)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)


def _fits_fp16(weight: torch.Tensor) -> bool:
    """Whether fp16 holds the weights, to fp32's rounding of a number near 1. It holds bf16 checkpoints."""
    return bool((weight.float() - weight.half().float()).abs().max() <= 2**-24)


def pack_for_cpu(network: torch.nn.Module) -> None:
    """Swaps in `PackedLinear` wherever that loses nothing. The result is for fp32 inference on a CPU only."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return
    if "fbgemm" not in torch.backends.quantized.supported_engines:
        return
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return
    for name in [name for name, module in network.named_modules() if type(module) is torch.nn.Linear]:
        linear = network.get_submodule(name)
        if "lora_" not in name and _fits_fp16(linear.weight.detach()):
            network.set_submodule(name, PackedLinear(linear))
