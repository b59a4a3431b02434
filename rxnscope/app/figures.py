"""Plotly figures: pure functions of their data."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

# Okabe and Ito's colour-blind-safe palette.
BLUE, ORANGE, VERMILION, GREY = "#0072B2", "#E69F00", "#D55E00", "#8A94A0"
# More than this makes the browser slow to answer a click. A lasso still lists every reaction.
BACKDROP_POINTS = 40_000
CONFIG = {"displaylogo": False, "scrollZoom": True, "displayModeBar": True}


def backdrop_ids(count: int) -> np.ndarray:
    return np.arange(0, count, -(-count // BACKDROP_POINTS))


def empty_map(height: int = 560) -> go.Figure:
    hidden = {"visible": False, "range": [-1, 101]}
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 0, "r": 0, "t": 24, "b": 0},
            "xaxis": hidden,
            "yaxis": hidden,
            "dragmode": "lasso",
            "clickmode": "event+select",
            "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        }
    )


def dots(points: np.ndarray, ids: np.ndarray, name: str, colour: str) -> go.Scattergl:
    """Ids travel in `customdata`, so a selection outlives a change of the figure."""
    return go.Scattergl(
        x=points[:, 0].astype(np.float32),
        y=points[:, 1].astype(np.float32),
        customdata=ids.tolist(),
        mode="markers",
        name=name,
        hovertemplate="%{fullData.name}<extra></extra>",
        marker={"size": 3, "color": colour, "opacity": 0.45},
        unselected={"marker": {"opacity": 0.3}},
    )


def library_map(points: np.ndarray, query: np.ndarray, neighbours: Sequence[int]) -> go.Figure:
    figure, ids = empty_map(), backdrop_ids(len(points))
    figure.add_trace(dots(points[ids], ids, "Patent reactions", GREY))
    outlined = {"line": {"color": "white", "width": 1.5}}
    steady = {"unselected": {"marker": {"opacity": 1}}, "mode": "markers"}
    figure.add_scattergl(
        x=points[neighbours, 0].tolist(),
        y=points[neighbours, 1].tolist(),
        customdata=list(neighbours),
        name="Neighbours",
        hovertext=[f"Neighbour {rank}" for rank in range(1, len(neighbours) + 1)],
        hoverinfo="text",
        marker={"size": 11, "color": BLUE, **outlined},
        **steady,
    )
    figure.add_scattergl(
        x=[query[0]],
        y=[query[1]],
        name="Your reaction",
        hoverinfo="name",
        marker={"size": 20, "symbol": "star", "color": VERMILION, **outlined},
        **steady,
    )
    return figure
