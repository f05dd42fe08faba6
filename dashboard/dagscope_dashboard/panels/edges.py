"""The edge table, of the view that the picture shows."""

import streamlit as st

from dagscope.graph import edge_keys
from dagscope_dashboard import state
from dagscope_dashboard.panels import views

KEY = "edge table"
_Number = st.column_config.NumberColumn
COLUMNS = {
    "weight": _Number(
        format="%.3g", help="The effect's change per unit of the cause, its other parents held."
    ),
    "strength": _Number(
        format="%.2f", help="The weight in standard deviations, so that edges can be compared."
    ),
    "margin": _Number(format="%.1f", help="The score lost by reversing the edge. Higher is surer."),
    "replication": _Number(
        format="percent",
        step=0.01,
        help="The share of half-samples that have the edge and, where one is drawn, its arrow.",
    ),
    "vote": _Number(format="percent", step=0.01, help="The share of domains that have the edge."),
    "standard_error": _Number("standard error", format="%.2g"),
    "p_value": _Number("p", format="%.2g"),
    "clear": st.column_config.CheckboxColumn(help="It passes at a false discovery rate of 5%."),
}


def show() -> None:
    shown = state.shown()
    edges, keys = shown.edges, edge_keys(shown.edges)
    if edges.empty:
        st.write("There is no edge at this λ. A smaller λ keeps more.")
        return

    def pick() -> None:
        rows = st.session_state[KEY]["selection"]["rows"]
        state.select(*(keys[rows[0]] if rows else ()))

    # The table remembers a row's position, which another graph gives to another edge.
    picked = state.picked_row(edges)
    rows = [] if picked is None else [picked]
    if rows != st.session_state.get(KEY, {"selection": {"rows": []}})["selection"]["rows"]:
        st.session_state[KEY] = {"selection": {"rows": rows}}
    views.show_label(shown)
    # “kind” says all that “directed” does, and a margin of infinity only repeats the user's knowledge.
    needless = ["directed"] if edges["lag"].any() else ["directed", "lag"]
    table = edges.drop(columns=needless).replace({"margin": {float("inf"): float("nan")}})
    # The columns' format would cut 11 of 12 to 91%.
    table = table.round({"replication": 2, "vote": 2})
    st.dataframe(
        table.dropna(axis="columns", how="all"),
        placeholder="",
        hide_index=True,
        column_config=COLUMNS,
        key=KEY,
        on_select=pick,
        selection_mode="single-row",
    )
