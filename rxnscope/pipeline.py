"""From text to map to embedding, for one chunk of reactions. Everything else starts here.

torch is imported only when a model is first used: that takes seconds, and a process that only hands
chunks to its workers never needs it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rxnscope import assets
from rxnscope.chem.crg import unchanged
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.parsing import parse_reaction
from rxnscope.chem.reaction import Reaction
from rxnscope.errors import ReactionError

if TYPE_CHECKING:
    from rxnscope.classification.model import SynCat
    from rxnscope.classification.naming import Naming
    from rxnscope.embedding.model import Encoder
    from rxnscope.mapping.mapper import Mapper


@dataclass(frozen=True)
class Pipeline:
    """Small enough to send to a worker, which loads each model once, when it is first used."""

    folder: Path
    device: str | None = None  # None is the best where the work runs
    keep_map: bool = False
    model: str | None = None  # the file of the user's own classifier

    @classmethod
    def shipped(
        cls, device: str | None = None, keep_map: bool = False, model: str | None = None
    ) -> "Pipeline":
        if model:
            from rxnscope.classification import own

            model = str(own.find(model))
        return cls(assets.folder(), device, keep_map, model)

    def keeping_maps(self) -> "Pipeline":
        return replace(self, keep_map=True)

    @property
    def version(self) -> str:
        """Changes with any model, or anything built from one."""
        names = [name for name in (assets.MANIFEST, self.model) if name]
        return assets.fingerprint(self.folder, [n for n in names if (self.folder / n).exists()])

    @property
    def mapper(self) -> "Mapper":
        from rxnscope.mapping.mapper import Mapper
        from rxnscope.mapping.model import PairScorer

        return Mapper(*(_shipped(PairScorer, self.folder / n, self.device) for n in assets.MAPPERS))

    @property
    def encoder(self) -> "Encoder":
        from rxnscope.embedding.model import Encoder

        return _shipped(Encoder, self.folder / assets.ENCODER, self.device)

    @property
    def classifier(self) -> "SynCat":
        from rxnscope.classification.model import SynCat

        if not self.model:
            return _shipped(SynCat, self.folder / assets.CLASSIFIER, self.device)
        return _loaded(SynCat, Path(self.model), self.device, Path(self.model).stat().st_mtime_ns)

    def name(self, mapped: Sequence[MappedReaction | ReactionError]) -> "list[Naming | None]":
        from rxnscope.classification.naming import name_all

        usable = [each for each in mapped if isinstance(each, MappedReaction)]
        found = iter(name_all(self.classifier, usable))
        return [next(found) if isinstance(each, MappedReaction) else None for each in mapped]

    def map(self, texts: Sequence[str]) -> list[MappedReaction | ReactionError]:
        parsed: list[Reaction | ReactionError] = []
        for text in texts:
            try:
                parsed.append(parse_reaction(text))
            except ReactionError as error:
                parsed.append(error)
        mapped = iter(self.mapper([r for r in parsed if isinstance(r, Reaction)], self.keep_map))
        return [next(mapped) if isinstance(each, Reaction) else each for each in parsed]

    def map_one(self, text: str) -> MappedReaction:
        (mapped,) = self.map([text])
        if isinstance(mapped, ReactionError):
            raise mapped
        return mapped

    def embed(self, mapped: Sequence[MappedReaction | ReactionError]) -> np.ndarray:
        """Centre and context side by side, with NaN for a rejected row."""
        usable = {at: m.graph for at, m in enumerate(mapped) if isinstance(m, MappedReaction)}
        found = self.encoder.embed(list(usable.values()))
        vectors = np.full((len(mapped), found.shape[1]), np.nan, np.float32)
        vectors[list(usable)] = found
        return vectors

    def embed_molecule(self, molecule: Molecule) -> np.ndarray:
        """As the product of a reaction that changes nothing; only the context part has meaning."""
        return self.encoder.embed([unchanged(molecule.graph)])[0]


@cache
def _shipped(kind: Any, path: Path, device: str | None) -> Any:
    return _loaded(kind, path, device, 0)


@lru_cache(maxsize=8)
def _loaded(kind: Any, path: Path, device: str | None, _version: int) -> Any:
    from rxnscope.nn.devices import choose_device
    from rxnscope.nn.weights import load_model

    return load_model(kind, path, choose_device(device))
