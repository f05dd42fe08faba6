"""How often each edge and direction comes back."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.graph import KEY, LEAST_REPLICATION, Kind, edge_labels
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, styled, tick_step

PARTS = {
    "forward": ("first → second", BLUE),
    "undirected": ("direction unknown", GREY),
    "backward": ("first ← second", ORANGE),
}


def frequency_bars(edges: pd.DataFrame, graph: pd.DataFrame) -> go.Figure:
    """One bar for each row of ``Stability.edges``. Pairs that the ``graph`` does not join are pale."""
    kinds = edges.merge(graph[[*KEY, "kind"]], how="left").fillna({"kind": Kind.UNDIRECTED.value})
    labels = [
        text.plotly(label) + ("" if drawn else " <i>(not in the graph)</i>")
        for label, drawn in zip(edge_labels(kinds), edges["in_graph"], strict=True)
    ]
    opacity = [1 if drawn else 0.5 for drawn in edges["in_graph"]]
    bars = [
        go.Bar(
            x=edges[column],
            y=labels,
            name=name,
            orientation="h",
            marker={"color": colour, "opacity": opacity},
            hovertemplate="%{y}: %{x:.0%}",
        )
        for column, (name, colour) in PARTS.items()
    ]
    figure = go.Figure(bars).add_vline(LEAST_REPLICATION, line={"color": GREY, "dash": "dot", "width": 2})
    return styled(
        figure,
        110 + 22 * len(edges),
        barmode="stack",
        legend_traceorder="normal",
        xaxis={"title": "Share of half-samples", "range": [0, 1.04], "tickformat": ".0%", "showgrid": True},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
    )


def frequency_histogram(edges: pd.DataFrame, halves: int) -> go.Figure:
    """For a graph with too many edges to give each a bar. Wider bins would hold unequal numbers of counts."""
    counts = np.bincount((edges["frequency"] * halves).round().astype(int), minlength=halves + 1)
    bars = go.Bar(y=counts, marker_color=BLUE, hovertemplate="%{y:,} edges in %{x}<extra></extra>")
    xaxis = {"title": f"Half-samples with the edge, of {halves}", "dtick": tick_step(halves, 12)}
    return styled(go.Figure(bars), 300, xaxis=xaxis, yaxis_title="Edges")
