"""Adding to a collection, and correcting it. Each change is whole or does not happen."""

import re
from collections import Counter
from dataclasses import dataclass

from rxnscope.chem.parsing import ARROW
from rxnscope.errors import InputError
from rxnscope.files import write_json
from rxnscope.parquet import read_parquet
from rxnscope.pipeline import Pipeline
from rxnscope.pools import Workers
from rxnscope.readers.reading import Reading
from rxnscope.readers.rows import Source, name_of, table_from
from rxnscope.store.collection import CORRECTIONS, corrections_in, opened
from rxnscope.store.folders import COLLECTIONS, parts_of, read_about, rows_in, write_about
from rxnscope.store.parts import found_in, write_part

FIRST_PART = "part-000001"


@dataclass(frozen=True)
class Imported:
    name: str
    rows: int
    ok: int
    repaired: int
    rejected: int
    total: int  # rows now in the collection
    notes: tuple[str, ...]

    def __str__(self) -> str:
        counts = f"{self.ok:,} ok, {self.repaired:,} repaired, {self.rejected:,} rejected"
        where = f'"{self.name}" now has {self.total:,} rows'
        return " ".join([*self.notes, f"{self.rows:,} rows: {counts}. {where}."])


def add(
    name: str, source: Source, reading: Reading, pipeline: Pipeline, workers: Workers
) -> Imported:
    """Makes the collection, or appends to it."""
    COLLECTIONS.path(name)
    with COLLECTIONS.draft() as draft:
        part = draft / FIRST_PART
        write_part(part, table_from(source, reading), reading, name_of(source), pipeline.keep_map)
        found = read_parquet(found_in(part, pipeline, workers), ["status", "message"])
        counts, about = Counter(found["status"].to_pylist()), read_about(part)
        if counts["rejected"] == about["rows"]:
            first = found["message"][0].as_py()
            raise InputError(f"No row is usable, so nothing was stored. Row 1: {first}")
        write_about(draft)
        with COLLECTIONS.locked():
            if (folder := COLLECTIONS.path(name)).exists():
                read_about(folder)  # refuses a newer format
                part.rename(folder / f"part-{int(parts_of(folder)[-1].name[5:]) + 1:06}")
            else:
                draft.rename(folder)
            total = rows_in(folder)
    tally = counts["ok"], counts["repaired"], counts["rejected"]
    return Imported(folder.name, about["rows"], *tally, total, tuple(about["notes"]))


def correct(
    name: str, row: int, pipeline: Pipeline, reaction: str | None, product: str | None
) -> None:
    """With neither a reaction nor a product, puts the row back as it was given."""
    folder = COLLECTIONS.find(name)
    collection = opened(folder, pipeline)
    if not 1 <= row <= len(collection):
        raise InputError(f'"{name}" has rows 1 to {len(collection):,}, and no row {row}.')
    if product:  # the old map and the CXSMILES part describe the old product
        bare = re.sub(r":\d+]", "]", (reaction or collection.text_of(row)).partition(" |")[0])
        reaction = ">".join([*ARROW.split(bare + ">>")[:2], product.strip()])
    if reaction:
        pipeline.keeping_maps().map_one(reaction)
    with COLLECTIONS.locked():
        corrections = corrections_in(folder) | {row: reaction}
        write_json({n: text for n, text in corrections.items() if text}, folder / CORRECTIONS)
