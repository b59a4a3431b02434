"""Damaged tables of every format, through reading, storing and campaigns.

python benchmarks/fuzz_tables.py [--cases 2000] [--seed 0] [--keep FOLDER]

Each must give a result or an RxnscopeError within 20 seconds, with as many reactions, stored rows
and wells as the table has rows. The number of rows is known beforehand, and checked, for:

- `structure`: cells, rows and columns are changed before writing. The file must be read.
- `in line`: bytes change inside the data lines of a text table, with at most one stray quote.
- `sealed`: bytes change in a gzip file. Its checksum must refuse it unless no row changed.

`bytes` (any damage, inside a workbook's XML too) may change the number of rows.
"""

import argparse
import csv
import gzip
import io
import random
import re
import signal
import tempfile
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from rdkit.Chem import rdChemReactions

from rxnscope.errors import RxnscopeError
from rxnscope.readers.reading import Reading
from rxnscope.readers.rows import rows_of, table_from
from rxnscope.store.parts import GIVEN, READ, write_part
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.plates import positions

Grid = list[list[str]]
SECONDS = 20
STEPS = [
    ("Brc1cccnc1", "OB(O)c1ccccc1", "c1ccc(-c2cccnc2)cc1"),
    ("CC(=O)Cl", "NCc1ccccc1", "CC(=O)NCc1ccccc1"),
    ("OC(=O)c1ccccc1", "CCO", "CCOC(=O)c1ccccc1"),
]
REACTIONS = [f"{a}.{b}>>{made}" for a, b, made in STEPS]
WELLS = list(enumerate(product(STEPS, ("XPhos", "None"), ("rt", "80"))))
NOTEBOOK = [["id", "reaction", "yield", "temperature", "note"]] + [
    [f"r{at}", REACTIONS[at % 3], f"{7.5 * at}", heat, name] for at, (_, name, heat) in WELLS
]
PLATE = [["well", "halide", "partner", "ligand", "temperature", "product", "yield"]] + [
    [f"A{at + 1}", a, b, name, heat, made, f"{7.5 * at}"]
    for at, ((a, b, made), name, heat) in WELLS
]
SURF_HEADER = (
    "rxn_id startingmat_1_smiles startingmat_2_smiles catalyst_name temperature_deg_c "
    "product_1_smiles product_1_yield"
)
SURF = [SURF_HEADER.split(), *PLATE[1:]]
NAMED = [[row[0], *row[3:5], row[6]] for row in PLATE]  # no structure marks where the data start
SHEETS = NOTEBOOK, PLATE, NAMED
ODD = [
    *("", " ", "-", "#N/A", "#REF!", "nan", "inf", "1e999", "-1e308", "1,234", "1.2.3", "1,2,3"),
    *("<5", "5-", "٣", "²", "\0", "\ufeff", "\u2028", "é", "=1+1", '"', '5" vial', "a\nb", "a\r"),
    *("a,b;c\td|e", ">", ">>", "C>", "CC>>C |f:0", "|", "[", "C1CC", "*", "[Xx]", "C.", "~", "%"),
    *("yield", "no reaction", "total", "reflux", "0 K", "A0", "ZZ99", "$RXN", "[CH3:1][OH:1]"),
    *("C" * 3000, "(" * 3000, "1" * 400, "1" + "." * 3000 + "(", "C> " * 1500, "A1 " * 1500),
]
NOISE = b"0189CNOcn()[]=>.,;|\t -+%:@/\\*~e"


def delimited(grid: Grid, separator: str) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(grid)
    return text.getvalue().encode()


def workbook(grid: Grid) -> bytes:
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2026, 1, 1)})
        sheet = book.add_worksheet()
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                if re.fullmatch(r"\d\d?\.\d", cell, re.ASCII):
                    sheet.write_number(row, column, float(cell))
                else:
                    sheet.write_string(row, column, cell)
    return data.getvalue()


def parquet(grid: Grid) -> bytes:
    names, *rows = grid
    columns = [[row[at] if at < len(row) else None for row in rows] for at in range(len(names))]
    table = pa.table([pa.array(each, pa.string()) for each in columns], names=names)
    pq.write_table(table, data := io.BytesIO(), row_group_size=5, compression="none")
    return data.getvalue()


def one_line(cell: str) -> str:
    return cell.replace("\n", " ").replace("\r", " ")


def smiles_list(grid: Grid) -> bytes:
    return "".join(
        one_line(f"{row[1].strip() or '?'}\t{row[0]}") + "\n" for row in grid[1:]
    ).encode()


@cache
def drawing(text: str, v3000: bool) -> str:
    if text not in REACTIONS:
        return f"$RXN\n {one_line(text)}\n"
    drawn = rdChemReactions.ReactionFromSmiles(text)
    return rdChemReactions.ReactionToRxnBlock(drawn, forceV3000=v3000)


def mdl(grid: Grid, fields: bool) -> bytes:
    text = "$RDFILE 1\n$DATM 01/01/26\n" * fields
    for at, row in enumerate(grid[1:]):
        text += f"$RFMT $RIREG {at}\n" * fields + drawing(row[1], at % 2 == 1)
        for name, cell in zip(grid[0][2:], row[2:] if fields else [], strict=False):
            text += f"$DTYPE {one_line(name)}\n$DATUM {cell}\n"
    return text.encode()


def ord_dataset(grid: Grid, as_text: bool) -> bytes:
    from ord_schema.proto.dataset_pb2 import Dataset

    dataset = Dataset(name="plate")
    for row in grid[1:]:
        well, first, second, ligand, _, made, value, *_ = row + [""] * 7
        reaction = dataset.reactions.add(reaction_id=well)
        parts = (first, "SMILES", "REACTANT"), (second, "SMILES", "REACTANT")
        for text, kind, role in (*parts, (ligand, "NAME", "CATALYST")):
            compound = reaction.inputs["a"].components.add(reaction_role=role)
            compound.identifiers.add(type=kind, value=text)
        outcome = reaction.outcomes.add().products.add()
        outcome.identifiers.add(type="SMILES", value=made)
        with suppress(ValueError):
            outcome.measurements.add(type="YIELD").percentage.value = float(value)
    return str(dataset).encode() if as_text else dataset.SerializeToString()


class Format(NamedTuple):
    write: Callable[[Grid], bytes]
    grids: tuple[Grid, ...]
    sheet: bool = False  # may have a title and empty rows
    lines: bool = False  # has one row a line


FORMATS = {
    "csv": Format(partial(delimited, separator=","), SHEETS, True, True),
    "txt": Format(partial(delimited, separator=";"), SHEETS, True, True),
    "tsv": Format(partial(delimited, separator="\t"), SHEETS, True, True),
    "surf": Format(partial(delimited, separator="\t"), (SURF,), True, True),
    "rsmi": Format(partial(delimited, separator="\t"), (NOTEBOOK,), True, True),
    "smi": Format(smiles_list, (NOTEBOOK,), lines=True),
    "xlsx": Format(workbook, SHEETS, sheet=True),
    "parquet": Format(parquet, (NOTEBOOK, PLATE)),
    "rdf": Format(partial(mdl, fields=True), (NOTEBOOK,)),
    "rxn": Format(partial(mdl, fields=False), (NOTEBOOK,)),
    "pb": Format(partial(ord_dataset, as_text=False), (PLATE,)),
    "pbtxt": Format(partial(ord_dataset, as_text=True), (PLATE,)),
}


def restructured(grid: Grid, sheet: bool, chance: random.Random) -> tuple[Grid, int]:
    """The new grid, and its number of data rows."""
    header, *rows = [list(row) for row in grid]
    for _ in range(chance.randint(1, 5)):
        row, column = (
            chance.choice([rows[0], chance.choice(rows)]),
            chance.randrange(1, len(header)),
        )
        match chance.randrange(10):
            case 0:
                rows.insert(chance.randrange(len(rows)), list(row))
            case 1:
                del rows[chance.randint(1, len(rows)) :]
            case 2:
                del row[max(column, 2) :]
            case 3:
                row.append(chance.choice(ODD))
            case 4:
                header[column] = chance.choice([*header, "", "product", "row", "col", "status"])
            case 5:
                for each in (header, *rows):
                    each += each[column : column + 1]
            case 6:
                odd = chance.choice(ODD)
                for each in rows:
                    each[column : column + 1] = [odd]
            case 7 if sheet:
                row[0] = chance.choice(ODD)
            case _:
                row[column : column + 1] = [chance.choice(ODD)]
    grid = [header, *rows]
    if sheet:
        for _ in range(chance.randrange(3)):
            grid.insert(chance.randrange(len(grid) + 1), [""] * chance.randrange(len(header)))
        grid = [["Export of project 12"]] * (chance.random() < 0.2) + grid
    return grid, len(rows)


def changed_in_line(data: bytes, first: int, chance: random.Random) -> bytes:
    lines = [bytearray(line) for line in data.splitlines()]
    for _ in range(chance.randint(1, 12)):
        line = chance.choice(lines[first:])
        at = chance.randrange(len(line))
        line[at : at + chance.randrange(3)] = chance.choices(NOISE, k=chance.randrange(3))
    if chance.random() < 0.5:
        line.insert(chance.choice([0, at, len(line)]), ord('"'))
    return b"\n".join(lines)


def damaged(data: bytes, chance: random.Random) -> bytes:
    found = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, other = (chance.randrange(len(found) + 1) for _ in range(2))
        match chance.randrange(8):
            case 0:
                del found[at:]
            case 1:
                del found[at : at + chance.randrange(60)]
            case 2:
                found[at:at] = found[other : other + chance.randrange(200)]
            case 3:
                found[at:at] = chance.choice(ODD).encode()
            case 4:
                found[at : at + 1] = chance.randbytes(1)
            case _:
                found[at : at + 1] = [chance.choice(NOISE + b'"\r\n\0')]
    return bytes(found)


def damaged_inside(data: bytes, chance: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        names = old.namelist()
        target = chance.choice(["xl/worksheets/sheet1.xml", chance.choice(names)])
        for name in names:
            new.writestr(
                name, damaged(old.read(name), chance) if name == target else old.read(name)
            )
    return out.getvalue()


class Case(NamedTuple):
    name: str
    kind: str
    data: bytes
    rows: int | None


def case(seed: int, number: int) -> Case:
    chance = random.Random(f"{seed}/{number}")
    suffix, form = list(FORMATS.items())[number % len(FORMATS)]
    kinds = ["structure"] * 4 + ["bytes"] * 4 + ["sealed"] + ["in line"] * 2 * form.lines
    kind, grid = chance.choice(kinds), chance.choice(form.grids)
    rows = len(grid) - 1
    if kind == "structure":
        grid, rows = restructured(grid, form.sheet, chance)
    headless = kind == "in line" and grid is NOTEBOOK and form.sheet and chance.random() < 0.5
    data = form.write(grid[headless:])
    if kind == "in line":
        data = changed_in_line(data, int(form.sheet and not headless), chance)
    elif kind == "bytes":
        data = (damaged_inside if suffix == "xlsx" and chance.random() < 0.7 else damaged)(
            data, chance
        )
    if kind == "sealed" or chance.random() < 0.15:
        data, suffix = gzip.compress(data, mtime=0), f"{suffix}.gz"
        data = damaged(data, chance) if kind == "sealed" else data
    return Case(f"{number}.{suffix}", kind, data, None if kind == "bytes" else rows)


def outcome(each: Case, folder: Path) -> str:
    """How far the file got. Raises on any fault."""
    (path := folder / each.name).write_bytes(each.data)
    try:
        table = table_from(path, Reading())
    except RxnscopeError as cause:
        assert each.kind in ("bytes", "sealed"), f"a sound file was refused: {cause}"
        return "refused"
    count, reached = len(table.rows), "table"
    assert each.rows in (None, count), f"{each.rows} rows became {count}"
    assert {len(row) for row in table.rows} == {len(table.columns)}, "the table is ragged"
    with suppress(RxnscopeError):
        assert [row.number for row in rows_of(table, Reading())] == list(range(1, count + 1))
        write_part(part := folder / f"{each.name}.part", table, Reading(), each.name, False)
        assert [pq.read_metadata(part / name).num_rows for name in (GIVEN, READ)] == [count] * 2
        reached += ", stored"
    with suppress(RxnscopeError):
        campaign = read_campaign([table], Reading())
        assert len(campaign.codes) == len(campaign.y) == len(campaign.replicates) == count
        positions(campaign)
        reached += ", campaign"
    return reached


class Hang(BaseException):
    """Not an Exception, which a reader might take for damage."""


def ring(*_: Any) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the files that fail")
    args = parser.parse_args()
    signal.signal(signal.SIGALRM, ring)
    counts, kinds = Counter[str](), Counter[str]()
    for number in range(args.cases):
        each = case(args.seed, number)
        kinds[each.kind] += 1
        signal.alarm(SECONDS)
        try:
            with tempfile.TemporaryDirectory() as folder:
                counts[outcome(each, Path(folder))] += 1
        except (Exception, Hang) as cause:
            counts["FAILED"] += 1
            where = traceback.extract_tb(cause.__traceback__)[-1]
            print(f"{each.name} ({each.kind}): {cause!r:.200} in {where.name}", flush=True)
            if args.keep:
                args.keep.mkdir(exist_ok=True)
                (args.keep / each.name).write_bytes(each.data)
        signal.alarm(0)
    print(f"Mutations: {dict(kinds.most_common())}\nOutcomes: {dict(counts.most_common())}")
    raise SystemExit(counts["FAILED"] > 0)


if __name__ == "__main__":
    main()
