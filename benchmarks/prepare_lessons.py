"""Chooses the reactions that the mapper's two teachers are to label, the most useful first.

python benchmarks/prepare_lessons.py DATA SETS

They are the library's rarest centres and those that the present mapper doubts, with the doubted
reactions of USPTO-50k. Known reagents that give no atoms are left out, since the teachers are slow.
"""

from functools import partial

import duckdb
import numpy as np
import pandas as pd
from shared import arguments

from rxnscope import assets
from rxnscope.chem import crg, reagents
from rxnscope.chem.holdout import frozen_products, products_of
from rxnscope.chem.joining import joined
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.reaction import dotted
from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline

MOST_ATOMS = 75  # on both sides together


def is_reagent(molecule):
    return not molecule.is_organic or joined([molecule.smiles])[0][0] in reagents.by_own_name()


def described(pipeline, texts):
    found = []
    for each in pipeline.map(texts):
        if not isinstance(each, MappedReaction):
            continue
        offered = [
            species
            for at, species in enumerate(each.inputs)
            if at in each.donors or not is_reagent(species.molecule)
        ]
        found.append(
            {
                "reaction": f"{dotted(offered)}>>{each.product.smiles}",
                "reagents": dotted(s for s in each.inputs if all(s is not o for o in offered)),
                "products": products_of(each.reaction),
                "confidence": each.confidence,
                "centre": each.graph.keys()[crg.SAME_CENTRE],
                "unsourced": int((each.sources[each.main] < 0).sum()),
                "changes": each.graph.made_or_broken,
                "atoms": len(each.product) + sum(len(species.molecule) for species in offered),
            }
        )
    return found


def main():
    args = arguments(__doc__, "data", "sets")
    library = duckdb.sql(
        """SELECT reactants || '>' || reagents || '>' || product AS reaction FROM read_parquet(?)
           WINDOW alike AS (PARTITION BY surroundings)
           QUALIFY row_number() OVER (alike ORDER BY length(reactants), reaction)
                   <= count(*) OVER alike ** 0.4""",
        params=[str(assets.folder() / assets.REACTIONS)],
    ).df()
    uspto = pd.read_csv(args.data / "classes/uspto50k_unbalanced.csv.gz").reactions
    frozen = frozen_products((args.sets / "frozen.smi").read_text().splitlines())
    work, tables = partial(described, Pipeline.shipped()), []
    for source, texts in (("library", library.reaction), ("uspto50k", uspto)):
        chunks = in_chunks(work, texts.tolist(), progress=source)
        tables.append(pd.DataFrame([r for chunk in chunks for r in chunk]).assign(source=source))
    table = pd.concat(tables).drop_duplicates("reaction")
    table = table[table.pop("products").map(frozen.isdisjoint) & (table.atoms <= MOST_ATOMS)]
    # Many unsourced atoms or many changes mark a misread record, which has no right map.
    table = table[(table.unsourced <= 2) & (table.changes <= 10)].sort_values("atoms")
    earlier = table.groupby(["source", "centre"]).cumcount()
    table["worth"] = (1.02 - table.confidence) ** 0.5 / np.sqrt(1 + earlier) / table.atoms**0.5
    table["worth"] *= np.where(table.source == "uspto50k", 2, 1)  # cleaner records
    table.sort_values("worth", ascending=False).to_csv(args.sets / "lessons.csv", index=False)
    print(f"{len(table):,} reactions")


if __name__ == "__main__":
    main()
