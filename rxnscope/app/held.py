"""Uploaded files, held in the server's memory, since Streamlit's go with the browser's session."""

import io
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from rxnscope.readers.formats import read_stream
from rxnscope.readers.reading import Reading
from rxnscope.readers.table import Table

_MOST_FILES, _MOST_BYTES = 32, 10**9  # the newest file is held whatever its size


class Stored(NamedTuple):
    name: str  # of the collection or campaign
    message: str


@dataclass(eq=False)
class HeldFile:
    name: str
    data: bytes
    stored: Stored | None = None
    storing: threading.Lock = field(default_factory=threading.Lock)
    _tables: dict[tuple[str, str | None], Table] = field(default_factory=dict)

    def table(self, encoding: str, sheet: str | None = None) -> Table:
        if (found := self._tables.get((encoding, sheet))) is None:
            reading = Reading(encoding=encoding, sheet=sheet)
            found = read_stream(io.BytesIO(self.data), self.name, reading)
            self._tables[encoding, sheet] = found
        return found

    def store_once(self, store: Callable[[], Stored]) -> Stored:
        """A second click, tab or reload must not add the same rows again."""
        with self.storing:
            if self.stored is None:
                self.stored, self.data, self._tables = store(), b"", {}
            return self.stored


_files: dict[str, HeldFile] = {}
_changing = threading.Lock()


def hold(name: str, data: bytes) -> str:
    """Gives the token that finds the file again. The oldest files make room."""
    with _changing:
        while _files and (
            len(_files) >= _MOST_FILES
            or len(data) + sum(len(each.data) for each in _files.values()) > _MOST_BYTES
        ):
            del _files[next(iter(_files))]
        _files[token := secrets.token_hex(8)] = HeldFile(name, data)
    return token


def find(token: str) -> HeldFile | None:
    return _files.get(token)
