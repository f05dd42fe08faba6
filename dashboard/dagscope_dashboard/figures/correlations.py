"""Correlations between variables, as a heat map."""

import math

import numpy as np
import plotly.graph_objects as go

from dagscope.data import Dataset
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import DIVERGING, styled

# More cells than this would be smaller than a pixel.
MOST_VARIABLES = 400
MOST_NUMBERED, MOST_NAMED = 12, 40


def correlations(dataset: Dataset, domain: int | None) -> go.Figure:
    """In one domain, or within all of them: each about its own mean. Of very many variables, every k-th."""
    step = math.ceil(len(dataset.variables) / MOST_VARIABLES)
    names = [text.plotly(name) for name in dataset.variables[::step]]
    products = np.zeros((len(names), len(names)))
    for block in dataset.blocks if domain is None else [dataset.blocks[domain]]:
        centred = block[:, ::step] - block[:, ::step].mean(axis=0)
        products += centred.T @ centred
    deviation = np.sqrt(np.where(np.diag(products) > 0, np.diag(products), np.nan))
    cells = products / np.outer(deviation, deviation)
    heat_map = go.Heatmap(
        z=cells.astype(np.float32),
        x=names,
        y=names,
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        opacity=0.75 if len(names) <= MOST_NUMBERED else 1,
        colorbar={"thickness": 10, "len": 0.6, "title": {"text": "r"}},
        hovertemplate="%{y} and %{x}<br>r = %{z:.3f}<extra></extra>",
    )
    ticks = {"dtick": 1} if len(names) <= MOST_NAMED else {"nticks": 12}
    axis = {"type": "category", "showgrid": False, "constrain": "domain", "automargin": True, **ticks}
    height = 480 if len(names) <= MOST_NUMBERED else 600
    # Unlike a heat map's own text, annotations take the theme's colour.
    numbers = [
        {"x": j, "y": i, "text": f"{cells[i, j]:z.2f}", "showarrow": False, "font": {"size": 11}}
        for i, j in (np.argwhere(np.isfinite(cells)).tolist() if len(names) <= MOST_NUMBERED else ())
    ]
    yaxis = axis | {"autorange": "reversed", "scaleanchor": "x", "constraintoward": "top"}
    return styled(go.Figure(heat_map), height, xaxis=axis, yaxis=yaxis, annotations=numbers)
