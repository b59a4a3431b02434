"""Where a model runs."""

import torch

from rxnscope.errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or the best at hand: CUDA, then Apple's MPS, then the CPU."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [kind for kind, here in present.items() if here]
    if name in (None, "auto"):
        return torch.device(usable[0])
    if name not in usable + [f"cuda:{i}" for i in range(torch.cuda.device_count())]:
        raise InputError(f'There is no device "{name}" here. Choose from: {", ".join(usable)}.')
    return torch.device(str(name))


def batch_scale(device: torch.device) -> int:
    """A batch that stays in a processor's cache would leave an accelerator idle."""
    return 1 if device.type == "cpu" else 50


def training_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Inference stays in float32, so results do not drift."""
    if device.type == "cpu":
        native = torch.cpu._is_avx512_bf16_supported()
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
