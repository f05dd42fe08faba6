"""The teaching demonstrations."""

import streamlit as st

from dagscope_dashboard.panels.lessons import accuracy, direction, penalty, speed

LESSONS = {
    "Why changes reveal direction": direction,
    "What λ does": penalty,
    "How many domains": accuracy,
    "Serial against parallel": speed,
}

st.title("Learn")
st.caption("Four live demonstrations on simulated data. They neither use nor change your own analysis.")
for lesson, tab in zip(
    LESSONS.values(), st.tabs(list(LESSONS), key="lesson", on_change="rerun"), strict=True
):
    if tab.open:
        with tab:
            lesson.show()
