import numpy as np
import pandas as pd
import pytest

from dashboard_driver import served
from example_mirror import mirror

AWKWARD = ["p44/42", "1", "Größe", "href_clicks", "wait <b>time</b> & co", "=SUM(A1)"]


def chain(rows=80, seed=0, names="abc"):
    """Each variable is the one before it plus noise, on scales that depend on the seed."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rows, len(names))) * rng.uniform(0.5, 2, len(names))
    return pd.DataFrame(noise.cumsum(axis=1), columns=list(names)).round(4)


@pytest.fixture
def save(tmp_path):
    def saved(frame, name="study.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return saved


def subjects(names="abc"):
    return pd.concat([chain(seed=seed, names=names).assign(subject=seed) for seed in range(1, 7)])


def example(tab, key):
    tab.click("Or open an example").page.locator(f".st-key-example-{key} button:visible").click()
    return tab.settle()


def test_eighty_four_files_go_in_at_once_and_give_a_graph(tab, save):
    tab.upload(*(save(chain(seed=day), f"day {day}.csv") for day in range(84)))
    assert "3 variables, 6,720 rows in 84 domains" in tab.text()
    assert {frozenset(edge) for edge in tab.go("Graph").drawn_edges()} == {frozenset("ab"), frozenset("bc")}


def test_a_failed_upload_changes_nothing_until_its_remedy_is_taken(tab, save):
    table = subjects().astype(object)
    table.iloc[3, 1] = "about 2"
    tab.upload(save(table))
    assert "the column “b” has the text “about 2” in row 5" in tab.text()
    assert "102 intervals" in tab.page.get_by_test_id("stSidebar").inner_text()
    tab.go("Graph").go("Data").click("Count such cells as missing")
    assert "3 variables, 479 rows in 6 subjects" in tab.text()


def test_corrections_survive_other_pages_and_reach_the_script(tab, save):
    tab.upload(save(subjects().assign(Total=lambda rows: rows.a + rows.b)))
    assert "“Total” is a sum" in tab.text()
    tab.click("Leave out “Total”").choose("Domain column", "No column").go("Export")
    assert "drop=['Total']" in tab.text().replace('"', "'")
    assert "3 variables, 480 rows\n" in tab.go("Data").text()
    assert "4 variables, 480 rows in 6 subjects" in tab.click("Undo all corrections").text()


def test_a_correction_that_fails_leaves_the_analysis(tab, save):
    tab.upload(save(subjects())).choose("Transform", "log x")
    assert "log needs values above zero" in tab.text()
    assert "as log x" not in tab.click("Discard").text()
    assert tab.page.get_by_role("combobox", name="Transform").input_value() == "None"


def test_columns_are_averaged_and_the_average_taken_back(tab, save):
    tab.upload(save(subjects())).page.get_by_text("More preparation").click()
    tab.settle().page.get_by_text("Average or rename columns").click()
    for name in "ab":
        tab.settle().choose("Columns", name).page.keyboard.press("Escape")
    assert "2 variables, 480 rows" in tab.click("Replace them").text()
    assert "Remove linear drift" not in tab.text()
    assert "3 variables, 480 rows" in tab.click("a + b = a, b").text()


def test_one_upload_after_another(tab, save):
    tab.upload(save(subjects().rename(columns={"subject": "domain"}), "first.csv"))
    tab.upload(save(subjects("wxyz"))).go("Graph").choose("Method", "MC").go("Data")
    assert "4 variables, 480 rows in 6 subjects" in tab.text()
    tab.page.get_by_text("Keep the files uploaded so far").click()
    tab.settle().upload(save(chain(names="wxyz").assign(subject=7), "late.csv"))
    assert "560 rows in 7 subjects" in tab.text()
    assert tab.go("Graph").page.get_by_role("combobox", name="Method").input_value() == "MC"
    assert "3 variables, 80 rows" in tab.upload(save(chain(), "other.csv")).text()


def test_awkward_names_stay_text(tab, save):
    tab.upload(save(subjects(AWKWARD).assign(**{"**note** :red[x]": "ok"})))
    tab.page.get_by_text("smaller note").click()
    assert "Set aside as labels: “**note** :red[x]”" in tab.settle().text()
    assert tab.page.locator(".annotation-text").all_text_contents() == AWKWARD
    tab.click("Correlations", role="tab")
    assert tab.page.locator(".xtick text").all_text_contents() == AWKWARD
    assert "before any column was set aside" in tab.click("As in the file", role="tab").text()


def test_a_reopened_analysis_can_be_read_another_way_and_take_more_people(open_tab, save, tmp_path):
    first = open_tab().upload(save(subjects())).go("Export")
    (tmp_path / "work.dagscope").write_bytes(first.download("Save the analysis"))
    tab = open_tab().go("Export")
    tab.page.locator('input[type="file"]').set_input_files(tmp_path / "work.dagscope")
    tab.page.get_by_text("Reopened").wait_for()
    assert "3 variables, 480 rows\n" in tab.settle().go("Data").choose("Domain column", "No column").text()
    tab.click("Undo").page.get_by_text("Keep the files uploaded so far").click()
    assert "560 rows in 7 subjects" in tab.settle().upload(save(chain().assign(subject=7), "late.csv")).text()


def test_offline_a_real_example_says_so_and_a_simulated_one_opens(tab):
    assert "See the forecast" in tab.go("Data").text(), "The simulated calls are calls too"
    assert "you may be offline" in example(tab, "sachs").text()
    assert "in 84 days" in example(tab, "simulated-hippocampus").text()
    assert "offline" not in tab.text()


def test_a_real_example_opens_in_one_click_with_its_credit(open_tab, real_data, tmp_path):
    with mirror(real_data / "downloads") as files:
        settings = {"DAGSCOPE_EXAMPLES_MIRROR": files.url, "DAGSCOPE_EXAMPLES_DIR": str(tmp_path)}
        with served(tmp_path / "server.log", **settings) as url:
            tab = example(open_tab(url).go("Data"), "hippocampus")
            assert all(
                words in tab.text() for words in ("in 24 domains", "MTLnet", "GPL-3.0", "Reference graph")
            )
            assert tab.go("Graph").drawn_edges()
            tab.page.close()
