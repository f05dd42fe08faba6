"""A graph's parameters laid out domain by domain."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.graph import EdgeKey, Result, edge_keys
from dagscope_dashboard import text
from dagscope_dashboard.figures.domain_points import domain_points, error_bars
from dagscope_dashboard.figures.style import BLUE, DIVERGING, GREY, colour_limit, styled

MOST_TICKS = 16


def weights_of(result: Result, edge: EdgeKey) -> pd.DataFrame:
    """The edge's rows of ``DomainParameters.weights``: one for each domain."""
    count = len(result.dataset.domains)
    first = edge_keys(result.edges).index(edge) * count
    return result.parameters.weights.iloc[first : first + count]


def weight_by_domain(weights: pd.DataFrame, highlighted: Collection[str] = ()) -> go.Figure:
    """The rows of ``weights_of``, with 95% intervals and their median."""
    domains = weights["domain"].tolist()
    points = domain_points(domains, highlighted).update(
        x=np.arange(len(domains)),
        y=weights["weight"].to_numpy(),
        error_y=error_bars(1.96 * weights["standard_error"]),
        hovertemplate="<b>%{hovertext}</b><br>weight %{y:.3g} ± %{error_y.array:.2g}<extra></extra>",
    )
    figure = go.Figure(points)
    if weights["weight"].notna().any():
        figure.add_hline(weights["weight"].median(), line={"color": GREY, "dash": "dash", "width": 1})
    yaxis = {"title": "Weight", "rangemode": "tozero"}
    return styled(figure, 300, xaxis=_domain_axis(domains), yaxis=yaxis, dragmode="select")


def domain_heat_map(
    table: pd.DataFrame, meaning: str, highlighted: Collection[str] = (), least_limit: float = 0.0
) -> go.Figure:
    """A table with one column a domain. ``meaning`` names its values.

    The colour scale reaches at least to ``least_limit``.
    """
    rows, domains = [str(name) for name in table.index], table.columns.tolist()
    values = table.to_numpy(dtype=float)
    limit = max(least_limit, colour_limit(values))
    figure = go.Figure(
        go.Heatmap(
            z=values,
            text=[
                [f"{text.plotly(row)}<br><b>{text.plotly(domain)}</b>" for domain in domains] for row in rows
            ],
            zmin=-limit,
            zmax=limit,
            colorscale=DIVERGING,
            colorbar={
                "title": {"text": meaning, "side": "right"},
                "thickness": 12,
                "lenmode": "pixels",
                "len": 170,
            },
            ygap=2,
            hoverongaps=False,
            hovertemplate=f"%{{text}}<br>{meaning}: %{{z:.3g}}<extra></extra>",
        )
    )
    outline = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": BLUE, "width": 1.5}}
    shapes = [
        {"x0": e - 0.5, "x1": e + 0.5, **outline} for e, name in enumerate(domains) if name in highlighted
    ]
    yaxis = {
        "tickvals": list(range(len(rows))),
        "ticktext": [text.plotly(text.shortened(row, 52)) for row in rows],
        "autorange": "reversed",
        "showgrid": False,
        "zeroline": False,
    }
    return styled(
        figure, max(260, 110 + 22 * len(rows)), xaxis=_domain_axis(domains), yaxis=yaxis, shapes=shapes
    )


def _domain_axis(domains: list[str]) -> dict:
    """Positions with names as labels: names that look like numbers or dates stay names, in their order."""
    shown = range(0, len(domains), math.ceil(len(domains) / MOST_TICKS))
    return {
        "tickvals": list(shown),
        "ticktext": [text.plotly(text.shortened(domains[e], 24)) for e in shown],
        "range": [-0.6, len(domains) - 0.4],
        "showgrid": False,
        "zeroline": False,
    }
