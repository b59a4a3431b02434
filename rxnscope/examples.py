"""The files behind the app's one-click examples."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("assets") / "examples"
PLATES = {
    "Buchwald-Hartwig example": _FOLDER / "buchwald_hartwig.csv.gz",
    "Suzuki-Miyaura example": _FOLDER / "suzuki_miyaura.csv.gz",
}


def example_notebook() -> Path:
    return _FOLDER / "notebook.csv"
