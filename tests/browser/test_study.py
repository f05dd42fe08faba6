"""From a study's files to its figure and its table."""

import io
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import dagscope


def marks(tab, kind):
    return tab.page.locator(f".brain-view [data-{kind}]")


def adjust_for(tab, *names):
    for name in names:
        tab.choose("Adjust for", name).page.keyboard.press("Escape")
    return tab.settle()


def test_from_a_zip_of_abide_to_the_brain_figure_and_the_table(tab, real_data, tmp_path):
    study, path = real_data / "abide", tmp_path / "abide.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for table in ("participants.tsv", "CC200_ROI_labels.csv"):
            archive.write(study / table, f"abide/{table}")
        # Everyone, but one region in eight: learning all 200 would take a large share of the suite's time.
        for scan in sorted((study / "scans").iterdir()):
            archive.writestr(
                f"abide/scans/{scan.stem}",
                pd.read_csv(scan, sep="\t").iloc[:, ::8].to_csv(sep="\t", index=False),
            )

    expect(marks(tab.upload(path).go("Graph"), "edge").first).to_be_attached()
    adjust_for(tab.go("Study").choose("Test", "group"), "age", "mean_fd")
    title = "Autism against control, adjusted for age and mean_fd"
    on_screen = tab.page.locator(".brain-view svg")
    expect(on_screen).to_contain_text("116 people (autism: 56, control: 60)")
    assert f"Test of {title.lower()}, in 116 people" in tab.text()

    figure = ElementTree.fromstring(tab.download("Figure (SVG)"))
    assert figure.get("aria-label") == on_screen.get_attribute("aria-label") == title
    assert len(figure.findall(".//*[@data-edge]")) == marks(tab, "edge").count()
    table = pd.read_csv(io.BytesIO(tab.download("Tests (CSV)")))
    expected = dagscope.associate(dagscope.learn(path), "group", ["age", "mean_fd"]).sort_values("p_value")
    numbers = ["estimate", "standard_error", "p_value", "q_value"]
    np.testing.assert_allclose(table[numbers], expected[numbers])

    tab.click("People and motion", "tab").click("Leave out those above and relearn")
    restless = (pd.read_csv(study / "participants.tsv", sep="\t")["mean_fd"] > 0.5).sum()
    expect(on_screen).to_contain_text(f"{116 - restless} people")
    assert "displacement above 0.5 mm" in tab.click("Methods", "tab").text()


def test_every_picture_of_the_simulated_study_answers_to_the_pointer(tab):
    tab.go("Study").click("Open a simulated study").choose("Test", "group").click("Ring", "radio")
    marks(tab, "region").filter(has_text="Hippocampus").last.locator("polygon").click()
    expect(tab.settle().page.locator("strong", has_text="L Limbic Hippocampus")).to_be_visible()
    assert marks(tab.click("One region", "radio"), "region").filter(has_text="L Default PCC").count() == 1

    tab.click("Networks", "radio").page.locator("""[data-networks='["Salience", "Cont"]']""").click()
    edge = marks(tab.settle(), "edge")
    assert set(json.loads(edge.get_attribute("data-edge"))) == {"RH_Salience_Insula", "RH_Cont_DLPFC", 0}
    edge.click()
    expect(tab.settle().page.locator("strong", has_text="R Cont DLPFC")).to_be_visible()
    expect(tab.page.locator(".scatterlayer .point")).to_have_count(40)

    before = tab.click("3-D", "radio").download("Figure (SVG)")
    view = tab.page.locator(".brain-view")
    view.drag_to(view, source_position={"x": 200, "y": 200}, target_position={"x": 300, "y": 240})
    turned = tab.settle().download("Figure (SVG)")
    assert turned != before and tab.download("PNG").startswith(b"\x89PNG")
    assert tab.go("Export").download("Figure of the test (SVG)") == turned

    tab.go("Study").page.locator(".brain-view .picture").press("ArrowLeft")
    expect(tab.page.locator(".brain-view.turning")).to_have_count(0)
    assert tab.settle().download("Figure (SVG)") != turned

    tab.go("Domains").choose("Colour by", "group")
    expect(tab.page.locator(".legend").first).to_contain_text("patient")


def test_a_click_shows_at_once_the_picture_that_the_server_then_draws(tab):
    tab.go("Study").click("Open a simulated study").choose("Test", "group")
    view = tab.page.locator(".brain-view")
    fetched = """([{preview}, key, label]) => preview.frames.get(
        preview.data.preview.choices.findIndex((choice) => choice[0] === key && choice[1] === label))"""
    # Nothing from the server can come between two statements of one function.
    clicked = "(option, {view}) => { option.click(); return view.svg; }"
    figures = [tab.download("Figure (SVG)")]
    for key, label, box in (
        ("picture", "Ring", None),
        ("adjust", "age", "Adjust for"),
        ("test", "sex", "Test"),
    ):
        if box:
            tab.page.get_by_role("combobox", name=box).click()
            tab.page.get_by_role("combobox", name=box).fill(label)
        tab.settle().page.wait_for_function(fetched, arg=[view.element_handle(), key, label])
        option = tab.page.get_by_role("option" if box else "radio", name=label, exact=True)
        at_once = option.evaluate(clicked, view.element_handle()).encode()
        tab.settle().page.locator("h1").click()
        assert at_once == tab.download("Figure (SVG)") and at_once not in figures
        figures.append(at_once)
    assert (
        tab.click("Undo").page.locator(".brain-view").evaluate("({view}) => view.svg").encode() == figures[-2]
    )

    view.evaluate("({preview}) => { preview.frames.clear(); preview.fetchNext = () => {}; }")
    with tab.page.expect_request("**/frames/**"):
        tab.click("Networks", "radio")
    assert view.evaluate("({view}) => view.svg").encode() == tab.download("Figure (SVG)") not in figures
