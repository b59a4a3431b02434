"""Named folders in the user's data folder. Each is built aside and appears in one rename."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rxnscope import home
from rxnscope.errors import InputError, StorageError
from rxnscope.files import read_json, write_json

FORMAT = 1
ABOUT = "about.json"


@dataclass(frozen=True)
class Folders:
    kind: str  # "collection" or "campaign"

    @property
    def root(self) -> Path:
        return home.folder(f"{self.kind}s")

    def names(self) -> list[str]:
        found = (path.parent.name for path in self.root.glob(f"*/{ABOUT}"))
        return sorted((name for name in found if name[0] != "."), key=str.casefold)

    def listing(self) -> list[dict[str, Any]]:
        lines = []
        for name in self.names():
            try:
                about = read_about(folder := self.root / name)
                parts = [about] if "rows" in about else [read_about(p) for p in parts_of(folder)]
                imports = [{key: each[key] for key in ("rows", "file", "added")} for each in parts]
            except StorageError as error:  # one damaged folder must not hide the others
                imports = [{"rows": 0, "file": str(error), "added": ""}]
            files = ", ".join(dict.fromkeys(each["file"] for each in imports))
            rows, added = (
                sum(e["rows"] for e in imports),
                max((e["added"] for e in imports), default=""),
            )
            lines.append({"name": name, "rows": rows, "files": files, "added": added})
        return lines

    def path(self, name: str) -> Path:
        """Letter case does not tell names apart, as it would not on macOS or Windows."""
        same = (each for each in self.names() if each.casefold() == name.casefold())
        return self.root / next(same, home.checked(name))

    def find(self, name: str) -> Path:
        if not (path := self.path(name)).exists():
            there = ", ".join(self.names()) or "none yet"
            raise InputError(f'There is no {self.kind} "{name}". Saved {self.kind}s: {there}.')
        return path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held only for a rename or two. Readers never need it."""
        with self._writing(), FileLock(home.folder(f"{self.kind}s", create=True) / ".lock"):
            yield

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to build in, removed at the end unless it was moved."""
        path = self.root / f".draft-{secrets.token_hex(8)}"
        owner = FileLock(path.with_suffix(".lock"))
        with self.locked():
            self._sweep()
            owner.acquire()
        try:
            with self._writing():
                path.mkdir()
                yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            owner.release()
            path.with_suffix(".lock").unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        with self.draft() as bin_, self.locked():
            self.find(name).rename(bin_ / "removed")

    def _sweep(self) -> None:
        """A draft whose lock is free was left by a killed process."""
        for lock in self.root.glob(".draft-*.lock"):
            with suppress(Timeout):
                with FileLock(lock, timeout=0):
                    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as cause:
            raise StorageError(
                f"{self.root} cannot be written: {cause.strerror or cause}. Nothing was changed."
            ) from None


COLLECTIONS, CAMPAIGNS = Folders("collection"), Folders("campaign")


def store_state() -> list[tuple[Path, int]]:
    """Changes whenever anything is added, corrected or removed."""
    found = (
        path for kind in (COLLECTIONS, CAMPAIGNS) for path in kind.root.glob("[!.]*/**/*.json")
    )
    with suppress(OSError):  # only the jobs that read the store need to complain of it
        return sorted((path, path.stat().st_mtime_ns) for path in found)
    return []


def write_about(folder: Path, **facts: object) -> None:
    added = datetime.now(UTC).isoformat(timespec="seconds")
    stamp = {"format": FORMAT, "id": secrets.token_hex(8), "added": added}
    write_json(stamp | facts, folder / ABOUT)


def read_about(folder: Path) -> dict[str, Any]:
    about = read_json(folder / ABOUT)
    if not isinstance(about, dict) or not isinstance(about.get("format"), int):
        raise StorageError(f"{folder / ABOUT} is damaged.")
    if about["format"] > FORMAT:
        raise StorageError(f'"{folder.name}" was saved by a newer rxnscope. Upgrade to open it.')
    return _About(folder / ABOUT, about)


class _About(dict[str, Any]):
    def __init__(self, path: Path, facts: dict[str, Any]) -> None:
        super().__init__(facts)
        self.path = path

    def __missing__(self, key: str) -> None:
        raise StorageError(f'{self.path} is damaged: it lacks "{key}".')


def parts_of(folder: Path) -> list[Path]:
    """A collection's imports, oldest first."""
    return sorted(folder.glob("part-*"))


def rows_in(folder: Path) -> int:
    return sum(read_about(part)["rows"] for part in parts_of(folder))
