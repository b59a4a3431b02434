"""A file from the browser, with the roles of its columns proposed and open to correction.

The URL holds the file's token under `key`, and how to read it under keys that start with `key`.
"""

import streamlit as st

from rxnscope.app import held, url, widgets
from rxnscope.app.held import HeldFile
from rxnscope.chem.parsing import shorten
from rxnscope.pictures import markup
from rxnscope.readers.reading import AS_SAVED, ROLES, Reading
from rxnscope.readers.roles import roles_of
from rxnscope.readers.table import Table

_ENCODINGS = ("utf-8", "cp1252", "utf-16", "gb18030", "shift_jis")
_SCALES = ("as it looks", "percent", "fraction")


def table(label: str, key: str) -> Table | None:
    """The uploader, or the file that it was given."""
    if (file := current(key)) and not file.stored:
        return opened(file, key)
    if file and file.stored:
        widgets.notice(file.stored.message)
    box(label, key)
    return None


def current(key: str) -> HeldFile | None:
    if key not in st.query_params:
        return None
    if (file := held.find(st.query_params[key])) is None:
        widgets.notice(
            "The app no longer holds the file that was uploaded here. "
            "Upload it again, unless it was already stored.",
            "warning",
        )
    elif file.storing.locked():  # by this page before a reload, or by another tab
        with st.spinner("Still working on the file"), file.storing:
            pass
        st.rerun()  # what the page read before the wait is out of date
    return file


def box(label: str, key: str) -> None:
    def take() -> None:
        if file := st.session_state[f"upload-{key}"]:
            url.change({key: held.hold(file.name, file.getvalue())}, dropping=(key,))

    st.file_uploader(label, key=f"upload-{key}", on_change=take)


def opened(file: HeldFile, key: str) -> Table:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.html(markup.headline(shorten(file.name, 60)), width="content")
    row.button("Discard", f"discard-{key}", icon=":material/close:", on_click=url.change,
               args=({}, (key,)), type="tertiary")  # fmt: skip
    encoding = _ENCODINGS[0]
    if not file.name.lower().endswith((".xlsx", ".xlsm", ".parquet", ".pb", ".pb.gz")):
        chosen = url.choice(f"{key}-encoding", _ENCODINGS)
        encoding = row.selectbox("Encoding", _ENCODINGS, width=130, **chosen)
    found = file.table(encoding)
    if len(sheets := found.sheets) > 1:
        sheet = row.selectbox("Sheet", sheets, width=300, **url.choice(f"{key}-sheet", sheets))
        found = found if sheet == sheets[0] else file.table(encoding, sheet)
    return found


def with_roles(found: Table, key: str) -> Reading:
    if len(found.columns) == 1:
        return AS_SAVED
    proposed = widgets.kept(roles_of, found, AS_SAVED)
    key_of_roles = f"{key}-role"
    asked = (each.partition(":") for each in st.query_params.get_all(key_of_roles))
    changed = {name: role for role, _, name in asked if role in ROLES and name in proposed}
    roles = proposed | changed
    editor = f"roles-{hash((found.name, *roles.items()))}"

    def write() -> None:
        edits = st.session_state[editor]["edited_rows"]
        now = roles | {list(roles)[int(at)]: edit["role"] for at, edit in edits.items()}
        st.query_params[key_of_roles] = [f"{r}:{n}" for n, r in now.items() if r != proposed[n]]

    st.caption(
        f"{len(found.rows):,} rows. Double-click a role to correct it. "
        "An ignored column is kept, but no model reads it."
    )
    st.data_editor(
        [
            {
                "column": name,
                "role": role,
                "holds": shorten(" · ".join(found.sample(name, 3)[:3]), 90),
            }
            for name, role in roles.items()
        ],
        column_config={"role": st.column_config.SelectboxColumn(options=ROLES, required=True)},
        disabled=("column", "holds"),
        hide_index=True,
        height="content",
        key=editor,
        on_change=write,
    )
    scale = None
    if "response" in roles.values():
        chosen = url.choice(f"{key}-scale", _SCALES)
        scale = st.radio("Read the response", _SCALES, horizontal=True, **chosen)
    if found.notes and not found.sheets:
        widgets.notice(" ".join(found.notes))
    return Reading(roles=changed, scale=None if scale == _SCALES[0] else scale)


def name_for(found: Table, key: str, label: str, default: str = "") -> str:
    """Asks what to store the file as."""
    stem = found.name.partition(".")[0]
    stem = "".join(c if c.isalnum() or c in "-_" else " " for c in stem).strip(" -_")[:60]
    name = st.text_input(label, width=320, **url.text(f"{key}-name", default or stem))
    return (name or "").strip()
