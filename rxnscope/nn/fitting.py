"""The training loop."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from rxnscope.nn.devices import training_precision
from rxnscope.nn.weights import Model

Batch = TypeVar("Batch")
_AHEAD = 4


def fit(
    model: Model,
    batches: Callable[[], Iterable[Batch]],
    loss_of: Callable[[Batch], Tensor],
    *,
    epochs: int,
    steps_an_epoch: int,
    after_epoch: Callable[[int], str],
    learning_rate: float = 2e-3,
    optimisers: list[torch.optim.Optimizer] | None = None,
    quiet: bool = False,
) -> None:
    """Warms up, then anneals to zero. `after_epoch` validates, saves, and returns a report.

    On an accelerator, another thread builds the next batches while this one trains.
    """
    optimisers = optimisers or default_optimisers(model, learning_rate)
    steps = epochs * steps_an_epoch
    warm_up = min(100, steps // 10 + 1)

    def pace(step: int) -> float:
        return min((step + 1) / warm_up, 1.0, 1.5 * max(1 - step / steps, 0))

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, pace) for each in optimisers]
    with tqdm(total=steps, desc="Training", unit="step", disable=quiet or None) as bar:
        for epoch in range(1, epochs + 1):
            model.train()
            losses = []
            for batch in batches() if model.device.type == "cpu" else ahead(batches()):
                with training_precision(model.device):
                    loss = loss_of(batch)
                model.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
                for optimiser, schedule in zip(optimisers, schedules, strict=True):
                    optimiser.step()
                    schedule.step()
                losses.append(loss.detach())
                bar.update()
            model.eval()
            report = after_epoch(epoch)
            if not quiet:
                mean = torch.stack(losses).mean().item() if losses else math.nan
                bar.write(f"Epoch {epoch}: loss {mean:.4f}. {report}", file=sys.stderr)


def ahead(batches: Iterable[Batch]) -> Iterator[Batch]:
    remaining = iter(batches)
    with ThreadPoolExecutor(1) as builder:
        coming = deque(builder.submit(next, remaining, None) for _ in range(_AHEAD))
        while (batch := coming.popleft().result()) is not None:
            coming.append(builder.submit(next, remaining, None))
            yield batch


def default_optimisers(model: nn.Module, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, where it needs far fewer steps, and AdamW for the rest."""
    matrices = [p for p in model.parameters() if p.ndim == 2 and min(p.shape) >= 32]
    chosen = set(map(id, matrices))
    rest = [p for p in model.parameters() if id(p) not in chosen]
    found: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(rest, learning_rate, weight_decay=0.01, fused=True)
    ]
    if matrices:
        found.append(
            torch.optim.Muon(
                matrices, learning_rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"
            )
        )
    return found
