"""Colours and layout shared by all figures."""

from typing import Any

import plotly.graph_objects as go

# Close to Okabe and Ito's palette for colour-blind readers, and legible on both themes.
BLUE, ORANGE, GREEN, PINK, YELLOW, SKY, GREY, VIOLET = SERIES = (
    "#2186c4",
    "#dd6412",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#8a94a3",
    "#8e6fd8",
)
POSITIVE, NEGATIVE = BLUE, ORANGE


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


# Zero is the page's own background, whichever the theme.
DIVERGING = [(0, NEGATIVE), (0.5, translucent(NEGATIVE, 0)), (0.5, translucent(POSITIVE, 0)), (1, POSITIVE)]


def styled(figure: go.Figure, height: int = 340, **layout: Any) -> go.Figure:
    """Tight margins, and the legend in a row above the plot."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
    )
    return figure.update_layout(**layout)
