"""A graph's parameters laid out domain by domain."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope_dashboard import text
from dagscope_dashboard.figures.directions import domain_markers
from dagscope_dashboard.figures.style import BLUE, DIVERGING, GREY, styled, translucent


def weight_by_domain(weights: pd.DataFrame, highlighted: Collection[str] = ()) -> go.Figure:
    """One edge's rows of ``DomainParameters.weights``, with 95% intervals and their median."""
    domains = weights["domain"].tolist()
    margins = 1.96 * weights["standard_error"].to_numpy()
    figure = go.Figure(
        go.Scatter(
            x=np.arange(len(domains)),
            y=weights["weight"].to_numpy(),
            error_y={"array": margins, "color": translucent(GREY, 0.6), "thickness": 1, "width": 0},
            mode="markers",
            marker=domain_markers(domains, highlighted),
            unselected={"marker": {"opacity": 1}},
            customdata=[[position, margin] for position, margin in enumerate(margins.tolist())],
            hovertext=[text.plotly(domain) for domain in domains],
            hovertemplate="<b>%{hovertext}</b><br>weight %{y:.3g} ± %{customdata[1]:.2g}<extra></extra>",
        )
    )
    if weights["weight"].notna().any():
        figure.add_hline(weights["weight"].median(), line={"color": GREY, "dash": "dash", "width": 1})
    yaxis = {"title": "Weight", "rangemode": "tozero"}
    return styled(figure, 300, xaxis=_domain_axis(domains), yaxis=yaxis, dragmode="select")


def domain_heat_map(
    table: pd.DataFrame, meaning: str, highlighted: Collection[str] = (), limit: float | None = None
) -> go.Figure:
    """A table with one column a domain. ``meaning`` names its values, and ``limit`` ends the colour scale."""
    rows, domains = [str(name) for name in table.index], table.columns.tolist()
    values = table.to_numpy(dtype=float)
    limit = limit or float(np.nan_to_num(np.abs(values)).max()) or 1.0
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
    shown = range(0, len(domains), -(-len(domains) // 30))
    return {
        "tickvals": list(shown),
        "ticktext": [text.plotly(text.shortened(domains[e], 18)) for e in shown],
        "range": [-0.6, len(domains) - 0.4],
        "showgrid": False,
        "zeroline": False,
    }
