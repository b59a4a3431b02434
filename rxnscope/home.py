"""The user's data folder."""

import os
import re
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from rxnscope.errors import InputError, StorageError

_NAME = re.compile(r"[^\W_](?:[\w .-]{0,78}[\w-])?")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|library|all", re.IGNORECASE)


def folder(kind: str, create: bool = False) -> Path:
    path = Path(os.environ.get("RXNSCOPE_HOME") or user_data_path("rxnscope", False)) / kind
    if create:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as cause:
            raise StorageError(f"{path} cannot be made: {cause.strerror}.") from None
    return path.resolve()


def is_writable(path: Path) -> bool:
    """Of a folder, or of its nearest ancestor if it is not there yet."""
    try:
        tempfile.TemporaryFile(dir=next(p for p in (path, *path.parents) if p.exists())).close()
    except OSError:
        return False
    return True


def checked(name: str) -> str:
    """A name that is one harmless file name on every platform."""
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name):
        raise InputError(
            f'"{name}" cannot be a name. Start with a letter or digit, and use up to 80 letters, '
            'digits, spaces, dots, hyphens and underscores. "library" and "all" are taken.'
        )
    return name
