"""Writing a file whole or not at all."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rxnscope.errors import StorageError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a temporary path beside `path`, which replaces it only if the block succeeds."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        temporary.touch()
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as cause:
        raise StorageError(f"{path} cannot be written: {cause.strerror or cause}.") from None
    finally:
        if temporary.exists():
            temporary.unlink()


def write_json(value: object, path: Path) -> None:
    with written_whole(path) as temporary:
        temporary.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    with readable(path):
        return json.loads(path.read_text(encoding="utf-8"))


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns any failure to read a stored file into one message."""
    try:
        yield
    except (OSError, ValueError, KeyError) as cause:  # Arrow's errors are among these
        raise StorageError(f"{path} is missing or damaged ({cause}).") from None
