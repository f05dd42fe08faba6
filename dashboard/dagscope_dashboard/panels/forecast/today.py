"""The rest of today, from the day so far."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from dagscope.base import DataError, InputError, Log
from dagscope.data import TOTAL, Calls
from dagscope.forecast import (
    REST_OF_DAY,
    Corrected,
    Count,
    Today,
    corrected,
    make_forecast,
    today_of,
    today_position,
    with_today_from,
    wording,
)
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures import forecast as figures
from dagscope_dashboard.panels import downloads, one_file
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.failures import explained
from dagscope_dashboard.panels.forecast import grid, reporting, work

PASTED, REFUSAL = "forecast pasted", "forecast paste refusal"


def show() -> None:
    left, right = st.columns([2, 1], gap="medium")
    with right:
        _ask_for_counts()
        with explained("today's counts"):
            _show_counts()
    with left, explained("today's forecast"):
        if work.now().calls.is_unfinished:
            _show_forecast()
        else:
            _show_rehearsal()


def _show_forecast() -> None:
    now, forecast, queue = work.now(), work.forecast(), work.queue()
    if now.queried:
        st.warning("  \n".join(map(text.markdown, now.queried.values())), icon=":material/help:")
        confirmed = (*work.choices().confirmed, *now.queried)
        st.button("Confirm these counts", on_click=work.choose, kwargs={"confirmed": confirmed})
    reporting.notes(note for note in forecast.notes if note not in now.queried.values())
    today = cache.cached(
        work.key(f"today {queue}", work.FORECASTING), lambda _: today_of(forecast, queue), "Forecasting"
    )
    _draw(today, today.so_far, f"Still to come, {wording.day_name(now.calls.days[-1])}", "forecast")


def _show_rehearsal() -> None:
    calls, choices, cut_off = work.now().calls, work.choices(), work.forecast().cut_off
    last, queue = int(np.flatnonzero(calls.whole_days)[-1]), work.queue()
    today = cache.cached(
        work.key(f"rehearsal {queue}", work.FORECASTING),
        lambda _: today_of(make_forecast(Corrected(calls.until(last, cut_off)), choices), queue),
        "Forecasting",
    )
    actual = calls.day_tables(apart=queue in calls.queues)[queue].iloc[-1]
    came = wording.calls_number(actual.iloc[len(today.so_far) :].sum())
    day, since = wording.day_name(calls.days[last]), today.forecast.index[0]
    told = f"Until then, this is a rehearsal of {day}, when {came} calls came from {since} on."
    reporting.notes([f"Paste today's counts to forecast the rest of today. {told}"])
    _draw(today, actual, f"Forecast, from {since}", "rehearsal")


def _draw(today: Today, actual: pd.Series, label: str, stem: str) -> None:
    reporting.total(label, today.total)
    proof = st.empty()
    # The closed intervals at either end of the day are not drawn.
    lines = pd.concat([today.usual, today.forecast["forecast"], actual], axis=1).reindex(today.usual.index)
    has_calls = (lines > 0).any(axis=1)
    drawn = lines.index[has_calls.cummax() & has_calls[::-1].cummax()[::-1]]
    forecast, actual, usual = (part[part.index.isin(drawn)] for part in (today.forecast, actual, today.usual))
    chart(figures.day(forecast, actual, usual, "Calls an interval", "Four weeks' mean"), "today")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_cut_off(str(today.forecast.index[0]))
        dated = stem if today.date is None else f"{stem}-{today.date:%Y-%m-%d}"
        downloads.csv(stem.capitalize(), today.table(), dated)
        with st.popover("Show the table", type="tertiary"):
            st.dataframe(today.table().round(1), hide_index=True, width=560)
    # The back-test takes longest, so its place is filled last.
    proof.write(text.markdown(wording.against_four_weeks(work.tested_forecast(), work.queue(), REST_OF_DAY)))


def _choose_cut_off(shown: str) -> None:
    calls = _all_of_today()
    offered = calls.intervals[: calls.cells.known + 1]

    def choose(name: str) -> None:
        work.choose(forecast_from=None if calls.is_unfinished and name == offered[-1] else name)

    help_text = "Only the intervals before this one are used."
    st.selectbox(
        "Forecast from", offered, help=help_text, width=160, **state.bound("forecast from", shown, choose)
    )


def _all_of_today() -> Calls:
    """The history with all of today's counts, whatever the cut-off and the queries."""
    calls, whole = work.calls(), replace(work.choices(), forecast_from=None)
    fields = ("hours", "today", "today_date")
    return cache.cached(
        work.key("all of today", fields), lambda _: corrected(calls, whole, trusting=True).calls
    )


def _ask_for_counts() -> None:
    queue = work.queue()
    whose = f" of {queue}" if len(work.calls().queues) > 1 and queue != TOTAL else ""
    st.text_area(
        text.markdown(f"Paste today's counts{whose}"),
        placeholder="From opening: 212, 187, 190",
        height=68,
        key=PASTED,
        on_change=_take_pasted,
    )
    if refusal := st.session_state.pop(REFUSAL, None):
        st.error(text.markdown(refusal), icon=":material/error:")
    with st.container(horizontal=True):
        with st.popover("From a file", icon=":material/upload:"):
            one_file.ask("Today so far", "today", _take)
        if work.choices().today or work.choices().today_date:
            cleared = {"today": (), "today_date": None, "confirmed": (), "forecast_from": None}
            st.button("Clear", type="tertiary", on_click=work.choose, kwargs=cleared)


def _take_pasted() -> None:
    if pasted := st.session_state[PASTED].rstrip():
        try:
            _take(("the pasted text", pasted.encode()))
        except InputError as refusal:
            st.session_state[REFUSAL] = str(refusal)
            return
    st.session_state[PASTED] = ""


def _take(source: tuple[str, bytes]) -> None:
    choices = replace(work.choices(), today_date=_today_date())
    try:
        choices = with_today_from(source, work.history(), work.calls(), choices, Log())
    except DataError as fault:
        # The Data page has no remedy for this file.
        raise InputError(fault.finding.text) from None
    work.choose(today=choices.today, today_date=choices.today_date, forecast_from=None)


def _today_date() -> str | None:
    """Kept with the counts, so that they stay that day's when the history grows."""
    calls, choices = work.calls(), work.choices()
    if calls.dates is None or choices.today_date:
        return choices.today_date
    position = today_position(corrected(calls, replace(choices, today=())).calls, None)
    return f"{calls.dates[0] + pd.Timedelta(days=position):%Y-%m-%d}"


def _show_counts() -> None:
    calls, choices, date, queue = work.calls(), work.choices(), _today_date(), work.queue()
    if date is not None and calls.dates is not None:
        day = datetime.date.fromisoformat(date)
        st.date_input(
            f"Today is {day:%A}",
            min_value=min(calls.dates[1].date(), day),
            max_value=max(calls.dates[-1].date() + datetime.timedelta(days=366), day),
            format="YYYY-MM-DD",
            **state.bound("forecast date", day, lambda new: work.choose(today_date=new and new.isoformat())),
        )
    table = pd.DataFrame(np.nan, pd.Index(calls.intervals, name="from"), [*calls.queues, TOTAL])
    if calls.is_unfinished and date in (None, str(calls.days[-1])[:10]):
        table[list(calls.queues)] = calls.counts[:, -1].T
    given = [one for one in choices.today if one.queue in table and one.interval in table.index]
    table[list({one.queue for one in given})] = np.nan
    for count in given:
        table.loc[count.interval, count.queue] = count.calls
    by_queue = table[TOTAL].isna().all() and (queue != TOTAL or table.notna().any(axis=None))
    names = list(calls.queues) if by_queue else [TOTAL]

    def take(edited: pd.DataFrame) -> None:
        cells = edited.stack().dropna()
        counts = tuple(Count(name, interval, float(count)) for (interval, name), count in cells.items())
        work.choose(today=counts, today_date=date, forecast_from=None)

    columns = dict.fromkeys(names, st.column_config.NumberColumn(min_value=0, format="localized", width=80))
    grid.edit(table[names], "today's counts", take, column_config=columns, height=340)
