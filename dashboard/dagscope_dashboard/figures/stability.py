"""How often each edge and direction comes back."""

import pandas as pd
import plotly.graph_objects as go

from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, styled

PARTS = {
    "forward": ("as written", BLUE),
    "undirected": ("direction unknown", GREY),
    "backward": ("reversed", ORANGE),
}


def frequency_bars(edges: pd.DataFrame) -> go.Figure:
    """One bar for each row of ``Stability.edges``. Pairs that the graph does not join are pale."""
    labels = [
        text.plotly(f"{source} → {target}") + ("" if drawn else " <i>(not in the graph)</i>")
        for source, target, drawn in edges[["source", "target", "in_graph"]].itertuples(index=False)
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
    return styled(
        go.Figure(bars),
        110 + 24 * len(edges),
        barmode="stack",
        legend_traceorder="normal",
        xaxis={"title": "Share of resamples", "range": [0, 1.04], "tickformat": ".0%", "showgrid": True},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
    )
