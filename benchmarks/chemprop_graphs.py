"""Our condensed graphs against Chemprop's featuriser, on mapped held-out Schneider reactions.

python benchmarks/chemprop_graphs.py SETS PEERS
"""

import numpy as np
import pandas as pd
from shared import arguments, ask_peer

from rxnscope.chem.features import batch_of
from rxnscope.chem.mapped import MappedReaction
from rxnscope.pipeline import Pipeline

# Chirality and double-bond labels are left out: ours do not depend on atom order, by design.
ATOM_STEREO = [*range(51, 56), *range(85, 90)]
BOND_STEREO = [*range(7, 14), *range(21, 28)]


def same_rows(ours, theirs, left_out):
    first, second = (np.delete(np.asarray(t, float), left_out, 1) for t in (ours, theirs))
    first, second = (t[np.lexsort(t.round(2).T)] for t in (first, second))
    return first.shape == second.shape and np.allclose(first, second, atol=1e-3)


def main():
    args = arguments(__doc__, "sets", peers=True)
    texts = pd.read_csv(args.sets / "held-out.csv").reaction[:1000].tolist()
    pipeline = Pipeline.shipped(keep_map=True)
    # Chemprop neither drops reagents nor neutralises, so both get neutral reactants alone.
    bare = [
        ".".join(molecule.parent for molecule in each.reactants) + ">>" + each.product.parent
        for each in pipeline.map(texts)
        if isinstance(each, MappedReaction)
    ]
    mapped = [m for m in pipeline.map(bare) if isinstance(m, MappedReaction) and not m.reagents]
    atoms = bonds = 0
    graphs = ask_peer(args.peers, "chemprop", [each.smiles for each in mapped])
    for each, theirs in zip(mapped, graphs, strict=True):
        ours = batch_of([each.graph]).to_geometric()
        atoms += same_rows(ours.x, theirs["V"], ATOM_STEREO)
        bonds += same_rows(ours.edge_attr, theirs["E"], BOND_STEREO)
    print(
        f"Of {len(mapped)} reactions, {atoms} have the same atom features, {bonds} the same bonds."
    )


if __name__ == "__main__":
    main()
