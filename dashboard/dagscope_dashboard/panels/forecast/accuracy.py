"""How the forecast has done, against the analyst's own method."""

from functools import partial

import streamlit as st

from dagscope.forecast import wording
from dagscope_dashboard.figures import calls as figures
from dagscope_dashboard.panels import tabs
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.forecast import reporting, work


def show() -> None:
    forecast, queue = work.tested_forecast(), work.queue()
    days = forecast.tested_days[forecast.tested_days["queue"] == queue]
    if days.empty:
        st.write("The history is too short to test a forecast on.")
        return
    scores = forecast.accuracy[forecast.accuracy["queue"] == queue]
    for column, row in zip(st.columns(len(scores)), scores.itertuples(), strict=True):
        column.metric(
            f"Error, {row.horizon}",
            f"{row.wape:.1%}",
            delta_description=f"Four weeks' mean: {row.four_weeks_wape:.1%}",
        )
    reporting.table(wording.accuracy_table(forecast, queue))
    st.caption(
        "Each past day was forecast from the days before it alone, knowing its opening hours. The error, or "
        "**WAPE**, is the intervals' absolute errors over their calls. **Bias** is the forecast less the "
        "calls that came. **Four weeks** is the usual spreadsheet: the mean of the last four same weekdays, "
        "scaled for the rest of a day by how its start turned out. On a **day won**, the forecast erred less."
    )
    views = {
        horizon.capitalize(): partial(chart, figures.errors_by_week(own), f"errors {horizon}")
        for horizon, own in days.groupby("horizon", sort=False)
    }
    tabs.show(views, "forecast horizon")
