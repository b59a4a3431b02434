"""The map of reaction space. Plotly reads markup in any text, so a user's text is escaped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape

import numpy as np
import plotly.graph_objects as go

from rxnscope.atlas.layout import SIDE
from rxnscope.atlas.shelf import Shelf
from rxnscope.chem.parsing import shorten
from rxnscope.classification.tree import UNKNOWN, path_to
from rxnscope.pictures.palette import BLUE, CLASSES, GREY, MARGIN, VERMILION

# More than this makes the browser slow to answer a click. A lasso still lists every reaction.
_MOST_POINTS = 40_000
_REGIONS = 22
_STEADY = {"unselected": {"marker": {"opacity": 1}}, "mode": "markers"}
_OUTLINED = {"line": {"color": "white", "width": 1.5}}


def thinned(ids: np.ndarray) -> np.ndarray:
    return ids[:: max(-(-len(ids) // _MOST_POINTS), 1)]


def empty_map() -> go.Figure:
    hidden = {"visible": False, "range": [-1, SIDE + 1]}
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"}
    return go.Figure(
        layout={
            "height": 620,
            "margin": MARGIN,
            "xaxis": hidden,
            "yaxis": hidden,
            "dragmode": "lasso",
            "clickmode": "event+select",
            "legend": legend | {"font": {"size": 11}},
        }
    )


def _dots(points: np.ndarray, ids: np.ndarray, name: str, **marker: object) -> go.Scattergl:
    """Ids travel in `customdata`, so a selection outlives a change of the figure."""
    return go.Scattergl(
        x=points[ids, 0],
        y=points[ids, 1],
        customdata=ids.tolist(),
        mode="markers",
        name=escape(shorten(name, 40)),
        hoverinfo="name",
        hoverlabel={"namelength": -1},
        marker=marker,
        unselected={"marker": {"opacity": 0.25}},
    )


def superclasses(shelf: Shelf) -> tuple[np.ndarray, dict[str, str]]:
    """Each reaction's superclass by name, and each name's colour."""
    codes, place = shelf.classes
    tops = [code.partition(".")[0] for code in codes]
    names = np.array([shelf.names.get(top, UNKNOWN) for top in tops], object)
    numbers = sorted(int(top) for top in set(tops) if top in shelf.names)
    colours = {shelf.names[str(number)]: CLASSES[number - 1] for number in numbers}
    return names[place], {UNKNOWN: GREY} | colours


@lru_cache(maxsize=2)
def _regions(library: Shelf) -> list[dict]:
    """Each large category's name, where it is densest and clear of the names before it."""
    codes, place = library.classes
    categories = np.array([[*path_to(code), "", ""][1] for code in codes])
    sizes: Counter[str] = Counter()
    for category, size in zip(categories.tolist(), np.bincount(place).tolist(), strict=True):
        sizes[category] += size * bool(category)
    labels: list[dict] = []
    for category, size in sizes.most_common(2 * _REGIONS):
        points = library.points[(categories == category)[place]]
        cells = (points // 8).astype(int) @ [100, 1]
        x, y = np.median(points[cells == np.bincount(cells).argmax()], axis=0).tolist()
        x = min(max(x, 11), SIDE - 11)
        if size and all(abs(x - e["x"]) > 24 or abs(y - e["y"]) > 4 for e in labels):
            labels.append({"x": x, "y": y, "text": shorten(library.names[category], 28)})
    style = {
        "showarrow": False,
        "font": {"size": 10, "color": "#222"},
        "bgcolor": "rgba(255,255,255,0.72)",
    }
    return [label | style for label in labels[:_REGIONS]]


def _regions_clear_of(library: Shelf, points: np.ndarray) -> list[dict]:
    """Names are drawn on top, and must not hide any of a few points."""

    def hides(label: dict) -> bool:
        reach = 0.65 * len(label["text"]) + 1, 2.5
        return bool((np.abs(points - [label["x"], label["y"]]) < reach).all(1).any())

    return [label for label in _regions(library) if len(points) > 300 or not hides(label)]


@lru_cache(maxsize=4)
def _backdrop(library: Shelf, coloured: bool) -> list[go.Scattergl]:
    ids = thinned(np.arange(len(library)))
    if not coloured:
        return [_dots(library.points, ids, "Patent reactions", size=3, color=GREY, opacity=0.25)]
    names, colours = superclasses(library)
    return [
        _dots(library.points, ids[names[ids] == name], name, size=3, color=colour, opacity=0.55)
        for name, colour in colours.items()
    ]


def library_map(
    library: Shelf,
    coloured: bool,
    query: Sequence[float] | None,
    far: bool,
    neighbours: Sequence[tuple[Shelf, int]],
) -> go.Figure:
    figure = empty_map().add_traces(_backdrop(library, coloured))
    figure.update_layout(annotations=_regions_clear_of(library, np.reshape(query or [], (-1, 2))))
    figure.add_scattergl(
        x=[float(shelf.points[at, 0]) for shelf, at in neighbours],
        y=[float(shelf.points[at, 1]) for shelf, at in neighbours],
        customdata=[at if shelf is library else None for shelf, at in neighbours],
        name="Neighbours",
        hovertext=[f"Neighbour {rank}" for rank in range(1, len(neighbours) + 1)],
        hoverinfo="text",
        marker={"size": 9, "color": "#111" if coloured else BLUE, **_OUTLINED},
        **_STEADY,
    )
    if query:
        symbol = {"symbol": "x"} if far else {"symbol": "star"}
        figure.add_scattergl(
            x=[query[0]],
            y=[query[1]],
            name="Your reaction, far from everything" if far else "Your reaction",
            hoverinfo="name",
            hoverlabel={"namelength": -1},
            marker={"size": 26, "color": VERMILION, **symbol, **_OUTLINED},
            **_STEADY,
        )
    return figure


def collection_map(
    library: Shelf | None,
    points: np.ndarray,
    far: np.ndarray,
    values: np.ndarray,
    colours: Mapping[str, str] | None = None,
) -> go.Figure:
    """Coloured by `values`: numbers, or names, of which the commonest get a colour."""
    figure, shown = empty_map(), thinned(np.flatnonzero(np.isfinite(points[:, 0])))
    if library is not None:
        names = _regions_clear_of(library, np.unique(points[shown], axis=0))
        figure.add_traces(_backdrop(library, False)).update_layout(annotations=names)
        figure.update_traces(customdata=None, hoverinfo="skip")
    size = 9 if len(shown) < 2000 else 5

    def add(ids: np.ndarray, name: str, **marker: object) -> None:
        symbols = np.where(far[ids], "x", "circle") if far[ids].any() else "circle"
        edge = {"color": "white", "width": 0.6}
        figure.add_trace(_dots(points, ids, name, size=size, symbol=symbols, line=edge, **marker))

    if values.dtype.kind == "f":
        known = shown[np.isfinite(values[shown])]
        add(np.setdiff1d(shown, known), "not recorded", color="#555")
        scale = {"colorscale": "Viridis", "colorbar": {"thickness": 12, "len": 0.6}}
        add(known, "Your reactions", color=values[known], **scale)
        return figure
    common = [name for name, _ in Counter(values[shown].tolist()).most_common(len(CLASSES))]
    colours = colours or dict(zip(common, CLASSES, strict=False))
    add(shown[[value not in colours for value in values[shown]]], "other", color="#555")
    for name, colour in colours.items():
        if len(ids := shown[values[shown] == name]):
            add(ids, name or "(empty)", color=colour)
    return figure
