"""The slides' comparison of forecasters by their error at each interval."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from dagscope.base import Runner, excel_bytes
from dagscope.data import TRANSFORMS
from dagscope.forecast import (
    CALENDAR,
    FORECASTERS,
    Backtest,
    Corrected,
    TodayFit,
    backtest_setup,
    backtest_table,
    backtest_verdict,
    fit_today,
    significant,
    today_by_the_slides,
    today_of,
    units_of,
)
from dagscope_dashboard import cache, state, text
from dagscope_dashboard.figures import forecast as figures
from dagscope_dashboard.panels import downloads, tabs
from dagscope_dashboard.panels.chart import chart
from dagscope_dashboard.panels.forecast import reporting, work
from dagscope_dashboard.panels.forecast.backtest_plan import (
    Plan,
    ask_for_plan,
    at_chosen_lambda,
    chosen_days,
    is_wanted,
    today_row,
)

MOST_ODD_DRAWN = 6
HEADING_HELP = {
    "Total error": "The sum, over the forecast intervals, of each one's mean absolute error.",
    "Error of the sum": "How far the forecast of the remaining total is off, on an average test day.",
    "Wins over sample": "At how many intervals it errs less than the sample covariance.",
    "In 80% range": "The share of outcomes that fell inside the 80% range.",
    "In 95% range": "The share of outcomes that fell inside the 95% range.",
}


def show() -> None:
    st.caption(
        "Each forecaster predicts the rest of each test day from its start, as in Khare and Rahman's slides "
        "on CSCS."
    )
    days = chosen_days()
    plan = ask_for_plan(days)
    if not is_wanted(days):
        return
    plain = plan.run(days)
    tested = at_chosen_lambda(plain, plan)
    st.write(text.markdown(" ".join([backtest_verdict(tested), *tested.notes])))
    views = {
        "Errors": lambda: show_errors(tested),
        "One day": lambda: show_day(tested),
        "Error against λ": lambda: show_lambda_curve(plain, plan),
        "Error against training days": lambda: show_training_curve(plain, plan),
        "Odd days": lambda: show_odd_days(plain),
    }
    if today_row(days) is not None:
        views["Today, by each forecaster"] = lambda: show_today(tested, plan)
    tabs.show(views, "slides view")


def show_errors(tested: Backtest) -> None:
    scales = {False: TRANSFORMS[tested.days.transform].label, True: units_of(tested.days)}
    original = work.choices().errors_in_calls or tested.days.transform == "none"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "The mean absolute error at each interval. Click a name to show or hide it.", width="stretch"
        )
        if tested.days.transform != "none":
            shown = state.field("forecast.errors_in_calls")
            st.segmented_control(
                "Scale",
                scales,
                format_func=scales.__getitem__,
                required=True,
                label_visibility="collapsed",
                **shown,
            )
    errors = tested.interval_errors(original and tested.days.transform != "none")
    chart(figures.interval_errors(errors, tested.recommended, scales[original]), "interval errors")
    table = backtest_table(tested)
    table.loc[tested.recommended, "Forecaster"] = (
        f"**{table.loc[tested.recommended, 'Forecaster']}** (recommended)"
    )
    st.table(
        table.set_index("Forecaster").style.set_table_styles(reporting.RIGHT_ALIGNED), border="horizontal"
    )
    for key, reason in tested.failures.items():
        st.warning(
            text.markdown(f"{FORECASTERS[key].label} has no forecast. {reason}"), icon=":material/warning:"
        )
    setup = text.markdown(backtest_setup(tested))
    if tested.days.transform == "none" and tested.days.are_counts():
        setup += " For the slides' own figures, choose the transform √(x + ¼) on the Data page."
    st.caption(setup)
    with st.container(horizontal=True):
        downloads.csv("Errors", errors.reset_index(), "backtest")
        downloads.button("Errors (Excel)", lambda: excel_bytes(tested.tables()), "backtest.xlsx")
        with st.popover("What the names mean", type="tertiary"):
            terms = {one.label: one.summary for one in FORECASTERS.values()} | HEADING_HELP
            st.markdown("\n".join(f"- **{name}**: {meaning}" for name, meaning in terms.items()))


def show_day(tested: Backtest) -> None:
    days = tested.test_days
    names = [
        f"{name} (odd)" if label in tested.odd_days.index else name
        for name, label in zip(days.named(), days.labels, strict=True)
    ]
    left, right = st.columns(2)
    name = work.choices().test_day if work.choices().test_day in names else names[-1]
    left.selectbox(
        "Test day", names, **state.bound("slides day", name, lambda new: work.choose(test_day=new))
    )
    with right:
        position, key = names.index(str(name)), _choose_forecaster(tested)
    table, total = tested.day(position, key), tested.outlook(key).totals[position]
    usual = pd.Series(days.original(tested.days.values[: tested.train]).mean(axis=0), table.index)
    middle, _, _, low, high = map(significant, total)
    row = tested.summary.loc[key]
    st.write(
        f"The rest of this day added up to {significant(table['actual'].iloc[tested.observed :].sum())}. "
        f"The forecast was {middle}, with a 95% range of {low} to {high}. Over all test days, the "
        f"total's 80% and 95% ranges held {row['total_coverage_80']:.0%} and {row['total_coverage_95']:.0%}."
    )
    chart(figures.day(table.iloc[tested.observed :], table["actual"], usual, units_of(days)), "test day")


def show_today(tested: Backtest, plan: Plan) -> None:
    key, days, lam = _choose_forecaster(tested), tested.days, work.choices().lam
    if key == CALENDAR:
        today = today_of(work.forecast(), work.queue())
    else:
        row = today_row(days)

        def fit(runner: Runner) -> TodayFit:
            if days.calls is None:
                return fit_today(days, row, plan.observed, plan.skip_odd, runner)
            return today_by_the_slides(Corrected(days.calls), days.transform, plan.skip_odd, runner)

        today = cache.cached(("today by the slides", plan), fit, "Forecasting today").by(key, lam)
    reporting.total(f"Remaining total, from {today.forecast.index[0]}", today.total)
    usual = pd.Series(days.original(days.values).mean(axis=0), days.intervals)
    chart(figures.day(today.forecast, today.so_far, usual, units_of(days)), "today by the slides")
    downloads.csv("Forecast", today.table(), f"forecast-by-{key}")


def _choose_forecaster(tested: Backtest) -> str:
    def label(key: str) -> str:
        return FORECASTERS[key].label + (" (recommended)" if key == tested.recommended else "")

    chosen = work.choices().forecaster
    key = chosen if chosen is not None and chosen in tested.outlooks else tested.recommended
    shown = state.bound("slides forecaster", key, lambda new: work.choose(forecaster=new))
    st.selectbox("Forecaster", list(tested.outlooks), format_func=label, **shown)
    return key


def show_lambda_curve(plain: Backtest, plan: Plan) -> None:
    if plain.cv_lambda is None:
        st.write(text.markdown(plain.failures["cscs"]))
        return
    swept = cache.cached(("sweep", plan), lambda runner: plain.sweep(None, runner), "Forecasting at each λ")
    lam = work.choices().lam
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.caption(
            "Plain CSCS on the test days. Cross-validation chose its λ on the training days alone. Give "
            "another, or click the curve.",
            width="stretch",
        )
        shown = state.field("forecast.lam")
        st.number_input(
            "λ", 0.0, value=None, step=0.05, format="%.3g", placeholder="cross-validated", width=200, **shown
        )
    levels = {key: plain.total_error[key] for key in ("mean", "sample", plain.recommended) if key != "cscs"}
    figure = figures.by_lambda(swept.lambdas, swept.total_errors, levels, plain.cv_lambda, lam)

    def choose() -> None:
        for point in st.session_state["error by lambda"].selection.points[:1]:
            work.choose(lam=float(point["x"]))

    chart(figure, "error by lambda", on_select=choose, selection_mode="points")


def show_training_curve(tested: Backtest, plan: Plan) -> None:
    st.caption("The same test days, forecast from fewer or more of the days before them, by a fixed split.")
    key = ("training curve", replace(plan, rolling=False))
    errors = cache.cached(key, tested.error_by_training_days, "Training on fewer days")
    chart(figures.by_training_days(errors, tested.recommended), "error by training days")


def show_odd_days(tested: Backtest) -> None:
    odd, days = tested.odd_days.sort_values("distance", ascending=False), tested.days
    if odd.empty:
        st.write("No day is far from its weekday's and its neighbours' curve.")
        return
    st.caption(
        "These days are far from their weekday's and their neighbours' curve, where a "
        "usual day's distance is 1. **Skip odd days** leaves them out of training; test days always count. "
        "Pick rows to draw them."
    )
    names = days.named(odd.index)
    left, right = st.columns([3, 2])
    table = {
        "Day": names,
        "Distance": odd["distance"].round(1),
        "Part": np.where(odd["training"], "training", "test"),
    }
    picked = right.dataframe(pd.DataFrame(table), hide_index=True, on_select="rerun")["selection"]["rows"]
    values = pd.DataFrame(days.original(days.values), days.named(), days.intervals)
    drawn = [names[row] for row in picked if row < len(names)] or names[:MOST_ODD_DRAWN]
    with left:
        chart(figures.odd_days(values.loc[drawn], values.mean(), units_of(days)), "odd days")
