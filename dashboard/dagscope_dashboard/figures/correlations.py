"""Correlations between variables, as a heat map."""

import numpy as np
import plotly.graph_objects as go

from dagscope.data.dataset import Dataset
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import DIVERGING, styled

# More cells than this would be smaller than a pixel.
MOST_VARIABLES = 400
MOST_NUMBERED, MOST_NAMED = 12, 40


def correlations(dataset: Dataset, domain: int | None) -> go.Figure:
    """In one domain, or within all of them: each about its own mean. Of very many variables, every k-th."""
    step = -(-len(dataset.variables) // MOST_VARIABLES)
    names = [text.plotly(name) for name in dataset.variables[::step]]
    products = np.zeros((len(names), len(names)))
    for block in dataset.blocks if domain is None else [dataset.blocks[domain]]:
        centred = block[:, ::step] - block[:, ::step].mean(axis=0)
        products += centred.T @ centred
    deviation = np.sqrt(np.where(np.diag(products) > 0, np.diag(products), np.nan))
    heat_map = go.Heatmap(
        z=(products / np.outer(deviation, deviation)).astype(np.float32),
        x=names,
        y=names,
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        colorbar={"thickness": 10, "title": {"text": "r"}},
        texttemplate="%{z:.2f}" if len(names) <= MOST_NUMBERED else None,
        textfont={"color": "#1b2733"},
        hovertemplate="%{y} and %{x}<br>r = %{z:.3f}<extra></extra>",
    )
    ticks = {"dtick": 1} if len(names) <= MOST_NAMED else {"nticks": 12}
    axis = {"type": "category", "showgrid": False, "constrain": "domain", "automargin": True, **ticks}
    height = 440 if len(names) <= MOST_NUMBERED else 600
    return styled(
        go.Figure(heat_map), height, xaxis=axis, yaxis=axis | {"autorange": "reversed", "scaleanchor": "x"}
    )
