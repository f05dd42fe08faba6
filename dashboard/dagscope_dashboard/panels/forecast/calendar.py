"""The opening hours as inferred, to correct, and the user's own events."""

from dataclasses import asdict, fields, replace

import pandas as pd
import streamlit as st

from dagscope.forecast import Event, Hours, check_event, with_hours
from dagscope.reading import WEEKDAY_NAMES, hours_text
from dagscope_dashboard.figures import calls as figures
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.forecast import grid, work


def show() -> None:
    calls = work.calls()
    if calls.dates is None:
        st.write("Opening hours, holidays and events need dates, and the days of this data have none.")
    else:
        if calls.starts is not None:
            _show_hours()
        _show_events()
    st.subheader("The history")
    st.caption("Each column is a day. Missing intervals are passed over, not read as quiet ones.")
    chart(figures.states(work.now().calls, work.queue()), "states")


def _show_hours() -> None:
    st.subheader("Opening hours")
    calls, own = work.now().calls, work.choices().hours
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "As the last weeks show them. To correct a day, type hours such as 09:00-13:00, or “closed”. A "
            "closed interval is forecast as 0."
        )
        if own:
            st.button("Back to the hours found", type="tertiary", on_click=work.choose, kwargs={"hours": ()})
    texts = [[hours_text(calls, hours) for hours in week] for week in calls.cells.week]
    table = pd.DataFrame(texts, pd.Index(calls.queues, name="queue"), WEEKDAY_NAMES)

    def take(edited: pd.DataFrame) -> None:
        changed = edited.fillna("closed")[edited != table].stack().dropna()
        new = [Hours(WEEKDAY_NAMES.index(day), text, queue) for (queue, day), text in changed.items()]
        with_hours(calls, new)
        places = {(one.queue, one.weekday) for one in new}
        work.choose(hours=(*(one for one in own if (one.queue, one.weekday) not in places), *new))

    grid.edit(table, "hours", take)


def _show_events() -> None:
    st.subheader("Events")
    st.caption(
        "Click the empty row to add a campaign, closure or outage, past or to come. Give the change that you "
        "expect, or leave it empty to learn it from earlier events of the same name."
    )
    table = pd.DataFrame(map(asdict, work.choices().events), columns=[one.name for one in fields(Event)])
    # Streamlit writes None into the empty cells of a new row, so each column's type must hold that.
    table = table.astype(object).astype({"change": "Float64", "closed": bool})
    for end in ("first", "last"):
        table[end] = pd.Series(
            [None if pd.isna(day) else pd.Timestamp(day).date() for day in table[end]], dtype=object
        )
    config = st.column_config
    columns = {
        "name": config.TextColumn("Name", required=True),
        "first": config.DateColumn("From", required=True, format="YYYY-MM-DD"),
        "last": config.DateColumn("To", format="YYYY-MM-DD"),
        "change": config.NumberColumn("Change in calls, %", min_value=-100),
        "closed": config.CheckboxColumn("Closed", default=False),
        "queue": config.SelectboxColumn("Only in queue", options=work.calls().queues),
    }

    def take(edited: pd.DataFrame) -> None:
        rows = edited.astype(object).where(edited.notna(), None).to_dict("records")
        events = [Event(**row) for row in rows if row["name"] and row["first"]]
        events = [
            replace(
                one, first=str(one.first)[:10], last=one.last and str(one.last)[:10], closed=bool(one.closed)
            )
            for one in events
        ]
        work.choose(events=tuple(map(check_event, events)))

    grid.edit(table, "events", take, column_config=columns, num_rows="dynamic", hide_index=True)
