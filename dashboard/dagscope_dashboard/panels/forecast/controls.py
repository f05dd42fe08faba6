"""The choices that act on every tab, and the workbook."""

import streamlit as st

from dagscope.base import excel_bytes
from dagscope.data import TOTAL
from dagscope.forecast import MOST_DAYS, corrected, countries, make_forecast, regions, sheets
from dagscope_dashboard import state
from dagscope_dashboard.panels import downloads
from dagscope_dashboard.panels.forecast import work

WORKBOOK = "The forecast, staffing and accuracy of every queue, for Excel."


def show() -> None:
    calls = work.calls()
    if len(calls.queues) > 1:
        shown = state.bound("forecast queue", work.queue(), lambda name: work.choose(queue=name))
        st.selectbox("Queue", (TOTAL, *calls.queues), **shown)
    st.number_input("Days ahead", 1, MOST_DAYS, **state.field("forecast.days"))
    if calls.dates is not None:
        _holidays(work.choices().holidays or "")
    with st.container(gap="xxsmall"):
        show_workbook()
        st.caption(WORKBOOK)


def show_workbook() -> None:
    calls, choices = work.calls(), work.choices()
    downloads.button(
        "Forecast workbook",
        lambda: excel_bytes(sheets(make_forecast(corrected(calls, choices), choices), choices)),
        "forecast.xlsx",
    )


def _holidays(code: str) -> None:
    country, _, region = code.partition("-")
    names = countries()
    st.selectbox(
        "Holidays",
        names,
        format_func=names.__getitem__,
        index=None,
        placeholder="Choose a country",
        help="What each holiday does to your calls is learned from the earlier ones.",
        **state.bound(
            "forecast country", country if country in names else None, lambda new: work.choose(holidays=new)
        ),
    )
    if country in names and (offered := regions(country)):

        def choose(new: str | None) -> None:
            work.choose(holidays=f"{country}-{new}" if new else country)

        shown = state.bound(f"forecast region {country}", region if region in offered else None, choose)
        st.selectbox("Region", offered, index=None, placeholder="All", **shown)
