"""What λ does: the number of edges, the selection score and the coefficient paths."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dagscope.base import Floats
from dagscope.inference import Trace
from dagscope_dashboard import text
from dagscope_dashboard.figures.style import BLUE, GREY, ORANGE, styled


def curve(lambdas: Floats, values: Sequence[float] | Floats, name: str) -> go.Figure:
    line = go.Scatter(
        x=lambdas,
        y=values,
        mode="lines+markers",
        line_color=BLUE,
        marker_size=5,
        unselected_marker_opacity=1,
        hovertemplate="%{y:,.5~g}<extra></extra>",
    )
    return styled(go.Figure(line), title=_title(name), hovermode="x")


def coefficient_paths(lambdas: Floats, trace: Trace) -> go.Figure:
    lines = [
        go.Scatter(
            x=lambdas,
            y=strengths,
            mode="lines+markers",
            marker_size=2,
            line_width=1.3,
            name=text.plotly(f"{source} → {target}"),
            hovertemplate="%{fullData.name}<br>%{y:.3g} at λ = %{x:.3g}<extra></extra>",
        )
        for (source, target), strengths in trace.strengths.items()
    ]
    return styled(
        go.Figure(lines), title=_title(f"Strength of {text.counted(len(lines), 'edge')}"), hoverdistance=40
    )


def _title(name: str) -> dict[str, object]:
    return {"text": name, "font": {"size": 13}, "y": 0.99, "yanchor": "top"}


def marked(figure: go.Figure, current: float, default: float) -> go.Figure:
    """Put λ on a log axis, with a line at the current value and one at the default."""
    full_height = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "showlegend": True}
    shapes = [
        {
            "x0": lam,
            "x1": lam,
            "name": name,
            "line": {"color": colour, "dash": dash, "width": 2},
            **full_height,
        }
        for lam, name, colour, dash in (
            (default, "default", GREY, "dot"),
            (current, "current λ", ORANGE, "solid"),
        )
        if lam > 0
    ]
    figure.update_traces(showlegend=False)
    axis = {"type": "log", "title": "λ", "hoverformat": ".3g", "dtick": 1, "tickformat": "~g"}
    return figure.update_layout(xaxis=axis, shapes=shapes, showlegend=True, dragmode=False, margin_t=56)
