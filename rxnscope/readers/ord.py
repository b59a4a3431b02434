"""Datasets of the Open Reaction Database, as one row a reaction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from rxnscope.chem.parsing import shorten
from rxnscope.errors import InputError
from rxnscope.readers.limits import check_length, check_rows, check_size
from rxnscope.readers.table import Table

MAX_TEXT = 100_000_000  # the text form is parsed whole, and slowly
_REACTIONS, _SIZED = 3, 2  # the field of a dataset, and the wire type of all its fields
_ROLES = {"REACTANT": "reactant", "SOLVENT": "solvent", "CATALYST": "catalyst"}
_TO_HOURS = {"DAY": 24, "HOUR": 1, "MINUTE": 1 / 60, "SECOND": 1 / 3600}
_DEGREES = {"CELSIUS": "°C", "FAHRENHEIT": "°F", "KELVIN": "K"}


def read_ord(file: BinaryIO) -> Table:
    """A reaction at a time, since a parsed dataset is many times the size of its file."""
    with _schema() as (_, reaction):
        packed = list(_packed_reactions(file))
        return Table.of_records([_record(reaction.FromString(each)) for each in packed], {})


def read_ord_text(lines: Iterable[str]) -> Table:
    content = bytearray()
    for line in lines:
        content += line.encode()
        check_size(len(content), MAX_TEXT)
    with _schema() as (dataset, reaction):
        from google.protobuf.text_format import Parse

        lone = content.lstrip().startswith((b"identifiers", b"inputs"))  # as the editor saves one
        parsed = Parse(content.decode(), reaction() if lone else dataset())
        return Table.of_records(list(map(_record, [parsed] if lone else parsed.reactions)), {})


@contextmanager
def _schema() -> Iterator[tuple[Any, Any]]:
    """The classes of a dataset and a reaction. Their complaints become ours."""
    try:
        from google.protobuf import message, text_format
        from ord_schema.proto import dataset_pb2, reaction_pb2
    except ImportError:
        raise InputError(
            'Open Reaction Database files need the "ord" extra: '
            "pip install -c constraints.txt '.[ord]'"
        ) from None
    try:
        yield dataset_pb2.Dataset, reaction_pb2.Reaction
    except (message.DecodeError, text_format.ParseError, ValueError) as cause:
        said = shorten(str(cause), 200)
        raise InputError(f"This is no Open Reaction Database dataset ({said}).") from None


def _packed_reactions(file: BinaryIO) -> Iterator[bytes]:
    count = 0
    while (key := _varint(file)) is not None:
        if key & 7 != _SIZED or (size := _varint(file)) is None:
            raise ValueError("it is damaged")
        check_rows(count := count + 1)
        check_length(size, "Record", count)
        if len(content := file.read(size)) < size:
            raise ValueError("it is cut short")
        if key >> 3 == _REACTIONS:
            yield content


def _varint(file: BinaryIO) -> int | None:
    """None at the end of the file."""
    value = 0
    for shift in range(0, 64, 7):
        if not (byte := file.read(1)):
            break
        value |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return value
    if shift:
        raise ValueError("it is damaged")
    return None


def _label(message: Any, field: str) -> str:
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    return getattr(values.get(getattr(message, field)), "name", "")


def _identifiers(message: Any) -> dict[str, str]:
    return {_label(each, "type"): each.value for each in reversed(message.identifiers)}


def _made(outcome: Any) -> list[Any]:
    """The products, the desired one first, without standards and leftovers."""
    made = [p for p in outcome.products if _label(p, "reaction_role") in ("PRODUCT", "UNSPECIFIED")]
    return sorted(made, key=lambda product: not product.is_desired_product)


def _record(reaction: Any) -> dict[str, str]:
    record, counts = {"id": reaction.reaction_id}, Counter[str]()

    def add(kind: str, compound: Any) -> None:
        counts[kind] += 1
        known, stem = _identifiers(compound), f"{kind} {counts[kind]}"
        record[f"{stem} smiles"] = known.get("SMILES") or known.get("CXSMILES", "")
        record[f"{stem} name"] = known.get("NAME", "")

    for _, added in sorted(reaction.inputs.items()):
        for compound in added.components:
            role = _label(compound, "reaction_role")
            if role not in ("INTERNAL_STANDARD", "AUTHENTIC_STANDARD", "WORKUP"):
                add(_ROLES.get(role, "reactant" if role == "UNSPECIFIED" else "reagent"), compound)
    temperature = reaction.conditions.temperature
    if unit := _DEGREES.get(_label(temperature.setpoint, "units")):
        record["temperature"] = f"{temperature.setpoint.value:g} {unit}"
    elif _label(temperature.control, "type") == "AMBIENT":
        record["temperature"] = "rt"
    outcomes = [outcome for outcome in reaction.outcomes if _made(outcome)] or reaction.outcomes
    for outcome in outcomes[-1:]:  # earlier ones are samples taken on the way
        if hours := _TO_HOURS.get(_label(outcome.reaction_time, "units")):
            record["time (h)"] = f"{outcome.reaction_time.value * hours:g}"
        for product in (made := _made(outcome)):
            add("product", product)
        for measured in made[0].measurements if made else ():
            kind = _label(measured, "type").lower()
            if measured.HasField("percentage"):
                analysis = outcome.analyses.get(measured.analysis_key)
                if kind == "yield" and analysis:
                    record.setdefault("yield type", _label(analysis, "type"))
                record.setdefault(f"{kind} (%)", f"{measured.percentage.value:g}")
            elif measured.HasField("float_value"):
                record.setdefault(f"product {kind} count", f"{measured.float_value.value:g}")
        if outcome.HasField("conversion"):
            record["conversion (%)"] = f"{outcome.conversion.value:g}"
    whole = _identifiers(reaction)
    if not (record.get("product 1 smiles") and record.get("reactant 1 smiles")):
        record["reaction"] = whole.get("REACTION_CXSMILES") or whole.get("REACTION_SMILES", "")
    record["source"] = reaction.provenance.doi or reaction.provenance.patent
    return {name: value for name, value in record.items() if value}
