"""Colours and layout shared by all figures."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dagscope.base import Floats
from dagscope.drawing import NEGATIVE as NEGATIVE
from dagscope.drawing import POSITIVE as POSITIVE
from dagscope.drawing import SERIES

BLUE, ORANGE, GREEN, PINK, YELLOW, SKY, GREY, VIOLET = SERIES


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


# Zero is the page's own background, whichever the theme.
DIVERGING = [(0, NEGATIVE), (0.5, translucent(NEGATIVE, 0)), (0.5, translucent(POSITIVE, 0)), (1, POSITIVE)]
#: A colour scale covers this share of the values, so that a few wild ones do not bleach the rest.
SHARE_IN_SCALE = 0.97


def colour_limit(values: Floats) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, SHARE_IN_SCALE)) if sizes.size else 1.0


def tick_step(count: int, most: int = 9) -> int:
    """How far apart to label ``count`` intervals. Steps of 2, 3, 4 or sixes tend to fall on whole hours."""
    step = math.ceil(count / most)
    return step if step <= 4 else 6 * math.ceil(step / 6)


def styled(figure: go.Figure, height: int = 340, **layout: Any) -> go.Figure:
    """Tight margins, and the legend in a row above the plot."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
    )
    return figure.update_layout(**layout)
