import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from dagscope import forecast_days, forecast_today
from dagscope.forecast import Hours, Staffing
from dagscope.forecast.simulation import simulate_calls
from dashboard_driver import GRID_ROW_HEIGHT

AWKWARD = ["p44/42", "1", "Größe", "href_clicks", "wait <b>time</b> & co", "=SUM(A1)", "*a* $x$ :smile:"]


def errors(tab):
    """The total error of each row of the table on the page."""
    rows = tab.page.get_by_test_id("stTable").locator("tbody tr")
    expect(rows).not_to_have_count(0)
    cells = [[cell.strip() for cell in row.locator("th, td").all_inner_texts()] for row in rows.all()]
    return {name: float(error.replace(",", "").replace("failed", "nan")) for name, error, *_ in cells}


def enter(tab, label, value, key="Enter"):
    box = tab.page.get_by_label(label, exact=True)
    box.fill(str(value))
    box.press(key)
    return tab.settle()


def view(tab, name):
    tab.page.get_by_role("tab", name=name, exact=True).click()
    return tab.settle()


def paste(tab, text):
    tab.page.locator("textarea").fill(text)
    tab.page.locator("textarea").press("Control+Enter")
    return tab.settle()


def type_into_grid(tab, row, column, text):
    """Into the first grid on the page, past the column that names its rows."""
    tab.select_cell(tab.page.get_by_test_id("stDataFrame").first, row, column + 1)
    tab.page.keyboard.press("Enter")
    tab.page.locator(".gdg-input").fill(text)
    tab.page.keyboard.press("Enter")
    return tab.settle()


def add_event(tab, name, date, change):
    """A click adds the row and opens its first cell. The grid's column 0 marks its rows."""
    events, keys = tab.page.get_by_test_id("stDataFrame").nth(1), tab.page.keyboard

    def move_on_to(column):
        keys.press("Tab")
        tab.settle()
        expect(events.get_by_test_id(f"glide-cell-{column}-0")).to_be_focused()

    events.click(position={"x": 120, "y": 1.5 * GRID_ROW_HEIGHT})
    tab.page.locator(".gdg-input").fill(name)
    move_on_to(2)
    keys.press("Enter")
    tab.page.locator("input[type=date]").fill(date)
    move_on_to(3)
    move_on_to(4)
    keys.press("Enter")
    tab.page.locator(".gdg-input").fill(change)
    move_on_to(5)
    return tab


def downloaded(tab, name):
    return pd.read_csv(io.BytesIO(tab.download(name)))


def test_an_analyst_s_day(tab, tmp_path):
    days = simulate_calls(days=45, intervals=14, holidays=0.0, peak=900)
    rows = days.stack().rename("offered").rename_axis(["date", "time"]).reset_index().assign(aht=200)
    file = tmp_path / "calls.csv"
    pd.concat([rows.assign(queue="=Sales"), rows.assign(queue="<b>Help</b>")]).to_csv(file, index=False)
    tab.upload(file).go("Forecast").choose("Holidays", "United States")
    assert "Calls on Mon 4 Mar 2024" in tab.text() and "last four same weekdays" in tab.text()
    assert set(downloaded(tab, "Forecast (CSV)")["queue"]) == {"'=Sales", "<b>Help</b>"}

    type_into_grid(view(tab, "Hours and events"), 0, 0, "07:00-15:00")
    assert "rehearsal" in view(tab, "Today").text()
    expect(tab.page.get_by_role("button", name="Rehearsal (CSV)")).to_be_visible()
    assert "only 14 intervals" in paste(tab, "1 " * 15).text()
    assert "130,000 calls" in paste(tab, "600, 1,043, 130,000").text()
    assert "130,000 calls" not in type_into_grid(tab, 2, 0, "1300").text()
    told = {"holidays": "US", "opening_hours": [Hours(0, "07:00-15:00", "=Sales")]}
    expected = forecast_today(file, [600, 1043, 1300], **told)
    pd.testing.assert_frame_equal(downloaded(tab, "Forecast (CSV)"), expected.table(), check_dtype=False)
    assert downloaded(tab.choose("Forecast from", "09:00"), "Forecast (CSV)")["interval"][0] == "09:00"

    enter(view(tab.choose("Queue", "=Sales"), "Staffing"), "Shrinkage, %", 25)
    assert "Hours short" in type_into_grid(tab, 3, 0, "20").text()
    expect(tab.page.get_by_label("Shrinkage, %", exact=True)).to_have_value("25")
    assert "Four weeks' WAPE" in view(tab, "Accuracy").text()
    tab.go("Data").go("Forecast")
    book = pd.read_excel(io.BytesIO(tab.download("Forecast workbook")), sheet_name=None, engine="openpyxl")
    needed = forecast_days(file, today=[600, 1043], **told).staffing(Staffing(shrinkage=0.25), total=True)
    assert book["Staffing"]["agents"].tolist() == needed["agents"].tolist()
    assert book["Staffing"]["rostered"].dropna().tolist() == [20]


def test_an_event_is_typed_in_and_today_and_a_roster_are_uploaded(tab, tmp_path):
    days = simulate_calls(days=31, intervals=14, holidays=0.0)
    rows = days.stack().rename("offered").rename_axis(["date", "time"]).reset_index().assign(aht=200)
    rows[:-14].to_csv(tmp_path / "calls.csv", index=False)
    rows[-14:-10].to_csv(tmp_path / "today.csv", index=False)
    rows[-14:][["date", "time"]].assign(agents=3).to_csv(tmp_path / "roster.csv", index=False)
    view(tab.upload(tmp_path / "calls.csv").go("Forecast"), "Hours and events")
    add_event(tab, "Sale", f"{days.index[-1] + pd.Timedelta(days=1):%Y-%m-%d}", "40")
    assert "40% above usual" in view(tab, "Next days").text()

    for name, key, shown in (("Today", "today", "Still to come"), ("Staffing", "roster", "Hours short")):
        view(tab, name).click("From a file")
        tab.page.locator(f".st-key-{key}-upload input[type=file]").set_input_files(tmp_path / f"{key}.csv")
        expect(tab.page.get_by_text(shown).first).to_be_visible()
        tab.settle().page.keyboard.press("Escape")
    assert "40% above usual" in tab.text(), "The agents rest on the event too"


def test_the_slides_figures_are_one_tab_away(tab, real_data):
    tab.upload(real_data / "downloads/call-centre/call-center-data.txt").choose("Transform", "√(x + ¼)")
    view(tab.go("Forecast"), "Other forecasters")
    found = errors(enter(tab, "Training days", 205))
    assert (found["Sample covariance"], found["Mean profile"], found["Blend"]) == (74.73, 60.88, 41.56)
    assert found["Calendar model (recommended)"] < 45
    assert downloaded(tab.click("counts", "radio"), "Errors (CSV)")["sample"].sum() > 1000

    view(tab, "One day").choose("Forecaster", "CSCS")
    enter(view(tab, "Error against λ"), "λ", 0.5)
    assert errors(view(tab, "Errors"))["CSCS at λ = 0.5"] != found["CSCS"]
    expect(view(tab, "One day").page.get_by_role("combobox", name="Forecaster")).to_have_value("CSCS")


def test_another_table_is_forecast_only_on_request_and_its_names_stay_text(tab, tmp_path):
    table = (
        simulate_calls(days=60, intervals=len(AWKWARD), outages=0.1).set_axis(AWKWARD, axis=1).astype(float)
    )
    table.iloc[-1, 4:] = np.nan
    table.to_csv(tmp_path / "table.csv")
    assert (
        "no column could be read as times of day" in tab.upload(tmp_path / "table.csv").go("Forecast").text()
    )
    tab.click("Take the rows as days")
    for name in ("Error against training days", "Odd days", "Today, by each forecaster"):
        expect(view(tab, name).page.locator(".js-plotly-plot")).to_have_count(1)
    assert "Remaining total, from wait <b>time</b> & co" in tab.text()
    written = downloaded(tab, "Forecast (CSV)")
    assert written["interval"].tolist() == [AWKWARD[4], "'=SUM(A1)", AWKWARD[6], "Remaining total"]
    expect(tab.page.locator(".xtick text")).to_have_text([*AWKWARD[:4], "wait <b>t…/b> & co", *AWKWARD[5:]])
