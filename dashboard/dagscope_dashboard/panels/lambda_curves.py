"""Curves against λ. A click on any of them sets λ."""

from functools import partial

import streamlit as st

from dagscope.graph import Edge
from dagscope.inference import trace
from dagscope_dashboard import cache, state
from dagscope_dashboard.figures import lambda_curves
from dagscope_dashboard.panels.chart import lambda_chart

MOST_FOLLOWED = 24


def show() -> None:
    fit, analysis = state.fit(), state.analysis()
    if fit.default_lambda is None:
        st.write("This method has no λ.")
        return
    followed = _followed_edges()
    key = ("trace", analysis.dataset.fingerprint, analysis.settings, followed)
    traced = cache.cached(key, partial(trace, fit, followed))
    figures = {"edges": lambda_curves.curve(fit.lambdas, traced.edge_counts, "Number of edges")}
    if fit.scores is not None:
        figures["score"] = lambda_curves.curve(fit.lambdas, fit.scores, fit.score_name)
    if followed:
        figures["paths"] = lambda_curves.coefficient_paths(fit.lambdas, traced)
    noun = state.nouns().variable.one
    st.caption(f"Click a curve to set λ. The paths are of the strongest edges, or of a picked {noun}'s.")
    current = state.current_lambda(fit)
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        with column:
            lambda_chart(lambda_curves.marked(figure, current, fit.default_lambda), f"{name} curve")


def _followed_edges() -> tuple[Edge, ...]:
    edges, picked = cache.draft(state.analysis().dataset, state.analysis().settings).edges, state.selection()
    if picked:
        edges = edges[(edges["source"] == picked[-1]) | (edges["target"] == picked[-1])]
    return tuple(zip(edges["source"], edges["target"], strict=True))[:MOST_FOLLOWED]
