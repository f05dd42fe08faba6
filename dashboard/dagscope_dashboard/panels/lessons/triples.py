"""Chains, forks and colliders."""

import pandas as pd
import streamlit as st

from dagscope.graph import MARKS, Kind, edge_keys
from dagscope.teaching import TRIPLES, triple
from dagscope_dashboard import cache
from dagscope_dashboard.figures.lesson_points import ends_of_a_triple
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.lessons import kept


def show() -> None:
    st.markdown(
        "Three variables can be joined through Y in three ways. In a **chain** and a **fork**, X and Z go "
        "together until Y is held fixed. In a **collider** it is the other way about. So independence finds "
        "a collider, but cannot tell a chain from a fork: that takes changes between domains."
    )
    left, middle, right = st.columns(3, gap="large", vertical_alignment="bottom")
    weight = left.slider("Each arrow's weight", 0.2, 1.5, 0.9, 0.1, format="%.1f", **kept("triple weight"))
    rows = middle.select_slider("Rows a domain", (100, 200, 500, 1000), 500, **kept("triple rows"))
    changing = right.toggle("Domains differ in noise", **kept("triple changes"))
    st.caption(
        "The method PC uses independence alone, and PIC the changes too. A line without a head is an edge "
        "whose direction is unknown. The points are one of 20 domains, and r is their correlation."
    )
    for shape, column in zip(TRIPLES, st.columns(3, border=True), strict=True):
        with column:
            _show_one(shape, weight, rows, changing)


def _show_one(shape: str, weight: float, rows: int, changing: bool) -> None:
    key = ("triple", shape, weight, rows, changing)
    drawn = cache.cached(key, lambda _: triple(shape, weight, rows, changing), "Learning the three graphs")
    truth = pd.DataFrame(TRIPLES[shape], columns=["source", "target"]).assign(kind=Kind.DIRECTED, lag=0)
    st.markdown(f"##### {shape.capitalize()}: {_written(truth)}")
    st.markdown("  \n".join(f"{name.upper()} finds **{_written(e)}**" for name, e in drawn.learned.items()))
    chart(ends_of_a_triple(drawn.as_recorded, drawn.given_y), f"triple {shape}")


def _written(edges: pd.DataFrame) -> str:
    """A graph of X, Y and Z on one line, such as X → Y ← Z."""
    kinds = {edge[:2]: kind for edge, kind in zip(edge_keys(edges), edges["kind"], strict=True)}

    def mark(left: str, right: str) -> str:
        if (left, right) in kinds:
            return MARKS[kinds[left, right]]
        if (right, left) in kinds:
            return "←" if kinds[right, left] == Kind.DIRECTED else MARKS[kinds[right, left]]
        return ""

    def link(left: str, right: str) -> str:
        return f" {mark(left, right)} " if mark(left, right) else ", "

    line = f"X{link('X', 'Y')}Y{link('Y', 'Z')}Z"
    return f"{line}, and X {mark('X', 'Z')} Z" if mark("X", "Z") else line
