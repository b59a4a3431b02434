"""The ways to train a classifier, from rows of (reaction, label)."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import torch

from rxnscope.atlas.library import open_library
from rxnscope.chem.holdout import is_validation, products_of
from rxnscope.chem.mapped import MappedReaction
from rxnscope.classification import rules
from rxnscope.classification.examples import taught
from rxnscope.classification.model import SynCat
from rxnscope.classification.own import fit_own, tuned_from
from rxnscope.classification.training import Example, predictions, report, train_classifier
from rxnscope.classification.tree import OTHER, path_to
from rxnscope.errors import InputError
from rxnscope.nn.devices import choose_device
from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers

FEWEST = 12  # examples that a class needs to be learnt
_TOPPED_UP_TO = 80
_BACKGROUND = 300


def lessons(
    pipeline: Pipeline, rows: Sequence[tuple[str, str]], frozen: frozenset[str], workers: Workers
) -> tuple[list[Example], list[Example]]:
    """To train on and to validate on, from (reaction, label or nothing) pairs."""
    training: list[Example] = []
    validation: list[Example] = []
    for chunk in in_chunks(
        partial(taught, pipeline.map), rows, progress="Labelling", workers=workers
    ):
        for example, products in chunk:
            if products.isdisjoint(frozen):
                (validation if is_validation(min(products), 30) else training).append(example)
    return training, validation


def fit_named(
    training: Sequence[Example],
    validation: Sequence[Example],
    epochs: int,
    device: str | None,
    checkpoint: Path | None = None,
    left_out: Collection[str] = (),
    **settings: Any,
) -> SynCat:
    training = [example for example in training if example.label not in left_out]
    counts, names = Counter(example.label for example in training), rules.names()
    if strange := sorted(counts.keys() - names.keys() - {OTHER}):
        raise InputError(f'The label "{strange[0]}" is not the code of a named class.')
    known = {code for code, count in counts.items() if count >= FEWEST} | {OTHER}
    if len(known) < 2:
        raise InputError(f"No class has the {FEWEST} reactions that it needs.")

    def within(example: Example) -> Example:
        label = example.label if example.label in known else OTHER
        bare = example.bare_label if example.bare_label in known else None
        return example._replace(label=label, bare_label=bare)

    examples = [
        within(example)
        for example in training
        for _ in range(
            max(_TOPPED_UP_TO // counts[example.label], 1) if example.label in known else 1
        )
    ]
    checks = [within(example) for example in validation if example.label not in left_out]
    random.Random(0).shuffle(checks)
    paths = [path_to(code) for code in sorted(known)]
    used = {code: names[code] for path in paths for code in path if code in names}
    torch.manual_seed(0)
    settings.setdefault("width", 128)
    model = SynCat(paths, used, **settings, centre=True).to(choose_device(device))
    train_classifier(model, examples, checks, epochs, checkpoint=checkpoint)
    wanted = [check.label for check in checks]
    given = predictions(model, [check.sides for check in checks])
    model.settings["report"] = report(len(known) - 1, len(training), wanted, given)
    return model


def fit_labelled(
    pipeline: Pipeline,
    rows: Sequence[tuple[str, str]],
    frozen: frozenset[str],
    epochs: int | None,
    paper: dict[str, Any] | None,
) -> SynCat:
    """Fine-tunes the shipped model or, given the `paper` model's settings, trains that anew."""
    rows = [row for row in rows if row[1]]
    chunks = in_chunks(pipeline.map, [text for text, _ in rows], progress="Mapping", workers=1)
    labelled = [
        (mapped, label)
        for mapped, (_, label) in zip(chain.from_iterable(chunks), rows, strict=True)
        if isinstance(mapped, MappedReaction) and products_of(mapped.reaction).isdisjoint(frozen)
    ]
    if paper is not None:
        model = fit_own(
            lambda *tree: SynCat(*tree, **paper).to(choose_device(pipeline.device)),
            labelled,
            (),
            epochs,
        )
    else:
        library = open_library(pipeline.folder)
        records = library.records(range(0, len(library), max(len(library) // _BACKGROUND, 1)))
        background = pipeline.map([record.smiles for record in records])
        usable = [each for each in background if isinstance(each, MappedReaction)]
        model = fit_own(tuned_from(pipeline.classifier), labelled, usable, epochs)
    if skipped := len(rows) - len(labelled):
        model.settings["report"] += f" {skipped:,} labelled rows were rejected or excluded."
    return model
