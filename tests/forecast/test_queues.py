"""Several queues, their handling times and their staffing."""

import numpy as np
import pandas as pd
import pytest

from centres import export, history, queues
from dagscope import agents_needed, forecast_days, read
from dagscope.forecast import History, Hours, Staffing, roster_from
from dagscope.forecast.choices import Shift


def test_every_queue_and_their_total_in_one_run():
    rows = queues("2026-09-03 12:00")
    forecast = forecast_days(rows, days=10)
    assert set(forecast.table()["queue"]) == {"Sales", "Help"}
    days = forecast.table("day", total=True).pivot(index="date", columns="queue")
    np.testing.assert_allclose(days["forecast", "Total"], days["forecast"][["Sales", "Help"]].sum(axis=1))
    weeks = forecast.table("week", total=True).query("queue == 'Total'")
    assert weeks["days"].tolist() == [3, 7]
    assert weeks["forecast"].sum() == pytest.approx(forecast.table()["forecast"].sum())
    alone = forecast_days(rows, days=10, domain="queue", domains=["Help"])
    for part in ("table", "today"):
        expected = getattr(forecast, part)().query("queue == 'Help'").reset_index(drop=True)
        pd.testing.assert_frame_equal(getattr(alone, part)(), expected)
    past, today = rows[rows["time"] < "2026-09-03"], rows[rows["time"] >= "2026-09-03"]
    wide = today.pivot_table("calls", "queue", today["time"].dt.strftime("%H:%M")).reset_index()
    for file in (today, wide):
        found = forecast_days(past, today=file, domain="queue").today()
        pd.testing.assert_frame_equal(found.astype({"date": str}), forecast.today().astype({"date": str}))


def test_staffing_weighs_handling_times_by_calls_and_judges_a_roster():
    rows = queues()
    forecast = forecast_days(rows.assign(aht=pd.to_datetime(rows["aht"], unit="s").dt.strftime("%H:%M:%S")))
    needed = forecast.staffing(Staffing(shrinkage=0.2))
    aht = needed["queue"].map({"Sales": 200, "Help": 400})
    assert needed["agents"].tolist() == agents_needed(needed["forecast"], aht, 60, shrinkage=0.2).tolist()
    times = needed["date"] + pd.to_timedelta(needed["interval"] + ":00")
    file = pd.DataFrame({"time": times, "queue": needed["queue"], "agents": needed["agents"] - 2})
    roster = roster_from(file, History(read(rows), {}), forecast.calls)
    judged = forecast.staffing(Staffing(shrinkage=0.2), roster)
    assert (judged["gap"] == -2).all() and (judged["service_level"] < needed["service_level"]).all()

    uneven = history(export()).assign(aht=lambda rows: np.where(rows["time"].dt.day_of_week == 0, 600, 100))
    ten = uneven[uneven["time"].dt.hour == 10].tail(30)
    handling = forecast_days(uneven).staffing().query("interval == '10:00'")["aht"].iloc[0]
    assert handling == pytest.approx(np.average(ten["aht"], weights=ten["calls"]), rel=0.08)


@pytest.mark.parametrize("minutes", [15, 60, 120])
def test_a_roster_of_other_intervals_keeps_its_agents(minutes):
    past = History(read(history(export())), {})
    times = pd.date_range("2026-09-07 08:00", "2026-09-07 19:59", freq=f"{minutes}min")
    file = pd.DataFrame({"time": times, "agents": np.where(times.hour < 12, 10, 7)})
    assert [shift.agents for shift in roster_from(file, past, past.reading.calls)] == [10] * 4 + [7] * 8


def test_a_report_s_totals_are_no_queue():
    rows = queues()
    totals = rows.groupby("time", as_index=False)["calls"].sum().assign(queue="Total", aht=250)
    report = pd.concat([rows, totals]).sort_values("time", kind="stable")
    pd.testing.assert_frame_equal(
        forecast_days(report).table(total=True), forecast_days(rows).table(total=True)
    )


@pytest.mark.parametrize(
    "report",
    [
        {"Offer": "all", "Answer": "won", "Abandon": "lost", "Handle": "won", "Avg Handle": "whole"},
        {"ACD Calls": "won", "Avg ACD Time": "talk", "Avg ACW Time": "wrap", "Aban Calls": "lost"},
        {"Contacts handled": "won", "Contacts queued": "all", "Average handle time": "whole"},
        {"Answered": "won", "Abandoned": "lost", "Total Handle Time": "sum"},
    ],
)
def test_a_vendor_s_report_gives_the_calls_offered_and_the_whole_handling_time(report):
    rows = history(export())
    lost = np.random.default_rng(0).binomial(rows["calls"], 0.1)
    won = rows["calls"] - lost
    parts = {
        "all": rows["calls"],
        "won": won,
        "lost": lost,
        "talk": 160,
        "wrap": 40,
        "whole": 200,
        "sum": 200 * won,
    }
    written = rows[["time"]].assign(**{name: parts[part] for name, part in report.items()})
    pd.testing.assert_frame_equal(
        forecast_days(written).staffing(), forecast_days(rows.assign(aht=200)).staffing()
    )


@pytest.mark.parametrize("rate", [1, 100])
@pytest.mark.parametrize("summed", [False, True])
@pytest.mark.parametrize("ticks", [1, 1000])
def test_handling_times_may_be_means_or_sums_of_seconds_or_milliseconds(rate, summed, ticks):
    rows = history(export(rate=rate))
    seconds = np.random.default_rng(0).gamma(rows["calls"], 200 * ticks)
    rows["handle time"] = seconds if summed else seconds / rows["calls"]
    assert forecast_days(rows).staffing()["aht"].mean() == pytest.approx(200, rel=0.1)


def test_queues_that_begin_and_end_within_the_history():
    main = history(export()).assign(queue="Main")
    new = history(export(rate=0.5, seed=1, start="2026-08-10")).assign(queue="New")
    old = history(export("2026-08-24", seed=2)).assign(queue="Old")
    forecast = forecast_days(pd.concat([main, new, old]).sort_values("time", kind="stable"))
    week = forecast.table().groupby("queue")["forecast"].sum()
    assert week["New"] == pytest.approx(new["calls"].sum() / 4, rel=0.3)
    assert [note[:38] for note in forecast.notes if "no call since" in note] == [
        "“Old” has had no call since 2026-08-22"
    ]


def test_longer_hours_do_not_reopen_the_last_day():
    forecast = forecast_days(history(export()), opening_hours=[Hours(5, "09:00-22:00")])
    assert forecast.today().empty and forecast.table()["interval"].iloc[-1] == "19:00"
    assert any("go beyond the history's 08:00-20:00" in note for note in forecast.notes)


def test_one_queue_s_spare_agents_do_not_hide_another_s_lack():
    stamps = pd.date_range("2026-03-02", periods=14 * 24, freq="h")
    rows = pd.MultiIndex.from_product([stamps, ["A", "B"]], names=["time", "queue"]).to_frame(False)
    forecast = forecast_days(rows.assign(calls=np.random.default_rng(0).poisson(50, len(rows))), days=1)
    needed = forecast.staffing(Staffing(aht=200)).set_index(["queue", "interval"])["agents"]
    extra = {("A", "09:00"): -2, ("B", "09:00"): 5, ("A", "10:00"): 1, ("B", "10:00"): 3}
    roster = [Shift(queue, "2026-03-16", at, needed[queue, at] + more) for (queue, at), more in extra.items()]
    table = forecast.staffing(Staffing(aht=200), roster, total=True)
    assert table.loc[table["queue"] == "Total", "gap"].dropna().tolist() == [-2, 4]
