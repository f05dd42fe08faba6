"""The agents needed, and what a roster will achieve."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from dagscope.base import DataError, InputError
from dagscope.forecast import Shift, can_staff, roster_from, wording
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures import calls as figures
from dagscope_dashboard.panels import downloads, one_file
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.forecast import grid, reporting, work

MOST_DAYS_DRAWN = 8


def show() -> None:
    minutes = work.calls().minutes
    if minutes is None:
        st.write(
            "Staffing needs the intervals' length. Name the columns by their times of day, such as 07:30."
        )
        return
    _ask_for_target()
    forecast, choices, queue = work.forecast(), work.choices(), work.queue()
    if not can_staff(forecast, choices):
        st.info(
            "The data has no handling time. Give the mean above to see the agents needed.",
            icon=":material/info:",
        )
        return
    every = cache.cached(
        work.key("staffing", (*work.FORECASTING, "staffing", "roster")),
        lambda _: forecast.staffing(choices.staffing, choices.roster, total=True),
        "Staffing",
    )
    table = every[every["queue"] == queue]
    if table.empty:
        st.write("The queue is closed on all of these days.")
        return
    reporting.assumptions(forecast, queue)
    apart = "" if queue in forecast.calls.queues else " Each queue is staffed by itself, and all are added."
    st.write(text.markdown(f"The agents to roster for {wording.target(choices.staffing)}.{apart}"))
    chart(figures.agents(table[table["date"].isin(table["date"].unique()[:MOST_DAYS_DRAWN])]), "agents")
    reporting.table(wording.staffing_by_day(table, minutes))
    downloads.csv("Staffing", every[every["queue"].isin(forecast.calls.queues)], "staffing")
    _show_roster(table, queue)


def _ask_for_target() -> None:
    target, known = work.choices().staffing, work.calls().is_handling_known

    def percent(label: str, name: str, least: float, most: float, **options: Any) -> None:
        def choose(value: float) -> None:
            state.assign(f"forecast.staffing.{name}", value / 100)

        shown = state.bound(f"forecast {name}", round(100.0 * getattr(target, name), 6), choose)
        st.number_input(label, least, most, step=1.0, format="%g", **options, **shown)

    def seconds(label: str, name: str, least: float, **options: Any) -> None:
        shown = state.field(f"forecast.staffing.{name}")
        st.number_input(label, least, 86_400.0, step=5.0, format="%g", **options, **shown)

    level, within, handling, shrinkage, occupancy, patience = st.columns(6, vertical_alignment="bottom")
    with level:
        meaning = "Of all calls offered, those answered in time."
        percent("Service level, %", "service_level", 1.0, 99.9, help=meaning)
    with within:
        seconds("Within, s", "answer_within", 0.0)
    with handling:
        seconds("Handling time, s", "aht", 1.0, value=None, placeholder="from data" if known else "needed")
    with shrinkage:
        meaning = "Of the rostered agents, those on breaks or away."
        percent("Shrinkage, %", "shrinkage", 0.0, 95.0, help=meaning)
    with occupancy:
        percent("Occupancy cap, %", "max_occupancy", 10.0, 100.0)
    with patience:
        meaning = "How long callers wait, on average, before they hang up. With it, Erlang A is used."
        seconds("Patience, s", "patience", 1.0, value=None, placeholder="endless", help=meaning)


def _show_roster(table: pd.DataFrame, queue: str) -> None:
    st.subheader("Check your roster")
    calls, roster = work.calls(), work.choices().roster
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("From a file", icon=":material/upload:"):
            one_file.ask("Rows of date, time, queue and agents, or days by intervals", "roster", _take_file)
        if roster:
            st.button("Clear", type="tertiary", on_click=work.choose, kwargs={"roster": ()})
        is_one = queue in calls.queues
        typing = (
            "Or type or paste the agents rostered" if is_one else "Or choose a queue, and type its roster"
        )
        st.caption(f"{typing}. The chart above then shows where it falls short.")
    if not is_one:
        return
    cells = table.assign(date=table["date"].astype(str), rostered=table.get("rostered", float("nan")))
    shown = cells.pivot(index="interval", columns="date", values="rostered")
    shown = shown.reindex([name for name in calls.intervals if name in shown.index])[cells["date"].unique()]

    def take(edited: pd.DataFrame) -> None:
        kept = [shift for shift in roster if shift.queue != queue or shift.date not in edited]
        typed = edited.stack().dropna().items()
        work.choose(
            roster=(*kept, *(Shift(queue, date, interval, float(n)) for (interval, date), n in typed))
        )

    columns = {
        day: st.column_config.NumberColumn(wording.day_name(date, year=False), min_value=0)
        for day, date in zip(cells["date"], table["date"], strict=True)
    }
    grid.edit(shown, "roster", take, column_config=columns)


def _take_file(source: tuple[str, bytes]) -> None:
    try:
        shifts = roster_from(source, work.history(), work.calls(), work.choices().queue)
    except DataError as fault:
        raise InputError(fault.finding.text) from None
    given = {replace(shift, agents=0) for shift in shifts}
    kept = [shift for shift in work.choices().roster if replace(shift, agents=0) not in given]
    work.choose(roster=(*kept, *shifts))
