"""Comparing, knowledge, stability, exports, and saving and reopening."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import dagscope
from dagscope.publish.formats import FORMATS
from dagscope.reading.graph_files import read_knowledge, read_reference
from documents import contents

NAMES = ["p44/42", "1", "Größe", "href_clicks", "wait <b>time</b> & co", "=SUM(A1)"]


def give(tab, box, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    tab.page.locator(f'.st-key-{box}-upload input[type="file"]').set_input_files(file)
    return tab.settle()


def pairs(edges):
    return set(zip(edges["source"], edges["target"], strict=True))


def scores(tab):
    return tab.page.get_by_test_id("stMetricValue")


@pytest.fixture
def truth(tab, tmp_path):
    """Opens simulated data with awkward names in ``tab``, and gives its true edges, which PIC finds."""
    simulation = dagscope.simulate(variables=6, domains=12, rows=300, density=0.4, seed=2)
    frames = [pd.DataFrame(block, columns=NAMES) for block in simulation.dataset.blocks]
    table = pd.concat(frames, keys=simulation.dataset.domains, names=["subject"]).reset_index(level=0)
    table.to_csv(tmp_path / "scans.csv", index=False)
    tab.upload(tmp_path / "scans.csv")
    return simulation.truth.replace(dict(zip(simulation.dataset.variables, NAMES, strict=True)))


def test_compare_with_a_reference_a_pin_and_another_method(tab, truth):
    tab.go("Compare").click("A reference graph", "radio")
    give(tab, "reference", "other.csv", b"source,target\nraf,mek")
    assert "other.csv names “raf” and “mek”, which the data does not have" in tab.text()
    reference = truth.copy()
    reference.iloc[0] = truth.iloc[0].tolist()[::-1]
    give(tab, "reference", "known.csv", reference.to_csv(index=False).encode())
    expect(scores(tab)).to_have_text([f"{1 - 1 / len(truth):.2f}"] * 3 + ["1"])
    assert tab.drawn_edges() == pairs(truth)
    expect(tab.graph).to_contain_text("both, directed differently (1)")
    assert f"share {len(truth)} edges, and draw 1 of them differently. That leaves 0 only" in tab.text()
    table = pd.read_csv(io.BytesIO(tab.download("Comparison (CSV)")))
    assert table.iloc[0].tolist()[2:] == ["→", "←", "both, directed differently"]
    tab.click("Side by side", "radio")
    expect(tab.page.locator(".graph-view")).to_have_count(2)

    tab.click("Pin this graph")
    expect(scores(tab)).to_have_text(["1.00", "1.00", "1.00", "0"])
    tab.choose("Method", "PC")
    expect(scores(tab).last).not_to_have_text("0")
    assert (
        "That is this very graph"
        in tab.click("Another method or λ", "radio").choose("Other method", "PC").text()
    )


def test_compare_opens_on_a_rival_that_accepts_the_data(tab, tmp_path):
    blocks = dagscope.simulate(variables=4, domains=4, rows=200, seed=1).dataset.blocks
    frames = [pd.DataFrame(block, columns=list("abcd")).assign(site=e) for e, block in enumerate(blocks)]
    pd.concat(frames)[:-197].to_csv(tmp_path / "short.csv", index=False)
    tab.upload(tmp_path / "short.csv").go("Compare")
    expect(tab.page.get_by_role("combobox", name="Other method")).to_have_value("CSCS")
    assert "The two graphs" in tab.text() and "too few rows" in tab.choose("Other method", "MC").text()


def test_knowledge_changes_the_graph_and_a_contradiction_changes_nothing(tab, truth):
    cause, effect = truth.iloc[0]
    tab.go("Graph").click("Knowledge", "tab").choose("Cause", effect).choose("Effect", cause).click("Require")
    obeying = tab.drawn_edges()
    assert (effect, cause) in obeying
    tab.click("Forbid")
    assert f"“{effect}” → “{cause}” is both required and forbidden" in tab.text()
    give(tab, "knowledge", "cycle.txt", "/knowledge\nrequiredirect\n1 Größe\nGröße 1".encode())
    assert "form a cycle" in tab.text() and tab.drawn_edges() == obeying

    tab.choose("Tier 1", NAMES[4]).page.keyboard.press("Escape")
    saved = tab.settle().download("Save as a Tetrad file")
    assert read_knowledge(("k", saved), NAMES) == dagscope.Knowledge([NAMES[4]], required=[(effect, cause)])
    assert tab.click("Clear all knowledge").drawn_edges() == pairs(truth)
    give(tab, "knowledge", "mine.txt", saved + b"raf mek\n")
    assert "Loaded mine.txt without “mek” and “raf”" in tab.text() and tab.drawn_edges() == obeying
    give(tab, "knowledge", "clash.txt", "/knowledge\naddtemporal\n1 Größe\n2 1".encode())
    assert "Which should hold?" in tab.text() and tab.click("Keep mine").drawn_edges() == obeying


def test_replication_and_every_export(tab, truth, tmp_path, monkeypatch):
    tab.go("Graph").click("Replication", "tab")
    ticks = tab.page.locator(".ytick").all_text_contents()
    assert {f"{source} → {target}" for source, target in pairs(truth)} <= set(ticks)

    tab.go("Export")
    files = {key: tab.download(FORMATS[key].label) for key in FORMATS.keys() - {"analysis"}}
    for key in ("edges", "tetrad"):
        assert pairs(read_reference((key, files[key]), NAMES)) == pairs(truth)
    assert b"replication" in files["edges"] and files["workbook"].startswith(b"PK")
    assert all("Größe".encode() in files[key] for key in files.keys() - {"workbook", "script"})
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(tab.page.get_by_test_id("stCode").locator("code").text_content(), names)
    assert pairs(names["result"].edges) == pairs(truth)

    tab.page.set_content(files["report"].decode())
    expect(tab.page.get_by_role("cell", name=NAMES[4], exact=True).first).to_be_visible()


def test_an_analysis_reopens_in_another_tab(tab, truth, open_tab):
    edges = tab.go("Graph").choose("Method", "MC").move_lambda(6).drawn_edges()
    saved = tab.go("Export").download("Save the analysis")

    other = give(open_tab().go("Export"), "analysis", "cut.dagscope", saved[:-99])
    assert "cut.dagscope: This file is damaged" in other.text() and "Call centre" in other.text()
    give(other, "analysis", "mine.dagscope", saved)
    assert other.go("Data").go("Graph").drawn_edges() == edges
    assert "the graph as it was saved" in other.text()
    again = other.go("Export").download("Save the analysis")
    assert contents(dagscope.load_analysis(("again", again))) == contents(
        dagscope.load_analysis(("mine", saved))
    )
