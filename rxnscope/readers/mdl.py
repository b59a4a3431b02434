"""MDL RXN files, and RDF files with their data fields."""

import re

from rxnscope.chem.molfiles import molecule_smiles, reaction_smiles
from rxnscope.errors import InputError, ReactionError
from rxnscope.readers.table import Table, unused_name

_RECORD = re.compile(r"^(?=\$RFMT|\$MFMT)", re.MULTILINE)
_BLOCK = re.compile(r"^(?=\$RXN)", re.MULTILINE)
_FIELD = re.compile(r"^\$DTYPE ?", re.MULTILINE)
_LINE_LENGTH = 80  # a longer datum runs on to the next line


def read_mdl(text: str) -> Table:
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip()
    entries = _RECORD.split(text)[1:] or _BLOCK.split(text)[1:]
    if not entries:
        raise InputError("This is no RXN or RDF file: it has no $RXN or $RFMT line.")
    records, faults = [], {}
    for at, entry in enumerate(entries):
        drawing, *fields = _FIELD.split(entry)
        record = {"reaction": ""}
        if number := re.match(r"\$RFMT +\$R[IE]REG +(\S+)", drawing):
            record["id"] = number[1]
        try:
            if not (block := _BLOCK.search(drawing)):
                raise ReactionError("This record has no reaction drawn in it.")
            record["reaction"] = reaction_smiles(drawing[block.start() :])
        except ReactionError as cause:
            record["reaction"], faults[at] = drawing, str(cause)
        for field in fields:
            name, _, datum = field.partition("\n")
            record[unused_name(name.strip(), list(record))] = _datum(datum)
        records.append(record)
    return Table.of_records(records, faults)


def _datum(text: str) -> str:
    first, _, rest = text.partition("\n")
    if "$MFMT" in first:
        return molecule_smiles(rest) or rest
    joined = ""
    for line in text.rstrip("\n").split("\n"):
        runs_on = len(line) == _LINE_LENGTH or line[_LINE_LENGTH:] == "+"
        joined += line[:_LINE_LENGTH] if runs_on else line + "\n"
    return joined.removeprefix("$DATUM").strip()
