"""The user's own descriptors of a factor's levels."""

from dataclasses import replace

import numpy as np

from rxnscope.chem.descriptors import description
from rxnscope.errors import InputError
from rxnscope.readers.table import Table
from rxnscope.readers.values import quantities
from rxnscope.yields.factors import NUMBER, Factor, plain


def with_descriptors(factors: list[Factor], table: Table, notes: list[str]) -> list[Factor]:
    """Joins a table of numbers to the factor whose levels one of its columns names."""
    numbers = {c: read.values for c in table.columns if (read := quantities(table.column(c), "x"))}
    best: tuple[int, int, list[str]] = (0, 0, [])
    for name in (name for name in table.columns if name not in numbers):
        cells = table.column(name)
        keys = [d.canonical if len(c) > 4 and (d := description(c)) else plain(c) for c in cells]
        named = set(keys) - {""}
        for at, factor in enumerate(factors):
            found = sum(plain(e.name) in named or e.smiles in named for e in factor.levels)
            if factor.kind != NUMBER and found > best[0]:
                best = found, at, keys
    found, at, keys = best
    if not found or not numbers:
        raise InputError(
            f"{table.name} needs a column that names a factor's levels, and columns of numbers."
        )
    factor, rows = factors[at], np.stack(list(numbers.values()), 1).tolist()
    if factor.descriptors:
        raise InputError(f'Two tables describe "{factor.name}". Join them into one.')
    notes.append(
        f"{len(numbers)} descriptors joined {found} of the {len(factor.levels)} levels "
        f'of "{factor.name}".'
    )
    joined = replace(factor, descriptors={k: row for k, row in zip(keys, rows, strict=True) if k})
    return [*factors[:at], joined, *factors[at + 1 :]]
