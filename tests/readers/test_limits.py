"""Files past each limit, and awkward ones within them, read by a process with capped resources."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rxnscope import InputError, Reading
from rxnscope.readers import limits
from rxnscope.readers.formats import read_stream

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
AMIDE = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"
READER = """
import json, resource, signal, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
from rxnscope import InputError, Reading
from rxnscope.readers import limits
from rxnscope.readers.rows import rows_of, table_from
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.plates import positions
most = limits.MAX_BYTES
for source in sys.argv[1:]:
    signal.setitimer(signal.ITIMER_PROF, 20)  # processor seconds, so a busy machine does not matter
    limits.MAX_BYTES = most // 10 if "tenth" in source else most  # spares unpacking 2 GB
    try:
        table = table_from(source, Reading())
        if "plate" in table.name:
            said = len(positions(read_campaign([table], Reading())).places)
        else:
            said = len(rows_of(table, Reading()))
    except InputError as cause:
        said = str(cause)
    print(json.dumps(said), flush=True)
"""


def capped(folder, names, stdin=None):
    call = [sys.executable, "-c", READER, *(n if n == "-" else folder / n for n in names)]
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    one_thread["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # its own reserves a gigabyte at once
    done = subprocess.run(call, stdin=stdin, capture_output=True, env=os.environ | one_thread)
    said = dict(zip(names, map(json.loads, done.stdout.splitlines()), strict=False))
    assert done.returncode == 0, (names[len(said) :][:1], done.stderr[-500:])
    return said


def packed(piece, times):
    return gzip.compress(piece) * times


def workbook(rows, size="A1", claimed=0):
    openpyxl.Workbook().save(empty := io.BytesIO())
    sheet = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<dimension ref="{size}"/><sheetData>{rows}</sheetData></worksheet>'
    )
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(data := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, sheet if "sheet1" in name else old.read(name))
        new.filelist[0].file_size += claimed
    return data.getvalue()


def row(number, column="A"):
    cell = f'<c r="{column}{number}" t="inlineStr"><is><t>{AMIDE}</t></is></c>'
    return f'<row r="{number}">{cell}</row>'


def parquet(columns):
    pq.write_table(pa.table(columns), data := io.BytesIO(), compression="zstd", store_schema=False)
    return data.getvalue()


def test_a_file_past_a_limit_is_refused(tmp_path):
    wide = b",".join(b"id %d" % at for at in range(4000)) + b"\n"
    repeated = pa.DictionaryArray.from_arrays([0] * 3000, ["C" * 10**6])
    files = {
        "tenth.csv.gz": (packed(bytes(10**6), 10_000), "200 MB"),
        "line.csv.gz": (packed(b"C" * 10**6, 11), "Line 1 is longer than 10,000,000"),
        "cells.csv.gz": (packed(b"," * 10**6 + b"\n", 101), "100,000,000 cells"),
        "ragged.csv": (wide + b"1,2\n" * 30_000, "100,000,000 cells"),
        "columns.csv": (b"a," * 5001 + b"\n1,2", "5,000 columns"),
        "record.rdf.gz": (gzip.compress(b"$RFMT\n") + packed(b"a" * 10**6 + b"\n", 11), "Record 1"),
        "fields.rdf": (b"$RFMT\n" + b"$DTYPE a\n" * 5001, "5,000 columns"),
        "record.pb": (b"\x1a\xff\xff\xff\xff\x7f", "Record 1"),
        "size.pbtxt.gz": (packed(b" " * 10**6 + b"\n", 101), "100 MB"),
        "size.xlsx": (workbook(row(1), claimed=2 * 10**9), "2,000 MB"),
        "packing.xlsx": (workbook(f"<row>{'<c/>' * 6 * 10**6}</row>"), "300 times"),
        "rows.xlsx": (workbook(row(1) + row(2 * 10**9)), "5,000,000 rows"),
        "columns.xlsx": (workbook(row(1, "XFD")), "5,000 columns"),
        "size.parquet": (parquet({"a": repeated}), "2,000 MB"),
        "rows.parquet": (parquet({"a": pa.nulls(5_000_001)}), "5,000,000 rows"),
        "columns.parquet": (parquet({str(at): pa.nulls(1) for at in range(5001)}), "5,000 columns"),
        "wells-plate.csv": (b"ligand,yield\n" + b"a,1\n" * 50_001, "50,000 wells"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    with (tmp_path / "size.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    wanted = {name: cause for name, (_, cause) in files.items()}
    wanted |= {"size.csv": "2,000 MB", "-": "5,000,000 rows"}
    with subprocess.Popen(["yes", "CC>>C=C"], stdout=subprocess.PIPE) as endless:
        said = capped(tmp_path, list(wanted), endless.stdout)
    assert {name: said[name] for name in wanted if wanted[name] not in str(said[name])} == {}


def test_long_cells_and_wide_rows_cost_no_more_than_their_size(tmp_path):
    wells = "".join(f"A{at % 9 + 1},L{at % 4},{at % 3},{at % 90}\n" for at in range(3000))
    plate = "well,ligand,time,yield\n" + wells
    files = {
        "claims.xlsx": (workbook(row(1) + row(10**5), "A1:XFD1048576"), 2),
        "padded.csv": (f"id,rxn{',' * 16_382}\n1,{AMIDE}{',' * 16_382}\n", 1),
        "arrows.csv": (f"id,rxn\n1,{AMIDE}\n2,{'C>,C,' * 2000}\n3,{'>|,' * 50_000}\n", 3),
        "chain.csv": (f"substrate,product\nCC(O)C,CC(=O)C\n{'C' * 40_000},CC(=O)C\n", 2),
        "fields.rdf": ("$RFMT\n" + "$DTYPE a\n" * 4990, 1),
        "number-plate.csv": (f"{plate}A1,L1,1{'.' * 10**5}(,5\n", 3001),
        "well-plate.csv": (f"{plate}{'x ' * 10**5},L1,1,5\n", 3001),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    assert capped(tmp_path, list(files)) == {name: rows for name, (_, rows) in files.items()}


def test_a_pipe_is_measured_as_it_comes(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="holds more than"):
        read_stream(pipe := Pipe(b"CC>>C=C\n" * 10**5), "a.smi", Reading())
    assert pipe.tell() < 10**5 and not pipe.closed
