"""The router: the sidebar, and the page that the user chose."""

import streamlit as st

import dagscope_dashboard.preload  # noqa: F401
from dagscope_dashboard import cache, loading, state
from dagscope_dashboard.panels import failures, keeping, recent, sidebar
from dagscope_dashboard.panels.failures import explained
from dagscope_dashboard.resources import ASSETS

PAGE_ICONS = {
    "Start": "home",
    "Data": "table_chart",
    "Graph": "account_tree",
    "Study": "neurology",
    "Domains": "scatter_plot",
    "Forecast": "trending_up",
    "Compare": "compare_arrows",
    "Export": "download",
    "Learn": "school",
}
APART_FROM_THE_ANALYSIS = ("Start", "Learn")
APART_FROM_THE_GRAPH = ("Data", "Forecast")


def main() -> None:
    st.set_page_config("dagscope", (ASSETS / "icon.svg").read_text(), layout="wide")
    st.html(ASSETS / "app.css")
    st.logo((ASSETS / "logo.svg").read_text(), size="large")
    pages = [
        st.Page(f"pages/{name.lower()}.py", title=name, icon=f":material/{icon}:", default=name == "Start")
        for name, icon in PAGE_ICONS.items()
    ]
    page = st.navigation(pages, position="top")
    # Streamlit would leave an empty sidebar open.
    st.set_page_config(initial_sidebar_state="collapsed" if page.title in APART_FROM_THE_ANALYSIS else "auto")

    failures.reset()
    cache.reserve_progress_place()
    loading.carry_out()
    # Always there, since an element that came and went above the graph would make Streamlit rebuild it.
    with st.container(key="notices"):
        keeping.show_notices()
    with st.container(key="unseen"):
        keeping.keep_address()
        recent.keep_list()
        st.html(f"<script>{(ASSETS / 'popovers.js').read_text()}</script>", unsafe_allow_javascript=True)
    if page.title not in APART_FROM_THE_ANALYSIS:
        state.visit(page.title)
        with st.sidebar:
            sidebar.show_analysis()
    if page.title in (*APART_FROM_THE_ANALYSIS, *APART_FROM_THE_GRAPH):
        with explained("page"):
            page.run()
    else:
        _run_beside_the_method(page)


def _run_beside_the_method(page: st.Page) -> None:
    with st.sidebar:
        sidebar.show_method()
        lambda_place = st.container()
        sidebar.show_options()

    # The slider's stops come from the fit. Until there is one, the page goes first: it may not need it.
    fitted = cache.has_fit(state.analysis().dataset, state.analysis().settings)
    if fitted:
        with lambda_place:
            sidebar.show_lambda()
    with explained("page"):
        page.run()
    if not fitted and not failures.any_shown():
        with lambda_place, explained("lambda"):
            sidebar.show_lambda()
