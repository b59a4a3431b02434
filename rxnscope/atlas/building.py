"""Builds the library's assets from the `drfp` source package. Every stage resumes."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rxnscope import assets
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import SIDE, umap_layout
from rxnscope.atlas.records import distinct_records
from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.embedding.focus import DEFAULT_FOCUS, weighted
from rxnscope.errors import InputError
from rxnscope.files import written_whole
from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline

_SHARD = 20_000
_KEYS = {"outcome": crg.OUTCOME, "centre": crg.SAME_CENTRE, "surroundings": crg.SURROUNDINGS}
_SHARD_SCHEMA = pa.schema(
    [("record", pa.int32())]
    + [(name, pa.string()) for name in ("reactants", "reagents", "product")]
    + [(name, pa.int32()) for name in _KEYS]
    + [("vector", pa.binary())]
)


def build_library(
    source: Path, work: Path, pipeline: Pipeline, workers: int | None, say: Callable[[str], None]
) -> None:
    """Writes into the pipeline's folder, beside the models that it used."""
    if pipeline.encoder.recipe != "focus":
        raise InputError("The library needs an encoder trained with the focus recipe.")
    out = pipeline.folder
    cache = _cache(work, pipeline)
    cache.mkdir(parents=True, exist_ok=True)
    records = _cached(work / "records.parquet", lambda: distinct_records(source, workers))

    texts = list(enumerate(records["reaction"].to_pylist()))
    table = _in_shards(partial(_rows, pipeline), texts, cache / "shard", "Embedding", workers)
    say(f"{len(table):,} of {len(records):,} distinct records are usable reactions.")
    vectors = built_vectors(work, pipeline)

    kept = records.take(table["record"])
    table = table.drop_columns(["record", "vector"])
    table = table.append_column("yield", kept["yield"].cast(pa.float32()))
    write_table(table.append_column("patent", kept["patent"]), out / assets.REACTIONS)
    if not (cache / assets.INDEX).exists():
        say("Building the index.")
        Index.build(vectors).save(cache / assets.INDEX)
    with written_whole(out / assets.INDEX) as temporary:
        temporary.write_bytes((cache / assets.INDEX).read_bytes())
    say("Laying out the map.")
    write_table(_cached(cache / "layout.parquet", lambda: _layout(vectors)), out / assets.LAYOUT)
    write_table(_classes(pipeline, table, cache, workers), out / assets.CLASSES)
    write_manifest(out)


def built_vectors(work: Path, pipeline: Pipeline) -> np.ndarray:
    """Every library reaction's exact vector, which only a build keeps."""
    shards = sorted(_cache(work, pipeline).glob("shard-*.parquet"))
    vectors = [v for path in shards for v in pq.read_table(path)["vector"].to_pylist()]
    return np.frombuffer(b"".join(vectors), np.float16).reshape(len(vectors), -1)


def _cache(work: Path, pipeline: Pipeline) -> Path:
    """Named for the models, so that no stage resumes from another model's results."""
    return work / assets.fingerprint(pipeline.folder, (assets.MAPPER, assets.ENCODER))


def write_table(table: pa.Table, path: Path) -> None:
    """One row group of large pages, so that zstd sees as many near-repeats as it can."""
    repetitive = [name for name in (*_KEYS, "yield", "class") if name in table.column_names]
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


def _in_shards(
    work: Callable[[Sequence[Any]], pa.Table],
    items: Sequence[Any],
    stem: Path,
    doing: str,
    workers: int | None,
) -> pa.Table:
    def shard(start: int) -> pa.Table:
        label, part = f"{doing} {start:,} of {len(items):,}", items[start : start + _SHARD]
        return pa.concat_tables(in_chunks(work, part, progress=label, workers=workers))

    return pa.concat_tables(
        _cached(Path(f"{stem}-{start:09}.parquet"), partial(shard, start))
        for start in range(0, len(items), _SHARD)
    ).combine_chunks()


def _classes(pipeline: Pipeline, table: pa.Table, cache: Path, workers: int | None) -> pa.Table:
    sides = (table[name].to_pylist() for name in ("reactants", "reagents", "product"))
    texts = [">".join(parts) for parts in zip(*sides, strict=True)]
    stem = cache / f"classes-{assets.fingerprint(pipeline.folder, [assets.CLASSIFIER])}"
    classes = _in_shards(partial(_codes, pipeline), texts, stem, "Naming", workers)
    names = json.dumps(pipeline.classifier.settings["names"])
    return classes.replace_schema_metadata({"names": names})


def _codes(pipeline: Pipeline, texts: Sequence[str]) -> pa.Table:
    namings = pipeline.name(pipeline.map(texts))
    return pa.table({"class": [naming.code if naming else "" for naming in namings]})


def _rows(pipeline: Pipeline, texts: Sequence[tuple[int, str]]) -> pa.Table:
    results = pipeline.map([text for _, text in texts])
    rows = []
    for (record, _), mapped, vector in zip(texts, results, pipeline.embed(results), strict=True):
        if not isinstance(mapped, MappedReaction):
            continue
        reacting = {molecule.parent for molecule in mapped.reactants}
        inputs, keys = mapped.reaction.inputs, mapped.graph.keys()
        rows.append(
            {
                "record": record,
                "reactants": dotted(s for s in inputs if s.molecule.parent in reacting),
                "reagents": dotted(s for s in inputs if s.molecule.parent not in reacting),
                "product": mapped.product.smiles,
                **{name: keys[level] for name, level in _KEYS.items()},
                "vector": vector.astype(np.float16).tobytes(),
            }
        )
    return pa.Table.from_pylist(rows, _SHARD_SCHEMA)


def _layout(vectors: np.ndarray) -> pa.Table:
    # 12 bits a coordinate is finer than a screen.
    grid = (umap_layout(weighted(vectors, DEFAULT_FOCUS)) / SIDE * assets.GRID).round()
    return pa.table({"x": grid[:, 0].astype(np.uint16), "y": grid[:, 1].astype(np.uint16)})
