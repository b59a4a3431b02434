"""Class codes: "3.1.1" is a class, in category "3.1", in superclass "3"."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

from rxnscope.errors import InputError

LEVELS = ("superclass", "category", "class")
OTHER = "0.0.0"  # trained on as "none of the other classes"
UNKNOWN = "unknown"


def path_to(code: str) -> list[str]:
    parts = code.split(".") if code else []
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def is_other(code: str) -> bool:
    return code in ("0", "0.0", OTHER)


def is_under(code: str, ancestors: Collection[str]) -> bool:
    return any(step in ancestors for step in path_to(code))


def codes_called(kind: str, names: Mapping[str, str]) -> set[str]:
    """The codes with this code or name or, failing that, with these words in their names."""
    wanted = kind.strip().casefold()
    exact = {code for code, name in names.items() if wanted in (code, name.casefold())}
    if found := exact or {code for code, name in names.items() if wanted in name.casefold()}:
        return found
    close = get_close_matches(kind, set(names.values()), 3, 0.4)
    hint = f" Close names: {'; '.join(close)}." if close else ""
    raise InputError(f'There is no class "{kind}".{hint}')
