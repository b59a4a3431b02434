"""Writes the frozen sets, and the training files that the shipped models were made from.

python benchmarks/prepare.py DRFP_DATA DATA OUT
"""

import argparse
import zlib
from pathlib import Path

import pandas as pd

from rxnscope.atlas.building import built_records
from rxnscope.chem.molecule import flat
from rxnscope.chem.parsing import parse_reaction
from rxnscope.chem.products import candidate_products
from rxnscope.errors import ReactionError

# "Suzuki-type" means only that the patent recorded no palladium.
MERGED = {"3.1.5": "3.1.1"}
ENZYMATIC_ROWS, PATENT_ROWS = 5000, 150_000


def main_product(text: str) -> str | None:
    try:
        reaction = parse_reaction(text)
        options = [reaction.outputs[at].molecule for at in candidate_products(reaction)]
    except ReactionError:
        return None
    return flat(max(options, key=len))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("drfp", "data", "out"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    rows = pd.read_csv(args.drfp / "schneider50k.tsv", sep="\t", dtype=str)
    rows = rows.rename(columns={"rxn": "reaction"}).assign(label=rows.rxn_class.replace(MERGED))
    rows["product"] = rows.reaction.map(main_product)
    rows = rows.dropna(subset="product")
    part = rows.source.map(lambda patent: zlib.crc32(patent.encode()) % 7)
    held_out = rows[part == 0].drop_duplicates("product")
    rest = ~rows["product"].isin(held_out["product"])
    validation = rows[(part == 1) & rest].drop_duplicates("product")
    training = rows[(part > 1) & rest & ~rows["product"].isin(validation["product"])]
    for name, table in (("held-out", held_out), ("validation", validation), ("labelled", training)):
        table[["reaction", "label", "rxn_class"]].to_csv(args.out / f"{name}.csv", index=False)
        print(name, len(table))

    tests = [pd.read_csv(path).reactions for path in sorted(args.data.glob("mapping/test/*.gz"))]
    frozen = pd.concat([rows.reaction[part == 0], *tests])
    frozen.to_csv(args.out / "frozen.smi", index=False, header=False)

    # The encoder also learns from a sample of the library, less the validation products.
    validation.reaction.to_csv(args.out / "validation.smi", index=False, header=False)
    records = built_records(args.drfp, args.out / "build").to_pandas()
    sample = records[records.patent.isna()].sample(PATENT_ROWS, random_state=0).sort_index()
    sample.reaction.to_csv(args.out / "patents.smi", index=False, header=False)

    mapped = {path.name: pd.read_csv(path).mapped for path in args.data.glob("mapping/train/*.gz")}
    # Enzymes repeat a few large cofactors; a sample of the small reactions adds the variety.
    enzymatic = mapped.pop("enzymemap.csv.gz").drop_duplicates()
    enzymatic = enzymatic[enzymatic.str.len() < 700].sample(ENZYMATIC_ROWS, random_state=0)
    everything = pd.concat([*(mapped[name] for name in sorted(mapped)), enzymatic])
    everything.to_csv(args.out / "mapped.smi", index=False, header=False)


if __name__ == "__main__":
    main()
