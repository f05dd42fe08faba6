import json
import sys

import numpy as np
import pandas as pd
import pytest

from dagscope import agents_needed, forecast_days
from dagscope.forecast import Event, Hours
from dagscope.forecast.simulation import simulate_calls
from dagscope.forecast.slides.backtesting import backtest
from dagscope_dashboard.cli import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    simulate_calls(days=40, intervals=14).to_csv("calls.csv")

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["dagscope", "forecast", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return command


def test_the_slides_split(run, real_data):
    file = real_data / "downloads/call-centre/call-center-data.txt"
    status, out, _ = run(file, "--train", 205, "--observed", 51, "--transform", "sqrt", "--json")
    report = json.loads(out)
    assert status == 0 and report["total_error"]["sample"] == pytest.approx(74.732, abs=5e-4)
    assert report["total_error"]["cscs"] < 63.5 and report["wins_over_sample"]["cscs"] >= 48
    assert report["total_error"][report["recommended"]] < 50


def test_json_is_the_library_s_result(run):
    _, out, _ = run("calls.csv", "--observed", "13:00", "--rolling", "--lambda", 0.5, "--json")
    report, tested = json.loads(out), backtest("calls.csv", observed=6, rolling=True, lam=0.5)
    assert report["total_error"] == pytest.approx(tested.total_error)
    assert report["wins_over_sample"] == tested.wins_over_sample
    assert (report["recommended"], report["lambda"], report["intervals"][0]) == (
        tested.recommended,
        0.5,
        "13:00",
    )


def test_a_failed_rival_is_null_in_json_and_named_in_text(run):
    simulate_calls(days=10, intervals=28).to_csv("short.csv")
    report = json.loads(run("short.csv", "--json")[1], parse_constant=pytest.fail)
    assert report["total_error"]["sparse-cholesky"] is report["wins_over_sample"]["sparse-cholesky"] is None
    assert list(report["failed"]) == ["sparse-cholesky"]
    assert "Sparse Cholesky has no forecast." in run("short.csv", "--compare")[1]


def test_today_is_printed_and_written_with_inert_names(run):
    calls = pd.read_csv("calls.csv", index_col=0).astype(float)
    calls.columns = [f"=SUM(A{j})" for j in range(14)]
    calls.iloc[-1, 4:] = np.nan
    calls.to_csv("partial.csv")
    report = json.loads(run("partial.csv", "--json", "--output", "today.csv")[1])
    written = pd.read_csv("today.csv")
    assert report["observed"] == report["today"]["observed"] == 4
    assert written["interval"].iloc[0] == "'=SUM(A4)"
    assert written.iloc[-1, 1:].to_dict() == pytest.approx(report["today"]["total"], abs=0.01)
    assert "Remaining total" in run("partial.csv", "--output", "today.xlsx")[1]
    assert pd.read_excel("today.xlsx", engine="openpyxl")["interval"].iloc[0] == "=SUM(A4)"


def test_one_run_gives_the_library_s_forecast_staffing_and_accuracy(run):
    flags = [
        "--days",
        10,
        "--holidays",
        "US",
        "--service-level",
        "90/15",
        "--aht",
        "03:35",
        "--shrinkage",
        "30%",
    ]
    flags += ["--event", "Sale=2024-02-29..2024-03-01:+50%", "--open", "Tue=07:00-12:00"]
    status, out, _ = run("calls.csv", *flags, "--output", "plan.xlsx")
    assert status == 0 and "Thu 29 Feb (Sale) is expected to be 50% above usual" in out and "WAPE" in out
    events, hours = [Event("Sale", "2024-02-29", "2024-03-01", 50)], [Hours(1, "07:00-12:00")]
    expected = forecast_days("calls.csv", 10, "US", events=events, opening_hours=hours).table()
    book = pd.read_excel("plan.xlsx", sheet_name=None, engine="openpyxl")
    assert list(book) == ["Forecast", "Days", "Weeks", "Staffing", "Accuracy", "Settings"]
    np.testing.assert_allclose(book["Forecast"]["forecast"], expected["forecast"], atol=1e-3)
    agents = agents_needed(expected["forecast"], 215, 60, 0.9, 15, 0.3)
    assert book["Staffing"]["agents"].tolist() == agents.tolist()
    for more in (flags, flags, [], []):
        assert run("calls.csv", *more, "--output", "plan.csv")[0] == 0, "an export may replace an earlier one"
        assert ("agents" in pd.read_csv("plan.csv")) == bool(more)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--train", 40], "from 5 to 39"),
        (["--observed", 14], "from 1 to 13"),
        (["--lambda", "much"], "must be a number"),
        (["--forecaster", "blend"], "--today"),
        (["--today", "absent.csv"], "absent.csv"),
        (["--output", "calls.csv"], "overwritten"),
        (["--output", "calls.pdf"], ".csv or .xlsx"),
        (["--days", 0], "from 1 to 366"),
        (["--holidays", "Narnia"], "no calendar of holidays"),
        (["--service-level", 0.9], "--aht"),
        (["--aht", "soon"], "must be a number"),
        (["--event", "Sale"], "Sale=2026"),
        (["--open", "Sat=always"], "a start and an end"),
    ],
)
def test_bad_input_is_one_message(run, flags, message):
    status, out, err = run("calls.csv", *flags)
    assert (status, out, len(err.splitlines())) == (2, "", 1) and message in err


def test_rows_that_share_their_dates_are_taken_as_days_only_on_request(run):
    stamps = pd.date_range("2026-03-02", periods=60, freq="h", name="Fecha")
    counts = np.random.default_rng(0).poisson(50, (60, 2))
    pd.DataFrame(counts, stamps, ["Recibidas", "Atendidas"]).to_csv("informe.csv")
    status, _, message = run("informe.csv")
    assert status == 2 and "To name the column of counts, use --count." in message
    assert run("informe.csv", "--compare")[0] == 0
