"""What a user may say about how to read a file. Each part is guessed where it is not given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ROLES = (
    "reaction",
    "reactant",
    "reagent",
    "product",
    "condition",
    "response",
    "well",
    "plate",
    "id",
    "ignore",
)


@dataclass(frozen=True)
class Reading:
    column: str | None = None  # of reaction SMILES
    encoding: str = "utf-8"
    sheet: str | None = None  # a workbook's, by name or by number from 1
    roles: Mapping[str, str] = field(default_factory=dict)  # column: one of ROLES
    response: str | None = None  # the column of yields, or of another outcome
    scale: str | None = None  # of the response: "percent" or "fraction"


AS_SAVED = Reading()
