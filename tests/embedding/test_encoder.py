import numpy as np
import pytest
import torch
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

import rxnscope
from rxnscope.chem.features import batch_of
from rxnscope.embedding.views import view
from rxnscope.pipeline import Pipeline


def cosine(first, second, focus):
    one, other = rxnscope.embed([first, second], focus=focus)
    return one.embedding @ other.embedding


def test_focus_blends_two_unit_parts(reactions):
    assert cosine(reactions[0], reactions[0], 0.3) == pytest.approx(1, abs=1e-5)
    centre, blend, context = (cosine(*reactions[:2], focus) for focus in (0, 0.3, 1))
    assert blend == pytest.approx(0.7 * centre + 0.3 * context, abs=1e-5)


def test_focus_chooses_between_transformation_and_product():
    query = "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1"
    same_change = "COC(=O)c1csc(Br)n1.Cn1cc(B(O)O)cn1>>COC(=O)c1csc(-c2cnn(C)c2)n1"
    same_product = "Clc1ccc(-c2ccccc2)cn1>>c1ccc(-c2cccnc2)cc1"
    assert cosine(query, same_change, 0) > 0.9 > 0.6 > cosine(query, same_product, 0)
    assert cosine(query, same_product, 1) > 0.9 > 0.6 > cosine(query, same_change, 1)


def test_leaving_out_a_small_donor_hardly_moves_it():
    whole = "NCc1ccccc1.CC(C)(C)OC(=O)OC(=O)OC(C)(C)C>>CC(C)(C)OC(=O)NCc1ccccc1"
    assert cosine(whole, "NCc1ccccc1>>CC(C)(C)OC(=O)NCc1ccccc1", 0.5) > 0.95


def test_a_view_lacks_one_connected_quarter(pipeline, reactions):
    batch = batch_of([mapped.graph for mapped in pipeline.map(reactions)])
    numbered = batch._replace(atoms=np.arange(len(batch.graph)))
    gone = ~np.isin(numbered.atoms, view(numbered, np.random.default_rng(0)).atoms)
    removed = numbered.keeping(gone)
    assert np.bincount(removed.graph).tolist() == (np.bincount(batch.graph) // 4).tolist()
    links = coo_matrix((np.ones(len(removed.ends)), removed.ends.T), (gone.sum(),) * 2)
    assert connected_components(links, directed=False)[0] == batch.size


@pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU"
)
def test_a_gpu_agrees_with_the_cpu(pipeline, reactions):
    gpu = Pipeline.shipped()
    on_cpu = pipeline.embed(pipeline.map(reactions))
    np.testing.assert_allclose(gpu.embed(gpu.map(reactions)), on_cpu, atol=1e-3)
