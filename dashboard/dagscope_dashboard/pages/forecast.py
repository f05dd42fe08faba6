"""Calls to come, the agents that they need, and how well the forecast has done."""

import streamlit as st

from dagscope.base import listing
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
    columns = listing(state.analysis().dataset.variables, 3)
    pointer.show(
        text.markdown(
            f"This data does not look like calls: its columns are {columns}. A forecast takes counts by "
            "date and time, a log with one row a call, or days by intervals."
        ),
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
