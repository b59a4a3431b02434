"""The shipped classifier: accuracy, calibration, attention, and reach over the library.

python benchmarks/classifier.py SETS [validation]

Held-out Schneider, or with "validation" the split on which choices were made.
"""

import random
import sys

import numpy as np
import pandas as pd
from shared import arguments, mapped_in_chunks

from rxnscope.atlas.library import open_library
from rxnscope.chem import reagents
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.classification import rules
from rxnscope.classification.batches import Sides
from rxnscope.classification.training import log_probabilities
from rxnscope.pipeline import Pipeline

SPECTATORS = ["ClCCl", "C1CCOC1", "CN(C)C=O", "Cc1ccccc1", "CC#N", "C1COCCO1", "CCCCCCC", "N#N"]


def best(namings):
    return np.array([n.model.codes[-1][n.probabilities[-1].argmax()] if n else "" for n in namings])


def calibration_error(sure, right):
    bins = np.minimum((sure * 15).astype(int), 14)
    return sum(abs((sure - right)[bins == at].sum()) for at in range(15)) / len(sure)


def with_other_solvent(mapped, chance):
    inputs, reacting = list(mapped.reaction.inputs), {m.parent for m in mapped.reactants}
    idle = [s for s in inputs if s.molecule.smiles in reagents.solvents() - reacting]
    if idle and chance.random() < 0.5:
        gone = chance.choice(idle).molecule.smiles
        inputs = [species for species in inputs if species.molecule.smiles != gone]
    return f"{dotted(inputs)}.{chance.choice(SPECTATORS)}>>{dotted(mapped.reaction.outputs)}"


def attention(model, namings, chance):
    above, trials = [], []
    for naming in namings:
        inputs, bars = naming.sides.inputs, naming.bars[-1][0]
        gives = np.array([member.marks is not None for member in inputs])
        solvent = np.array([m.molecule.smiles in reagents.solvents() for m in inputs]) & ~gives
        if solvent.any():
            above.append(bars[gives].min() > bars[solvent].max())
        if len(inputs) > 1:
            top = int(bars.argmax())
            other = chance.choice([at for at in range(len(inputs)) if at != top])
            lacking = [
                Sides(inputs[:at] + inputs[at + 1 :], naming.sides[1]) for at in (top, other)
            ]
            trials.append((lacking, naming.probabilities[-1].argmax()))
    scores = log_probabilities(model, [sides for lacking, _ in trials for sides in lacking])
    wanted = np.repeat([code for _, code in trials], 2)
    after = scores[np.arange(len(scores)), wanted].reshape(-1, 2)
    return np.mean(above), np.mean(after[:, 0] < after[:, 1])


def main():
    split = sys.argv.pop() if sys.argv[-1] == "validation" else "held-out"
    sets, pipeline, chance = arguments(__doc__, "sets").sets, Pipeline.shipped(), random.Random(0)
    table = pd.read_csv(sets / f"{split}.csv", dtype=str)
    mapped = mapped_in_chunks(pipeline, table.reaction.tolist())
    usable = [each for each in mapped if isinstance(each, MappedReaction)]
    namings = pipeline.name(mapped)
    named = [naming for naming in namings if naming]
    bare = [
        ".".join(m.smiles for m in each.reactants) + ">>" + each.product.smiles
        if isinstance(each, MappedReaction)
        else ""
        for each in mapped
    ]
    swapped = mapped_in_chunks(pipeline, [with_other_solvent(each, chance) for each in usable])
    right = best(namings) == table.label
    sure = np.array([naming.probabilities[-1].max() if naming else 0 for naming in namings])
    above, lowers = attention(pipeline.classifier, named, chance)
    rows = {
        "accuracy with reagents": right.mean(),
        "accuracy without": np.mean(
            best(pipeline.name(mapped_in_chunks(pipeline, bare))) == table.label
        ),
        "calibration error": calibration_error(sure, right.to_numpy()),
        "atom givers above solvents": above,
        "removing the top bar lowers more": lowers,
        "unchanged by a solvent": np.mean(best(pipeline.name(swapped)) == best(named)),
    }

    texts = (sets / "held-out-centres.smi").read_text().split()
    centres = mapped_in_chunks(pipeline, random.Random(split).sample(texts, 4000))
    pairs = [
        (naming.code, rules.label(each))
        for each, naming in zip(centres, pipeline.name(centres), strict=True)
        if naming and naming.code.count(".") == 2
    ]
    rows["held-out centres named"] = len(pairs) / len(centres)
    rows["agreement with the teacher on those"] = np.mean(
        [ours == theirs for ours, theirs in pairs]
    )
    print(pd.Series(rows).round(4).to_string(), flush=True)
    codes, place = open_library(pipeline.folder).classes
    print(f"library named: {np.array([code.count('.') == 2 for code in codes])[place].mean():.3f}")


if __name__ == "__main__":
    main()
