"""Builds the library's assets from the `drfp` source package. Every stage resumes."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rxnscope import assets, chem
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import SIDE, umap_layout
from rxnscope.atlas.novelty import calibration
from rxnscope.atlas.records import distinct_records
from rxnscope.atlas.shelf import (
    FACT_FIELDS,
    KEYS,
    REACTION_FIELDS,
    SIDES,
    fact_columns,
    reaction_columns,
)
from rxnscope.chem.mapped import MappedReaction
from rxnscope.embedding.focus import DEFAULT_FOCUS, weighted
from rxnscope.errors import InputError
from rxnscope.files import written_whole
from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers
from rxnscope.shards import in_shards

_FACT_SOURCES = ("reagents.tsv", "groups.tsv")
_SHARD_SCHEMA = pa.schema([("record", pa.int32()), *REACTION_FIELDS, ("vector", pa.binary())])


def build_library(
    source: Path, work: Path, pipeline: Pipeline, workers: Workers, say: Callable[[str], None]
) -> None:
    """Writes into the pipeline's folder, beside the models that it used."""
    if pipeline.encoder.recipe != "focus":
        raise InputError("The library needs an encoder trained with the focus recipe.")
    out = pipeline.folder
    cache = _cache(work, pipeline)
    cache.mkdir(parents=True, exist_ok=True)
    records = built_records(source, work, workers)

    def sharded(job: Callable[..., pa.Table], items: Sequence[Any], stem: Path, doing: str) -> Any:
        shards = in_shards(job, items, stem, progress=doing, workers=workers)
        return pa.concat_tables(shards).combine_chunks()

    texts = list(enumerate(records["reaction"].to_pylist()))
    table = sharded(partial(_rows, pipeline), texts, cache / "shard", "Embedding")
    say(f"{len(table):,} of {len(records):,} distinct records are usable reactions.")
    vectors = built_vectors(work, pipeline)

    kept = records.take(table["record"])
    table = table.drop_columns(["record", "vector"])
    table = table.append_column("yield", kept["yield"].cast(pa.float32()))
    write_table(table.append_column("source", kept["patent"]), out / assets.REACTIONS)
    if not (cache / assets.INDEX).exists():
        say("Building the index.")
        Index.build(vectors).save(cache / assets.INDEX)
    with written_whole(out / assets.INDEX) as temporary:
        temporary.write_bytes((cache / assets.INDEX).read_bytes())
    say("Laying out the map.")
    write_table(_cached(cache / "layout.parquet", lambda: _layout(vectors)), out / assets.LAYOUT)
    products = table["product"].combine_chunks().dictionary_encode().indices.to_numpy()
    scales = calibration(
        Index.load(out / assets.INDEX), vectors, products, table["surroundings"].to_numpy()
    )
    with written_whole(out / assets.NOVELTY) as temporary:
        temporary.write_text(scales)

    sides = list(zip(*(table[name].to_pylist() for name in SIDES), strict=True))
    stem = cache / f"facts-{assets.fingerprint(Path(chem.__file__).parent, _FACT_SOURCES)}"
    write_table(sharded(_facts, sides, stem, "Reagents"), out / assets.FACTS)
    stem = cache / f"classes-{assets.fingerprint(out, [assets.CLASSIFIER])}"
    classes = sharded(partial(_codes, pipeline), sides, stem, "Naming")
    names = json.dumps(pipeline.classifier.settings["names"])
    write_table(classes.replace_schema_metadata({"names": names}), out / assets.CLASSES)
    write_manifest(out)


def built_records(source: Path, work: Path, workers: Workers = None) -> pa.Table:
    work.mkdir(parents=True, exist_ok=True)
    return _cached(work / "records.parquet", lambda: distinct_records(source, workers))


def built_vectors(work: Path, pipeline: Pipeline) -> np.ndarray:
    """Every library reaction's exact vector, which only a build keeps."""
    shards = sorted(_cache(work, pipeline).glob("shard-*.parquet"))
    vectors = [v for path in shards for v in pq.read_table(path)["vector"].to_pylist()]
    return np.frombuffer(b"".join(vectors), np.float16).reshape(len(vectors), -1)


def _cache(work: Path, pipeline: Pipeline) -> Path:
    """Named for the models, so that no stage resumes from another model's results."""
    return work / assets.fingerprint(pipeline.folder, (*assets.MAPPERS, assets.ENCODER))


def write_table(table: pa.Table, path: Path) -> None:
    """One row group of large pages, so that zstd sees as many near-repeats as it can."""
    repetitive = [name for name in (*KEYS, "yield", "class", "kept") if name in table.column_names]
    with written_whole(path) as temporary:
        pq.write_table(
            table,
            temporary,
            compression="zstd",
            compression_level=19,
            use_dictionary=repetitive,
            data_page_size=2**24,
            max_rows_per_page=2**20,
        )


def write_manifest(folder: Path) -> None:
    hashes = {name: assets.digest(folder / name) for name in assets.BUILT_TOGETHER}
    with written_whole(folder / assets.MANIFEST) as temporary:
        temporary.write_text(json.dumps({"sha256": hashes}, indent=2) + "\n")


def _cached(path: Path, make: Callable[[], pa.Table]) -> pa.Table:
    if not path.exists():
        table = make()
        with written_whole(path) as temporary:
            pq.write_table(table, temporary)
    return pq.read_table(path)


def _codes(pipeline: Pipeline, sides: Sequence[tuple[str, str, str]]) -> pa.Table:
    namings = pipeline.name(pipeline.map([">".join(each) for each in sides]))
    return pa.table({"class": [naming.code if naming else "" for naming in namings]})


def _facts(sides: Sequence[tuple[str, str, str]]) -> pa.Table:
    return pa.Table.from_pylist([fact_columns(*each) for each in sides], pa.schema(FACT_FIELDS))


def _rows(pipeline: Pipeline, texts: Sequence[tuple[int, str]]) -> pa.Table:
    results = pipeline.map([text for _, text in texts])
    rows = [
        {"record": record, **reaction_columns(each), "vector": vector.astype(np.float16).tobytes()}
        for (record, _), each, vector in zip(texts, results, pipeline.embed(results), strict=True)
        if isinstance(each, MappedReaction)
    ]
    return pa.Table.from_pylist(rows, _SHARD_SCHEMA)


def _layout(vectors: np.ndarray) -> pa.Table:
    # 12 bits a coordinate is finer than a screen.
    grid = (umap_layout(weighted(vectors, DEFAULT_FOCUS)) / SIDE * assets.GRID).round()
    return pa.table({"x": grid[:, 0].astype(np.uint16), "y": grid[:, 1].astype(np.uint16)})
