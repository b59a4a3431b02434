"""A campaign's figures. Plotly reads markup in any text, so a user's text is escaped."""

from collections.abc import Sequence
from html import escape

import numpy as np
import plotly.graph_objects as go

from rxnscope.chem.drawing import molecules_svg
from rxnscope.chem.molecule import is_smiles, read_molecule
from rxnscope.chem.parsing import shorten
from rxnscope.pictures import markup
from rxnscope.pictures.palette import BLUE, GREY, MARGIN
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.effects import Effect, means
from rxnscope.yields.factors import NUMBER, Factor, Level
from rxnscope.yields.plates import ROWS, Positions
from rxnscope.yields.validation import Trial


def structure(smiles: str, size: str = "small") -> str:
    """Nothing, if there is no structure to draw."""
    if not is_smiles(smiles):
        return ""
    parts = [read_molecule(part) for part in dict.fromkeys(smiles.split("."))]
    return markup.drawing(molecules_svg(parts), smiles, size)


def captioned(label: str, level: Level) -> str:
    name = "as drawn" if level.name == level.smiles else level.name
    return markup.facts({label: name}) + structure(level.smiles)


def _scale(campaign: Campaign, values: np.ndarray) -> dict[str, object]:
    top = 100 if campaign.in_percent else float(np.nanmax(values))
    bar = {"thickness": 12, "title": {"text": campaign.responses.measure, "side": "right"}}
    low = min(float(np.nanmin(values)), 0)
    return {"coloraxis": {"colorscale": "Viridis", "cmin": low, "cmax": top, "colorbar": bar}}


def _ticks(factor: Factor, levels: Sequence[int]) -> dict[str, object]:
    labels = [escape(shorten(factor.labels[at], 30)) for at in levels]
    return {"tickvals": list(range(len(labels))), "ticktext": labels, "automargin": True}


def heat_map(campaign: Campaign, found: Positions, plate: str) -> go.Figure:
    """Wells are markers, since a true heat map returns no click."""
    (rows, columns), values = found.shape, campaign.responses.values
    wells = np.flatnonzero((np.array(found.plates) == plate) & (found.places[:, 0] >= 0))
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True, "constrain": "domain"}
    layout = {
        "height": 440,
        "margin": MARGIN,
        "showlegend": False,
        "clickmode": "event+select",
        "xaxis": {"side": "top", "dtick": 1 + columns // 25, **plain,
                  "range": [0.3, columns + 0.7]},
        "yaxis": {"tickvals": list(range(rows)), "ticktext": ROWS[:rows], "scaleanchor": "x",
                  "range": [rows - 0.3, -0.7], "automargin": True, **plain},
    }  # fmt: skip
    figure = go.Figure(layout=layout | _scale(campaign, values))
    for known in (False, True):
        part = wells[np.isfinite(values[wells]) == known]
        look = {"color": values[part], "coloraxis": "coloraxis"} if known else {"color": GREY}
        figure.add_scatter(
            x=(found.places[part, 1] + 1).tolist(),
            y=found.places[part, 0].tolist(),
            customdata=part.tolist(),
            mode="markers",
            hoverinfo="text",
            hovertext=[_described(campaign, well) for well in part.tolist()],
            marker={
                "size": min(330 / rows, 520 / columns),
                "symbol": "circle" if known else "circle-open",
                **look,
            },
            unselected={"marker": {"opacity": 0.75}},
        )
    return figure


def _described(campaign: Campaign, well: int) -> str:
    value = campaign.responses.values[well]
    lines = (escape(shorten(campaign.label(well, [at]), 50)) for at in campaign.designed[:8])
    return "<br>".join([f"<b>{'no result' if np.isnan(value) else f'{value:.3g}'}</b>", *lines])


def crossed(campaign: Campaign, down: int, across: int) -> go.Figure:
    """The mean of each pair of levels, the better levels first."""
    wells, orders = campaign.measured, []
    for at in (down, across):
        factor, average = campaign.factors[at], means(campaign.codes[wells, at], campaign.y[wells])
        keys = [e.value or 0 for e in factor.levels] if factor.kind == NUMBER else -average
        orders.append(sorted(np.unique(campaign.codes[wells, at]), key=keys.__getitem__))
    shape = len(campaign.factors[down].levels), len(campaign.factors[across].levels)
    cells = np.ravel_multi_index(campaign.codes[wells][:, [down, across]].T, shape)
    grid = np.full(shape, np.nan)
    grid.flat[cells] = means(cells, campaign.y[wells])[cells]
    axes = {
        "yaxis": _ticks(campaign.factors[down], orders[0])
        | {"autorange": "reversed", "showgrid": False},
        "xaxis": _ticks(campaign.factors[across], orders[1]) | {"showgrid": False},
    }
    layout = {"height": min(260 + 18 * len(orders[0]), 1200), "margin": MARGIN, **axes}
    heat = go.Heatmap(
        z=grid[np.ix_(*orders)], coloraxis="coloraxis", xgap=1, ygap=1, hoverongaps=False,
        hovertemplate="mean %{z:.3g}<extra></extra>",
    )  # fmt: skip
    return go.Figure(heat, layout | _scale(campaign, campaign.y))


def ranked(factor: Factor, effects: Sequence[Effect]) -> go.Figure:
    dots = go.Scatter(
        x=[each.effect for each in effects],
        y=list(range(len(effects))),
        error_x={"array": [each.margin for each in effects], "thickness": 1.5},
        mode="markers",
        marker={"size": 9, "color": BLUE},
        hoverinfo="text",
        hovertext=[
            f"{e.effect:+.3g}, from {e.wells} wells on {e.substrates} substrates" for e in effects
        ],
    )
    axes = {
        "yaxis": _ticks(factor, [each.level for each in effects])
        | {"range": [len(effects) - 0.5, -0.5], "zeroline": False},
        "xaxis": {
            "title": "Above the average on the same substrates, with 95% interval",
            "zeroline": True,
        },
    }
    return go.Figure(dots, {"height": 140 + 24 * len(effects), "margin": MARGIN, **axes})


def parity(campaign: Campaign, trial: Trial) -> go.Figure:
    actual = campaign.y[trial.wells]
    ends = [float(min(actual.min(), 0)), float(max(actual.max(), trial.predicted.max()))]
    axes = {"xaxis": {"title": "Measured"}, "yaxis": {"title": "Predicted", "automargin": True}}
    figure = go.Figure(layout={"height": 280, "margin": MARGIN, "showlegend": False, **axes})
    look = {"size": 4 if len(actual) > 500 else 7, "color": BLUE, "opacity": 0.5}
    figure.add_scattergl(x=actual, y=trial.predicted, mode="markers", marker=look)
    return figure.add_scatter(x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dot"})
