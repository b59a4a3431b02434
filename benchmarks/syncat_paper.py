"""SynCat on the paper's own splits, beside the paper's figures.

python benchmarks/syncat_paper.py DRFP_DATA DATA CACHE [RUN ...]

Each run's result is kept in CACHE, so the table can be filled a run at a time. A tenth of each
training split is for validation, which only sets the temperature; the last epoch is what is tested.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import matthews_corrcoef

from rxnscope.chem.parsing import readable_reactions
from rxnscope.classification.batches import as_written
from rxnscope.classification.model import SynCat
from rxnscope.classification.training import Example, predictions, train_classifier

SCHNEIDER = ("schneider_unbalanced.csv.gz", "rxn", "y", "split")
NARROW = {"width": 64}
# name: (file, reaction, label, split), the paper's accuracy and MCC, model, epochs, most rows
RUNS = {
    "published": (SCHNEIDER, 0.981, 0.980, {}, 40, None),
    "shipped": (SCHNEIDER, 0.981, 0.980, {"width": 128, "centre": True}, 24, None),
    "schneider-balanced": (
        ("schneider_balanced.csv.gz", "reactions", "y", "split"), 0.973, 0.973, NARROW, 30, None),
    "uspto50k": (
        ("uspto50k_unbalanced.csv.gz", "reactions", "new_class", "split"),
        0.995, 0.995, NARROW, 18, None),
    "uspto50k-balanced": (
        ("uspto50k_balanced.csv.gz", "reactions", "new_class", "split"),
        0.996, 0.995, NARROW, 18, None),
    "syntemp-r0": (
        ("syntemp.csv.gz", "RSMI", "New_R0", "Split_R0"), 0.996, 0.996, NARROW, 24, None),
    "syntemp-r1": (
        ("syntemp.csv.gz", "RSMI", "New_R1", "Split_R1"), 0.992, 0.992, NARROW, 24, None),
    "syntemp-r2": (
        ("syntemp.csv.gz", "RSMI", "New_R2", "Split_R2"), 0.982, 0.978, NARROW, 24, None),
    "ecreact-1": (("ecreact.csv.gz", "rxn_smiles", "ec1", "split"), 0.944, 0.916, NARROW, 4, None),
    "ecreact-2": (("ecreact.csv.gz", "rxn_smiles", "ec2", "split"), 0.903, 0.892, NARROW, 2, None),
    "ecreact-3": (("ecreact.csv.gz", "rxn_smiles", "ec3", "split"), 0.864, 0.855, NARROW, 4, None),
    "tpl": (("tpl.csv", "rxn", "rxn_class", "split"), 0.991, 0.991, NARROW, 5, 150_000),
    "ablation-combined": (SCHNEIDER, 0.981, 0.980, NARROW, 20, None),
    "ablation-individual": (SCHNEIDER, 0.968, 0.967, NARROW | {"rows": "individual"}, 20, None),
    "ablation-pair": (SCHNEIDER, 0.976, 0.976, NARROW | {"rows": "pair"}, 20, None),
    "ablation-sum": (SCHNEIDER, 0.852, 0.849, NARROW | {"fusion": "sum"}, 20, None),
    "ablation-concatenation": (
        SCHNEIDER, 0.973, 0.972, NARROW | {"fusion": "concatenation"}, 20, None),
    "ablation-no-attention": (
        SCHNEIDER, 0.967, 0.966, NARROW | {"without": ["attention"]}, 20, None),
    "ablation-no-atom-type": (
        SCHNEIDER, 0.932, 0.930, NARROW | {"without": ["atom-type"]}, 20, None),
    "ablation-no-bond-features": (
        SCHNEIDER, 0.973, 0.972, NARROW | {"without": ["bond-features"]}, 20, None),
}  # fmt: skip

_parsed = {}


def inputs_of(texts, centre):
    """Each text's model input and canonical form; None where it cannot be read."""
    new = [text for text in dict.fromkeys(texts) if (text, centre) not in _parsed]
    if centre:
        from rxnscope.classification.examples import prepared
        from rxnscope.pipeline import Pipeline

        for start in range(0, len(new), 500):
            chunk = new[start : start + 500]
            for text, mapped in zip(chunk, Pipeline.shipped().map(chunk), strict=True):
                if not isinstance(mapped, Exception):
                    _parsed[text, True] = prepared(mapped, "", ""), mapped.reaction.smiles
    else:
        for text in new:
            for reaction in readable_reactions([text]):
                _parsed[text, False] = Example(as_written(reaction), ""), reaction.smiles
    return [_parsed.get((text, centre)) for text in texts]


def run(name, args):
    (file, column, label, split), _, _, settings, epochs, most = RUNS[name]
    folder = args.drfp if file == "tpl.csv" else args.data / "classes"
    table = pd.read_csv(folder / file, dtype=str)
    training = table[table[split] == "train"].sample(frac=1, random_state=0)[:most]
    test = table[table[split] == "test"]
    centre = settings.get("centre", False)
    learnt = list(zip(inputs_of(list(training[column]), centre), training[label], strict=True))
    examples = [found[0]._replace(label=each) for found, each in learnt if found]
    checks, examples = examples[: len(examples) // 10], examples[len(examples) // 10 :]

    torch.manual_seed(0)
    model = SynCat([[each] for each in sorted(set(training[label]))], **settings)
    start = time.process_time()
    train_classifier(model, examples, checks[:1000], epochs)
    minutes = (time.process_time() - start) / 60

    asked = inputs_of(list(test[column]), centre)
    readable = np.array([found is not None for found in asked])
    answers = np.full(len(test), "unreadable", object)  # such a row counts as wrong
    answers[readable] = predictions(model, [found[0].sides for found in asked if found])
    seen = {found[1] for found, _ in learnt if found}
    new = np.array([not found or found[1] not in seen for found in asked])
    right = answers == test[label].to_numpy()
    np.save(args.cache / f"{name}.npy", right)
    return {
        "accuracy": right.mean(),
        "mcc": matthews_corrcoef(test[label], answers),
        "without repeats": right[new].mean(),
        "training rows": len(examples),
        "cpu minutes": minutes,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("drfp", "data", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("runs", nargs="*", default=list(RUNS), metavar="RUN")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    for name in args.runs:
        if not (args.cache / f"{name}.json").exists():
            (args.cache / f"{name}.json").write_text(json.dumps(run(name, args)))
    rows = {
        name: json.loads(path.read_text()) | {"paper": accuracy, "paper mcc": mcc, "epochs": epochs}
        for name, (_, accuracy, mcc, _, epochs, _) in RUNS.items()
        if (path := args.cache / f"{name}.json").exists()
    }
    print(pd.DataFrame(rows).T.round(4).to_string())


if __name__ == "__main__":
    main()
