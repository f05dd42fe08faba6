"""Showing a plotly figure."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

# The camera saves a vector figure, fit for a paper. Nothing in the tool bar leads to another site.
_CONFIG = {"displaylogo": False, "showSendToCloud": False, "toImageButtonOptions": {"format": "svg"}}


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=_CONFIG, **options)
