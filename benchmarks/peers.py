"""Runs inside the peers' own environment, which the other benchmarks start.

python benchmarks/peers.py TASK INPUT OUTPUT
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np


def rxnmapper():
    from rxnmapper import RXNMapper

    mapper = RXNMapper()
    return lambda batch: mapper.get_attention_guided_atom_maps(batch)


def rxnfp(weights="bert_ft"):
    """Its weights and its tokenisation, through today's transformers; its own code is too old."""
    import re
    from importlib.util import find_spec

    import torch
    from transformers import BertModel

    folder = Path(find_spec("rxnfp").origin).parent / "models/transformers" / weights
    model = BertModel.from_pretrained(folder).eval()
    vocabulary = {token: at for at, token in enumerate((folder / "vocab.txt").read_text().split())}
    token = re.compile(r"%\(\d{3}\)|\[[^\]]+]|Br?|Cl?|>>?|%\d\d|.")

    def embed(batch):
        tokens = [["[CLS]", *token.findall(text)[:510], "[SEP]"] for text in batch]
        ids = [torch.tensor([vocabulary.get(t, vocabulary["[UNK]"]) for t in ts]) for ts in tokens]
        padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1)
        with torch.inference_mode():
            return model(padded.clamp(min=0), (padded >= 0).long()).last_hidden_state[:, 0].numpy()

    return embed


def _vectors(embed, texts):
    """With the processor time that they took on one core, in batches sorted by length."""
    import torch

    torch.set_num_threads(1)
    order, start = np.argsort([len(text) for text in texts]), time.process_time()
    batches = np.array_split(order, len(texts) // 8)
    found = np.concatenate([embed([texts[at] for at in batch]) for batch in batches])
    return {"seconds": time.process_time() - start, "vectors": found[order.argsort()].tolist()}


def drfp_vectors(texts):
    from drfp import DrfpEncoder

    return _vectors(DrfpEncoder.encode, texts)


def pretrained_vectors(texts):
    return _vectors(rxnfp("bert_pretrained"), texts)


def tuned_vectors(texts):
    return _vectors(rxnfp(), texts)


def rate(run, texts, size):
    texts = sorted(texts, key=len)
    start = time.perf_counter()
    for at in range(0, len(texts), size):
        run(texts[at : at + size])
    return len(texts) / (time.perf_counter() - start)


_run = None


def _start(task):
    import torch

    global _run
    torch.set_num_threads(1)
    _run = globals()[task]()


def _rate_in_worker(job):
    return rate(_run, *job)


def best_rate(task, texts):
    """Sorted by length, at the best batch size, as one threaded process or as a process a core."""
    from multiprocessing import get_context

    run, trial, cores = globals()[task](), texts[:48], os.cpu_count()
    rate(run, trial[:8], 4)
    size = max((1, 4, 16), key=lambda size: rate(run, trial, size))
    threaded = rate(run, texts, size)
    with get_context("spawn").Pool(cores, _start, (task,)) as pool:
        pool.map(_rate_in_worker, [(trial, size)] * cores, 1)
        parts = [(texts[at::cores], size) for at in range(cores)]
        pooled = sum(pool.map(_rate_in_worker, parts, 1))
    return {
        "rate": max(threaded, pooled),
        "batch": size,
        "processes": 1 if threaded > pooled else cores,
    }


def chemprop(texts):
    from chemprop.featurizers import CondensedGraphOfReactionFeaturizer
    from chemprop.utils import make_mol

    featuriser, found = CondensedGraphOfReactionFeaturizer(), []
    for text in texts:
        graph = featuriser(tuple(make_mol(side, False, False) for side in text.split(">>")))
        found.append({name: np.asarray(getattr(graph, name)).tolist() for name in ("V", "E")})
    return found


def chemprop_yields(jobs):
    """Its default network on the CRG. It also gets the reagents, one-hot, to be fair to it."""
    import copy

    import torch
    from chemprop import data, featurizers, models, nn

    (job,), found = jobs, []
    featuriser, y = featurizers.CondensedGraphOfReactionFeaturizer(), torch.tensor(job["y"])
    texts, graph_of = np.unique(job["reactions"], return_inverse=True)
    points = (data.ReactionDatapoint.from_smi(text) for text in texts.tolist())
    graphs = data.BatchMolGraph([featuriser((point.rct, point.pdt)) for point in points])
    extra, graph_of = torch.tensor(job["reagents"]), torch.tensor(graph_of)
    for seed, (train, stop, test) in enumerate(job["splits"]):
        torch.manual_seed(seed)
        passing = nn.BondMessagePassing(*featuriser.shape)
        head = nn.RegressionFFN(input_dim=passing.output_dim + extra.shape[1])
        model = models.MPNN(passing, nn.NormAggregation(), head)
        mean, spread = y[train].mean(), y[train].std()

        def predict(rows, model=model):  # each distinct graph once, which changes only the time
            inputs = torch.cat([model.fingerprint(graphs)[graph_of[rows]], extra[rows]], 1)
            return model.predictor.ffn(inputs)[:, 0]

        # Its command's defaults: 50 epochs of 64, warming from 1e-4 to 1e-3 and back.
        optimiser, best = torch.optim.Adam(model.parameters()), (np.inf, None)
        for epoch in range(50):
            batches = torch.tensor(train)[torch.randperm(len(train))].split(64)
            for step, rows in enumerate(batches):
                at = epoch + step / len(batches)
                pace = 1e-4 + 9e-4 * at / 2 if at < 2 else 1e-3 * 0.1 ** ((at - 2) / 48)
                optimiser.param_groups[0]["lr"] = pace
                optimiser.zero_grad()
                ((predict(rows) - (y[rows] - mean) / spread) ** 2).mean().backward()
                optimiser.step()
            if (error := ((predict(stop) * spread + mean - y[stop]) ** 2).mean().item()) < best[0]:
                best = error, copy.deepcopy(model.state_dict())
        model.load_state_dict(best[1])
        found.append((predict(test) * spread + mean).tolist())
    return found


def baybe(jobs):
    """Its default recommender and substance encoding, from the same first wells."""
    import pandas as pd
    from baybe import Campaign
    from baybe.parameters import NumericalDiscreteParameter, SubstanceParameter
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    (job,), found = jobs, []
    wells, top = pd.DataFrame(job["wells"]), np.array(job["top"])
    *factors, response = wells.columns
    parameters = [
        NumericalDiscreteParameter(name, sorted(set(wells[name])))
        if wells[name].dtype.kind in "fi"
        else SubstanceParameter(name, {smiles: smiles for smiles in wells[name]})
        for name in factors
    ]
    space = SearchSpace.from_dataframe(wells[factors], parameters)
    for first in job["firsts"]:
        campaign = Campaign(space, NumericalTarget(response).to_objective())
        campaign.allow_recommending_already_measured, new, count = False, first, len(first)
        while not top[new].any():
            campaign.add_measurements(wells.iloc[new])
            new = wells.reset_index().merge(campaign.recommend(len(first)))["index"].tolist()
            count += len(new)
        found.append(count)
    return found


if __name__ == "__main__":
    task, source, target = sys.argv[1:]
    given = json.loads(Path(source).read_text())
    timed = task in ("rxnmapper", "rxnfp")
    Path(target).write_text(json.dumps(best_rate(task, given) if timed else globals()[task](given)))
