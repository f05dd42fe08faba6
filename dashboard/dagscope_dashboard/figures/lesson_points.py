"""The lessons' raw points."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from dagscope.base import Floats
from dagscope.data import Dataset
from dagscope_dashboard.figures.style import BLUE, ORANGE, styled, translucent

#: Drawing them is most of what a lesson costs the browser.
MOST_POINTS = 150
PANELS = 4


def raw_points(dataset: Dataset, height: int) -> go.Figure:
    """Y against X in a few domains, from the tightest cloud to the widest, on the same axes."""
    by_spread = np.argsort(dataset.variances.sum(axis=1))
    shown = by_spread[np.unique(np.linspace(0, len(by_spread) - 1, PANELS).round().astype(int))]
    titles = [dataset.domains[e] for e in shown]
    figure = make_subplots(
        1, len(shown), shared_xaxes="all", shared_yaxes="all", horizontal_spacing=0.04, subplot_titles=titles
    )
    for column, e in enumerate(shown, 1):
        figure.add_traces(_cloud(dataset.blocks[e]), rows=1, cols=column)
    figure.update_xaxes(title={"text": "X", "standoff": 4}).update_annotations(font_size=13)
    return styled(figure, height, showlegend=False, hovermode=False, yaxis_title="Y", margin_t=24)


def ends_of_a_triple(as_recorded: Floats, given_y: Floats) -> go.Figure:
    """Z against X, above the same with Y held fixed."""
    clouds = {"As recorded": as_recorded, "With Y held fixed": given_y}
    titles = [
        f"{title}: r = {np.corrcoef(rows[:, 0], rows[:, 1]).item(0, 1):z.2f}"
        for title, rows in clouds.items()
    ]
    figure = make_subplots(2, 1, shared_xaxes=True, vertical_spacing=0.14, subplot_titles=titles)
    for row, rows in enumerate(clouds.values(), 1):
        figure.add_traces(_cloud(rows), rows=row, cols=1)
    figure.update_yaxes(title={"text": "Z", "standoff": 4}).update_annotations(font_size=14)
    return styled(figure, 380, showlegend=False, hovermode=False, xaxis2_title_text="X", margin_b=48)


def _cloud(rows: Floats) -> list[go.Scatter]:
    """The second column against the first, and the least-squares line."""
    x, y = rows.T
    ends = np.sort(x[:MOST_POINTS])[[0, -1]]
    dots = {"color": translucent(BLUE, 0.75), "size": 4.5}
    return [
        go.Scatter(x=x[:MOST_POINTS], y=y[:MOST_POINTS], mode="markers", marker=dots),
        go.Scatter(x=ends, y=np.polyval(np.polyfit(x, y, 1), ends), mode="lines", line_color=ORANGE),
    ]
