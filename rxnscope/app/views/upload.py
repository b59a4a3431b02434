"""A file from the browser, with the roles of its columns proposed and open to correction."""

import io
from dataclasses import replace

import streamlit as st

from rxnscope.app import widgets
from rxnscope.chem.parsing import shorten
from rxnscope.readers.formats import read_stream
from rxnscope.readers.reading import ROLES, Reading
from rxnscope.readers.roles import roles_of
from rxnscope.readers.table import Table

_ENCODINGS = ("utf-8", "cp1252", "utf-16", "gb18030", "shift_jis")


def table(label: str, key: str) -> Table | None:
    turn = st.session_state.get(f"turn-{key}", 0)
    if (file := st.file_uploader(label, key=f"file-{key}-{turn}")) is None:
        st.session_state.pop(f"table-{key}", None)
        return None

    def read(sheet: str | None) -> Table:
        state = file.file_id, sheet, encoding
        kept = st.session_state.setdefault(f"table-{key}", {})
        if state not in kept:
            for other in [each for each in kept if each[0] != file.file_id]:
                del kept[other]
            reading = Reading(encoding=encoding, sheet=sheet)
            kept[state] = read_stream(io.BytesIO(file.getvalue()), file.name, reading)
        return kept[state]

    choices = st.container(horizontal=True)
    encoding = "utf-8"
    if not file.name.lower().endswith((".xlsx", ".parquet", ".pb.gz")):
        encoding = choices.selectbox("Encoding", _ENCODINGS, key=f"encoding-{key}", width=160)
    found = read(None)
    if len(found.sheets) > 1:
        found = read(choices.selectbox("Sheet", found.sheets, key=f"sheet-{file.file_id}"))
    return found


def clear(key: str) -> None:
    """Empties the uploader, so that a second click cannot import the file twice."""
    st.session_state[f"turn-{key}"] = st.session_state.get(f"turn-{key}", 0) + 1


def with_roles(found: Table, key: str) -> Reading:
    reading = Reading()
    if len(found.columns) == 1:
        return reading
    proposed = roles_of(found, reading)
    st.caption(f"{len(found.rows):,} rows. Check what each column is taken for.")
    edited = st.data_editor(
        [
            {
                "column": name,
                "role": role,
                "holds": shorten(" · ".join(found.sample(name, 3)[:3]), 90),
            }
            for name, role in proposed.items()
        ],
        column_config={"role": st.column_config.SelectboxColumn(options=ROLES, required=True)},
        disabled=("column", "holds"),
        hide_index=True,
        key=f"roles-{key}-{hash((found.name, *found.columns))}",
    )
    changed = {e["column"]: e["role"] for e in edited if e["role"] != proposed[e["column"]]}
    scale = None
    if "response" in (proposed | changed).values():
        options = ("as it looks", "percent", "fraction")
        scale = st.radio("The response is", options, horizontal=True, key=f"scale-{key}")
    if found.notes and not found.sheets:
        widgets.notice(" ".join(found.notes))
    return replace(
        reading, roles=changed, scale=scale if scale in ("percent", "fraction") else None
    )


def suggested_name(found: Table) -> str:
    stem = found.name.partition(".")[0]
    return "".join(c if c.isalnum() or c in "-_" else " " for c in stem).strip(" -_")[:60]
