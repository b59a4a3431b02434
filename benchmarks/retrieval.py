"""What the ten nearest neighbours share with a query, within held-out Schneider.

python benchmarks/retrieval.py SETS
"""

import numpy as np
import pandas as pd
from scipy.stats import skew
from shared import arguments, mapped_in_chunks

from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.chem.similarity import tanimoto
from rxnscope.embedding.focus import weights
from rxnscope.pipeline import Pipeline


def ranked(queries, own_rows, vectors, focus):
    similarities = np.nan_to_num((queries * weights(focus)) @ vectors.T)
    similarities[np.arange(len(queries)), own_rows] = -2
    return np.argsort(-similarities, axis=1, kind="stable")


def without_small_donors(mapped):
    gone = {mapped.inputs[index].molecule.parent for index in mapped.small_donors()}
    kept = (species for species in mapped.reaction.inputs if species.molecule.parent not in gone)
    return f"{dotted(kept)}>>{dotted(mapped.reaction.outputs)}"


def main():
    table = pd.read_csv(arguments(__doc__, "sets").sets / "held-out.csv", dtype=str)
    pipeline = Pipeline.shipped()
    mapped = mapped_in_chunks(pipeline, table.reaction.tolist())
    usable = [isinstance(each, MappedReaction) for each in mapped]
    mapped, labels = [m for m, u in zip(mapped, usable, strict=True) if u], table.label[usable]
    labels, vectors, rows = pd.factorize(labels)[0], pipeline.embed(mapped), {}
    donors = np.array([at for at, each in enumerate(mapped) if each.small_donors()])
    partial = pipeline.embed(
        mapped_in_chunks(pipeline, [without_small_donors(mapped[at]) for at in donors])
    )
    for focus in (0.0, 0.5, 1.0):
        order = ranked(vectors, np.arange(len(vectors)), vectors, focus)
        same = labels[order] == labels[:, None]
        after = labels[ranked(partial, donors, vectors, focus)[:, :10]] == labels[donors, None]
        likeness = [
            tanimoto(each.product, [mapped[at].product for at in near])
            for each, near in zip(mapped, order[:, :10], strict=True)
        ]
        rows[f"focus {focus}"] = {
            "same class": same[:, :10].mean(),
            "product Tanimoto": np.mean(likeness),
            "MRR": (1 / (1 + same.argmax(1))).mean(),
            "hubness": skew(np.bincount(order[:, :20].ravel(), minlength=len(order))),
            "same class lost without donors": same[donors, :10].mean() - after.mean(),
        }
    print(f"{len(mapped):,} of {len(table):,} are usable; {len(donors):,} have a small donor.")
    print(pd.DataFrame(rows).round(3).to_string())


if __name__ == "__main__":
    main()
