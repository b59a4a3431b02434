"""Everything that the models say of a stored row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rxnscope.atlas.library import open_soon
from rxnscope.atlas.novelty import Placed, project
from rxnscope.atlas.shelf import FACT_FIELDS, REACTION_FIELDS, fact_columns, reaction_columns
from rxnscope.chem.identity import identity, skeleton
from rxnscope.outcomes import outcomes, usable, verdict
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row

_TEXTS = ("status", "message", "mapped", "changes", "superclass", "category", "class", "name")
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in (*_TEXTS, "identity")),
        *((name, pa.float64()) for name in ("confidence", "probability")),
        *((name, pa.string() if name == "verdict" else pa.float64()) for name in Placed._fields),
        *REACTION_FIELDS,
        *FACT_FIELDS,
        ("skeleton", pa.int64()),
        ("vector", pa.binary()),
    ]
)


def annotate(pipeline: Pipeline, rows: Sequence[tuple[Row, list[list[str]]]]) -> pa.Table:
    """Each row comes with the names and structures in its reagent columns."""
    open_soon(pipeline.folder)
    results = outcomes(pipeline, [row for row, _ in rows])
    lines: list[dict[str, Any]] = [
        dict(zip(("status", "message"), verdict(row, each)[1:], strict=True))
        for (row, _), each in zip(rows, results, strict=True)
    ]
    good = usable(results)
    reactions = list(good.values())
    vectors = pipeline.embed(reactions)
    places = project(pipeline, reactions, vectors)
    found = zip(good.items(), vectors, pipeline.name(reactions), places, strict=True)
    for (at, mapped), vector, naming, placed in found:
        assert naming is not None
        sides = reaction_columns(mapped)
        lines[at] |= {
            **sides,
            **fact_columns(sides["reactants"], sides["reagents"], sides["product"], rows[at][1]),
            **placed._asdict(),
            "mapped": mapped.smiles,
            "changes": mapped.changes,
            "confidence": round(mapped.confidence, 3),
            "superclass": naming.levels[0],
            "category": naming.levels[1],
            "class": naming.code,
            "name": naming.name,
            "probability": naming.probability and round(naming.probability, 4),
            "identity": identity(mapped),
            "skeleton": skeleton(mapped),
            "vector": vector.astype(np.float16).tobytes(),
        }
    return pa.Table.from_pylist(lines, SCHEMA)
