"""Forecast errors, and a day with its ranges."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.base import Floats
from dagscope.forecast import FORECASTERS
from dagscope_dashboard import text
from dagscope_dashboard.figures import style
from dagscope_dashboard.figures.style import styled, tick_step, translucent

LINES = {
    "calendar": (style.BLUE, "solid"),
    "mean": (style.GREY, "dash"),
    "sample": (style.ORANGE, "solid"),
    "cscs": (style.GREEN, "solid"),
    "sparse-cholesky": (style.PINK, "dot"),
    "sparse-dag": (style.YELLOW, "dot"),
    "recent": (style.VIOLET, "dash"),
    "cscs-recent": (style.SKY, "solid"),
    "ridge-recent": (style.VIOLET, "solid"),
    "blend": (style.BLUE, "dot"),
}
ALWAYS_SHOWN = ("mean", "sample", "cscs")
LONGEST_TICK = 18
#: A line through fewer points than this gets a marker on each.
FEW_POINTS = 12


def interval_errors(errors: pd.DataFrame, recommended: str, scale: str) -> go.Figure:
    """``AE_t``. The forecasters that are not drawn at first are a click away in the legend."""
    figure = go.Figure(
        _lines(errors.set_axis(_names(errors.index)), recommended, marked=len(errors) < FEW_POINTS)
    )
    axis = {"title": f"Mean absolute error, {scale}", "rangemode": "tozero"}
    return styled(figure, 400, xaxis=_interval_axis(errors.index), yaxis=axis, hovermode="x unified")


def by_training_days(errors: pd.DataFrame, recommended: str) -> go.Figure:
    figure = go.Figure(_lines(errors, recommended, marked=True))
    # The sample covariance can be off the scale where it has about as many days as intervals.
    top = 1.05 * min(errors.max(axis=None), 1.6 * errors["mean"].max())
    axis = {"title": "Total error", "range": [0.92 * errors.min(axis=None), top]}
    return styled(figure, 400, xaxis_title="Training days", yaxis=axis, hovermode="x unified")


def by_lambda(
    lambdas: Floats, errors: Floats, levels: dict[str, float], chosen: float, current: float | None
) -> go.Figure:
    """CSCS's total error, other forecasters' ``levels``, and lines at the chosen and the current λ."""
    shown = lambdas > 0
    curve = _line("cscs", lambdas[shown], errors[shown], marked=True)
    figure = go.Figure(curve.update(unselected_marker_opacity=1))
    for key, level in levels.items():
        ends = lambdas[shown][[-1, 0]]
        figure.add_trace(
            _line(key, ends, np.full(2, level), marked=False).update(hoverinfo="skip", hovertemplate=None)
        )
    for lam, name, dash in ((chosen, "cross-validated λ", "dot"), (current, "your λ", "solid")):
        if lam:
            line = {"color": style.PINK, "dash": dash, "width": 2}
            figure.add_vline(lam, line=line, name=f"{name} = {lam:.3g}", showlegend=True)
    axis = {"type": "log", "title": "λ", "hoverformat": ".3g", "tickformat": "~g", "dtick": "D2"}
    return styled(figure, 400, xaxis=axis, yaxis_title="Total error", hovermode="x", dragmode=False)


def range_bands(places: Sequence[str], forecast: pd.DataFrame) -> list[go.Scatter]:
    bands = []
    for level, opacity in ((95, 0.22), (80, 0.35)):
        low, high = forecast[f"low_{level}"], forecast[f"high_{level}"]
        edge = {"x": places, "mode": "lines", "line_width": 0, "legendgroup": str(level)}
        bands += [
            go.Scatter(y=low, showlegend=False, hoverinfo="skip", **edge),
            go.Scatter(
                y=high,
                customdata=low,
                name=f"{level}% range",
                fill="tonexty",
                fillcolor=translucent(style.BLUE, opacity),
                hovertemplate="%{customdata:,.4~r} to %{y:,.4~r}",
                **edge,
            ),
        ]
    return bands


def day(
    forecast: pd.DataFrame, actual: pd.Series, usual: pd.Series, units: str, usual_name: str = "Mean profile"
) -> go.Figure:
    """``usual`` spans the whole day, ``forecast`` its end, and ``actual`` as much as has happened."""
    figure = go.Figure(range_bands(_names(forecast.index), forecast))
    for name, series, line in (
        (usual_name, usual, {"color": style.GREY, "dash": "dash", "width": 1.5}),
        ("Forecast", forecast["forecast"], {"color": style.BLUE, "width": 3}),
        ("Actual", actual, {"color": style.ORANGE, "width": 1.5}),
    ):
        mode = "lines+markers" if name == "Actual" or len(series) < FEW_POINTS else "lines"
        figure.add_scatter(
            x=_names(series.index),
            y=series,
            name=name,
            mode=mode,
            line=line,
            marker_size=4,
            hovertemplate="%{y:,.4~r}",
        )
    if len(forecast) == 1:
        # One interval has no band to fill.
        middle, low, high = forecast.iloc[0][["forecast", "low_95", "high_95"]]
        bar = {"type": "data", "array": [high - middle], "arrayminus": [middle - low]}
        figure.update_traces(error_y=bar, selector={"name": "Forecast"})
    figure.add_vline(len(usual) - len(forecast) - 0.5, line={"color": style.GREY, "width": 1, "dash": "dot"})
    return styled(figure, 360, xaxis=_interval_axis(usual.index), yaxis_title=units, hovermode="x unified")


def odd_days(days: pd.DataFrame, usual: pd.Series, units: str) -> go.Figure:
    """One line for each row of ``days``."""
    figure, names = go.Figure(), _names(usual.index)
    for place, (name, values) in enumerate(days.iterrows()):
        line = {"color": style.SERIES[place % len(style.SERIES)], "width": 1.3}
        figure.add_scatter(x=names, y=values, name=text.plotly(name), mode="lines", line=line)
    figure.add_scatter(
        x=names, y=usual, name="Mean profile", line={"color": style.GREY, "width": 4}, mode="lines"
    )
    return styled(figure, 400, xaxis=_interval_axis(usual.index), yaxis_title=units)


def _lines(errors: pd.DataFrame, recommended: str, marked: bool) -> list[go.Scatter]:
    return [
        _line(key, errors.index, errors[key], marked).update(
            visible=key in (*ALWAYS_SHOWN, recommended) or "legendonly",
            line_width=3 if key == recommended else 1.6,
        )
        for key in errors
    ]


def _line(key: str, x: Sequence | Floats, y: Sequence | Floats, marked: bool) -> go.Scatter:
    colour, dash = LINES[key]
    return go.Scatter(
        x=x,
        y=y,
        name=FORECASTERS[key].label,
        mode="lines+markers" if marked else "lines",
        line={"color": colour, "dash": dash},
        hovertemplate="%{y:,.4~r}",
    )


def _names(intervals: pd.Index) -> list[str]:
    return list(map(text.plotly, intervals))


def _interval_axis(intervals: pd.Index) -> dict[str, object]:
    ticks = intervals[:: tick_step(len(intervals))]
    return {
        "type": "category",
        "categoryarray": _names(intervals),
        "tickvals": _names(ticks),
        "ticktext": [text.plotly(text.shortened(name, LONGEST_TICK)) for name in ticks],
    }
