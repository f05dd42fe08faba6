"""The learned graph, what lies behind each part of it, and what λ does to it."""

from importlib import import_module

import streamlit as st

from dagscope_dashboard import state, text
from dagscope_dashboard.panels import explorer, inspector
from dagscope_dashboard.panels.failures import any_shown, explained

PANELS = {"Edges": "edges", "Choosing λ": "lambda_curves", "Stability": "stability", "Knowledge": "knowledge"}

st.title("Graph")
st.caption("Each arrow runs from a cause to its effect. Click an arrow or a variable to look into it.")

# The tabs stay when the method refuses, since the remedy may be in the Knowledge tab.
with st.container(), explained("graph"):
    result = state.result()
    explorer.show(result)
    inspector.show(result)
    if result.notes:
        st.info("  \n".join(map(text.markdown, result.notes)), icon=":material/info:")

names = ["Knowledge"] if any_shown() else list(PANELS)
for name, tab in zip(names, st.tabs(names, key="graph tab", on_change="rerun"), strict=True):
    if tab.open:
        with tab, explained(name):
            import_module(f"dagscope_dashboard.panels.{PANELS[name]}").show()
