"""From text to map to embedding, for one chunk of reactions. Everything else starts here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from rxnscope import assets
from rxnscope.chem.crg import condense
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule
from rxnscope.chem.parsing import parse_reaction
from rxnscope.chem.reaction import Reaction
from rxnscope.classification import own
from rxnscope.classification.model import SynCat
from rxnscope.classification.naming import Naming, name_all
from rxnscope.embedding.model import Encoder
from rxnscope.errors import ReactionError
from rxnscope.mapping.mapper import Mapper
from rxnscope.mapping.model import PairScorer
from rxnscope.nn.devices import choose_device
from rxnscope.nn.weights import load_model


@dataclass(frozen=True)
class Pipeline:
    """Small enough to send to a worker, which loads each model once, when it is first used."""

    folder: Path
    device: str = "cpu"
    keep_map: bool = False
    model: str | None = None  # the file of the user's own classifier

    @classmethod
    def shipped(
        cls, device: str | None = None, keep_map: bool = False, model: str | None = None
    ) -> "Pipeline":
        path = str(own.find(model)) if model else None
        return cls(assets.folder(), str(choose_device(device)), keep_map, path)

    def keeping_maps(self) -> "Pipeline":
        return replace(self, keep_map=True)

    @property
    def mapper(self) -> Mapper:
        return _mapper(self.folder, self.device)

    @property
    def encoder(self) -> Encoder:
        return _encoder(self.folder, self.device)

    @property
    def classifier(self) -> SynCat:
        path = Path(self.model or self.folder / assets.CLASSIFIER)
        return _classifier(path, self.device, path.stat().st_mtime_ns if self.model else 0)

    def name(self, mapped: Sequence[MappedReaction | ReactionError]) -> list[Naming | None]:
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
        graph = condense(molecule.graph, molecule.graph, np.arange(len(molecule)))
        return self.encoder.embed([graph])[0]


@cache
def _mapper(folder: Path, device: str) -> Mapper:
    return Mapper(load_model(PairScorer, folder / assets.MAPPER, choose_device(device)))


@cache
def _encoder(folder: Path, device: str) -> Encoder:
    return load_model(Encoder, folder / assets.ENCODER, choose_device(device))


@lru_cache(maxsize=8)
def _classifier(path: Path, device: str, _version: int) -> SynCat:
    return load_model(SynCat, path, choose_device(device))
