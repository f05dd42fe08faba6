"""The teaching demonstrations."""

import streamlit as st

from dagscope_dashboard.panels import tabs
from dagscope_dashboard.panels.lessons import accuracy, direction, failures, penalty, speed, triples

LESSONS = {
    "Why changes reveal direction": direction.show,
    "Chains, forks and colliders": triples.show,
    "Why arrows fail": failures.show,
    "What λ does": penalty.show,
    "How many domains": accuracy.show,
    "Serial against parallel": speed.show,
}

st.title("Learn")
st.caption("Live demonstrations on simulated data. They leave your own analysis alone.")
tabs.show(LESSONS, "lesson")
