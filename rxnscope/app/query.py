"""The pasted reaction, with all that the models say of it, worked out once for every tab."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rxnscope.atlas.novelty import Placed, project
from rxnscope.chem.mapped import MappedReaction
from rxnscope.classification.naming import Naming, name_all
from rxnscope.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Query:
    pipeline: Pipeline
    mapped: MappedReaction
    vector: np.ndarray
    naming: Naming
    placed: Placed


@lru_cache(maxsize=64)
def read_query(pipeline: Pipeline, text: str) -> Query:
    mapped = pipeline.map_one(text)
    vectors = pipeline.embed([mapped])
    (naming,) = name_all(pipeline.classifier, [mapped])
    (placed,) = project(pipeline, [mapped], vectors)
    return Query(pipeline, mapped, vectors[0], naming, placed)
