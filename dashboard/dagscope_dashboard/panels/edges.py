"""The edge table."""

import streamlit as st

from dagscope_dashboard import state

_Number = st.column_config.NumberColumn
COLUMNS = {
    "weight": _Number(
        format="%.3g", help="The effect's change per unit of the cause, its other parents held."
    ),
    "strength": _Number(
        format="%.2f", help="The weight in standard deviations, so that edges can be compared."
    ),
    "margin": _Number(format="%.1f", help="The score lost by reversing the edge. Higher is surer."),
}


def show() -> None:
    edges = state.result().edges
    if edges.empty:
        st.write("There is no edge at this λ. A smaller λ keeps more.")
        return

    def pick() -> None:
        for row in st.session_state["edge table"].selection.rows:
            state.select(*edges.iloc[row][["source", "target"]])

    st.dataframe(
        edges,
        hide_index=True,
        column_config=COLUMNS,
        key="edge table",
        on_select=pick,
        selection_mode="single-row",
    )
