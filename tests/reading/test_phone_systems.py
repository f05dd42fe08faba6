"""The interval reports of phone systems, under their own column names. The calls in them are simulated."""

import numpy as np
import pandas as pd
import pytest

import dagscope

DAYS, STARTS = pd.date_range("2026-03-02", periods=16), pd.timedelta_range("8h", "16.5h", freq="30min")
QUEUES = ("Sales", "Support")


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([QUEUES, DAYS, STARTS], names=["queue", "day", "clock"]).to_frame(False)
    rows["start"] = rows["day"] + rows["clock"]
    rows["end"] = rows["start"] + pd.Timedelta("30min")
    rows["offered"] = rng.poisson(30 + 40 * np.sin(np.pi * (rows["start"].dt.hour - 7) / 11))
    rows["lost"] = rng.binomial(rows["offered"], 0.05)
    rows["answered"] = rows["offered"] - rows["lost"]
    rows["talk"], rows["hold"], rows["wrap"] = rng.integers([150, 10, 30], [200, 30, 50], (len(rows), 3)).T
    rows["aht"] = rows["talk"] + rows["hold"] + rows["wrap"]
    rows["skill"] = np.where(rows["queue"] == QUEUES[0], 101, 102)
    return rows


def written(stamps, form):
    return stamps.dt.strftime(form)


def hms(seconds):
    return written(pd.to_datetime(seconds, unit="s"), "%H:%M:%S")


def avaya_table(r):
    return {
        "row_date": written(r.day, "%m/%d/%Y"),
        "starttime": written(r.start, "%H%M").astype(int),
        "intrvl": 30,
        "acd": 1,
        "split": r.skill,
        "i_stafftime": 1800 * (r.offered // 5),
        "i_acdtime": 900 * (r.offered // 5),
        "callsoffered": r.offered,
        "acdcalls": r.answered,
        "acdtime": r.talk * r.answered,
        "acwtime": r.wrap * r.answered,
        "holdcalls": r.lost,
        "holdtime": r.hold * r.answered,
        "abncalls": r.lost,
    }


def avaya_padded(r):
    return avaya_table(r) | {"starttime": written(r.start, "%H%M"), "row_date": written(r.day, "%Y%m%d")}


def avaya_report(r):
    return {
        "Date": written(r.day, "%m/%d/%Y"),
        "Time": written(r.start, "%I:%M").str.lstrip("0") + " - " + written(r.end, "%I:%M%p").str.lstrip("0"),
        "Split/Skill": r.queue,
        "Avg Speed Ans": r.hold,
        "ACD Calls": r.answered,
        "Avg ACD Time": r.talk + r.hold,
        "Avg ACW Time": r.wrap,
        "Avg Hold Time": r.hold,
        "Aban Calls": r.lost,
        "Extn Out Calls": r.lost // 2,
    }


def genesys_cloud(r):
    return {
        "Interval Start": written(r.start, "%m/%d/%y %I:%M %p"),
        "Interval End": written(r.end, "%m/%d/%y %I:%M %p"),
        "Interval Complete": "TRUE",
        "Filters": "",
        "Media Type": "voice",
        "Queue Id": r.skill.map("7c1e-{}-b2".format),
        "Queue Name": r.queue,
        "Offer": r.offered,
        "Answer": r.answered,
        "Answer %": r.answered / r.offered,
        "Abandon": r.lost,
        "Handle": r.answered,
        "Avg Handle": 1000 * r.aht,
    }


def genesys_query(r):
    form = "%Y-%m-%dT%H:%M:%S.000Z"
    return {
        "interval": written(r.start, form) + "/" + written(r.end, form),
        "queueId": r.queue,
        "nOffered": r.offered,
        "tHandle_count": r.answered,
        "tHandle_sum": 1000 * r.aht * r.answered,
    }


def cisco_enterprise(r):
    return {
        "DateTime": written(r.start, "%Y-%m-%d %H:%M:%S.000"),
        "CallTypeID": 5000 + r.skill,
        "TimeZone": 300,
        "RecoveryKey": 7_000_000_000 + r.index,
        "CallsOffered": r.offered,
        "CallsHandled": r.answered,
        "TotalCallsAband": r.lost,
        "HandleTime": r.aht * r.answered,
        "ReportingInterval": 30,
    }


def cisco_express(r):
    return {
        "Start Time": written(r.start, "%m/%d/%y %I:%M:%S %p"),
        "End Time": written(r.end, "%m/%d/%y %I:%M:%S %p"),
        "CSQ Name": r.queue,
        "Skills": r.queue.str.lower(),
        "Service Level (sec)": 20,
        "Calls Handled < Service Level": r.answered - r.lost,
        "Calls Presented": r.offered,
        "Calls Handled": r.answered,
        "Calls Abandoned": r.lost,
        "Avg Handle Time": hms(r.aht),
    }


def amazon_connect(r):
    form = "%Y-%m-%dT%H:%M:%S.000-05:00"
    return {
        "Queue": r.queue,
        "StartInterval": written(r.start, form),
        "EndInterval": written(r.end, form),
        "Average after contact work time": r.wrap,
        "Average handle time": r.aht,
        "Contacts abandoned": r.lost,
        "Contacts handled incoming": r.answered,
        "Contacts handled outbound": r.lost // 2,
        "Contacts queued": r.offered,
        "Service level 60 seconds": (100 * r.answered / r.offered).map("{:.2f}%".format),
    }


def five9(r):
    return {
        "SKILL": r.queue,
        "DATE": written(r.day, "%Y/%m/%d"),
        "HALF HOUR": written(r.start, "%H:%M"),
        "CALLS": r.offered,
        "ABANDONED count": r.lost,
        "Average SPEED OF ANSWER": hms(r.hold) + ".000",
        "Average HANDLE TIME": hms(r.aht) + ".000",
    }


def end_first(r):
    return {
        "Interval End": r.end,
        "Interval Start": r.start,
        "Queue": r.queue,
        "Offered": r.offered,
        "AHT": r.aht,
    }


def end_alone(r):
    parts = {"Date": r.day, "Period Ending": written(r.end, "%H%M").astype(int)}
    return parts | {"Queue": r.queue, "Offered": r.offered, "AHT": r.aht}


def with_extremes(r):
    sums = {"Total Talk Time": r.talk, "Total Hold Time": r.hold, "Total Wrap Time": r.wrap}
    extremes = {"Max Talk Time": 4 * r.talk, "Longest Hold": 9 * r.hold, "Min Handle Time": r.wrap}
    counts = {"Time": r.start, "Queue": r.queue, "Offered": r.offered, "Answered": r.answered}
    return counts | extremes | {name: seconds * r.answered for name, seconds in sums.items()}


def hour_and_minute(r):
    parts = {"Date": r.day, "Hour": r.start.dt.hour, "Minute": r.start.dt.minute}
    return parts | {"Queue": r.queue, "Offered": r.offered, "AHT": r.aht}


def date_and_span(r):
    span = written(r.start, "%Y-%m-%d %H:%M") + " - " + written(r.end, "%H:%M")
    return {"Interval": span, "Queue": r.queue, "Offered": r.offered, "AHT": r.aht}


@pytest.mark.parametrize(
    "report",
    [
        avaya_table,
        avaya_padded,
        avaya_report,
        genesys_cloud,
        genesys_query,
        cisco_enterprise,
        cisco_express,
        amazon_connect,
        five9,
        end_first,
        end_alone,
        with_extremes,
        hour_and_minute,
        date_and_span,
    ],
)
def test_a_report_gives_each_queue_s_calls_offered_and_handling_time(report, rows, tmp_path):
    pd.DataFrame(report(rows)).to_csv(tmp_path / "report.csv", index=False)
    calls, shape = dagscope.read(tmp_path / "report.csv").calls, (len(QUEUES), len(DAYS), len(STARTS))
    assert list(calls.days) == list(DAYS) and (calls.intervals[0], calls.intervals[-1]) == ("08:00", "16:30")
    assert calls.queues in (QUEUES, ("101", "102"), ("5101", "5102"))
    np.testing.assert_array_equal(calls.counts, rows["offered"].to_numpy().reshape(shape))
    np.testing.assert_allclose(calls.handling, rows["aht"].to_numpy().reshape(shape))


@pytest.mark.parametrize("report", [avaya_table, avaya_report, genesys_query, end_alone, hour_and_minute])
def test_today_so_far_is_read_as_the_history_is(report, rows, tmp_path):
    sales = rows[rows["queue"] == QUEUES[0]]
    history, today = sales[: -len(STARTS)], sales[-len(STARTS) :][:2]
    for name, part in (("history", history), ("today", today)):
        pd.DataFrame(report(part)).to_csv(tmp_path / f"{name}.csv", index=False)
    read = dagscope.forecast_today(tmp_path / "history.csv", tmp_path / "today.csv")
    assert read.date == DAYS[-1] and read.so_far.tolist() == today["offered"].tolist()


def test_the_hour_ending_24_is_the_last_of_its_day():
    hours = pd.MultiIndex.from_product([DAYS, range(1, 25)], names=["Date", "Hour Ending"]).to_frame(False)
    hours["Calls"] = np.random.default_rng(0).poisson(50, len(hours))
    calls = dagscope.read(("report.csv", hours.to_csv(index=False).encode())).calls
    assert list(calls.days) == list(DAYS) and calls.intervals[0] == "00:00"
    np.testing.assert_array_equal(calls.counts.ravel(), hours["Calls"])


def test_a_diary_s_time_of_105_minutes_is_no_time_of_day():
    rng = np.random.default_rng(0)
    diary = pd.DataFrame({"date": DAYS, "time": rng.choice([100, 105, 110], 16), "mood": rng.normal(size=16)})
    assert "time" in dagscope.read(diary).dataset.variables
