"""Writes what the shipped classifier learns from besides Schneider's labels.

python benchmarks/prepare_classes.py SETS

spread.smi is a sample of the library, spread over its centres, and textbook reactions grown from
the mapper's skeletons. held-out-centres.smi is every reaction of a tenth of the centres that have
fewer than 200; it is excluded from training.
"""

import random

import duckdb
from shared import arguments

from rxnscope import assets
from rxnscope.mapping.examples import textbook_reactions


def main():
    sets = arguments(__doc__, "sets").sets
    library = (
        duckdb.read_parquet(str(assets.folder() / assets.REACTIONS))
        .query(
            "library",
            """SELECT reactants || '>' || reagents || '>' || product AS reaction, product, source,
                  count(*) OVER (PARTITION BY surroundings) AS size,
                  count(*) OVER (PARTITION BY outcome) AS family,
                  abs(surroundings) % 10 = 0 AND size < 200 AS held_out,
                  row_number() OVER (PARTITION BY surroundings ORDER BY md5(reaction)) AS place
           FROM library ORDER BY product, reaction""",
        )
        .df()
    )
    library.reaction[library.held_out].to_csv(
        sets / "held-out-centres.smi", index=False, header=False
    )
    # One-off centres are mostly misread records; a share of them teaches "none of these".
    wanted = (
        (library.place <= 1.2 * library["size"] ** 0.6) & library.source.isna() & ~library.held_out
    )
    junk = (library.family < 5) & (library.index % 5 > 0)
    sample = library[wanted & ~junk]
    textbook = textbook_reactions(list(sample["product"]), 25, random.Random(1))
    (sets / "spread.smi").write_text("\n".join([*sample.reaction, *textbook]))
    print(f"{len(sample):,} + {len(textbook):,} reactions; {library.held_out.sum():,} held out")


if __name__ == "__main__":
    main()
