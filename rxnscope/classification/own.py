"""A lab's own classes: fine-tuning the shipped classifier, and keeping the result."""

import random
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rxnscope import home
from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.classification.batches import as_written, with_centre
from rxnscope.classification.model import SynCat
from rxnscope.classification.training import Example, predictions, report, train_classifier
from rxnscope.classification.tree import OTHER
from rxnscope.errors import InputError

_FOLDS = 4
_ONE_SPLIT_FROM = 400  # labelled reactions


def path_of(name: str, create: bool = False) -> Path:
    return home.folder("classifiers", create) / f"{home.checked(name)}.safetensors"


def saved() -> list[str]:
    return sorted(path.stem for path in home.folder("classifiers").glob("*.safetensors"))


def find(model: str) -> Path:
    """A saved classifier by its name, or a file that `train classifier -o` wrote."""
    path = Path(model) if model.endswith(".safetensors") else path_of(model)
    if not path.is_file():
        there = ", ".join(saved()) or "none yet"
        raise InputError(f'There is no classifier "{model}". Saved classifiers: {there}.')
    return path.resolve()


def tuned_from(shipped: SynCat) -> Callable[[list[list[str]], dict[str, str]], SynCat]:
    """Makes one-level models with the shipped trunk and its finest level's attention."""

    def make(classes: list[list[str]], names: dict[str, str]) -> SynCat:
        settings: dict[str, Any] = shipped.settings | {
            "classes": classes,
            "names": names,
            "seen": 0,
        }
        model = SynCat(**settings)
        finest, wanted = f"levels.{len(shipped.levels) - 1}.", model.state_dict()
        weights = {
            name.replace(finest, "levels.0."): value
            for name, value in shipped.state_dict().items()
            if (name.startswith(finest) or not name.startswith("levels."))
            and ".head.1.1" not in name
            and name != "seen"
        }
        model.load_state_dict(wanted | weights | {"temperature": torch.ones(())})
        return model.to(shipped.device)

    return make


def fit_own(
    make: Callable[[list[list[str]], dict[str, str]], SynCat],
    labelled: Sequence[tuple[MappedReaction, str]],
    background: Sequence[MappedReaction] = (),
    epochs: int | None = None,
) -> SynCat:
    """The model is trained on every label; its `report` comes from models that saw fewer.

    Background reactions of other kinds are taught as "none of these", or every reaction on earth
    would get one of the lab's names.
    """
    from sklearn.model_selection import StratifiedGroupKFold

    # "Suzuki" and "suzuki" are one class, under its commoner spelling.
    spellings = Counter(" ".join(label.split()) for _, label in labelled)
    names = {f"c{s.casefold()}": s for s, _ in reversed(spellings.most_common())}
    codes = ["c" + " ".join(label.split()).casefold() for _, label in labelled]
    if sum(count >= 2 for count in Counter(codes).values()) < 2:
        raise InputError("Training needs at least two classes with two usable reactions each.")
    own_kinds = {mapped.graph.keys()[crg.OUTCOME] for mapped, _ in labelled}
    others = [m for m in background if m.graph.keys()[crg.OUTCOME] not in own_kinds]
    classes = [[code] for code in [*names, *([OTHER] if others else [])]]
    centre = make(classes, names).centre

    def example(mapped: MappedReaction, code: str) -> Example:
        return Example(with_centre(mapped) if centre else as_written(mapped.reaction), code)

    examples = [example(mapped, code) for (mapped, _), code in zip(labelled, codes, strict=True)]
    outliers = [example(mapped, OTHER) for mapped in others]

    def trained(part: Sequence[Example], checks: Sequence[Example]) -> SynCat:
        torch.manual_seed(0)
        model = make(classes, names)
        # A handful of examples is repeated until it weighs as much as the background.
        lessons = list(part) * max(len(outliers) // len(part), 1) + outliers
        random.Random(0).shuffle(lessons)
        passes = epochs or (6 if centre else 40)
        train_classifier(model, lessons, checks, passes, learning_rate=1e-3, quiet=True)
        return model

    products = [mapped.product.parent for mapped, _ in labelled]
    count = min(_FOLDS, max(Counter(codes).values()), len(set(products)))
    if count < 2:
        raise InputError("Training needs reactions with at least two different products.")
    with warnings.catch_warnings(action="ignore"):  # of classes with fewer members than folds
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=0)
        folds = list(splitter.split(codes, codes, products))
    wanted, given, temperatures = [], [], []
    for inside, outside in folds[: 1 if len(codes) >= _ONE_SPLIT_FROM else None]:
        if len(inside) and len(outside):
            checks = [examples[at] for at in outside]
            model = trained([examples[at] for at in inside], checks)
            temperatures.append(float(model.temperature))
            model.temperature.fill_(1)  # so that the held-out rows have no part in their own score
            given += predictions(model, [check.sides for check in checks])
            wanted += [check.label for check in checks]
    model = trained(examples, ())
    model.temperature.fill_(float(np.median(temperatures)))
    model.settings["report"] = report(len(names), len(codes), wanted, given)
    return model
