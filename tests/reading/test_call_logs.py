"""Logs with a row for each call, however their times are written, and tables that only look like them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import dagscope
from dagscope import InputError, read
from dagscope.base.findings import DataError
from users_files import upload, warnings

DAYS, CALLS_A_DAY, FIRST_HOUR, HOURS = 8, 400, 8, 10
ROWS = DAYS * CALLS_A_DAY
rng = np.random.default_rng(0)
SECONDS = rng.integers(HOURS * 3600, size=(DAYS, CALLS_A_DAY))
COUNTS = np.array([np.bincount(day // 1800) for day in SECONDS])
STARTS = pd.Series(
    pd.Timestamp(2026, 3, 9, FIRST_HOUR)
    + pd.to_timedelta(np.sort(SECONDS + 86_400 * np.arange(DAYS)[:, None], axis=None), "s")
)
TALK, PHONES = rng.integers(60, 400, ROWS), rng.integers(2 * 10**9, 9 * 10**9, (2, ROWS))
HALF_HOURS = STARTS.dt.floor("30min").drop_duplicates().reset_index(drop=True)


def written(form, stamps=STARTS):
    return stamps.dt.strftime(form)


def saved(columns):
    return upload(pd.DataFrame(columns))


DATES = written("%d/%m/%Y")
LOGS = {
    "points": {"Date": DATES, "Time": written("%H.%M")},
    "no colon": {"Date": DATES, "Time": written("%H%M")},
    "French": {"Date": DATES, "Heure": written("%Hh%M")},
    "points after the date": {"Start": written("%d.%m.%Y %H.%M")},
    "points and seconds": {"Start": written("%d.%m.%Y %H.%M.%S")},
    "hour first": {"Date": DATES, "Hour": STARTS.dt.hour, "Time": written("%H:%M:%S")},
    "wait first": {"Date": DATES, "Ring": written("00:00:%S"), "Time": written("%H:%M:%S")},
    "answer first": {"Answered": (STARTS + pd.Timedelta("9min")).where(TALK > 90), "Arrived": STARTS},
    "Twilio": {
        "StartTime": written("%H:%M:%S PDT %Y-%m-%d"),
        "From": PHONES[0],
        "To": PHONES[1],
        "Price": -TALK / 10_000,
    },
}


@pytest.mark.parametrize("name", LOGS)
def test_each_call_is_counted_when_it_arrived(name):
    reading = read(saved(LOGS[name] | {"Duration": TALK}))
    assert reading.calls.intervals[0] == "08:00" and reading.plan.named("duration") == ["Duration"]
    assert_array_equal(reading.calls.counts, [COUNTS])
    assert not warnings(reading)


def test_a_log_without_names_is_refused_with_the_option_that_reads_it():
    log = pd.DataFrame([PHONES[0], STARTS, TALK + 5, TALK]).T
    file = ("Master.csv", log.to_csv(index=False, header=False).encode())
    with pytest.raises(DataError, match="The times are in “X2”") as caught:
        dagscope.forecast_days(file)
    assert_array_equal(read(file, **caught.value.finding.remedies[-1].options).calls.counts, [COUNTS])


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ({"Start": written("%B %d, %Y at %I:%M %p")}, "No column could be read as dates"),
        ({"Date": DATES}, "no column could be read as times of day"),
        ({"Date": DATES, "Time": STARTS.dt.hour + STARTS.dt.minute // 30 / 2}, "as times of day"),
    ],
)
def test_a_forecast_says_what_it_could_not_read(times, cause):
    with pytest.raises(InputError, match=cause):
        dagscope.forecast_days(saved(times | {"Duration": TALK}))


@pytest.mark.parametrize("form", ["%H.%M", "%H%M"])
@pytest.mark.parametrize("dated", [{}, {"Date": DATES}])
def test_a_morning_s_log_is_read_as_the_history_is(form, dated):
    log = pd.DataFrame(dated | {"Time": written(form), "Duration": TALK})[-CALLS_A_DAY:]
    today = dagscope.forecast_today(
        saved({"Start": STARTS[:-CALLS_A_DAY]}), upload(log[: COUNTS[-1, :2].sum() + 1])
    )
    assert today.so_far.tolist() == COUNTS[-1, :2].tolist()


def test_rows_of_one_day_with_unread_times_are_not_taken_for_days():
    today = {"Date": DATES.iloc[-1], "Time": [8, 9, 10], "Queue": "Sales", "Calls": [40, 38, 45]}
    with pytest.raises(InputError, match="no column could be read as times of day"):
        dagscope.forecast_today(saved({"Start": STARTS[:-CALLS_A_DAY]}), saved(today))


def test_a_clock_without_am_and_pm_gets_a_warning():
    assert "lacks AM and PM" in str(warnings(read(saved({"Date": DATES, "Time": written("%I:%M:%S")}))))


@pytest.mark.parametrize("scale", [["nie", "selten", "oft", "immer"], [1, 2, 3, 4, 5]])
def test_a_survey_with_timestamps_is_no_log(scale):
    questions = {f"Frage {k} (call)": np.random.default_rng(k).choice(scale, ROWS) for k in range(4)}
    reading = read(saved({"Zeitstempel": STARTS, "Wait": TALK} | questions))
    assert reading.plan.layout == "wide" and reading.dataset.sizes.sum() == ROWS


def test_a_column_for_each_queue_is_not_silently_cut_to_the_first():
    sheet = {"Time": HALF_HOURS, "Sales calls": COUNTS.ravel(), "Support calls": 2 * COUNTS.ravel()}
    warning = read(saved(sheet)).findings[0]
    assert "Only “Sales calls” was counted" in warning.text
    assert_array_equal(read(saved(sheet), **warning.remedies[0].options).calls.counts, [3 * COUNTS])
    assert_array_equal(read(saved(sheet | {"Total calls": 3 * COUNTS.ravel()})).calls.counts, [3 * COUNTS])


def test_running_totals_get_a_warning():
    sheet = {"Time": HALF_HOURS, "Calls": COUNTS.cumsum(axis=1).ravel()}
    assert "running totals" in str(warnings(read(saved(sheet))))


def test_the_talk_times_of_a_log_by_the_hour_are_no_counts():
    log = saved({"Date": DATES, "Hour": STARTS.dt.hour, "Talk": TALK})
    assert read(log).calls is None
    assert read(log, count="none", interval=60).calls.counts[0, 0].sum() == CALLS_A_DAY


def test_metrics_in_rows_are_no_queues():
    wide = pd.DataFrame({"Time": HALF_HOURS, "Offered": COUNTS.ravel(), "AHT": TALK[: COUNTS.size]})
    with pytest.raises(InputError, match="rows of its own, by “Metric”"):
        dagscope.forecast_days(upload(wide.melt("Time", var_name="Metric")))
