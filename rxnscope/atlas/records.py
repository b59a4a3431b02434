"""The distinct reactions in the data folder of the `drfp` source package."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from rxnscope.chem.parsing import parse_reaction
from rxnscope.errors import InputError, ReactionError
from rxnscope.parallel import in_chunks
from rxnscope.pools import Workers

_YIELDS = ("uspto_yields_above.csv", "uspto_yields_below.csv")
_SCHNEIDER = "schneider50k.tsv"


def distinct_records(folder: Path, workers: Workers = None) -> pa.Table:
    """`reaction`, `yield` and `patent`, in the order of the products, which compresses best.

    Records with the same molecules, reagents included, are one reaction with their median yield.
    """
    if missing := [name for name in (*_YIELDS, _SCHNEIDER) if not (folder / name).is_file()]:
        raise InputError(
            f"{folder} has no {missing[0]}. Give the data folder of the drfp 0.3.7 source package."
        )
    database = duckdb.connect()
    given = database.sql(
        """SELECT rxn, round(yield, 1) AS yield, NULL AS patent FROM read_csv(?, header = true)
           UNION ALL
           SELECT rxn, NULL, source FROM read_csv(?, header = true, delim = '\t')""",
        params=[[str(folder / name) for name in _YIELDS], str(folder / _SCHNEIDER)],
    ).to_arrow_table()
    chunks = in_chunks(_canonical, given["rxn"].to_pylist(), progress="Reading", workers=workers)
    canonical = pa.array([text for chunk in chunks for text in chunk], pa.string())
    database.register("given", given.append_column("reaction", canonical))
    return database.sql(
        """SELECT reaction, median(yield) AS yield, min(patent) AS patent FROM given
           WHERE reaction IS NOT NULL GROUP BY reaction
           ORDER BY split_part(reaction, '>>', 2), reaction"""
    ).to_arrow_table()


def _canonical(texts: Sequence[str]) -> list[str | None]:
    found: list[str | None] = []
    for text in texts:
        try:
            found.append(parse_reaction(text).smiles)
        except ReactionError:
            found.append(None)
    return found
