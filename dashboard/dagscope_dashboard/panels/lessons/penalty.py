"""A matrix, its Cholesky factor and its graph as λ grows; and CSCS beside its rivals."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dagscope.teaching import rival_paths, slides_factor
from dagscope_dashboard import cache
from dagscope_dashboard.figures import network
from dagscope_dashboard.figures.lessons import numbers, rival_curves
from dagscope_dashboard.panels import graph_view
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.lessons import kept

PLACES = {"X1": (0.0, 0.0), "X2": (200.0, 0.0), "X3": (0.0, 140.0), "X4": (200.0, 140.0)}
CURVES = {"true": "True edges found", "divergence": "Distance from the truth (KL)"}


def show() -> None:
    _show_example()
    st.subheader("With fewer rows than variables", anchor=False)
    _show_rivals()


def _show_example() -> None:
    st.markdown(
        "An inverse covariance matrix factors as **Σ⁻¹ = LᵀL**, and each entry of L below the diagonal is "
        "an arrow from its column to its row. The method CSCS charges λ for the size of those entries. "
        "**Raise λ**, and arrows become exactly zero, weakest first."
    )
    lam = st.slider("The penalty λ", 0.0, 0.16, 0.0, 0.005, format="%.3f", **kept("lambda"))
    factor = cache.cached(("slides", lam), lambda _: slides_factor(lam), "Fitting the example")
    names = list(PLACES)
    edges = pd.DataFrame(
        [(names[j], names[i], -factor[i, j] / factor[i, i]) for i, j in np.argwhere(np.tril(factor, k=-1))],
        columns=["source", "target", "strength"],
    )
    matrix, root, graph = st.columns(3, gap="large")
    with matrix:
        st.markdown("**Σ⁻¹**, the inverse covariance")
        st.html(numbers(factor.T @ factor, names))
    with root:
        st.markdown("**L**, its Cholesky factor")
        st.html(numbers(factor, names))
    with graph:
        st.markdown(f"**The graph**: {len(edges)} of 6 arrows")
        graph_view.show(network.drawing(edges, PLACES, legend=()), key="lesson graph", height=250)
    st.caption(
        "An arrow's weight is −L[row, column] / L[row, row], so these positive entries are negative weights. "
        "As on the Graph page, orange is a negative weight and blue a positive one. The example is "
        "from Khare and Rahman's slides."
    )


def _show_rivals() -> None:
    st.markdown(
        "Two older estimators penalise the same regressions. **Sparse Cholesky** is not convex: once a "
        "variable can be fitted perfectly its noise variance collapses to 0, and there is no estimate. "
        "**Sparse DAG** avoids that by taking every noise variance to be 1, which is seldom true. "
        "**CSCS** is convex, and estimates them. Try more rows than variables, too."
    )
    left, middle, right = st.columns(3, gap="large")
    variables = left.slider("Variables (p)", 20, 200, 100, 10, **kept("p"))
    rows = middle.slider("Rows (n)", 10, 400, 60, 10, **kept("n"))
    seed = right.number_input("Simulated graph", 1, value=1, **kept("seed"))

    def figures(_: object) -> list[go.Figure]:
        paths = rival_paths(variables, rows, seed)
        return [
            rival_curves(paths, column, title, most_false=5 * variables) for column, title in CURVES.items()
        ]

    drawn = cache.cached(("rivals", variables, rows, seed), figures)
    for place, column, figure in zip(st.columns(2, gap="large"), CURVES, drawn, strict=True):
        with place:
            chart(figure, f"rivals {column}")
