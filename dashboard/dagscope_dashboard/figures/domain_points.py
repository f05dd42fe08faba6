"""One point a domain, which can be highlighted, selected and coloured alike in every figure.

A point's ``customdata`` starts with its domain's position.
"""

from collections.abc import Collection
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.data import is_category, level_names
from dagscope.drawing import SERIES
from dagscope.inference import groups_of
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, translucent


def domain_points(
    domains: Collection[str], highlighted: Collection[str], diamonds: np.ndarray | None = None
) -> go.Scatter:
    """A trace that still lacks its ``x`` and ``y``. Highlighted domains are larger as well as darker."""
    chosen = np.array([domain in highlighted for domain in domains])
    diamonds = np.zeros_like(chosen) if diamonds is None else diamonds
    if chosen.any():
        colours = np.where(chosen, BLUE, translucent(GREY, 0.7))
    else:
        colours = np.where(diamonds, BLUE, translucent(BLUE, 0.8))
    marker = {
        "color": colours.tolist(),
        "size": (np.where(diamonds, 13, 7) + np.where(chosen, 4, 0)).tolist(),
        "symbol": np.where(diamonds, "diamond", "circle").tolist(),
        "opacity": 1,
        "line": {"width": 0},
    }
    return go.Scatter(
        mode="markers",
        marker=marker,
        # The page draws the selection itself, so that it looks the same in every plot.
        unselected={"marker": {"opacity": 1}},
        customdata=[[position] for position in range(len(domains))],
        hovertext=list(map(text.plotly, domains)),
    )


def error_bars(reach: pd.Series, visible: bool = True) -> dict:
    look = {"color": translucent(GREY, 0.45), "thickness": 1, "width": 0}
    return {"array": reach.to_numpy(), "visible": visible, **look}


def coloured(figure: go.Figure, column: pd.Series | None) -> go.Figure:
    """Colour the domains by a column of the participants table, which has a row for each."""
    if column is None:
        return figure
    title = {"text": text.plotly(column.name)}
    if is_category(column):
        palette = dict(zip(groups_of(column)[::-1], cycle(one for one in SERIES if one != GREY)))
        values, scale = level_names(column).map(palette).fillna(GREY).to_numpy(), {}
        figure.update_traces(showlegend=False)
        for name, colour in palette.items():
            figure.add_scatter(
                x=[None], y=[None], mode="markers", marker_color=colour, name=text.plotly(name)
            )
        legend = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "itemclick": False, "title": title}
        figure.update_layout(showlegend=True, legend=legend | {"itemdoubleclick": False})
    else:
        values, scale = column.to_numpy(dtype=float), {"coloraxis": "coloraxis"}
        figure.update_layout(
            coloraxis={"colorscale": "Viridis", "colorbar": {"title": title, "thickness": 12}}
        )
    for trace in figure.select_traces(lambda trace: trace.customdata is not None):
        trace.marker.update(color=values[[int(row[0]) for row in trace.customdata]], **scale)
    return figure
