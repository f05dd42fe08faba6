"""Files as survey tools, spreadsheets, statistics packages and switches save them, with simulated values."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dagscope import read
from dagscope.base.findings import DataError
from dagscope.reading import corrected
from users_files import answers, coded, roles, signals, upload, warnings


@pytest.fixture
def log():
    """100 calls on each of 10 days, which take 4 minutes and 10 seconds."""
    seconds = np.random.default_rng(0).integers(9 * 3600, 12 * 3600, (10, 100))
    seconds += 86_400 * np.arange(10)[:, None]
    starts = pd.Timestamp("2025-01-13") + pd.to_timedelta(np.sort(seconds.ravel()), "s")
    return pd.DataFrame({"start": starts, "duration": 250})


def test_stata_files_are_read():
    file = io.BytesIO()
    answers().to_stata(file, write_index=False, value_labels={"a": {1: "calm", 5: "furious"}})
    assert_array_equal(read(("t.dta", file.getvalue())).dataset.blocks, [answers()])


@pytest.mark.parametrize(
    "records",
    [
        {"lastpage": answers(2, 3).a, "startlanguage": "en", "seed": answers(1, 10**9).a},
        {"redcap_repeat_instrument": "mood", "mood_complete": 2 * answers(0, 1).a},
        {"X": answers().b.cumsum()},
    ],
)
def test_what_a_tool_records_of_each_row_is_no_variable(records):
    assert read(upload(pd.DataFrame(records).join(answers()))).dataset.variables == (*"abc",)


def test_a_questions_items_are_named_below_it():
    header = "Respondent ID,How often do you…,,Age\n,sleep,walk,Open-Ended Response\n"
    file = ("t.csv", (header + answers().to_csv(header=False)).encode())
    assert read(file).dataset.variables == ("sleep", "walk", "Age")


@pytest.mark.parametrize("mark", ["..", ":"])
def test_statistics_offices_have_their_own_marks_for_missing(mark):
    dataset = read(upload(coded(signals(120).astype(object), mark))).dataset
    assert_array_equal(dataset.blocks, [signals(120).drop(index=[3, 50])])


def test_a_mean_and_spread_at_the_foot_need_no_label():
    table = signals() + 50
    assert_allclose(read(upload(pd.concat([table, table.agg(["mean", "std"])]))).dataset.blocks, [table])


def test_a_question_that_few_were_asked_costs_no_rows():
    table = answers().assign(follow_up=answers(0, 20).a[:30])
    reading = read(upload(table))
    assert_array_equal(reading.dataset.blocks, [answers()])
    assert "“follow_up”" in warnings(reading)[0]
    kept = read(upload(table), **reading.findings[0].remedies[0].options).dataset
    assert_array_equal(kept.blocks, [table[:30]])
    assert read(table).dataset.variables == tuple(table)


@pytest.mark.parametrize("form", ["%Y/%m/%d %I:%M:%S %p EST", "%m/%d/%Y %H:%M:%S GMT+1", "%d%b%Y:%H:%M:%S"])
def test_times_with_a_zones_name_or_as_sas_writes_them(log, form):
    written = log.assign(start=log.start.dt.strftime(form))
    assert_array_equal(read(upload(written)).calls.written, read(upload(log)).calls.written)


def test_hours_without_minutes():
    starts = pd.date_range("2025-01-13", periods=120, freq="h")
    table = pd.DataFrame({"Date": starts.date, "Hour": starts.strftime("%I %p"), "Calls": answers(20, 40).a})
    assert_array_equal(read(upload(table)).calls.written.ravel(), table.Calls)


@pytest.mark.parametrize("written", ["4m 10s", "4 min 10 sec", 250_000, 250 / 60, 250 / 86_400])
def test_handling_times_in_any_unit(log, written):
    assert_allclose(np.nanmean(read(upload(log.assign(duration=written))).calls.handling), 250)


def test_outgoing_calls_are_no_demand(log):
    file = upload(log.assign(Direction=["Inbound", "Outbound", "Inbound", "Internal"] * 250))
    reading = read(file)
    assert (np.nansum(reading.calls.written), roles(reading)["Direction"]) == (500, "direction")
    [remedy] = next(one.remedies for one in reading.findings if "not counted" in one.text)
    assert np.nansum(read(file, **corrected({}, remedy.options)).calls.written) == 1000
    assert np.nansum(read(upload(log.assign(Direction="Outbound"))).calls.written) == 1000


def test_the_legs_of_one_call_are_pointed_out(log):
    assert "500 rows" in warnings(read(upload(log.assign(CallID=np.arange(1000) // 2))))[0]
    assert not warnings(read(upload(log.assign(CallID=np.arange(1000) % 100))))


def test_the_coordinates_above_fsl_s_voxels_are_no_volumes():
    series = 900 + np.random.default_rng(0).normal(size=(40, 3)).round(4)
    lines = ["30 31 32", "40 40 41", "25 25 25", *(" ".join(map(str, row)) for row in series)]
    file = ("meants.txt", "\n".join(lines).encode())
    assert_allclose(read(file).dataset.blocks, [series])
    assert read(file, skip_rows=0, header=False).dataset.sizes.tolist() == [43]


def test_a_folder_of_tables_with_an_unknown_ending_says_how_to_read_them(tmp_path):
    (tmp_path / "participants.tsv").write_text("id\tage\n1\t30\n2\t40\n")
    for person in (1, 2):
        signals(seed=person).to_csv(tmp_path / f"s{person}.netts", index=False)
    with pytest.raises(DataError, match=r"read the \.netts files") as caught:
        read(tmp_path)
    assert len(read(tmp_path, **caught.value.finding.remedies[0].options).dataset.domains) == 2
