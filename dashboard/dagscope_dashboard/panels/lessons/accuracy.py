"""Accuracy against the number of domains."""

import streamlit as st

from dagscope.data import MODELS
from dagscope.teaching import TRIAL_ROWS, accuracy_by_domains
from dagscope_dashboard.figures.lessons import accuracy_curves
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.lessons import kept, trials

LABELS = {
    "model1": "Everything",
    "model2": "About half of the parameters",
    "drift": "Everything, a little",
    "noise": "Only the noise",
    "confounded": "Everything, with a hidden cause",
}


def show() -> None:
    st.markdown(
        "Each domain is one more experiment that nature ran for you. This draws random graphs, learns each "
        "from more and more domains, and scores the arrows against the truth, live on this machine."
    )
    controls, picture = st.columns([2, 5], gap="large")
    with controls:
        model = st.selectbox(
            "What changes between domains", list(LABELS), format_func=LABELS.__getitem__, **kept("model")
        )
        st.caption(MODELS[model])
        variables = st.slider("Variables", 3, 10, 5, **kept("variables"))
        graphs = st.slider(
            "Random graphs", 3, 40, 6, help="More take longer, and shrink the error bars.", **kept("graphs")
        )
    with picture:
        scores = trials(accuracy_by_domains, model, variables, graphs, activity="Learning simulated graphs")
        chart(accuracy_curves(scores), "accuracy")
        st.caption(
            f"{len(scores)} fits on {TRIAL_ROWS} rows a domain, with no check by replication. Bars are "
            "standard errors. IB compares only the two most extreme domains for each parameter, and MC "
            "counts changes; HSIC and PIC weigh every domain."
        )
