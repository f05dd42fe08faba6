"""An edge read both ways, one point a domain, and a sentence that says what the points show."""

from collections.abc import Collection

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from dagscope.data import Noun, Nouns
from dagscope.inference import Direction, Pair
from dagscope_dashboard import text
from dagscope_dashboard.figures.domain_points import domain_points, error_bars
from dagscope_dashboard.figures.style import ORANGE, styled

#: Each direction has two plots, so one in twenty true directions shows a trend by chance.
TREND_LEVEL = 0.025
#: Fewer points than this cannot line up well enough to pass that level.
FEWEST_FOR_A_TREND = 5
#: A rank correlation below this leaves no slope that the eye can see.
SHAPELESS = 0.3
#: A log axis spans at least this ratio, so that a parameter which stays put looks flat.
NARROWEST_AXIS = 3
_PARAMETERS = ("weight", "noise")


def both_directions(
    pair: Pair, highlighted: Collection[str] = (), *, errors: bool = True, height: int = 520
) -> go.Figure:
    """The cause's variance against the effect's weight (above) and noise (below); forward is on the left."""
    figure = make_subplots(2, 2, shared_xaxes=True, horizontal_spacing=0.17, vertical_spacing=0.1)
    two_lines = len(pair.forward.cause + pair.forward.effect) > 30
    for column, direction in enumerate((pair.forward, pair.backward), 1):
        cause, effect = (text.plotly(text.shortened(name)) for name in (direction.cause, direction.effect))
        signed = (direction.table["weight"] < 0).any()
        titles = (
            f"{'Size of weight' if signed else 'Weight'}<br>on {effect}",
            f"Noise variance<br>of {effect}",
        )
        for row, (parameter, title) in enumerate(zip(_PARAMETERS, titles, strict=True), 1):
            place = {"row": row, "col": column}
            figure.add_trace(_trend_line(direction, parameter), **place)
            figure.add_trace(_points(direction, parameter, highlighted, errors), **place)
            figure.add_annotation(_above(_trend_label(direction, parameter), 12, 0), **place)
            figure.update_yaxes(title={"text": title, "font_size": 13, "standoff": 14}, **place)
            figure.update_xaxes(_log_axis(direction.table["variance"].to_numpy()), **place)
        heading = f"<b>If {cause}{'<br>' if two_lines else ' '}→ {effect}</b>"
        figure.add_annotation(_above(heading, 16, 20), row=1, col=column)
        figure.update_xaxes(title={"text": f"Variance of {cause}", "font_size": 13}, row=2, col=column)
        figure.update_yaxes(rangemode="tozero", row=1, col=column)
        figure.update_yaxes(_log_axis(direction.table["noise"].to_numpy()), row=2, col=column)
    margin = {"l": 8, "r": 8, "t": 84 if two_lines else 64, "b": 8}
    return styled(figure, height, margin=margin, showlegend=False, dragmode="select", hovermode="closest")


def explanation(pair: Pair, noun: Noun = Nouns.domain) -> str:
    """What the plots show, and what follows, as plain text."""
    forward, backward = pair.forward, pair.backward
    if not pair.differ:
        return (
            f"{forward.cause} and {forward.effect} behave alike in every {noun.one}, so the points differ "
            "only by chance and cannot tell which is the cause."
        )
    trending = [direction for direction in (forward, backward) if _trends(direction)]
    if len(trending) == 1:
        wrong = trending[0]
        right, sides = (forward, ("left", "right")) if wrong is backward else (backward, ("right", "left"))
        flat = all(abs(right.trend(parameter)[0]) < SHAPELESS for parameter in _PARAMETERS)
        shape = "are a shapeless cloud" if flat else "show no clear trend"
        moving = " and the ".join(
            f"{parameter} {'rises' if wrong.trend(parameter)[0] > 0 else 'falls'}"
            for parameter in _trends(wrong)
        )
        return (
            f"Read as {_arrow(right)} ({sides[0]}) the points {shape}, but read as "
            f"{_arrow(wrong)} ({sides[1]}) the {moving} as {wrong.cause} varies more. A true cause changes "
            f"independently of how its effect responds, so these plots point to {_arrow(right)}."
        )
    if trending:
        return (
            "These plots do not settle the direction: the true one should show no trend, but both do, so "
            f"something changes both together, such as a hidden cause or each {noun.one}'s own scale."
        )
    domains = len(forward.table)
    reason = (
        f"{noun.counted(domains)} are too few for a trend"
        if domains < FEWEST_FOR_A_TREND
        else "Neither side shows a clear trend"
    )
    counts = [sum(map(reading.changes, ("variance", *_PARAMETERS))) for reading in (forward, backward)]
    side = "forward" if counts[0] < counts[1] else "backward"
    if counts[0] == counts[1] or pair.scores.loc["mc", "favours"] != side:
        return f"{reason}, so these plots do not settle the direction."
    simpler = forward if side == "forward" else backward
    return (
        f"{reason}, but {_arrow(simpler)} is the simpler reading: {min(counts)} of its three parameters "
        f"must change across {noun.many}, against {max(counts)} the other way."
    )


def _arrow(direction: Direction) -> str:
    return f"{direction.cause} → {direction.effect}"


def _trends(direction: Direction) -> list[str]:
    return [parameter for parameter in _PARAMETERS if direction.trend(parameter)[1] < TREND_LEVEL]


def _trend_label(direction: Direction, parameter: str) -> str:
    rho, p_value = direction.trend(parameter)
    if len(direction.table) < FEWEST_FOR_A_TREND:
        return ""
    if p_value >= TREND_LEVEL:
        return f"no clear trend (ρ = {rho:z.2f})"
    slope = "rising" if rho > 0 else "falling"
    return f"<span style='color:{ORANGE}'><b>{slope} trend</b></span> (ρ = {rho:z.2f})"


def _above(label: str, size: int, lift: int) -> dict:
    place = {"x": 0, "y": 1, "xref": "x domain", "yref": "y domain", "xanchor": "left", "yanchor": "bottom"}
    return {"text": label, "font_size": size, "yshift": lift, "showarrow": False, "align": "left", **place}


def _log_axis(values: np.ndarray) -> dict:
    """Plotly labels a log axis's minor ticks with bare digits, so the ticks are chosen here."""
    low, high = values.min(), values.max()
    axis: dict = {"type": "log", "tickformat": "~g"}
    if high < NARROWEST_AXIS * low:
        # With a margin for the markers at the ends.
        middle, reach = np.log10(low * high) / 2, 0.6 * np.log10(NARROWEST_AXIS)
        return axis | {"range": [middle - reach, middle + reach], "nticks": 3, "minorloglabels": "complete"}
    steps = (1, 2, 5) if high < 200 * low else (1,)
    powers = range(int(np.floor(np.log10(low))) - 1, int(np.log10(high)) + 2)
    return axis | {"tickvals": [step * 10.0**power for power in powers for step in steps]}


def _trend_line(direction: Direction, parameter: str) -> go.Scatter:
    """A straight line on the plot's own scales, drawn only where there is a trend."""
    if parameter not in _trends(direction):
        return go.Scatter()
    x, y = np.log(direction.table["variance"].to_numpy()), direction.table[parameter].abs().to_numpy()
    ends = np.array([x.min(), x.max()])
    heights = np.polyval(np.polyfit(x, np.log(y) if parameter == "noise" else y, 1), ends)
    heights = np.exp(heights) if parameter == "noise" else heights
    return go.Scatter(
        x=np.exp(ends), y=heights, mode="lines", line={"color": ORANGE, "width": 2}, hoverinfo="skip"
    )


def _points(direction: Direction, parameter: str, highlighted: Collection[str], errors: bool) -> go.Scatter:
    table = direction.table
    boundary = (table["boundary"] != "").to_numpy()
    notes = table["boundary"].map(lambda side: f"<br>{side} variance of all" if side else "")
    labels = [
        f"<b>{text.plotly(domain)}</b><br>variance {row['variance']:.3g} ± {row['variance_error']:.2g}"
        f"<br>{parameter} {row[parameter]:.3g} ± {row[f'{parameter}_error']:.2g}{note}"
        for (domain, row), note in zip(table.to_dict("index").items(), notes, strict=True)
    ]
    return domain_points(table.index, highlighted, boundary).update(
        x=table["variance"].to_numpy(),
        y=table[parameter].abs().to_numpy(),
        error_x=error_bars(table["variance_error"], errors),
        error_y=error_bars(table[f"{parameter}_error"], errors),
        hovertext=labels,
        hovertemplate="%{hovertext}<extra></extra>",
    )
