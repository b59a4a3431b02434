"""Processor time of each stage from text to embedding, on one core, beside RDKit's parsing alone.

python benchmarks/stages.py SETS
"""

import time
from contextlib import contextmanager

import pandas as pd
import torch
from rdkit import Chem
from shared import arguments

from rxnscope.chem.parsing import ARROW, parse_reaction
from rxnscope.parallel import CHUNK
from rxnscope.pipeline import Pipeline


def main():
    import gc

    texts = pd.read_csv(arguments(__doc__, "sets").sets / "labelled.csv").reaction
    texts, pipeline, spent = texts.sample(6000, random_state=0).tolist(), Pipeline.shipped(), {}
    torch.set_num_threads(1)
    gc.disable()  # as in a worker

    @contextmanager
    def timed(*key):
        start = time.process_time()
        yield
        spent[key] = spent.get(key, 0) + 1e6 * (time.process_time() - start) / 4000

    def run(kind, chunk):
        with timed(kind, "RDKit's parsing alone"):
            [Chem.MolFromSmiles(side) for text in chunk for side in ARROW.split(text)]
        with timed(kind, "parse, canonical order, arrays"):
            parsed = [parse_reaction(text) for text in chunk]
        with timed(kind, "map and condense"):
            mapped = pipeline.mapper(parsed)
        with timed(kind, "encode"):
            pipeline.embed(mapped)
        return [each.smiles for each in mapped if not isinstance(each, Exception)]

    for start in range(0, len(texts), CHUNK):
        if start == 2000:  # kernels are loaded, and common reagents known
            spent.clear()
        run("mapped", run("unmapped", texts[start : start + CHUNK]))
    print("Microseconds a reaction")
    print(pd.Series(spent).unstack(0).round().to_string())


if __name__ == "__main__":
    main()
