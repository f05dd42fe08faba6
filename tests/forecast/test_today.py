import numpy as np
import pandas as pd
import pytest

from dagscope import InputError
from dagscope.forecast.backtesting import backtest
from dagscope.forecast.simulation import simulate_calls
from dagscope.forecast.today import forecast_today


@pytest.fixture
def calls():
    return simulate_calls(days=50, intervals=14, holidays=0.0).astype(float)


def unfinished(calls, known=6):
    partial = calls.copy()
    partial.iloc[-1, known:] = np.nan
    return partial


@pytest.mark.parametrize("choice", [{}, {"lam": 0.7}])
def test_today_is_what_the_back_test_would_have_said(calls, choice):
    key = "cscs" if choice else None
    today = forecast_today(unfinished(calls), transform="sqrt", forecaster=key, **choice)
    tested = backtest(calls, transform="sqrt", train=49, observed=6, **choice)
    pd.testing.assert_frame_equal(today.forecast, tested.day(0, key).iloc[6:, 1:])
    assert today.recommended == tested.recommended and today.date == calls.index[-1]
    assert today.total["forecast"] == pytest.approx(today.forecast["forecast"].sum())
    np.testing.assert_allclose(today.so_far, calls.iloc[-1, :6])


def test_every_way_to_give_today_agrees(calls, tmp_path):
    expected = forecast_today(unfinished(calls), transform="sqrt").table()
    morning = calls.iloc[-1:, :6]
    morning.to_csv(tmp_path / "today.csv")
    for today in (
        tmp_path / "today.csv",
        morning,
        morning.iloc[0],
        list(morning.iloc[0]),
        morning.to_numpy()[0],
    ):
        pd.testing.assert_frame_equal(forecast_today(calls[:-1], today, transform="sqrt").table(), expected)
    later = forecast_today(unfinished(calls, 9), observed=calls.columns[6], transform="sqrt")
    pd.testing.assert_frame_equal(later.table(), expected)


def test_zeros_at_night_do_not_shift_today(calls):
    calls.iloc[:, :3] = 0
    today = forecast_today(calls[:-1], list(calls.iloc[-1, :6]))
    pd.testing.assert_frame_equal(today.table(), forecast_today(unfinished(calls)).table())
    assert today.forecast.index[0] == calls.columns[6]


def test_an_undated_today_is_the_next_working_day(calls):
    assert calls.index[-1].day_name() == "Friday"
    today = forecast_today(calls, [100, 150])
    assert today.date.day_name() == "Monday" and "next working day" in " ".join(today.notes)


def test_days_from_today_on_are_not_trained_on(calls):
    today = forecast_today(calls, calls.iloc[[39], :6])
    pd.testing.assert_frame_equal(today.table(), forecast_today(unfinished(calls[:40])).table())
    assert "leaves out 11 days" in " ".join(today.notes)


def test_a_gap_in_today_is_filled_and_named(calls):
    whole, partial = forecast_today(unfinished(calls)), unfinished(calls)
    partial.iloc[-1, 2] = np.nan
    today = forecast_today(partial)
    assert f"no value at “{calls.columns[2]}”" in " ".join(today.notes) and np.isnan(today.so_far.iloc[2])
    assert today.total["forecast"] == pytest.approx(whole.total["forecast"], rel=0.02)


def test_refusals(calls):
    with pytest.raises(InputError, match="last day is complete"):
        forecast_today(calls)
    with pytest.raises(InputError, match="nothing is left"):
        forecast_today(calls, [5.0] * 14)
    with pytest.raises(InputError, match="no forecaster 'arima'"):
        forecast_today(calls, [5.0], forecaster="arima")
    with pytest.raises(InputError, match="needs 5 earlier days"):
        forecast_today(calls[:3], [5.0])


def test_a_strange_morning_is_named_and_widens_the_range(calls):
    morning = calls.iloc[[-1], :6]
    usual, strange = (forecast_today(calls[:-1], today) for today in (morning, morning.cumsum(axis=1)))
    assert "Check the values" in " ".join(strange.notes) and "Check the values" not in " ".join(usual.notes)
    assert np.ptp(strange.total) > 2 * np.ptp(usual.total)
