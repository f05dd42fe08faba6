"""The user's work outlives corrections to the data, other data, and other pages."""

import io
import time

import pandas as pd
import pytest
from playwright.sync_api import expect

import dagscope
from dagscope.forecast.simulation import simulate_calls
from dagscope.graph.knowledge import Knowledge
from dashboard_driver import free_port, served
from dask_cluster import cluster
from documents import contents, people_files

# Opened at a page's own address, Streamlit first looks for its server beneath that.
BENEATH_A_PAGE = "404"
WHILE_IT_IS_DOWN = ("ERR_CONNECTION", "/_stcore/health", "server is not responding")


def excuse(tab, *signs):
    tab.faults = [fault for fault in tab.faults if not any(sign in fault for sign in signs)]


def saved(tab):
    return dagscope.load_analysis(("saved", tab.go("Export").download("Save the analysis")))


@pytest.fixture
def files(write):
    return [write(file.content, file.name) for file in people_files(4, rows=300)]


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


def test_a_reload_and_a_restart_come_back_to_the_same_screen(open_tab, files, tmp_path):
    port = free_port()

    def screen():
        page = tab.settle().page
        tiers_and_edges = page.get_by_test_id("stMain").get_by_test_id("stMultiSelect")
        expect(tiers_and_edges.first).to_contain_text("X4")
        expect(tiers_and_edges.last).to_contain_text("X2 → X1")
        return page.url, tab.drawn_edges(), page.get_by_role("slider").get_attribute("aria-valuetext")

    with served(tmp_path / "first.log", port=port) as url:
        tab = open_tab(url).upload(*files).go("Graph").choose("Method", "MC").move_lambda(2)
        tab.click("Knowledge", "tab").choose("Tier 1 (earliest)", "X4").page.keyboard.press("Escape")
        tab.choose("Cause", "X2").choose("Effect", "X1").click("Require")
        before = screen()
        assert ("X2", "X1") in before[1]
        tab.page.reload()
        assert screen() == before
        assert "Required edges" not in tab.click("Undo").text()
        kept = saved(tab.click("Redo"))
        assert kept.settings.knowledge == Knowledge([["X4"]], required=[("X2", "X1")]) and kept.lam
        tab.choose("Method", "IB").click("Undo")  # The last edit has no time to be written before the stop.
    with served(tmp_path / "second.log", port=port):
        # The tab finds the server by itself, and runs again: the new server has nothing to redo.
        expect(tab.page.get_by_role("button", name="Save the analysis")).to_be_enabled()
        expect(tab.page.get_by_role("button", name="Redo").first).to_be_disabled()
        content = tab.settle().download("Save the analysis")
        assert contents(dagscope.load_analysis(("saved", content))) == contents(kept)
        (tmp_path / "kept.dagscope").write_bytes(content)
        tab.page.locator('input[type="file"]').set_input_files(tmp_path / "kept.dagscope")
        assert "Reopened kept.dagscope" in tab.settle().text()
        tab.page.goto(before[0])
        assert screen() == before and "the graph as it was saved" in tab.text()
        assert "as it was saved" not in tab.click("Learn it again").text() and screen() == before
        tab.page.goto("about:blank")
    excuse(tab, *WHILE_IT_IS_DOWN, BENEATH_A_PAGE)
    assert "Traceback" not in (tmp_path / "first.log").read_text() + (tmp_path / "second.log").read_text()


def test_recent_analyses_are_the_browser_s_own_and_two_tabs_keep_both_edits(open_tab, files):
    first = open_tab().upload(*files).go("Graph").choose("Method", "MC")
    address = first.page.url
    first.upload(files[0]).upload(files[1])
    assert "p1.csv" not in open_tab().text()

    second = open_tab(beside=first).click("p1.csv and 3 more files")
    assert second.page.url.endswith(address[-32:]) and saved(second).settings.method == "mc"
    first.page.goto(address)
    first.settle().choose("Method", "IB")
    assert "Another tab has changed this analysis" in second.go("Graph").text()
    assert "working on a copy" in second.choose("Method", "CSCS").text()
    assert [saved(tab).settings.method for tab in (first, second)] == ["ib", "cscs"]

    copy = second.page.url
    second.click("Recent").page.keyboard.press("Tab")
    expect(second.page.get_by_test_id("stPopoverBody").get_by_role("button").first).to_be_focused()
    second.click("Forget").click("Delete for good").page.goto(copy)
    assert "is not kept here" in second.settle().text()
    for tab in (first, second):
        excuse(tab, BENEATH_A_PAGE)


def test_groups_stay_and_the_table_and_its_tick_follow_the_view(tab, files):
    tab.upload(*files).go("Graph").click("Two groups", "radio").click("Choose the groups")
    tab.choose("Group B", "p1").page.keyboard.press("Escape")
    label = "Group A (“p2”) less group B (“p1”)"
    assert (
        label
        in tab.go("Domains").go("Graph").click("All domains", "radio").click("Two groups", "radio").text()
    )
    assert set(pd.read_csv(io.BytesIO(tab.go("Export").download("Edge table")))["weights_of"]) == {label}
    tab.go("Graph").click("Choose the groups").page.get_by_role("combobox", name="Group A").press("Backspace")
    assert "until each of the two groups has a member" in tab.settle().text() and tab.drawn_edges()

    table = tab.click("All domains", "radio").page.get_by_test_id("stDataFrame").first
    table.scroll_into_view_if_needed()
    table.click(position={"x": 16, "y": 82})
    picked = saved(tab.settle()).focus.edge
    tab.go("Graph").choose("Method", "CSCS")
    ticked = table.locator('tr[aria-selected="true"] td')
    assert {ticked.nth(column).text_content() for column in (0, 1)} == {picked.source, picked.target}


def test_cancelling_more_halves_on_a_cluster_keeps_the_finished_ones_and_frees_it(tab, files, tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        cluster(tmp_path, workers=1) as (address, _),
        distributed.Client(address, set_as_default=False) as client,
    ):
        tab.upload(*files).go("Graph").click("Replication", "tab").page.get_by_text("Options").click()
        tab.settle().page.get_by_label("Dask scheduler", exact=True).fill(address)
        tab.page.keyboard.press("Enter")
        finished = saved(tab.settle()).graph.replication
        # The only worker is kept busy, so that the half-samples wait for as long as the test needs.
        gate = distributed.Event("gate", client=client)
        busy = client.submit(gate.wait)

        def wait_for_tasks(holds):
            deadline = time.monotonic() + 120
            while not holds(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))):
                assert time.monotonic() < deadline
                tab.page.wait_for_timeout(100)

        tab.go("Graph").pick("Half-samples", "100")
        wait_for_tasks(lambda count: count > 2)
        assert "You cancelled" in tab.click("Cancel").text() and finished.summary in tab.text()
        wait_for_tasks(lambda count: count == 1)
        gate.set()
        busy.result()


def test_today_s_unfinished_row_and_the_forecast_s_choices_come_back_with_a_saved_file(open_tab, write):
    calls = simulate_calls(days=40, intervals=12).astype(float)
    calls.iloc[-1, 3:] = None
    tab = open_tab().upload(write(calls.to_csv(), "history.csv")).go("Forecast")
    tab.page.get_by_label("Days ahead").fill("3")
    tab.page.keyboard.press("Enter")
    forecast = tab.settle().page.get_by_test_id("stMetric").all_inner_texts()
    other = open_tab().upload(write(tab.go("Export").download("Save the analysis"), "calls.dagscope"))
    assert other.go("Forecast").page.get_by_test_id("stMetric").all_inner_texts() == forecast != []
    expect(other.page.get_by_role("tab", name="Today")).to_have_attribute("aria-selected", "true")
    expect(other.page.get_by_label("Days ahead")).to_have_value("3")
