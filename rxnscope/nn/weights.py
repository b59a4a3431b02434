"""Models on disk: safetensors, with the constructor's settings as JSON in the header."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from rxnscope.errors import StorageError
from rxnscope.files import written_whole

FORMAT = "1"


class Model(nn.Module):
    """A network that remembers the arguments it was built with."""

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


M = TypeVar("M", bound=Model)


def save_model(model: Model, path: Path) -> None:
    """Weights are stored as float16, which halves the file."""
    tensors = {
        name: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for name, value in model.state_dict().items()
    }
    about = {"format": FORMAT, "settings": json.dumps(model.settings)}
    with written_whole(path) as temporary:
        temporary.write_bytes(save(tensors, about | {"checksum": _checksum(tensors)}))


def _checksum(tensors: dict[str, torch.Tensor]) -> str:
    """safetensors checks only its header, and a damaged weight would give wrong answers."""
    return str(zlib.crc32(b"".join(tensors[name].numpy().tobytes() for name in sorted(tensors))))


def load_model(kind: Callable[..., M], path: Path, device: torch.device) -> M:
    try:
        with safe_open(path, "pt") as file:
            if file.metadata().get("format", FORMAT) != FORMAT:
                raise StorageError(f"The model {path} was saved by a newer rxnscope. Upgrade.")
            model = kind(**json.loads(file.metadata()["settings"]))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if file.metadata().get("checksum") not in (None, _checksum(tensors)):
                raise ValueError("its checksum is wrong")
            model.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as cause:
        raise StorageError(
            f"The model {path} is missing or damaged ({cause}). Reinstall rxnscope, or train it "
            "again if it is your own."
        ) from None
    return model.to(device).eval()
