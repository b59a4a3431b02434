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


def rxnfp():
    """Its weights and its tokenisation, through today's transformers; its own code is too old."""
    import re
    from importlib.util import find_spec

    import torch
    from transformers import BertModel

    folder = Path(find_spec("rxnfp").origin).parent / "models/transformers/bert_ft"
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


if __name__ == "__main__":
    task, source, target = sys.argv[1:]
    given = json.loads(Path(source).read_text())
    Path(target).write_text(
        json.dumps(chemprop(given) if task == "chemprop" else best_rate(task, given))
    )
