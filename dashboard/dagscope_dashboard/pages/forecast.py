"""Calls to come, the agents that they need, and how well the forecast has done."""

import streamlit as st

from dagscope.forecast import why_not_calls
from dagscope_dashboard import state, text
from dagscope_dashboard.panels import pointer, tabs, trust
from dagscope_dashboard.panels.forecast import (
    accuracy,
    ahead,
    calendar,
    controls,
    slides,
    staffing,
    today,
    work,
)

st.title("Forecast")
st.caption("The calls to come, the agents that they need, and how well the forecast has done.")
trust.show_reading_warnings()

if (calls := work.found_calls()) is not None:
    with st.sidebar:
        controls.show()
    views = {
        "Today": today.show,
        "Next days": ahead.show,
        "Staffing": staffing.show,
        "Accuracy": accuracy.show,
        "Hours and events": calendar.show,
        "Other forecasters": slides.show,
    }
    tabs.show(views, "forecast view", "Today" if calls.is_unfinished else "Next days")
elif work.choices().rows_are_days:
    slides.show()
else:
    pointer.show(
        text.markdown(why_not_calls(state.reading()).finding.text),
        offer="Open a simulated centre",
        example="simulated-call-centre",
    )
    st.button(
        "Take the rows as days, and the columns as intervals",
        type="tertiary",
        icon=":material/swap_horiz:",
        on_click=work.choose,
        kwargs={"rows_are_days": True},
    )
