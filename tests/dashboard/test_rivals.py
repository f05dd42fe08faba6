"""The graph that the Compare page sets beside the current one."""

from streamlit.testing.v1 import AppTest


def wandering_series():
    import numpy as np
    import streamlit as st

    import dagscope
    from dagscope.analysis import Analysis, History
    from dagscope_dashboard import cache, state
    from dagscope_dashboard.desk import Copy
    from dagscope_dashboard.panels import rivals

    walks = np.random.default_rng(0).normal(size=(400, 3)).cumsum(axis=0)
    data = dagscope.Dataset(("a", "b", "c"), ("all",), (walks,))
    analysis = Analysis("Prices", data, dagscope.Settings("pic"))
    st.session_state.tab = state.Tab(Copy(History(analysis)))
    cache.reserve_progress_place()
    rivals.choose()


def test_a_graph_of_changes_beside_one_of_levels_is_flagged():
    page = AppTest.from_function(wandering_series, default_timeout=120).run()
    assert not page.exception
    assert page.selectbox[0].value == "pc" and "the other of their levels" in page.warning[0].value
