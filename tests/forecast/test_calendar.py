"""Holidays, seasons and what one day says of the next."""

import numpy as np
import pandas as pd
import pytest

from centres import daily, export, history
from dagscope import forecast_days, forecast_today
from dagscope.forecast import Event


@pytest.mark.parametrize("kept", [0, 0.3])
def test_holidays_and_the_day_after_are_learned(kept):
    rows = export(start="2026-01-05", hours=[(8, 20)] * 5 + [(0, 0)] * 2)
    day = rows["time"].dt.strftime("%m-%d")
    factor = np.select(
        [
            day.isin(["01-19", "02-16", "05-25", "06-19", "07-03"]),
            day.isin(["01-20", "02-17", "05-26", "06-22", "07-06"]),
        ],
        [kept, 1.3],
        1,
    )
    rows["calls"] = np.random.default_rng(0).poisson(rows["mean"] * factor)
    truth = rows.query("'2026-08-31' <= time < '2026-09-03'").groupby(day)["mean"].sum() * [kept, 1.3, 1]
    np.testing.assert_allclose(daily(history(rows), holidays="US")["09-07":"09-09"], truth, rtol=0.08)


def test_the_time_of_the_month_is_learned():
    rows = export("2027-05-29", [(8, 20)] * 7)
    rows["calls"] = np.random.default_rng(0).poisson(
        rows["mean"] * (1 + 0.4 * 0.6 ** (rows["time"].dt.day - 1))
    )
    ahead = daily(history(rows), days=21)
    assert ahead["06-01"] / ahead["06-15"] == pytest.approx(1.4, rel=0.07)


def test_a_busy_morning_raises_tomorrow_where_days_carry_over():
    rows = export("2026-09-03")
    level = np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.06, len(rows) // 24))).repeat(24)
    rows = history(rows.assign(calls=np.random.default_rng(1).poisson(rows["mean"] * level)))
    usual = rows["calls"].iloc[-12:-6].to_numpy()
    slack, busy = (daily(rows, today=list(usual * factor)).iloc[0] for factor in (0.9, 1.1))
    assert busy > 1.05 * slack


def test_a_busy_weekend_of_few_calls_says_little_of_monday():
    rows = export("2026-09-07", [(8, 20)] * 7, rate=1000)
    level = np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.04, len(rows) // 24))).repeat(24)
    means = rows["mean"] * level * np.where(rows["time"].dt.day_of_week < 5, 1, 0.1)
    rows["calls"] = np.random.default_rng(1).poisson(means)
    busy = rows.assign(calls=(rows["calls"] * np.where(rows["time"] < "2026-09-05", 1, 1.2)).round())
    assert 1 < daily(history(busy))["09-07"] / daily(history(rows))["09-07"] < 1.1


NEW_YEAR, EASTER_MONDAY, THANKSGIVING = "2026-01-01", "2026-04-06", "2026-11-26"


def office_year(*days_off, weekend=0.1):
    """Open every day until mid-December, with a tenth of the calls on a day off."""
    rows = export("2026-12-17", [(8, 20)] * 7, rate=300, start=NEW_YEAR)
    share = np.where(rows["time"].dt.day_of_week < 5, 1, weekend)
    share = np.where(rows["time"].dt.normalize().isin(pd.to_datetime(days_off)), 0.1, share)
    return history(rows.assign(calls=np.random.default_rng(0).poisson(rows["mean"] * share)))


@pytest.mark.parametrize("feast", [EASTER_MONDAY, THANKSGIVING])
def test_christmas_is_foreseen_from_the_days_off_that_go_with_it(feast):
    ahead = daily(office_year(NEW_YEAR, feast), days=14)
    assert ahead["12-25"] < 0.2 * ahead["12-18"] and ahead["12-29"] < 0.8 * ahead["12-17"]


@pytest.mark.parametrize(
    ("days_off", "country"),
    [((), None), ((NEW_YEAR,), None), ((EASTER_MONDAY,), None), ((NEW_YEAR, EASTER_MONDAY), "JP")],
)
def test_elsewhere_christmas_is_a_working_week(days_off, country):
    ahead = daily(office_year(*days_off), days=14, holidays=country)
    np.testing.assert_allclose(ahead[["12-24", "12-25", "12-29"]], ahead["12-17"], rtol=0.05)


def test_a_line_that_no_weekend_or_holiday_has_quietened_expects_a_usual_christmas_eve():
    ahead = daily(office_year(weekend=1), days=14, holidays="US")
    assert ahead["12-24"] > 0.85 * ahead["12-17"]


def test_a_weekend_that_moves_is_followed_as_a_whole():
    rows = export("2026-09-13", [(8, 20)] * 7, rate=300)
    first_day_off = np.where(rows["time"] < "2026-09-03", 4, 5)
    is_off = np.isin(rows["time"].dt.day_of_week - first_day_off, (0, 1))
    rows["calls"] = np.random.default_rng(0).poisson(rows["mean"] * np.where(is_off, 0.1, 1))
    # The Friday has been worked twice, and the Sunday taken off once.
    ahead = daily(history(rows))
    assert ahead["09-13"] < 0.2 * ahead["09-15"] and ahead["09-18"] > 0.8 * ahead["09-15"]


def risen(start, *spans):
    """Until August 2026, with half as many calls again between each span's dates."""
    rows = export("2026-08-01", start=start)
    is_risen = np.any([rows["time"].between(*span) for span in spans], axis=0)
    return history(rows.assign(calls=np.random.default_rng(0).poisson(rows["mean"] * (1 + is_risen / 2))))


@pytest.mark.parametrize(
    ("start", "spans", "least", "most"),
    [
        pytest.param("2025-01-06", [("2025-08-04", "2025-08-25")], 0.92, 1.08, id="seen once"),
        pytest.param("2024-01-01", [("2025-08-04", "2025-08-25")], 0.92, 1.08, id="once in two years"),
        pytest.param(
            "2024-01-01", [("2024-08-05", "2024-08-26"), ("2025-08-04", "2025-08-25")], 1.28, 1.6, id="twice"
        ),
        pytest.param("2025-01-06", [("2025-08-04", "2027")], 0.92, 1.08, id="a lasting rise"),
        pytest.param("2025-08-04", [("2025-08-20", "2027")], 0.92, 1.08, id="a launch"),
    ],
)
def test_a_season_comes_again_as_far_as_the_years_agree(start, spans, least, most):
    ahead = daily(risen(start, *spans), days=40)
    assert least < ahead["08-11"] / ahead["09-08"] < most


def test_half_of_a_gradual_season_comes_again_after_one_year():
    rows = export("2026-08-01", start="2025-01-06")
    days_from_peak = (rows["time"] - pd.Timestamp("2025-08-26")).dt.days.abs()
    means = rows["mean"] * (1 + 0.8 * (1 - days_from_peak / 21).clip(lower=0))
    ahead = daily(history(rows.assign(calls=np.random.default_rng(0).poisson(means))), days=30)
    assert 1.12 < ahead["08-25"] / ahead["08-04"] < 1.45


def test_last_year_s_campaign_is_pointed_out_and_comes_again_as_an_event():
    rows = risen("2025-01-06", ("2025-08-04", "2025-08-25"))
    campaigns = [Event("Campaign", "2025-08-04", "2025-08-24"), Event("Campaign", "2026-08-03", "2026-08-23")]
    unsure, told = forecast_days(rows, days=14), forecast_days(rows, days=14, events=campaigns)
    assert "add its days as an event" in unsure.notes[-1] and "Last year" not in " ".join(told.notes)
    again, doubted = (one.table("day").set_index("date").loc["2026-08-11"] for one in (told, unsure))
    assert again["forecast"] / doubted["forecast"] == pytest.approx(1.5, rel=0.1)
    assert doubted["high_95"] > 1.15 * doubted["forecast"]


def test_a_burst_that_is_over_leaves_the_afternoon_alone():
    rows = export("2026-09-03 14:00", rate=300)
    burst = rows.assign(
        calls=rows["calls"] * np.where(rows["time"].between("2026-09-03", "2026-09-03 09:00"), 3, 1)
    )
    calm, struck = (forecast_today(history(one)).total["forecast"] for one in (rows, burst))
    assert struck == pytest.approx(calm, rel=0.1)


def test_a_tiny_queue_closes_on_a_holiday_with_the_rest():
    rates = {"Sales": 100, "VIP": 0.4}
    rows = pd.concat(history(export(rate=rate)).assign(queue=name) for name, rate in rates.items())
    rows = rows[~rows["time"].dt.strftime("%m-%d").isin(["06-19", "07-03", "07-04"])]
    days = forecast_days(rows, holidays="US").table("day")
    assert days.loc[days["date"] == "2026-09-07", "forecast"].tolist() == [0, 0]
