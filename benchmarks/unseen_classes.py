"""How often a class that the model never saw gets a wrong name with confidence.

python benchmarks/unseen_classes.py SETS MODEL

Trains the shipped recipe without ten classes, drawn at random from those with 100 reactions or
more, and keeps it as MODEL. A right category or superclass is not a wrong name.
"""

import random
from collections import Counter
from dataclasses import replace

import pandas as pd
from shared import arguments, mapped_in_chunks

from rxnscope import teaching
from rxnscope.chem.holdout import frozen_products
from rxnscope.classification import rules
from rxnscope.classification.tree import OTHER, path_to
from rxnscope.nn.weights import save_model
from rxnscope.pipeline import Pipeline


def main():
    args, pipeline = arguments(__doc__, "sets", "model"), Pipeline.shipped()

    def lines(name):
        return (args.sets / f"{name}.smi").read_text().splitlines()

    if not args.model.exists():
        table = pd.read_csv(args.sets / "labelled.csv", dtype=str)
        rows = [*zip(table.reaction, table.label, strict=True), *((t, "") for t in lines("spread"))]
        frozen = frozen_products(lines("frozen") + lines("validation") + lines("held-out-centres"))
        training, validation = teaching.lessons(pipeline, rows, frozen, None)
        counts = Counter(example.label for example in training)
        large = sorted(code for code, count in counts.items() if count >= 100 and code != OTHER)
        left_out = random.Random(0).sample(large, 10)
        model = teaching.fit_named(training, validation, 10, pipeline.device, left_out=left_out)
        save_model(model, args.model)

    blind, names = replace(pipeline, model=str(args.model)), rules.names()
    unseen = set(pipeline.classifier.codes[-1]) - set(blind.classifier.codes[-1])
    mapped = mapped_in_chunks(pipeline, lines("spread")[::3])
    found = []
    for each, naming in zip(mapped, blind.name(mapped), strict=True):
        if naming and (code := rules.label(each)) in unseen:
            wrong = naming.code not in ("", *path_to(code))
            found.append(
                {
                    "class": names[code],
                    "wrong": wrong,
                    "with no warning": wrong and naming.familiar,
                    "over 0.9": wrong and naming.probability > 0.9,
                }
            )
    table = pd.DataFrame(found)
    print(table.groupby("class").mean().round(3).to_string())
    print(f"Of {len(table):,}:", table.mean(numeric_only=True).round(3).to_dict())


if __name__ == "__main__":
    main()
