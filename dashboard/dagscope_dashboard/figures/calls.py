"""Calls and agents over the days."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dagscope.data import Calls, State
from dagscope.forecast import wording
from dagscope_dashboard import text
from dagscope_dashboard.figures import style
from dagscope_dashboard.figures.forecast import range_bands
from dagscope_dashboard.figures.style import styled, translucent

STATES = {
    State.OBSERVED: ("Counted", translucent(style.BLUE, 0.45)),
    State.CLOSED: ("Closed", translucent(style.GREY, 0.15)),
    State.MISSING: ("Missing", style.ORANGE),
    State.TO_COME: ("Still to come", style.GREEN),
}
WHOLE = "%{y:,.0f}"


def by_interval(table: pd.DataFrame) -> go.Figure:
    """The open intervals of some days, end to end."""
    places, axis = _open_intervals(table)
    figure = go.Figure(range_bands(places, table))
    line = {"color": style.BLUE, "width": 2}
    figure.add_scatter(
        x=places, y=table["forecast"], name="Forecast", mode="lines", line=line, hovertemplate="%{y:,.1f}"
    )
    return styled(
        figure,
        320,
        xaxis=axis,
        yaxis={"title": "Calls an interval", "rangemode": "tozero"},
        hovermode="x unified",
    )


def agents(table: pd.DataFrame) -> go.Figure:
    places, axis = _open_intervals(table)
    shaded = {"line_width": 0, "fill": "tozeroy", "fillcolor": translucent(style.BLUE, 0.3)}
    figure = go.Figure()
    for column, name, look in (
        ("agents_if_busy", "Enough 9 times in 10", shaded),
        ("agents", "Needed", {"line_color": style.BLUE}),
        ("rostered", "Rostered", {"line_color": style.GREEN}),
    ):
        if column in table:
            figure.add_scatter(x=places, y=table[column], name=name, mode="lines", line_shape="hvh", **look)
    if "gap" in table:
        figure.add_bar(
            x=places,
            y=(-table["gap"]).clip(lower=0),
            customdata=table["service_level"],
            name="Short",
            marker_color=style.ORANGE,
            hovertemplate="%{y:,.0f}, for a service level of %{customdata:.0%}",
        )
    return styled(
        figure, 320, xaxis=axis, yaxis={"title": "Agents", "rangemode": "tozero"}, hovermode="x unified"
    )


def by_day(past: pd.Series, days: pd.DataFrame) -> go.Figure:
    """The last days' totals, and the forecast with its 95% range."""
    reach = {"array": days["high_95"] - days["forecast"], "arrayminus": days["forecast"] - days["low_95"]}
    figure = go.Figure()
    figure.add_bar(
        x=past.index, y=past, name="Actual", marker_color=translucent(style.GREY, 0.6), hovertemplate=WHOLE
    )
    figure.add_bar(
        x=days["date"],
        y=days["forecast"],
        name="Forecast, with its 95% range",
        marker_color=style.BLUE,
        error_y=reach | {"color": style.SKY, "thickness": 1.5, "width": 0},
        hovertemplate=WHOLE,
    )
    return styled(figure, 320, yaxis_title="Calls a day", barmode="overlay", hovermode="x unified")


def errors_by_week(days: pd.DataFrame) -> go.Figure:
    """The WAPE of each run of seven tested days. Days left over join the last run."""
    weeks = days.groupby(np.minimum(np.arange(len(days)) // 7, max(len(days) // 7 - 1, 0)))
    starts, calls, figure = weeks["date"].first(), weeks["calls"].sum(), go.Figure()
    for column, name, colour in (
        ("four_weeks_error", "Four weeks' mean", style.GREY),
        ("error", "Forecast", style.BLUE),
    ):
        line = {"color": colour, "width": 2}
        figure.add_scatter(
            x=starts, y=weeks[column].sum() / calls, name=name, mode="lines+markers", line=line
        )
    axis = {"title": "WAPE over seven open days", "rangemode": "tozero", "tickformat": ".1~%"}
    return styled(figure, 320, yaxis=axis, hovermode="x unified")


def states(calls: Calls, queue: str) -> go.Figure:
    """What each cell of the history is. For the total, closed is where every queue is."""
    cells = calls.cells.states[[calls.queues.index(queue)]] if queue in calls.queues else calls.cells.states
    worst = np.where(cells == State.CLOSED, State.OBSERVED, cells).max(axis=0)
    shown = np.where((cells == State.CLOSED).all(axis=0), State.CLOSED, worst)
    scale = [((state + end) / len(STATES), colour) for state, (_, colour) in STATES.items() for end in (0, 1)]
    figure = go.Figure(
        go.Heatmap(
            z=shown.T.astype(np.int8),
            x=calls.days,
            y=list(map(text.plotly, calls.intervals)),
            zmin=-0.5,
            zmax=len(STATES) - 0.5,
            colorscale=scale,
            showscale=False,
            hovertemplate="%{x}, %{y}<extra></extra>",
        )
    )
    for name, colour in (look for state, look in STATES.items() if state in shown):
        figure.add_scatter(
            x=[None],
            y=[None],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 12, "symbol": "square"},
        )
    return styled(
        figure,
        260,
        showlegend=True,
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False, "nticks": 8},
    )


def _open_intervals(table: pd.DataFrame) -> tuple[list[str], dict[str, object]]:
    """A name for each row, and an axis with a line at the start of each day."""
    days = [wording.day_name(day, year=False) for day in table["date"]]
    places = [
        f"{day}, {text.plotly(interval)}" for day, interval in zip(days, table["interval"], strict=True)
    ]
    firsts = np.flatnonzero(~table["date"].duplicated())
    lengths = np.diff(firsts, append=len(table))
    if lengths[0] < lengths.max() / 2:  # What is left of today has no room for its name.
        firsts = firsts[1:]
    ticks = {"tickvals": [places[at] for at in firsts], "ticktext": [days[at] for at in firsts]}
    return places, {"type": "category", "showgrid": True, "ticklabelposition": "outside right", **ticks}
