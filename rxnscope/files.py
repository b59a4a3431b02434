"""Writing a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rxnscope.errors import StorageError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a temporary path beside `path`, which replaces it only if the block succeeds."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        temporary.touch()
        yield temporary
        temporary.replace(path)
    except OSError as cause:
        raise StorageError(f"{path} cannot be written: {cause.strerror or cause}.") from None
    finally:
        if temporary.exists():
            temporary.unlink()
