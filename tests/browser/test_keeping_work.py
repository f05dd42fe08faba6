"""The user's work outlives corrections to the data, other data, and other pages."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import dagscope
from dagscope.forecast.simulation import simulate_calls
from dagscope.graph.knowledge import Knowledge


def saved(tab):
    return dagscope.load_analysis(("saved", tab.go("Export").download("Save the analysis")))


@pytest.fixture
def worked_on(tab, tmp_path):
    """Opens an analysis with every kind of work in it, by way of the Data page's upload box."""
    data = dagscope.simulate(variables=4, domains=5, rows=100, seed=1).dataset
    analysis = dagscope.Analysis(
        "mine",
        data,
        dagscope.Settings("mc", knowledge=Knowledge([["X1"], ["X2"]], required=[("X1", "X3")])),
        lam=0.3,
        left_out=data.domains[:1],
        reference=pd.DataFrame({"source": ["X1"], "target": ["X2"]}),
        positions={"X1": (5.0, 7.0)},
    )
    dagscope.export(analysis, tmp_path / "mine.dagscope")
    tab.upload(tmp_path / "mine.dagscope")
    return analysis


def test_work_follows_a_new_name_and_comes_back_with_a_variable(tab, worked_on):
    tab.go("Compare").click("Pin this graph").go("Data")
    tab.choose("Leave out variables", "X3").page.keyboard.press("Escape")
    assert "the data does not have “X3”" in tab.go("Compare").text()
    assert saved(tab).settings.knowledge == Knowledge([["X1"], ["X2"]])
    tab.go("Data").click("Undo all corrections").page.get_by_text("Average or rename columns").click()
    tab.settle().choose("Columns", "X1").page.keyboard.press("Escape")
    tab.page.get_by_label("New name").fill("stimulus")
    now = saved(tab.click("Replace them"))
    assert now.settings.knowledge == Knowledge([["stimulus"], ["X2"]], required=[("stimulus", "X3")])
    assert now.reference.values.tolist() == [["stimulus", "X2"]] and now.positions == {"stimulus": (5, 7)}
    assert (now.settings.method, now.lam, now.left_out) == ("mc", 0.3, worked_on.left_out)


def test_an_analysis_that_examples_displaced_is_a_click_away(tab, worked_on):
    tab.click("Hippocampus (simulated)").click("Call centre (simulated)").click(
        "Back to your analysis of mine"
    )
    now = saved(tab)
    assert (now.settings, now.lam, now.positions) == (worked_on.settings, 0.3, worked_on.positions)
    assert now.data.fingerprint == worked_on.data.fingerprint


def test_the_forecast_s_settings_and_today_s_file_outlive_tabs_and_a_transform(tab, tmp_path):
    calls = simulate_calls(days=40, intervals=12)
    calls.iloc[:-1].to_csv(tmp_path / "history.csv")
    calls.iloc[-1:, :3].to_csv(tmp_path / "today.csv")
    tab.upload(tmp_path / "history.csv").go("Forecast").choose("Back-test", "Rolling origin")
    tab.click("Today", "tab").page.locator('input[type="file"]').set_input_files(tmp_path / "today.csv")
    remaining = tab.page.get_by_text(f"Remaining total, from {calls.columns[3]}")
    expect(remaining).to_be_visible()
    tab.go("Data").choose("Transform", "√(x + ¼)").go("Forecast").click("Errors", "tab")
    assert "refitted every 5 days" in tab.text()
    tab.click("Today", "tab")
    expect(remaining).to_be_visible()
    assert "rehearsal" in tab.click("Remove today.csv").text()
