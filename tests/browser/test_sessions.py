"""Several people on one server, and work that takes long."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import dagscope


def test_eight_tabs_fit_at_once_and_each_sees_only_its_own_graph(open_tab, tmp_path):
    first = open_tab()
    tabs, paths = [first, *(open_tab(beside=first) for _ in range(7))], []
    for seed in range(8):
        dataset = dagscope.simulate("drift", variables=12, rows=200, seed=seed).dataset
        blocks = zip(dataset.domains, dataset.blocks, strict=True)
        # The same file name, shape and columns for everyone: only the numbers tell the uploads apart.
        frames = [
            pd.DataFrame(block, columns=dataset.variables).assign(subject=name) for name, block in blocks
        ]
        paths.append(tmp_path / str(seed) / "scans.csv")
        paths[-1].parent.mkdir()
        pd.concat(frames).to_csv(paths[-1], index=False)
    for tab, path in zip(tabs, paths, strict=True):
        tab.page.locator('input[type="file"]').first.set_input_files(path)
    for tab, path in zip(tabs, paths, strict=True):
        edges = dagscope.learn(path).edges
        expect(tab.page.get_by_role("heading", name="Graph")).to_be_visible()
        assert tab.settle().drawn_edges() == set(zip(edges.source, edges.target, strict=True))
    assert "scans.csv" not in open_tab().text()
    # Coming back to a tab brings it the others' analyses.
    assert tabs[0].go("Start").text().count("scans.csv") == 1
    tabs[0].page.evaluate("dispatchEvent(new Event('focus'))")
    expect(tabs[0].page.get_by_role("button", name="scans.csv")).to_have_count(3)


def test_long_work_shows_progress_and_can_be_cancelled(tab, tmp_path):
    # Each column follows the one before it, so the method is CSCS.
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).normal(size=(400, 6000)).cumsum(axis=1))
    tab.go("Data").page.locator('input[type="file"]').first.set_input_files(tmp_path / "wide.npy")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("6,000 variables")
    tab.page.get_by_test_id("stTopNavLink").filter(has_text="Graph", visible=True).first.click()
    expect(tab.page.get_by_role("heading", name="Graph")).to_be_visible()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    assert "You cancelled" in tab.click("Cancel").text()
    tab.page.get_by_role("button", name="Start again").click()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()


def test_on_wide_data_a_rival_waits_to_be_asked_for(tab, tmp_path):
    np.save(tmp_path / "wide.npy", np.random.default_rng(0).normal(size=(12, 601)))
    assert "Choose a method to compare with" in tab.upload(tmp_path / "wide.npy").go("Compare").text()
    assert "SHD" in tab.choose("Other method", "CSCS").text()
