"""An edge's scatter plots in a graph with loops or lags, where a pair cannot be read both ways."""

import streamlit as st

from dagscope.graph import EdgeKey, Result
from dagscope_dashboard import state
from dagscope_dashboard.figures.domain_points import coloured
from dagscope_dashboard.figures.fitted_edge import fitted_edge
from dagscope_dashboard.panels import by_domain, domain_choice
from dagscope_dashboard.panels.chart import chart


def is_needed(result: Result) -> bool:
    """Whether regressing one variable on another within a row would mislead."""
    return result.has_loop or bool(result.edges["lag"].any())


def show(result: Result, edge: dict, key: str) -> None:
    chosen = EdgeKey(edge["source"], edge["target"], edge["lag"])
    figure = fitted_edge(result, chosen, domain_choice.highlighted(), state.analysis().view.standard_errors)
    chart(coloured(figure, by_domain.colour_column()), key, **domain_choice.selecting(key))
    reason = "loops" if result.has_loop else "lags"
    st.caption(
        f"One point is one {state.nouns().domain.one}, as the whole graph fits it. With {reason}, a "
        "regression of this pair alone is biased, so the edge is not read both ways."
    )
