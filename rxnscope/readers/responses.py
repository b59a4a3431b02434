"""A column of yields, or of another outcome. Zero is a result, and a blank is not."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.readers.table import Table, words
from rxnscope.readers.values import LONGEST_NUMBER, NUMBER, decimal_mark, is_blank, tidy, to_float

YIELD, RATIO, OTHER = "yield", "ratio", "response"
_MEASURES = {
    OTHER: r"\bcounts?\b",
    RATIO: r"\b(ratio|is|istd|internal)\b",
    "ee": r"\b(ee|e e|enantiomeric)\b",
    "area %": r"\b(area|lcap|uv|lcms|hplc|uplc|ap)\b",
    "conversion": r"\bconv(ersion)?\b",
    YIELD: r"yield|\byld\b|ausbeute|rendement",
}
_VALUE = re.compile(
    rf"(<=?|>=?|≤|≥)?\s*(?:~|ca\.?)?\s*({NUMBER})\s*(%?)(?:\s*(?:-|to)\s*({NUMBER})\s*(%?))?"
    r"\s*(?:\(.*\)|ee|\*+|±.*)?"
)
_WORDS = (
    (re.compile(r"traces?"), 0.5),
    (re.compile(r"n\.? ?r\.?|no (reaction|product|conversion)|not detected"), 0.0),
    (re.compile(r"quant(\.|itative)?"), 100.0),
)
_UNFINISHED = re.compile(r"progress|plan|pending|^open|running|draft|ongoing|incomplete|not start")
_FRACTIONS_END = 1.5
_MOST_NOTES = 20


@dataclass(frozen=True)
class Responses:
    column: str
    measure: str
    values: np.ndarray  # percent, unless a ratio or of no known measure; NaN where there is none
    notes: list[str]


def measure_of(column: str) -> str:
    said = words(column)
    found = [measure for measure, pattern in _MEASURES.items() if re.search(pattern, said)]
    return YIELD if RATIO in found and YIELD in found else found[0] if found else OTHER


def read_responses(table: Table, column: str, scale: str | None = None) -> Responses:
    if scale not in (None, "percent", "fraction"):
        raise InputError(f'The scale is "percent" or "fraction", not "{scale}".')
    cells, measure = [tidy(cell) for cell in table.column(column)], measure_of(column)
    counts, percent = Counter(cells), measure not in (RATIO, OTHER)
    mark = decimal_mark(list(counts), column, small=measure != OTHER)
    parsed = {c: m for c in counts if len(c) <= LONGEST_NUMBER and (m := _VALUE.fullmatch(c))}
    bare = [abs(to_float(m[2], mark)) for m in parsed.values() if not (m[3] or m[5])]
    # SURF writes fractions under a header that says %.
    said_percent = re.search(r"%|percent|pct", column.lower()) and "_area%" not in column
    guessed = percent and not (scale or said_percent) and 0 < max(bare, default=0) <= _FRACTIONS_END
    factor = 100 if guessed or scale == "fraction" else 1
    notes = [f'"{column}" was read as fractions: 0.5 is 50%.'] if guessed else []

    read, unread = {}, []
    for cell, count in counts.items():
        value = next((v for word, v in _WORDS if word.fullmatch(cell) and (percent or not v)), None)
        stated = value is not None
        if match := parsed.get(cell):
            numbers = [to_float(number, mark) for number in (match[2], match[4]) if number]
            value = sum(numbers) / len(numbers) * (1 if match[3] or match[5] else factor)
            if match[1]:  # the middle of what the bound allows
                top = max(100, value) if percent else value
                value = value / 2 if match[1][0] in "<≤" else (value + top) / 2
            stated = bool(match[1] or match[4])
        if value is None or not math.isfinite(value):
            unread += [] if is_blank(cell) else [f'"{cell}" ({count})']
            continue
        read[cell] = value
        if stated:
            notes.append(f'"{cell}" ({count}) was read as {value:g}.')
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more were read in the same way."]
    if unread:
        notes.append(f"{shorten(', '.join(unread), 200)} was read as no result; write 0 for none.")
    values = np.array([read.get(cell, math.nan) for cell in cells])
    if (waiting := _unfinished(table) & (values == 0)).any():
        values[waiting] = math.nan
        notes.append(f"{waiting.sum():,} zeros of unfinished entries were read as no result.")
    return Responses(column, measure, values, notes)


def _unfinished(table: Table) -> np.ndarray:
    found = np.zeros(len(table.rows), bool)
    for column in table.columns:
        if {"status", "state"} & set(words(column).split()):
            found |= [bool(_UNFINISHED.search(tidy(cell))) for cell in table.column(column)]
    return found


def measures_by_row(table: Table, responses: Responses) -> Sequence[str]:
    """SURF and ORD say of each yield how it was measured. Only isolated ones count as "yield"."""
    kinds = [c for c in table.columns if re.search(r"yield ?(type|method)", words(c))]
    if not kinds or responses.measure != YIELD:
        return [responses.measure] * len(table.rows)
    return [
        "assay yield" if re.search(r"nmr|gc|lc|ms|uv|area|assay", cell.lower()) else YIELD
        for cell in table.column(kinds[0])
    ]
