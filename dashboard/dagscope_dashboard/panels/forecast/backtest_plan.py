"""What the slides' comparison is run on: its days, its controls, and the back-test that they ask for."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from dagscope.forecast import (
    FEWEST_TRAINING_DAYS,
    Backtest,
    Days,
    Event,
    check_preparation,
    cut_off,
    days_of,
    days_of_calls,
    known_intervals,
    run_backtest,
    training_days,
)
from dagscope_dashboard import cache, state
from dagscope_dashboard.panels.forecast import work

MOST_INTERVALS_UNASKED, MOST_DAYS_UNASKED = 600, 100_000


@dataclass(frozen=True)
class Plan:
    """What the analyst has asked for. ``data`` stands for the days, so a plan is a cache key."""

    data: Hashable
    train: int
    observed: int
    rolling: bool
    skip_odd: bool
    holidays: str | None
    events: tuple[Event, ...]

    def run(self, days: Days) -> Backtest:
        arguments = (days, self.train, self.observed, self.rolling, None, self.skip_odd)
        return cache.cached(
            ("backtest", self),
            lambda runner: run_backtest(*arguments, runner, self.holidays, self.events),
            "Back-testing",
        )


def chosen_days() -> Days:
    origin, dataset = state.analysis().readable_origin, state.analysis().dataset
    are_calls = work.found_calls() is not None
    for prepared in (origin.prepared_by, origin.all_options):
        check_preparation(prepared or {}, are_calls)
    if are_calls:
        calls, queue = work.now().calls, work.queue()
        return days_of_calls(calls.select([queue]) if queue in calls.queues else calls, dataset.transform)
    domain = work.choices().queue if work.choices().queue in dataset.domains else dataset.domains[0]
    if len(dataset.domains) > 1:
        shown = state.bound("forecast domain", domain, lambda name: work.choose(queue=name))
        st.selectbox(
            "Domain", dataset.domains, help="One is forecast, with its rows as days.", width=240, **shown
        )
    return days_of(dataset.select(domains=[str(domain)]))


def today_row(days: Days) -> pd.Series | None:
    return state.reading().unfinished_row if days.calls is None else days.calls.today_row()


def ask_for_plan(days: Days) -> Plan:
    """The cut-off starts where an unfinished day ends, or else at half the day."""
    choices, row, train = work.choices(), today_row(days), training_days(days, None)
    known = cut_off(days.intervals, None) if row is None or row.isna().all() else known_intervals(row)
    if choices.forecast_from in days.intervals[1:]:
        known = days.intervals.index(choices.forecast_from)
    if choices.train is not None and FEWEST_TRAINING_DAYS <= choices.train < len(days):
        train = choices.train
    cut, training, kind, odd = st.columns(4, vertical_alignment="bottom")
    cut.selectbox(
        "Forecast from",
        days.intervals[1:],
        help="The cut-off. The intervals before it are known.",
        **state.bound("slides cut-off", days.intervals[known], lambda name: work.choose(forecast_from=name)),
    )
    training.number_input(
        "Training days",
        FEWEST_TRAINING_DAYS,
        len(days) - 1,
        help="The later days are the test.",
        **state.bound("slides training", train, lambda count: work.choose(train=count)),
    )
    kind.selectbox(
        "Back-test",
        (False, True),
        format_func=lambda rolling: "Rolling origin" if rolling else "Fixed split",
        help="A rolling origin refits on all earlier days as the test days pass, as you would in use.",
        **state.field("forecast.rolling"),
    )
    odd.toggle(
        "Skip odd days",
        help="Leave holidays and outages out of training.",
        **state.field("forecast.skip_odd"),
    )
    data = work.key("days", (*work.CORRECTING, "queue"))
    calendar = (None, ()) if days.dates is None else (choices.holidays, choices.events)
    return Plan(data, train, known, choices.rolling, choices.skip_odd, *calendar)


def is_wanted(days: Days) -> bool:
    """A back-test that may take minutes waits to be asked for."""
    key = f"forecast asked {state.analysis().readable_origin.key}"
    is_quick = len(days.intervals) <= MOST_INTERVALS_UNASKED and len(days) <= MOST_DAYS_UNASKED
    if is_quick or key in st.session_state:
        return True
    st.info(f"With {len(days):,} days of {len(days.intervals):,} intervals, a back-test can take minutes.")
    st.button("Run the back-test", type="primary", on_click=st.session_state.setdefault, args=(key, True))
    return False


def at_chosen_lambda(tested: Backtest, plan: Plan) -> Backtest:
    lam = work.choices().lam
    if lam is None:
        return tested
    return cache.cached(("backtest at", plan, lam), lambda _: tested.at(lam), "Back-testing")
