"""How often each edge and direction comes back."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.graph import KEY, LEAST_REPLICATION, Kind, edge_labels
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, styled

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
    figure = go.Figure(bars).add_vline(LEAST_REPLICATION, line={"dash": "dot", "width": 1})
    return styled(
        figure,
        110 + 22 * len(edges),
        barmode="stack",
        legend_traceorder="normal",
        xaxis={"title": "Share of half-samples", "range": [0, 1.04], "tickformat": ".0%", "showgrid": True},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
    )


def frequency_histogram(edges: pd.DataFrame) -> go.Figure:
    """For a graph with too many edges to give each a bar."""
    tenths = np.minimum(np.floor(edges["frequency"].to_numpy() * 10 + 1e-9), 9).astype(int)
    labels = [*(f"{low}–{low + 9}%" for low in range(0, 90, 10)), "90–100%"]
    counts = np.bincount(tenths, minlength=10)
    bars = go.Bar(x=labels, y=counts, marker_color=BLUE, hovertemplate="%{y:,} edges in %{x}<extra></extra>")
    return styled(
        go.Figure(bars), 300, xaxis_title="Share of half-samples with the edge", yaxis_title="Edges"
    )
