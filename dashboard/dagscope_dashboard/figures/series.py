"""A domain's numbers as they were recorded."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.base import Floats, Ints
from dagscope.data import TRANSFORMS, Dataset, positions
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, styled, tick_step, translucent

MOST_POINTS = 3000
MOST_PROFILES, MOST_COLUMNS = 250, 600


def series(dataset: Dataset, domain: int, names: Sequence[str]) -> go.Figure:
    """One strip for each variable, on its own scale, over the rows or their dates."""
    block = dataset.blocks[domain]
    labels = dataset.row_labels[domain] if dataset.row_labels else None
    dated = isinstance(labels, pd.DatetimeIndex) and labels.is_monotonic_increasing and labels.is_unique
    steps = np.asarray(labels) if dated else np.arange(1, len(block) + 1)
    figure, share = go.Figure(), 1 / len(names)
    for k, (name, column) in enumerate(zip(names, positions(names, dataset.variables), strict=True)):
        shown, axis, top = _extremes(block[:, column]), f"{k + 1 if k else ''}", 1 - k * share
        figure.add_scatter(
            x=steps[shown],
            y=block[shown, column],
            yaxis=f"y{axis}",
            mode="lines",
            line={"width": 1, "color": BLUE},
            hovertemplate=f"{text.plotly(name)}<br>%{{x}}: %{{y:.5g}}<extra></extra>",
        )
        figure.layout[f"yaxis{axis}"] = {"domain": [max(top - share, 0), top - 0.26 * share], "nticks": 4}
        corner = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "top"}
        figure.add_annotation(text=f"<b>{text.plotly(name)}</b>", showarrow=False, **corner)
    bottom = f"y{len(names) if len(names) > 1 else ''}"
    xaxis = {"anchor": bottom, "title": None if dated else "row"}
    return styled(figure, 70 + max(85 * len(names), 220), showlegend=False, xaxis=xaxis, margin_t=24)


def _extremes(values: Floats) -> Ints:
    """Every point, or the lowest and highest of each stretch, so that no spike is lost."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    width = math.ceil(2 * len(values) / MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    starts = width * np.arange(len(stretches))
    return np.unique([starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)])


def profiles(dataset: Dataset, domain: int, noun: str) -> go.Figure:
    """Each row as a line across the variables, with their mean."""
    block = dataset.blocks[domain]
    rows = np.unique(np.linspace(0, len(block) - 1, MOST_PROFILES).astype(int))
    columns = np.arange(0, block.shape[1], block.shape[1] // MOST_COLUMNS + 1)
    # One trace with gaps draws far faster than a trace for each row.
    lines = np.column_stack([block[np.ix_(rows, columns)], np.full(len(rows), np.nan)]).astype(np.float32)
    names = [text.plotly(dataset.variables[j]) for j in columns]
    places = np.arange(len(columns) + 1, dtype=np.int16)
    figure = go.Figure()
    figure.add_scatter(
        x=np.tile(places, len(rows)),
        y=lines.ravel(),
        name=f"each {noun}" if len(rows) == len(block) else f"{len(rows)} of {len(block):,} {noun}s",
        line={"width": 0.7, "color": translucent(GREY, 0.3)},
        mode="lines",
        hoverinfo="skip",
    )
    for name, values, colour in (("mean", block.mean(axis=0), BLUE), (f"last {noun}", block[-1], ORANGE)):
        hover = f"%{{text}}: %{{y:.4g}}<extra>{name}</extra>"
        figure.add_scatter(
            x=places,
            y=values[columns],
            text=names,
            name=name,
            line_color=colour,
            mode="lines",
            hovertemplate=hover,
        )
    every = tick_step(len(names))
    scale = None if dataset.transform == "none" else TRANSFORMS[dataset.transform].label
    return styled(
        figure, 420, xaxis={"tickvals": places[:-1:every], "ticktext": names[::every]}, yaxis_title=scale
    )
