"""The simulated study's pictures and exports."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dagscope
from dagscope.analysis import Picture, StudyChoices
from dagscope.examples import simulated_study
from dagscope.graph.edges import Kind, edge_table
from dagscope.publish import Publication, Shown, draw, examined, methods_paragraph, pictures_of, scene_of
from dagscope.publish.brain.outline import CENTRE, Camera

TEST = {"test": "group", "adjust": ("age", "mean_fd")}


@pytest.fixture(scope="module")
def result():
    return dagscope.learn(simulated_study.study(), n_jobs=1)


@pytest.fixture(scope="module")
def analysis(result):
    return replace(result.analysis, study=StudyChoices(**TEST), simulated=True)


def marks(svg, kind):
    """What each clickable mark stands for, and its element."""
    found = ElementTree.fromstring(svg).iterfind(f".//*[@data-{kind}]")
    return [(json.loads(mark.get(f"data-{kind}")), mark) for mark in found]


def pairs(edges):
    return {frozenset(edge[:2]) for edge in edges}


@pytest.mark.parametrize(
    ("test", "planted"),
    [
        ("group", simulated_study.IN_PATIENTS),
        ("task", simulated_study.IN_TASK),
        ("age", simulated_study.BY_DECADE),
    ],
)
def test_the_planted_effects_are_found_with_their_signs(result, test, planted):
    table = dagscope.associate(result, test, "mean_fd").query("q_value < 0.05")
    found = {frozenset((edge.source, edge.target)): np.sign(edge.estimate) for edge in table.itertuples()}
    assert {frozenset(edge): np.sign(effect) for edge, effect in planted.items()}.items() <= found.items()
    assert len(found) <= len(planted) + 1


@pytest.mark.parametrize("picture", [Picture.BRAIN, Picture.TURNING, Picture.RING])
def test_a_picture_draws_the_edges_that_pass_or_the_strongest(analysis, result, picture):
    tested = examined(analysis, result)
    strict = replace(analysis, study=replace(analysis.study, faint_below=0))
    svg = draw(scene_of(strict, result, tested), picture, strict.study)
    assert pairs(edge for edge, _ in marks(svg, "edge")) == pairs(
        tested.table.query("q_value < 0.05").to_numpy()
    )
    assert {name for name, _ in marks(svg, "region")} == set(result.variables)
    assert "Simulated data" in svg and "higher in patient" in svg

    few = replace(analysis, view=replace(analysis.view, most_arrows=10))
    svg = draw(scene_of(few, result, Shown(result.edges)), picture, few.study)
    assert pairs(edge for edge, _ in marks(svg, "edge")) == pairs(result.edges.head(10).to_numpy())
    assert "The 10 strongest" in svg


def test_left_is_left_and_front_is_up():
    right, front, top = np.eye(3)

    def seen(azimuth, elevation, direction):
        return Camera(azimuth, elevation, 0, 0, 1).turned(CENTRE + direction).round().tolist()

    assert seen(0, 90, right) == [1, 0, 0] and seen(0, 90, front) == [0, -1, 0]
    assert (
        seen(-90, 0, front) == [-1, 0, 0]
        and seen(-90, 0, top) == [0, -1, 0]
        and seen(-90, 0, -right) == [0, 0, 1]
    )


def test_the_matrix_counts_edges_and_opens_into_them(analysis, result):
    scene, network = scene_of(analysis, result, Shown(result.edges)), result.dataset.variable_facts["network"]
    inside = result.edges[(result.edges[["source", "target"]].map(network.get) == "Default").all(axis=1)]
    cells = {
        tuple(key): mark for key, mark in marks(draw(scene, Picture.NETWORKS, StudyChoices()), "networks")
    }
    assert len(cells) == 49 and cells["Default", "Default"][-1].text == str(len(inside))
    opened = draw(scene, Picture.NETWORKS, StudyChoices(opened=("Default", "Default")))
    assert pairs(edge for edge, _ in marks(opened, "edge")) == pairs(inside.to_numpy())


def test_a_neighbourhood_has_the_regions_edges_alone(analysis, result):
    name = "LH_Default_PCC"
    svg = draw(scene_of(analysis, result, Shown(result.edges)), Picture.REGION, StudyChoices(), name)
    own = {edge for edge in pairs(result.edges.to_numpy()) if name in edge}
    assert pairs(edge for edge, _ in marks(svg, "edge")) == own != set()


def test_the_first_picture_suits_the_data(result):
    dataset = result.dataset
    facts = dataset.variable_facts
    firsts = [
        pictures_of(data, diagram=True)[0]
        for data in (
            dataset,
            replace(dataset, variable_facts=facts[["network"]]),
            replace(dataset, variable_facts=None),
            dataset.select(variables=dataset.variables[:8]),
        )
    ]
    assert firsts == [Picture.BRAIN, Picture.RING, Picture.DIAGRAM, Picture.DIAGRAM]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edges", [0, 6])
@pytest.mark.parametrize("spread", [0, 1, 50, 900])
def test_odd_names_places_and_edges_give_sound_pictures(analysis, edges, spread):
    rng, names = np.random.default_rng(0), ("<b>&", '"1"', "a\x01", "=x", "é" * 80)
    facts = pd.DataFrame(spread * rng.uniform(-1, 1, (5, 3)), names, ["x", "y", "z"])
    facts["network"] = ["<i>", "<i>", None, "n" * 60, "1"]
    facts.iloc[3, :3] = np.nan
    dataset = dagscope.Dataset(names, ("one",), (rng.normal(size=(20, 5)),), variable_facts=facts)
    kinds, lags = [Kind.DIRECTED, *Kind], [1, 0, 0, 0, 0, 0]
    table = edge_table(dataset, [0, 0, 0, 0, 0, 1], [0, 1, 2, 3, 4, 2], rng.normal(size=6), kinds, lags)
    odd = dagscope.Result(dataset, "pc", None, list(names), table.head(edges))
    scene = scene_of(replace(analysis, title="<script>"), odd, Shown(odd.edges))
    for picture in pictures_of(dataset, diagram=False):
        for opened in (None, ("<i>", "1")):
            svg = draw(scene, picture, StudyChoices(opened=opened))
            assert "<script>" in ElementTree.fromstring(svg).itertext() and "nan" not in svg
            assert {name for name, _ in marks(svg, "region")} <= set(names)


def test_every_export_has_the_same_test(result, tmp_path):
    for name in ("a.csv", "a.svg", "a.xlsx", "a.html", "a.py", "a.dagscope"):
        dagscope.export(result, tmp_path / name, picture="ring", **TEST)
    expected = dagscope.associate(result, **TEST).sort_values("p_value")
    for table in (
        pd.read_csv(tmp_path / "a.csv"),
        pd.read_excel(tmp_path / "a.xlsx", "Tests", engine="openpyxl"),
    ):
        np.testing.assert_allclose(table["q_value"], expected["q_value"])
    figure, report, script = ((tmp_path / name).read_text() for name in ("a.svg", "a.html", "a.py"))
    assert "Patient against control, adjusted for age and mean_fd" in figure and figure.strip() in report
    assert (
        result.replication.summary.split("'")[0] in report
        and "Controlling the false discovery rate" in report
    )
    assert "dagscope.associate(result, test='group', adjust=['age', 'mean_fd'])" in script
    assert dagscope.load_analysis(tmp_path / "a.dagscope").study == StudyChoices(**TEST, picture=Picture.RING)


def test_the_methods_state_what_was_done_and_no_more(analysis, result):
    paragraph, references = methods_paragraph(analysis, result, examined(analysis, result))
    for fact in (
        "simulated series of 44 regions in 80 scans of 40 people",
        "averaged within people",
        np.__version__,
    ):
        assert fact in paragraph
    assert ("feedback loops" in paragraph) == result.has_loop
    assert ("measurement noise" in paragraph) == (result.measurement_noise is not None)
    assert "half of the people" in Publication(analysis, result).facts()["Stability"]
    assert "regressed out" not in paragraph and "Seitzman" not in paragraph
    assert [reference.split(",")[0] for reference in references] == [
        "Benjamini",
        "Fischl",
        "Fonov",
        "Ghassami",
    ]


def test_a_cell_that_was_opened_on_the_way_leaves_the_report_its_whole_matrix(analysis, tmp_path):
    opened = replace(analysis.study, picture=Picture.RING, opened=("Default", "Default"))
    dagscope.export(replace(analysis, study=opened), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("A cell counts the edges") == 2 and "From Default" not in page
