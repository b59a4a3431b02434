"""Positions on a plate of 24 to 1,536 wells."""

import re
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from rxnscope.errors import InputError
from rxnscope.readers.roles import called
from rxnscope.yields.campaign import Campaign

FORMATS = ((4, 6), (6, 8), (8, 12), (16, 24), (32, 48))
ROWS = [*ascii_uppercase, *(f"A{letter}" for letter in "ABCDEF")]
_WELL = re.compile(r"(?:.*[_ :-])?([A-Z]{1,2})[ ,-]?0*(\d{1,2})")


class Positions(NamedTuple):
    plates: list[str]  # for each well
    places: np.ndarray  # [wells, 2]: row and column from 0, or -1
    shape: tuple[int, int]


def well_names(count: int) -> list[str]:
    """Along the rows of the smallest plate that holds them."""
    for rows, columns in FORMATS:
        if 1 <= count <= rows * columns:
            return [f"{ROWS[at // columns]}{at % columns + 1}" for at in range(count)]
    raise InputError(f"A plate has 1 to 1,536 wells, not {count:,}.")


def _place(text: str) -> tuple[int, int]:
    match = _WELL.fullmatch(text.strip().upper())
    fits = match and match[1] in ROWS and 1 <= int(match[2]) <= FORMATS[-1][1]
    return (ROWS.index(match[1]), int(match[2]) - 1) if match and fits else (-1, -1)


def _prefix(text: str) -> str:
    """What comes before the position, as in P2_A1."""
    match = _WELL.fullmatch(text := text.strip().upper())
    return text[: match.start(1)].strip("_ :-") if match else text


def positions(campaign: Campaign) -> Positions | None:
    table, named = campaign.table, called(campaign.roles, "well")
    across = [name for name in named if name.lower().split()[-1].startswith("col")]
    down = [name for name in named if "row" in name.lower()]
    if across and down:
        rows, columns = (
            [c.strip().removesuffix(".0") for c in table.column(n[0])] for n in (down, across)
        )
        letters = dict(zip(map(str, range(1, len(ROWS) + 1)), ROWS, strict=True))
        texts = [letters.get(row, row) + column for row, column in zip(rows, columns, strict=True)]
    elif named:
        texts = table.column(named[0])
    else:  # an id such as ELN-490_1_A1
        texts = next((table.column(name) for name in called(campaign.roles, "id")), [""])
    places = np.array([_place(text) for text in texts])
    if (places[:, 0] >= 0).mean() < 0.9 or (not named and places[:, 0].max() == places[:, 0].min()):
        return None
    shape = next(f for f in FORMATS if (places.max(0) < f).all())
    keys = list(map(tuple, places.tolist()))
    options = [
        table.column(name) for role in ("plate", "id") for name in called(campaign.roles, role)
    ]
    options += [list(map(_prefix, texts))]
    for plates in options:
        if len(set(zip(plates, keys, strict=True))) == len(keys) >= 6 * len(set(plates)):
            return Positions(plates, places, shape)
    # No column names the plate, so one begins wherever a position comes round again.
    plates, number, taken = [], 1, set[tuple[int, ...]]()
    for key in keys:
        if key in taken and key[0] >= 0:
            number, taken = number + 1, set()
        taken.add(key)
        plates.append(str(number))
    return Positions(plates, places, shape)
