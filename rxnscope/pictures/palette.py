"""Colour-blind-safe colours: Okabe and Ito's for marks, and Paul Tol's for classes."""

from rxnscope.atlas.novelty import ANALOGUE, CHECK, KNOWN, NEW_SUBSTRATES, NEW_TRANSFORMATION

BLUE, ORANGE, VERMILION, GREEN, GREY = "#0072B2", "#E69F00", "#D55E00", "#009E73", "#8A94A0"
CLASSES = [
    "#4477AA",
    "#EE7733",
    "#228833",
    "#AA3377",
    "#66CCEE",
    "#DDCC77",
    "#EE6677",
    "#44AA99",
    "#999933",
    "#7755CC",
    "#882255",
]
VERDICTS = {
    KNOWN: GREEN,
    ANALOGUE: BLUE,
    NEW_SUBSTRATES: ORANGE,
    NEW_TRANSFORMATION: VERMILION,
    CHECK: "#CC79A7",
}
MARGIN = {"l": 0, "r": 0, "t": 24, "b": 0}
CONFIG = {"displaylogo": False, "scrollZoom": True, "displayModeBar": True}
QUIET = {"displayModeBar": False}


def tint(weight: float) -> tuple[float, float, float]:
    """From white to orange, for an atom's weight from 0 to 1."""
    return 1.0, 1 - 0.4 * weight, 1 - 0.85 * weight
