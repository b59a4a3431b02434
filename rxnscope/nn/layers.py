"""Sparse sums and dense layers, each written with the quickest operation torch has for it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Gather:
    """A sparse matrix of ones: output row `rows[k]` receives input row `columns[k]`.

    It runs on `embedding_bag` forwards and backwards, which on a CPU is several times quicker
    than `index_add` or `index_select`, and exists on CUDA and MPS too.
    """

    def __init__(
        self, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], device: torch.device
    ) -> None:
        self.rows, self.columns, self.shape, self.device = rows, columns, shape, device
        # numpy sorts 16-bit keys by radix
        order = np.argsort(rows.astype(np.uint16) if shape[0] < 2**16 else rows, kind="stable")
        counts = np.bincount(rows, minlength=shape[0])
        self._indices = torch.as_tensor(columns[order], dtype=torch.int64, device=device)
        self._offsets = torch.as_tensor(np.cumsum(counts) - counts, device=device)

    @classmethod
    def pick(cls, columns: np.ndarray, size: int, device: torch.device) -> "Gather":
        """Output row i is input row `columns[i]`, or zeros where that is negative."""
        rows = np.flatnonzero(columns >= 0)
        return cls(rows, columns[rows], (len(columns), size), device)

    @classmethod
    def neighbours(cls, ends: np.ndarray, size: int, device: torch.device) -> "Gather":
        """Sums over each atom's neighbours, given the ends [bonds, 2] of each bond."""
        gather = cls(ends.ravel(), ends[:, ::-1].ravel(), (size, size), device)
        gather.transposed = gather
        return gather

    @cached_property
    def transposed(self) -> "Gather":
        return Gather(self.columns, self.rows, (self.shape[1], self.shape[0]), self.device)

    def multiply(self, values: Tensor) -> Tensor:
        return functional.embedding_bag(self._indices, values, self._offsets, mode="sum")

    def __call__(self, values: Tensor) -> Tensor:
        if values.requires_grad and torch.is_grad_enabled():
            return _Multiply.apply(values, self)
        return self.multiply(values)


class _Multiply(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, gather: Gather) -> Tensor:
        context.gather = gather
        return gather.multiply(values.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.gather.transposed.multiply(gradients[0].contiguous()), None


_ONEDNN = torch.backends.cpu.get_cpu_capability().startswith("AVX") and hasattr(
    torch.ops.mkldnn, "_linear_pointwise"
)
_FEW_ROWS = 128


def _at_common_size(layers: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    """Pads the rows to one of eight sizes an octave.

    oneDNN compiles a kernel for each new shape, which takes ten times as long as running it, and
    no two batches of molecules have the same number of atoms.
    """
    rows = values.numel() // values.shape[-1]
    if not (_ONEDNN and values.is_cpu):
        return layers(values)
    missing = -rows % max(1 << max(rows.bit_length() - 4, 0), _FEW_ROWS // 2)
    if not missing or (rows < _FEW_ROWS and not torch.is_autocast_enabled("cpu")):
        return layers(values)
    flat = values.reshape(rows, values.shape[-1])
    result = layers(torch.cat([flat, flat.new_zeros(missing, flat.shape[1])]))
    return result[:rows].view(*values.shape[:-1], result.shape[-1])


class Dense(nn.Linear):
    """A linear layer, with a ReLU if asked."""

    def __init__(self, inputs: int, outputs: int, relu: bool = False, bias: bool = True) -> None:
        super().__init__(inputs, outputs, bias)
        self.relu = relu

    def forward(self, values: Tensor) -> Tensor:
        return _at_common_size(self._product, values)

    def _product(self, values: Tensor) -> Tensor:
        many = values.numel() >= _FEW_ROWS * self.in_features
        if _ONEDNN and values.is_cpu and many and torch.is_inference_mode_enabled():
            # torch's default float32 product takes up to three times as long on AMD processors.
            return torch.ops.mkldnn._linear_pointwise(
                values, self.weight, self.bias, "relu" if self.relu else "none", [], ""
            )
        result = super().forward(values)
        return result.relu() if self.relu else result


class MLP(nn.Sequential):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__(Dense(inputs, hidden, relu=True), Dense(hidden, outputs))

    def forward(self, values: Tensor) -> Tensor:
        return _at_common_size(super().forward, values)


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """A matrix product in float32, whose shapes may change at no cost."""
    with torch.autocast(left.device.type, enabled=False):
        return left.float() @ right.float()


class Edges:
    """A batch's bonds, in both directions, ready for `GINE`."""

    def __init__(
        self, ends: np.ndarray, kinds: np.ndarray, atoms: int, n_kinds: int, device: torch.device
    ) -> None:
        """`kinds[b]` is the row of bond b in a table of the batch's distinct bond features."""
        each = np.arange(2 * len(ends))
        senders = np.stack([ends.ravel(), atoms + kinds.repeat(2)], axis=1).ravel()
        self.send = Gather(each.repeat(2), senders, (len(each), atoms + n_kinds), device)
        self.receive = Gather(ends[:, ::-1].ravel(), each, (atoms, len(each)), device)


class GINE(nn.Module):
    """h_i <- MLP(h_i + sum over neighbours j of ReLU(h_j + e_ij)), after Hu et al. (2020)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.update = MLP(width, width, width)

    def forward(self, atoms: Tensor, bond_kinds: Tensor, edges: Edges) -> Tensor:
        messages = edges.send(torch.cat([atoms, bond_kinds.to(atoms.dtype)])).relu()
        return self.update(atoms + edges.receive(messages))
