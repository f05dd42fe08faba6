"""The first minute."""

from dagscope.forecast.simulation import simulate_calls
from documents import people_files


def heading(tab):
    return tab.page.get_by_role("heading", level=1).inner_text()


def drop(tab, *paths):
    tab.go("Start").page.locator('input[type="file"]').set_input_files(list(paths))
    return tab.settle()


def test_dropped_data_leads_to_its_result_or_to_why_there_is_none(tab, write):
    assert "Method" not in tab.text()
    drop(tab, *(write(file.content, file.name) for file in people_files(3)))
    assert heading(tab) == "Graph" and tab.drawn_edges() and "Method" in tab.text()
    drop(tab, write(simulate_calls(days=40, intervals=12).to_csv(), "calls.csv"))
    assert heading(tab) == "Forecast" and "12 intervals · 40 days" in tab.text()
    drop(tab, write("just words", "notes.txt"))
    assert heading(tab) == "Data" and "is as it was" in tab.text()
    assert heading(tab.go("Start").click("p1.csv and 2 more files")) == "Graph"
    tab.go("Start").page.set_viewport_size({"width": 1024, "height": 900})
    assert tab.settle().page.get_by_test_id("stMain").bounding_box()["x"] < 10, "The sidebar left a gap"
    assert heading(tab.click("Open the lessons")) == "Learn" and "Undo" not in tab.text()
