"""The RxnCLF paper's study of the latent space, on held-out Schneider.

python benchmarks/latent.py SETS PAPER OUT PEERS

PAPER is an encoder from `rxnscope train encoder --recipe paper`. The figure is written to OUT.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from rdkit import DataStructs
from scipy.stats import skew
from shared import arguments, ask_peer, differences, mapped_in_chunks

from rxnscope.atlas.layout import umap_layout
from rxnscope.chem import crg
from rxnscope.chem.features import batch_of
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.chem.similarity import fingerprint
from rxnscope.embedding.focus import weighted
from rxnscope.embedding.model import Encoder
from rxnscope.embedding.views import view
from rxnscope.nn.weights import load_model
from rxnscope.pipeline import Pipeline

RANKS, QUERIES, NOISE = 50, 500, 0.01  # the noise is a share of a vector's length
PEERS = {
    "DRFP": "drfp_vectors",
    "rxnfp, pretrained": "pretrained_vectors",
    "rxnfp, tuned": "tuned_vectors",
}
FOCUSES = (0.0, 0.5, 1.0)


def unit(vectors):
    vectors = np.nan_to_num(np.asarray(vectors, np.float32))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def ranked(queries, vectors, own_rows=None):
    similarities = queries @ vectors.T
    rows = np.arange(len(queries))
    similarities[rows, rows if own_rows is None else own_rows] = -2
    return np.argsort(-similarities, axis=1, kind="stable")[:, :-1]


def all_pairs(molecules, scaffold):
    prints = [fingerprint(molecule, scaffold) for molecule in molecules]
    table = np.zeros((len(prints), len(prints)), np.float32)
    for at, each in enumerate(prints):
        table[at, :at] = table[:at, at] = DataStructs.BulkTanimotoSimilarity(each, prints[:at])
    return table


def timed(function, texts):
    start = time.process_time()
    return function(texts), 1e3 * (time.process_time() - start) / len(texts)


def measures(vectors, labels, likeness):
    order = ranked(vectors, vectors)
    same, near = labels[order] == labels[:, None], order[:, :20]
    noise = unit(np.random.default_rng(0).normal(size=vectors.shape))
    moved = ranked(unit(vectors + NOISE * noise), vectors)[:, :20]
    curves = {
        name: np.take_along_axis(table, order[:, :RANKS], 1).mean(0)
        for name, table in likeness.items()
    } | {"same class": same[:, :RANKS].mean(0)}
    row = {
        "kNN stability": (near[:, :, None] == moved[:, None]).any(2).mean(),
        "hubness": skew(np.bincount(near.ravel(), minlength=len(order))),
        "MRR": (1 / (1 + same.argmax(1))).mean(),
    }
    return row | {name: curve[:10].mean() for name, curve in curves.items()}, curves


@torch.inference_mode()
def perturbation(encoder, graphs, finish):
    """The paper's Table 2: A is whole, B lacks the centre, and C lacks side chains."""
    whole, chance, rows = batch_of(graphs), np.random.default_rng(0), {}
    centre = whole.flags & crg.CENTRE > 0
    views = {"A": whole, "B": view(whole, chance, centre), "C": view(whole, chance, ~centre)}
    found = {name: finish(encoder(each).numpy()) for name, each in views.items()}
    for pair in ("AB", "AC", "BC"):
        first, second = found[pair[0]], found[pair[1]]
        centred = (unit(each - each.mean(1, keepdims=True)) for each in (first, second))
        rows |= {
            ("cosine", pair): (first * second).sum(1).mean(),
            ("Pearson", pair): np.multiply(*centred).sum(1).mean(),
            ("Euclidean", pair): np.linalg.norm(first - second, axis=1).mean(),
            ("Manhattan", pair): np.abs(first - second).sum(1).mean(),
        }
    return rows


def lost_without_donors(pipeline, mapped, labels, parts):
    """How much of the same-class share goes when water, NBS and the like are not written."""
    rows, texts = np.array([at for at, each in enumerate(mapped) if each.small_donors()]), []
    for each in (mapped[at] for at in rows):
        gone = {each.inputs[at].molecule.key for at in each.small_donors()}
        kept = (species for species in each.reaction.inputs if species.molecule.key not in gone)
        texts.append(f"{dotted(kept)}>>{dotted(each.reaction.outputs)}")
    vectors = weighted(parts, 0.5)
    partial = unit(weighted(pipeline.embed(mapped_in_chunks(pipeline, texts)), 0.5))
    before, after = (
        (labels[ranked(each, vectors, rows)[:, :10]] == labels[rows, None]).mean()
        for each in (vectors[rows], partial)
    )
    return before - after


def draw(spaces, curves, superclasses, path):
    figure, axes = plt.subplots(3, 4, figsize=(14, 10), layout="constrained")
    for panel, (name, vectors) in zip(axes.flat, spaces.items(), strict=False):
        panel.scatter(*umap_layout(vectors).T, c=superclasses, cmap="tab10", s=1)
        panel.set(title=name, xticks=[], yticks=[])
    for panel, measure in zip(axes[2], next(iter(curves.values())), strict=False):
        for name, found in curves.items():
            style = "-" if name.startswith("focus") else "--"
            panel.plot(np.arange(1, RANKS + 1), found[measure], style, label=name)
        panel.set(title=measure, xlabel="rank")
    axes[2, 3].legend(*axes[2, 0].get_legend_handles_labels(), loc="center")
    axes[2, 3].axis("off")
    figure.savefig(path, dpi=80)


def main():
    args = arguments(__doc__, "sets", "paper", "out", peers=True)
    torch.set_num_threads(1)
    table, pipeline = pd.read_csv(args.sets / "held-out.csv", dtype=str), Pipeline.shipped()
    pipeline.embed(pipeline.map(["CCO>>CC=O"]))
    mapped, mapping = timed(lambda t: mapped_in_chunks(pipeline, t), table.reaction.tolist())
    table = table[[isinstance(each, MappedReaction) for each in mapped]]
    mapped = [each for each in mapped if isinstance(each, MappedReaction)]
    texts, labels = table.reaction.tolist(), pd.factorize(table.label)[0]
    graphs, products = [each.graph for each in mapped], [each.product for each in mapped]

    paper = load_model(Encoder, args.paper, torch.device("cpu"))
    spaces = {"difference fingerprint": timed(lambda t: differences(t, 2048).toarray(), texts)}
    with ThreadPoolExecutor(os.cpu_count()) as cores:  # each peer keeps to one
        answers = cores.map(lambda task: ask_peer(args.peers, task, texts), PEERS.values())
        for name, found in zip(PEERS, answers, strict=True):
            spaces[name] = found["vectors"], 1e3 * found["seconds"] / len(texts)
    vectors, cost = timed(paper.embed, graphs)
    spaces["the paper's recipe"] = vectors, mapping + cost
    parts, cost = timed(pipeline.encoder.embed, graphs)
    spaces |= {f"focus {focus}": (weighted(parts, focus), mapping + cost) for focus in FOCUSES}

    likeness = {
        "product Tanimoto": all_pairs(products, False),
        "scaffold Tanimoto": all_pairs(products, True),
    }
    rows, curves = {}, {}
    for name, (vectors, cost) in spaces.items():
        rows[name], curves[name] = measures(unit(vectors), labels, likeness)
        rows[name]["core ms"] = cost
    print(f"{len(mapped):,} reactions", pd.DataFrame(rows).T.round(3).to_string(), sep="\n")
    print(f"Lost without donors: {lost_without_donors(pipeline, mapped, labels, parts):.3f}")

    changed = {"the paper's recipe": perturbation(paper, graphs[:QUERIES], unit)} | {
        f"focus {f}": perturbation(
            pipeline.encoder, graphs[:QUERIES], lambda v, f=f: weighted(v, f)
        )
        for f in FOCUSES
    }
    print(pd.DataFrame(changed).sort_index().astype(float).round(3).to_string(), flush=True)
    superclasses = table.label.str.partition(".")[0].astype(int)
    draw({name: unit(each[0]) for name, each in spaces.items()}, curves, superclasses, args.out)


if __name__ == "__main__":
    main()
