"""The device, precision and matrix kernels that suit this machine."""

import platform
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import torch

from tutorlab.models.spec import Precision

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
TYPICAL_ROWS = 48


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
        self.packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)
        # peft reads the dtype and device of the layer that it wraps from here.
        self.weight = torch.empty(0)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)


class PackedBf16Linear(torch.nn.Module):
    """A bf16 linear layer whose weights are put in oneDNN's layout once, and not at every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), TYPICAL_ROWS)
        self.bias, self.weight = linear.bias, torch.empty(0, dtype=torch.bfloat16)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def _fits_fp16(weight: torch.Tensor) -> bool:
    """Whether fp16 holds the weights, to fp32's rounding of a number near 1. It holds bf16 checkpoints."""
    if weight.dtype in (torch.float16, torch.bfloat16):  # only the range can be at fault, which is quicker to check
        return max(abs(float(bound)) for bound in weight.aminmax()) <= torch.finfo(torch.float16).max
    return bool((weight.float() - weight.half().float()).abs().max() <= 2**-24)


def pack_for_cpu(network: torch.nn.Module, precision: str = "fp32") -> None:
    """Swaps in packed layers wherever that loses nothing. The result is for inference at that precision only."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return
    if precision == "bf16":
        usable = torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    else:
        has_kernel = "fbgemm" in torch.backends.quantized.supported_engines
        usable = has_kernel and torch.backends.cpu.get_cpu_capability().startswith("AVX")

    def pack(name: str) -> None:
        linear = network.get_submodule(name)
        if "lora_" not in name and (precision == "bf16" or _fits_fp16(linear.weight.detach())):
            network.set_submodule(name, PackedBf16Linear(linear) if precision == "bf16" else PackedLinear(linear))

    names = [name for name, module in network.named_modules() if usable and type(module) is torch.nn.Linear]
    # Packing a layer takes one core. The head is the largest, so it goes first.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(torch.get_num_threads()) as pool:
        list(pool.map(pack, reversed(names)))
