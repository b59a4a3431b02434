import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rxnscope import InputError
from rxnscope.nn.devices import choose_device
from rxnscope.nn.fitting import ahead
from rxnscope.nn.layers import GINE, MLP, Edges

CPU = torch.device("cpu")


@given(st.integers(0, 1000))
def test_gine_and_its_gradient_match_torch_geometric(seed):
    from torch_geometric.nn import GINEConv

    chance = np.random.default_rng(seed)
    torch.manual_seed(seed)
    ends, kinds = chance.integers(12, size=(15, 2)), chance.integers(3, size=15)
    layer, table = GINE(8), torch.randn(3, 8)
    twin = GINEConv(layer.update)
    atoms = torch.randn(12, 8, requires_grad=True)
    ours = layer(atoms, table, Edges(ends, kinds, 12, 3, CPU))
    theirs = twin(atoms, torch.tensor(np.vstack([ends, ends[:, ::-1]]).T), table[np.tile(kinds, 2)])
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), atoms) for y in (ours, theirs))
    )


@pytest.mark.parametrize("rows", [0, 1, 127, 130, 1000])
def test_the_padded_fast_path_is_a_plain_mlp(rows):
    network, values = MLP(16, 32, 8), torch.randn(rows, 16)
    first, second = network
    plain = (values @ first.weight.T + first.bias).relu() @ second.weight.T + second.bias
    with torch.inference_mode():
        torch.testing.assert_close(network(values), plain)


def test_a_missing_device_is_refused():
    with pytest.raises(InputError, match="cpu"):
        choose_device("tpu")


def test_batches_built_ahead_come_whole_and_in_order():
    assert list(ahead(iter(range(11)))) == list(range(11))
    with pytest.raises(ZeroDivisionError):
        list(ahead(1 / number for number in (2, 1, 0)))
