"""The Graph page, used as an analyst would."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import dagscope
from dashboard_driver import served


def view(tab, script):
    return tab.graph.evaluate(f"element => {{ const {{ network }} = element.view; return {script}; }}")


def on_screen(tab, *names):
    """The point midway between the named nodes."""
    box = tab.graph.bounding_box()
    points = [view(tab, f"network.canvasToDOM(network.getPosition({name!r}))") for name in names]
    return [box[axis] + sum(point[axis] for point in points) / len(points) for axis in "xy"]


def shown_lambda(tab):
    return float(tab.graph.get_attribute("data-drawn"))


@pytest.fixture
def tab(open_tab):
    return open_tab().go("Graph")


@pytest.fixture
def scans(tab, tmp_path):
    dataset = dagscope.examples.load("simulated-hippocampus").data
    blocks = list(zip(dataset.domains, dataset.blocks, strict=True))[:20]
    frames = [pd.DataFrame(block, columns=dataset.variables).assign(session=day) for day, block in blocks]
    pd.concat(frames).to_csv(tmp_path / "scans.csv", index=False)
    return tab.upload(tmp_path / "scans.csv").go("Graph")


def test_it_opens_on_the_strongest_edges_of_the_simulated_call_centre(tab):
    edges = dagscope.learn(dagscope.examples.load("simulated-call-centre").data).edges
    assert "simulated" in tab.text()
    assert tab.drawn_edges() == set(zip(edges.source[:150], edges.target[:150], strict=True))
    expect(tab.graph).to_contain_text(f"{len(edges)} edges")
    expect(tab.graph).to_contain_text("The Cholesky factor L")

    # The table's own download would let a name run as a formula.
    tab.page.get_by_test_id("stDataFrame").hover()
    expect(tab.page.get_by_role("button", name="Search")).to_be_visible()
    download = tab.page.get_by_role("button", name="Download as CSV", include_hidden=True).first
    expect(download).to_be_attached()
    expect(download).to_be_hidden()


def test_moving_lambda_keeps_the_frame_the_zoom_and_dragged_nodes(tab):
    before, mouse = tab.drawn_edges(), tab.page.mouse
    tab.click("Zoom in")
    pictures = tab.graph.evaluate("graph => graph.latest.preview.address")
    start, (x, y) = view(tab, "network.getPosition('15:00')"), on_screen(tab, "15:00")
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 15, y + 25, steps=5)
    mouse.up()
    picture = "[network.getScale(), network.getViewPosition(), network.getPositions(), network.mark]"
    view(tab.settle(), "network.mark = 'the same frame'")
    arranged = view(tab, picture)
    assert arranged[2]["15:00"] != start
    assert tab.graph.evaluate("graph => graph.latest.preview.address") != pictures

    assert tab.move_lambda(19).drawn_edges() != before
    assert view(tab, picture) == arranged

    lam = shown_lambda(tab)
    tab.go("Learn").go("Graph").drawn_edges()
    assert (shown_lambda(tab), view(tab, "network.getPositions()")) == (lam, arranged[2])


def test_the_graph_follows_a_drag_and_agrees_with_the_server_after_it(tab):
    slider, mouse = tab.page.locator(".st-key-lambda"), tab.page.mouse
    before, thumb = shown_lambda(tab), slider.get_by_test_id("stSliderThumbValue").locator("..")
    thumb.hover()
    tab.page.wait_for_function("graph => graph.preview.frames.size > 1", arg=tab.graph.element_handle())
    box = thumb.bounding_box()
    mouse.down()
    mouse.move(box["x"] + 16, box["y"], steps=3)
    expect(tab.graph).not_to_have_attribute("data-drawn", str(before))
    dragged = tab.drawn_edges()
    assert "Back to" not in tab.text()
    mouse.up()
    expect(tab.page.get_by_role("button", name="Back to")).to_be_visible()
    answer = tab.settle().graph.evaluate("graph => graph.latest.drawing")
    assert float(answer["name"]) == shown_lambda(tab) > before
    assert {(edge["from"], edge["to"]) for edge in answer["edges"]} == dragged == tab.drawn_edges()

    # A click's request waits for the picture, but not for one that never comes.
    tab.graph.evaluate("graph => { graph.preview.frames.clear(); graph.preview.fetchNext = () => {}; }")
    mouse.click(box["x"] - 40, box["y"] + box["height"] / 2)
    tab.settle().drawn_edges()
    assert shown_lambda(tab) < before
    assert f"{shown_lambda(tab):.3g}" == slider.get_by_role("slider").get_attribute("aria-valuetext")


def test_clicking_a_curve_sets_lambda(tab):
    default = shown_lambda(tab)
    point = tab.click("Choosing λ", "tab").page.locator(".scatterlayer .point").nth(15)
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(tab.page.locator(".hoverlayer .hovertext").first).to_be_visible()
    point.click(force=True)
    expect(tab.graph).not_to_have_attribute("data-drawn", str(default))
    stops = dagscope.methods.fit(
        dagscope.examples.load("simulated-call-centre").data, dagscope.Settings("cscs")
    )
    assert shown_lambda(tab) == pytest.approx(stops.lambdas[15])
    assert shown_lambda(tab.settle().click("Back to")) == default


def test_clicking_a_cell_of_the_heat_map_picks_its_edge(tab):
    tab.drawn_edges()
    cells = tab.graph.locator(".heat-map canvas")
    side = cells.bounding_box()["width"] / 102
    cells.click(position={"x": 30.5 * side, "y": 31.5 * side})
    expect(tab.page.get_by_role("heading", name="12:00 → 12:10")).to_be_visible()


def test_a_page_opens_from_a_bookmark_on_a_new_server(open_tab, tmp_path):
    with served(tmp_path / "server.log") as url:
        tab = open_tab(f"{url}/forecast")
        assert "Forecast" in tab.text() and "Undo" in tab.text()
        tab.page.goto("about:blank")
    # Streamlit first looks for its server beneath /forecast.
    tab.faults = [fault for fault in tab.faults if "404" not in fault]


def test_the_keyboard_reaches_a_variable_and_then_one_of_its_edges(scans):
    def find(typed):
        box = scans.page.get_by_role("combobox", name="Find a variable or an edge")
        box.fill(typed)
        expect(scans.page.get_by_role("option").first).to_have_text(typed)
        box.press("Enter")
        return scans.settle().text()

    text = find("CA3/DG")
    assert "Parents: ERC" in text and "Children: CA1" in text and "Its total effects" in text
    assert "Its margin is" in find("CA3/DG → CA1")
    expect(scans.page.get_by_role("heading", name="CA3/DG → CA1")).to_be_visible()


def test_clicking_an_edge_shows_its_evidence_and_clicking_a_node_its_family(scans):
    scans.drawn_edges()
    scans.page.mouse.click(*on_screen(scans, "CA1", "Sub"))
    expect(scans.page.get_by_role("heading", name="CA1 → Sub")).to_be_visible()
    assert "Its margin is" in scans.settle().text()
    expect(scans.page.locator(".scatterlayer .point").first).to_be_attached()
    scans.page.mouse.click(*on_screen(scans, "Sub"))
    expect(scans.page.get_by_text("Parents: CA1")).to_be_visible()


def test_one_domain_and_two_groups_show_their_own_weights(scans):
    labels = "Object.values(network.body.edges).map((edge) => edge.options.label).sort()"
    pooled = view(scans, labels)
    one = view(scans.click("One session", "radio"), labels)
    assert pooled != one != view(scans.choose("Session", "day 07"), labels)
    expect(scans.click("Two groups", "radio").graph).to_contain_text("higher in A (10 sessions)")
