"""Links out. They are built from public records alone, never from a user's structure."""

import re

from rxnscope.atlas.shelf import LIBRARY, Record
from rxnscope.chem.identity import inchi_key

_PATENT = re.compile(r"(US|EP|WO)(RE)?0*(\d{5,11})([AB]\d?|E\d?)?")


def links(record: Record) -> dict[str, str]:
    found = {}
    if patent := _PATENT.fullmatch(record.source or ""):
        number = "".join(part or "" for part in patent.groups())
        # In a lab's file, an id that looks like a patent number may be something private.
        if record.shelf == LIBRARY or patent[4]:
            found[number] = f"https://patents.google.com/patent/{number}"
    if record.shelf == LIBRARY and (key := inchi_key(record.product)):
        found["PubChem"] = f"https://pubchem.ncbi.nlm.nih.gov/#query={key}"
    return found
