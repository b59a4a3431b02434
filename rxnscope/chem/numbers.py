"""Takes the map numbers out of SMILES before RDKit sees it: they can make a stereocentre of any
branch. Regular expressions would take a tenth of the time of embedding a mapped reaction."""

import numpy as np
from numba import njit

_OPEN, _CLOSE, _COLON, _ZERO = b"[]:0"
_STARTS_ATOM = np.isin(np.arange(256), list(b"[BCNOPSFIbcnops*"))
_MOST_DIGITS = 18


def split_numbers(smiles: str) -> tuple[str, np.ndarray]:
    """The text without them, and the number of each atom as written; 0 for none."""
    bare, numbers = _split(smiles.encode(), _STARTS_ATOM)
    return bare.tobytes().decode(), numbers


@njit(cache=True)
def _split(text: bytes, starts_atom: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bare, numbers = np.empty(len(text), np.uint8), np.zeros(len(text), np.int64)
    at = size = atoms = 0
    inside = False
    while at < len(text):
        if inside and text[at] == _COLON:
            end, number = at + 1, 0
            while end < min(len(text), at + _MOST_DIGITS) and 0 <= text[end] - _ZERO <= 9:
                end, number = end + 1, 10 * number + text[end] - _ZERO
            if at + 1 < end < len(text) and text[end] == _CLOSE:
                at, numbers[atoms - 1] = end, number
        atoms += starts_atom[text[at]] and not inside
        inside = text[at] == _OPEN or (inside and text[at] != _CLOSE)
        bare[size] = text[at]
        at, size = at + 1, size + 1
    return bare[:size], numbers[:atoms]
