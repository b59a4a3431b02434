"""Numbers as chemists type them: decimal commas, units, `rt`, `overnight`."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rxnscope.chem.parsing import MAX_CHARACTERS, readable, shorten
from rxnscope.errors import InputError
from rxnscope.readers.table import words

NUMBER = r"[-+]?(?:\d[\d.,']*|[.,]\d+)(?:e[-+]?\d+)?"
LONGEST_NUMBER = 200  # characters, with its unit and any remark
_COMMA_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d*")
_QUANTITY = re.compile(rf"(?:~|ca\.?|about)?\s*({NUMBER})\s*([^\d(]*?)\.?\s*")
_BLANK = re.compile(r"|-+|\?|na|n/a|n\.a\.|#n/a|nan|null|#[a-z/0]+[!?]")
_NOTHING = re.compile(r"none|neat|nil|blank|(no|without)[ _-]?(solv|add|lig|base|cat|reag)\w*")
_HOURS = {"s": 1 / 3600, "sec": 1 / 3600, "min": 1 / 60, "h": 1, "hr": 1, "hour": 1}
_HOURS |= {"minute": 1 / 60, "second": 1 / 3600, "d": 24, "day": 24}
_ASSUMED = {
    "temperature": (re.compile(r"r\.? ?t\.?|room temp\w*\.?|ambient"), 25.0, "25 °C"),
    "time": (re.compile(r"overnight|o/?n"), 16.0, "16 h"),
}


def tidy(cell: str) -> str:
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell.replace("º", "°"))
    return " ".join(cell.split()).lower().replace("−", "-").replace("–", "-").lstrip("'")


def is_blank(cell: str) -> bool:
    """Nothing was recorded."""
    return bool(_BLANK.fullmatch(tidy(cell))) and cell.strip() != "Na"


def is_nothing(cell: str) -> bool:
    """Nothing was recorded, or nothing was added."""
    return is_blank(cell) or bool(_NOTHING.fullmatch(tidy(cell)))


def is_drawn(cell: str) -> bool:
    """The cell is SMILES, and short enough for a reaction to hold."""
    return len(cell) <= MAX_CHARACTERS and readable(cell)


def decimal_mark(cells: Sequence[str], column: str, small: bool) -> str:
    """The mark that a column uses. A `small` quantity never runs to thousands."""
    found = [n.lstrip("+-") for cell in cells if "," in cell for n in re.findall(NUMBER, cell)]
    found = [number for number in found if "," in number.rstrip(",")]
    grouped = filter(_COMMA_THOUSANDS.fullmatch, found)
    if not found or any(number.count(",") > 1 or "." in number for number in grouped):
        return "."
    if small or not all(re.fullmatch(r"[1-9]\d{0,2},\d{3}", number) for number in found):
        return ","
    raise InputError(
        f'In "{column}", the comma of {found[0]} could mark decimals or thousands. '
        "Save the numbers with a decimal point and no thousands mark."
    )


def to_float(number: str, mark: str) -> float:
    """NaN if the text is no finite number."""
    if mark == "." and _COMMA_THOUSANDS.fullmatch(number):
        number = number.replace(",", "")
    elif _POINT_THOUSANDS.fullmatch(number):
        number = number.replace(".", "")
    try:
        value = float(number.replace(",", ".").replace("'", ""))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def quantity_kind(column: str) -> str:
    said = set(words(column).split())
    if said & {"time", "duration", "hours", "hrs"} or re.match(r"t\W+(h|min)\b", column):
        return "time"
    return "temperature" if said & {"temp", "temperature", "t"} else "other"


class Quantities(NamedTuple):
    values: np.ndarray  # NaN where there is none; temperatures in °C and times in hours
    notes: list[str]


def quantities(cells: Sequence[str], column: str, strict: bool = True) -> Quantities | None:
    """None if the column mixes units or, if `strict`, is better taken as named levels."""
    kind, distinct = quantity_kind(column), [c for c in dict.fromkeys(cells) if not is_blank(c)]
    mark = decimal_mark(distinct, column, small=kind != "other" or "eq" in column.lower())
    in_header = next((w for w in reversed(words(column).split()) if _convert(1, w, kind)), "")
    read, units, notes = {}, set(), []
    for cell in distinct:
        text = tidy(cell)
        if kind in _ASSUMED and _ASSUMED[kind][0].fullmatch(text):
            read[cell] = _ASSUMED[kind][1]
            notes.append(f'In "{column}", "{cell.strip()}" was taken as {_ASSUMED[kind][2]}.')
        elif len(text) <= LONGEST_NUMBER and (match := _QUANTITY.fullmatch(text)):
            value, unit = to_float(match[1], mark), match[2]
            if unit == "-":  # a sign after the number, or an open range
                continue
            if kind == "other":
                units.add(unit[:2] if unit.startswith("eq") else unit)
            elif unit or in_header:
                value = (_convert(value, unit or in_header, kind) or [math.nan])[0]
            if math.isfinite(value):
                read[cell] = value
    if len(units - {""}) > 1 or (strict and 2 * len(read) <= len(distinct)):
        return None
    if unread := [f'"{cell.strip()}"' for cell in distinct if cell not in read]:
        listed = shorten(", ".join(unread))
        notes.append(f'In "{column}", {listed} is no number, and is treated as not known.')
    return Quantities(np.array([read.get(cell, math.nan) for cell in cells]), notes)


def _convert(value: float, unit: str, kind: str) -> list[float]:
    """The value in the standard unit, or nothing if the unit is not of this kind."""
    if kind == "time":
        factor = _HOURS.get(unit) or _HOURS.get(unit.removesuffix("s"))
        return [value * factor] if factor else []
    scale = re.sub(r"[°º˚ ]|deg(rees?)?|^o(?=c)", "", unit)[:1] if kind == "temperature" else "-"
    if len(unit) > 1 and unit.isalpha() and not re.match("deg|oc|cel|kel|fah", unit):
        return []
    # Whole kelvins stand for whole degrees: 353 K is 80 °C.
    scales = {
        "": value,
        "c": value,
        "k": value - (273 if value % 1 == 0 else 273.15),
        "f": (value - 32) / 1.8,
    }
    return [scales[scale]] if scale in scales else []
