"""The days to come."""

import streamlit as st

from dagscope.base import counted
from dagscope.forecast import NEXT_DAY, wording
from dagscope_dashboard import text
from dagscope_dashboard.figures import calls as figures
from dagscope_dashboard.panels import downloads
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.forecast import reporting, work

#: The days of history that are drawn before the forecast, and the most days drawn interval by interval.
DAYS_BEFORE, MOST_DAYS_IN_DETAIL = 42, 14
#: A table of more days than this scrolls.
MOST_DAYS_LISTED = 10


def show() -> None:
    forecast, queue = work.forecast(), work.queue()
    days, weeks, intervals = (
        table[table["queue"] == queue]
        for table in (forecast.table(by, total=True) for by in ("day", "week", "interval"))
    )
    reporting.assumptions(forecast, queue)
    if len(open_days := days[days["forecast"] > 0]):
        reporting.total(f"Calls on {wording.day_name(open_days['date'].iloc[0])}", open_days.iloc[0])
        proof = st.empty()
        first = intervals["date"].isin(days["date"].iloc[:MOST_DAYS_IN_DETAIL])
        chart(figures.by_interval(intervals[first]), "calls by interval")
    else:
        st.write(f"Closed for the next {counted(len(days), 'day')}.")
    left, right = st.container(key="stacked-days").columns([5, 4], gap="medium")
    with left:
        calls = forecast.calls
        past = calls.day_tables(apart=queue in calls.queues)[queue].sum(axis=1)
        chart(figures.by_day(past.iloc[-DAYS_BEFORE:], days), "calls by day")
        if len(days) > 7:
            reporting.table(wording.periods_table(weeks))
    with right, st.container(height=420 if len(days) > MOST_DAYS_LISTED else "content", border=False):
        reporting.table(wording.periods_table(days))
    downloads.csv("Forecast", forecast.intervals_to_come(), "forecast")
    if len(open_days):
        # The back-test takes longest, so its place is filled last.
        proof.write(text.markdown(wording.against_four_weeks(work.tested_forecast(), queue, NEXT_DAY)))
