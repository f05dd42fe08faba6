"""Tabs of which only the open one does any work."""

from collections.abc import Callable, Mapping

import streamlit as st

from dagscope_dashboard.panels.failures import explained


def show(views: Mapping[str, Callable[[], object]], key: str, default: str | None = None) -> None:
    tabs = st.tabs(list(views), default=default, key=key, on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, explained(key):
                view()
