"""MDL RXN files, and RDF files with their data fields."""

import re
from collections.abc import Iterable, Iterator

from rxnscope.chem.molfiles import molecule_smiles, reaction_smiles
from rxnscope.errors import InputError, ReactionError
from rxnscope.readers.limits import check_columns, check_length, check_rows
from rxnscope.readers.table import Table, distinct_names

_BLOCK = re.compile(r"^(?=\$RXN)", re.MULTILINE)
_FIELD = re.compile(r"^\$DTYPE ?", re.MULTILINE)
_LINE_LENGTH = 80  # a longer datum runs on to the next line


def read_mdl(lines: Iterable[str]) -> Table:
    _, *entries = _entries(lines)
    if not entries:
        raise InputError("This is no RXN or RDF file: it has no $RXN or $RFMT line.")
    records, faults = [], {}
    for at, entry in enumerate(entries):
        drawing, *fields = _FIELD.split(entry)
        check_columns(len(fields))
        record = {"reaction": ""}
        if number := re.match(r"\$RFMT +\$R[IE]REG +(\S+)", drawing):
            record["id"] = number[1]
        try:
            if not (block := _BLOCK.search(drawing)):
                raise ReactionError("This record has no reaction drawn in it.")
            record["reaction"] = reaction_smiles(drawing[block.start() :])
        except ReactionError as cause:
            record["reaction"], faults[at] = drawing, str(cause)
        pairs = [field.partition("\n")[::2] for field in fields]
        names = distinct_names([*record, *(name.strip() for name, _ in pairs)])
        cells = [*record.values(), *(_datum(datum) for _, datum in pairs)]
        records.append(dict(zip(names, cells, strict=True)))
    return Table.of_records(records, faults)


def _entries(lines: Iterable[str]) -> Iterator[str]:
    """What comes before the records, then each record. A second drawing starts one of its own."""
    entry: list[str] = []
    count, size, awaited = 0, 0, False
    for line in lines:
        line = line.rstrip("\r\n") if count else line.strip()
        opens, draws = line.startswith(("$RFMT", "$MFMT")), line.startswith("$RXN")
        if opens or (draws and not awaited):
            yield "\n".join([*entry, ""])
            entry, size = [], 0
            check_rows(count := count + 1)
        awaited = opens or line.startswith("$DATUM $RFMT") or (awaited and not draws)
        entry.append(line)
        check_length(size := size + len(line) + 1, "Record", max(count, 1))
    yield "\n".join([*entry, ""])


def _datum(text: str) -> str:
    first, _, rest = text.partition("\n")
    if "$MFMT" in first:
        return molecule_smiles(rest) or rest
    joined = ""
    for line in text.rstrip("\n").split("\n"):
        runs_on = len(line) == _LINE_LENGTH or line[_LINE_LENGTH:] == "+"
        joined += line[:_LINE_LENGTH] if runs_on else line + "\n"
    return joined.removeprefix("$DATUM").strip()
