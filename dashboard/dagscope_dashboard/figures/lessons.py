"""The Learn page's pictures."""

from collections.abc import Sequence
from html import escape

import pandas as pd
import plotly.graph_objects as go

from dagscope.base import Floats
from dagscope.drawing import edge_colour
from dagscope.methods import METHODS
from dagscope_dashboard.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, styled, translucent

#: An entry of this size would have its colour undiluted.
FULL_COLOUR = 1.6
# Lines differ in their dashes or markers as well, for readers who cannot tell the colours apart.
LINES = {
    "pic": (BLUE, "circle"),
    "mc": (GREEN, "square"),
    "hsic": (PINK, "diamond"),
    "ib": (ORANGE, "triangle-up"),
    "cscs": (BLUE, "solid"),
    "sparse-dag": (GREEN, "dash"),
    "sparse-cholesky": (ORANGE, "dot"),
}


def tallies(votes: pd.DataFrame, height: int) -> go.Figure:
    """For each voter (a column, by its label), how its votes fell over the draws (the rows)."""
    verdicts = {
        "forward": ("X → Y (right)", BLUE),
        "neither": ("cannot tell", GREY),
        "backward": ("Y → X (wrong)", ORANGE),
    }
    bars = [
        go.Bar(x=(votes == verdict).sum(), y=list(votes), name=name, orientation="h", marker_color=colour)
        for verdict, (name, colour) in verdicts.items()
    ]
    return styled(
        go.Figure(bars),
        height,
        barmode="stack",
        legend={"traceorder": "normal", "yref": "container", "yanchor": "top"},
        xaxis={"title": f"Votes in {len(votes)} draws of the data", "range": [0, len(votes)]},
        yaxis_autorange="reversed",
    )


def numbers(matrix: Floats, names: Sequence[str]) -> str:
    """A small matrix as an HTML table, which follows a slider faster than a chart would.

    Entries off the diagonal have the colour of the weight that they stand for, whose sign is the opposite.
    """

    def cell(entry: float, on_diagonal: bool) -> str:
        colour = translucent(edge_colour(-entry), 0 if on_diagonal else min(abs(entry) / FULL_COLOUR, 1))
        return f'<td style="background: {colour}">{f"{entry:.2f}" if entry else 0}</td>'

    heads = [f"<th>{escape(name)}</th>" for name in names]
    rows = [["<td></td>", *heads]]
    for i, entries in enumerate(matrix):
        rows.append([heads[i], *(cell(entry, i == j) for j, entry in enumerate(entries))])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table class="matrix">{body}</table>'


def rival_curves(paths: pd.DataFrame, column: str, title: str, most_false: int) -> go.Figure:
    """``column`` of ``rival_paths`` against the number of false edges, as λ falls."""
    figure = go.Figure()
    for method, path in paths[paths["false"] <= most_false].groupby("method", sort=False):
        colour, dash = LINES[method]
        figure.add_scatter(
            x=path["false"],
            y=path[column],
            name=METHODS[method].label,
            mode="lines",
            line={"color": colour, "dash": dash, "width": 2.5},
            customdata=path["lam"],
            hovertemplate="λ = %{customdata:.3g}: %{y}, with %{x} false edges",
        )
        if len(end := path[path["collapses"]]):
            marker = {"color": colour, "symbol": "x", "size": 13}
            figure.add_scatter(x=end["false"], y=end[column], mode="markers", marker=marker, showlegend=False)
            place = {"x": end["false"].item(), "y": end[column].item(), "xanchor": "left", "xshift": 10}
            figure.add_annotation(text="collapses", showarrow=False, **place)
    share = {"tickformat": ".0%", "range": [0, 1.02]} if column == "true" else {"rangemode": "tozero"}
    return styled(figure, xaxis_title="False edges, as λ falls", yaxis={"title": title, **share})


def accuracy_curves(trials: pd.DataFrame) -> go.Figure:
    """Mean F1 over the graphs, with its standard error."""
    figure = go.Figure()
    for method in [method for method in LINES if method in set(trials["method"])]:
        scores = trials[trials["method"] == method].groupby("domains")["f1"]
        colour, symbol = LINES[method]
        figure.add_scatter(
            x=scores.mean().index,
            y=scores.mean(),
            error_y={"array": scores.sem(), "thickness": 1, "width": 3},
            name=METHODS[method].label,
            marker={"color": colour, "symbol": symbol, "size": 10},
            hovertemplate="F1 %{y:.2f} with %{x} domains",
        )
    return styled(
        figure,
        420,
        xaxis={"title": "Domains", "type": "log", "tickvals": sorted(set(trials["domains"]))},
        yaxis={"title": "F1 of the arrows (1 is perfect)", "range": [0, 1.05]},
    )


def timing_curves(timings: pd.DataFrame, workers: int) -> go.Figure:
    figure = go.Figure()
    lines = {"serial": ("1 process", ORANGE, "square"), "parallel": (f"{workers} workers", BLUE, "circle")}
    for column, (name, colour, symbol) in lines.items():
        marker = {"color": colour, "symbol": symbol, "size": 10}
        hover = "%{y:.3f} s for %{x:,} variables"
        figure.add_scatter(
            x=timings["variables"], y=timings[column], name=name, marker=marker, hovertemplate=hover
        )
    return styled(figure, 420, xaxis_title="Variables", yaxis={"title": "Seconds", "rangemode": "tozero"})
