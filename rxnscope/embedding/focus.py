"""Similarity is (1 - focus) x centre + focus x context."""

import numpy as np

from rxnscope.errors import InputError

CENTRE_SIZE, CONTEXT_SIZE = 48, 128
DEFAULT_FOCUS = 0.5


def weights(focus: float) -> np.ndarray:
    if not 0 <= focus <= 1:
        raise InputError(
            f"Focus runs from 0 (same transformation) to 1 (similar molecules), not {focus}."
        )
    return np.repeat(np.array([1 - focus, focus], np.float32), [CENTRE_SIZE, CONTEXT_SIZE])


def weighted(parts: np.ndarray, focus: float) -> np.ndarray:
    """Unit vectors whose cosine is the similarity at this focus."""
    return parts * np.sqrt(weights(focus))
