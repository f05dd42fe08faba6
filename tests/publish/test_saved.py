import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from dagscope.analysis import Picture, RivalKind, StudyChoices, Upload, Weights, edits
from dagscope.analysis.choices import Comparing, Focus, View
from dagscope.analysis.document import Analysis, Aside
from dagscope.analysis.origin import Origin
from dagscope.base.errors import InputError
from dagscope.data.dataset import Dataset
from dagscope.data.nouns import Noun, Nouns
from dagscope.forecast.choices import Count, Event, ForecastChoices, Hours, Shift, Staffing
from dagscope.graph import EdgeKey, Result, Stability, completed
from dagscope.graph.hidden import HiddenCauses
from dagscope.graph.knowledge import Knowledge
from dagscope.methods.settings import Settings
from dagscope.publish import export, saved
from dagscope.publish.saved import load_analysis, saved_bytes
from documents import contents

# Made-up numbers, saved by dagscope 0.1.0. Every later version must still open this file: never remake it.
VERSION_1 = Path(__file__).with_name("version_1.dagscope")
# The same holds for this one, of ``worked_on``. It fails if a field is renamed, or added without a default.
VERSION_2 = Path(__file__).with_name("version_2.dagscope")


def full_analysis():
    """An analysis with nothing left at its default."""
    blocks = np.sin(np.arange(108.0) ** 2).round(3).reshape(3, 12, 3)
    labels = (
        pd.date_range("2025-03-30", periods=12, freq="h", tz="Europe/London", name="time", unit="us"),
        pd.date_range("2025-01-06", periods=12, unit="us"),
        pd.Index(list("abcdefghijkl")),
    )
    knowledge = Knowledge([["Größe"], ["=SUM(A1)"]], [1], [("1", "Größe")], [("Größe", "=SUM(A1)")])
    return Analysis(
        "Simulated <b>data</b>",
        Dataset(
            ("Größe", "1", "=SUM(A1)"), ("a", "b", "c"), tuple(blocks), "log", labels, ((1, "closed", 0.5),)
        ),
        Settings("mc", selection="cv", search="exhaustive", vote="60", knowledge=knowledge, seed=7),
        Origin(files=("a.csv", "b.csv", "c.csv"), options={"transform": "log", "drop": ["x"]}),
        lam=0.1 + 0.2,
        left_out=("b",),
        reference=pd.DataFrame({"source": ["1"], "target": ["Größe"], "directed": [False]}),
        positions={"1": (10.5, -20.0)},
        simulated=True,
    )


def assert_same(opened, analysis):
    assert opened.data.fingerprint == analysis.data.fingerprint
    assert all(block.flags.writeable for block in opened.data.blocks)
    for ours, theirs in zip(opened.data.row_labels or (), analysis.data.row_labels or (), strict=True):
        assert ours.equals(theirs) and ours.name == theirs.name
    for name in Analysis.__dataclass_fields__.keys() - {"data", "reference"}:
        assert contents(getattr(opened, name)) == contents(getattr(analysis, name)), name
    assert opened.reference is analysis.reference or opened.reference.equals(analysis.reference)


def altered(parts=None, **changes):
    file = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as original, zipfile.ZipFile(file, "w") as archive:
        manifest = json.dumps(json.loads(original.read("analysis.json")) | changes)
        contents = {name: original.read(name) for name in original.namelist()} | {"analysis.json": manifest}
        for name, content in (contents | (parts or {})).items():
            archive.writestr(name, content)
    return ("mine.dagscope", file.getvalue())


def test_everything_comes_back():
    full = full_analysis()
    bare = Analysis("", replace(full.data, row_labels=None), Settings("pic"))
    for analysis in (full, bare):
        assert_same(load_analysis(("saved", saved_bytes(analysis))), analysis)


def test_a_version_1_file_opens():
    assert_same(load_analysis(VERSION_1), full_analysis())


def test_a_file_opens_though_the_default_of_an_option_that_it_never_used_has_changed():
    with zipfile.ZipFile(VERSION_1) as archive:
        settings = json.loads(archive.read("analysis.json"))["settings"]
    opened = load_analysis(altered(settings=settings | {"method": "pic"}))
    assert opened.settings == Settings("pic", knowledge=full_analysis().settings.knowledge, seed=7)


def test_a_version_1_file_keeps_everything_in_version_2():
    migrated = load_analysis(VERSION_1)
    assert migrated.graph is None
    assert contents(load_analysis(("saved", saved_bytes(migrated)))) == contents(migrated)


FORECAST = ForecastChoices(
    queue="Sales",
    days=3,
    holidays="DE-BY",
    hours=(Hours(5, "09:00-13:00", "Sales"),),
    events=(Event("Sale", "2026-11-27", "2026-11-30", 40.0, True, "Sales"),),
    staffing=Staffing(0.9, 15.0, 200.0, 0.25, 90.0, 0.85),
    roster=(Shift("Sales", "2026-11-27", "09:00", 12.0),),
    today=(Count("Sales", "09:00", 130.0),),
    today_date="2026-11-27",
    confirmed=(Count("Sales", "09:00", 130.0),),
    forecast_from="09:30",
    rows_are_days=True,
    forecaster="blend",
    train=20,
    rolling=True,
    skip_odd=True,
    lam=0.5,
    test_day="2026-11-20",
    errors_in_calls=True,
)
STUDY = StudyChoices("age", ("site",), ("x", "y"), 0.05, Picture.RING, ("a", "b"), 10.0, 20.0, 0.3, "site")


def worked_on():
    """Format 2 with nothing left at its default. Its graph is one that no method would learn."""
    first = full_analysis()
    data = replace(
        first.data,
        row_numbers=tuple(2 * np.arange(12) for _ in range(3)),
        variable_facts=pd.DataFrame({"network": ["a", None, "b"]}, index=list(first.data.variables)),
        domain_facts=pd.DataFrame({"age": [31.5, np.nan, 40]}, index=list(first.data.domains)),
    )
    uploads = (Upload("a.csv", b"1,2\n"), Upload("a.csv", b"\xff\x00"))
    analysis = replace(
        first,
        data=data,
        origin=Origin(
            "an example",
            first.origin.files,
            {"rename": {"$": "array"}},
            {"header": False},
            uploads,
            first.data,
            {"detrend": True},
            ("Dropped 2 rows.",),
        ),
        forecast=FORECAST,
        study=STUDY,
        comparing=Comparing(RivalKind.METHOD, "ib", 0.2, None, True, True),
        notes=("Dropped 3 rows.",),
        view=View(Weights.GROUPS, "a", ("a",), ("c",), 50, False, ("c",), False, False, "level"),
        focus=Focus("1", EdgeKey("1", "Größe", 2), "Graph", {"graph tab": "Knowledge"}),
        aside=Aside(Knowledge(required=[("x", "1")]), ("d",), Settings("pic", lags=2, halves=24), 0.5),
    )
    ends = {
        "source": ["1", "Größe"],
        "target": ["Größe", "=SUM(A1)"],
        "lag": [2, 0],
        "directed": [True, False],
    }
    edges = completed(pd.DataFrame(ends).assign(weight=[7.0, -8.0], strength=0.5))
    hidden = HiddenCauses(
        pd.DataFrame({"H1": [0.5, 0.4, 0.3]}, list(data.variables)), (np.ones((12, 1)),) * 2
    )
    factor, order = csr_array(np.tril(np.ones((3, 3)))), list(data.variables)
    graph = Result(
        analysis.dataset, "mc", 0.3, order, edges.assign(margin=np.inf), ("A note.",), factor, hidden
    )
    graph = replace(
        graph,
        replication=Stability(
            edges.assign(frequency=0.75), "rows", 11, 1, ("One refused.",), "So so.", 0.6, 0.7
        ),
        accounts=edges.assign(evidence="changes", support=2.5),
        measurement_noise=pd.Series([0.1, 0.2, 0.3], order),
    )
    analysis = edits.with_graph(edits.pin(analysis, graph, "a pin"), graph, dict.fromkeys(order, (1.0, 2.0)))
    return edits.assign(analysis, "learned.version", "0.0.1")


def without_saved_nouns():
    """The file in format 2 has no ``nouns``. Its data has facts of variables, so those are regions."""
    analysis = worked_on()
    return replace(analysis, data=replace(analysis.data, nouns=Nouns(Noun("region", "regions"))))


def test_the_users_words_come_back_but_markup_in_their_place_is_refused():
    def reopened(noun):
        data = replace(full_analysis().data, nouns=Nouns(domain=noun))
        return load_analysis(("saved", saved_bytes(Analysis("", data, Settings("pic")))))

    assert reopened(Noun("mouse", "mice")).data.nouns.domain == Noun("mouse", "mice")
    with pytest.raises(InputError, match="damaged"):
        reopened(Noun("mouse", "**mice**"))


def test_all_of_the_document_comes_back():
    assert contents(load_analysis(("saved", saved_bytes(worked_on())))) == contents(worked_on())


def test_a_version_2_file_opens_with_the_graph_that_was_saved(tmp_path):
    opened = load_analysis(VERSION_2)
    assert contents(opened) == contents(without_saved_nouns())
    export(opened.changed(view=View()), tmp_path / "edges.csv")
    assert sorted(pd.read_csv(tmp_path / "edges.csv")["weight"]) == [-8, 7]
    assert all(opened.changed(**change).graph is None for change in ({"lam": 0.4}, {"left_out": ()}))


def test_a_field_that_is_not_known_is_never_passed_over():
    file = io.BytesIO()
    with zipfile.ZipFile(VERSION_2) as original, zipfile.ZipFile(file, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b'"shrinkage"', b'"absence"'))
    with pytest.raises(InputError, match=r"holds “forecast\.staffing\.absence”.* Upgrade"):
        load_analysis(("later", file.getvalue()))


def test_the_manual_names_every_field_that_is_saved():
    def names(value):
        if is_dataclass(value):
            for one in fields(value):
                yield from (one.name, *names(getattr(value, one.name)))
        elif isinstance(value, tuple):
            for member in value:
                yield from names(member)

    manual = (Path(__file__).parents[2] / "docs/files.md").read_text(encoding="utf-8")
    table = manual.partition("### The fields")[2].partition("\n## ")[0]
    assert set(names(worked_on())) - set(re.findall(r"`(\w+)`", table)) == set()


def test_a_version_2_file_that_is_corrupted_is_refused_or_unharmed():
    content, whole = VERSION_2.read_bytes(), contents(without_saved_nouns())
    for place in range(0, len(content), 199):
        hit = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        with suppress(InputError):
            assert contents(load_analysis(("hit", hit))) == whole


def test_an_array_that_claims_more_than_it_has_is_refused_before_it_is_allocated():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 3)}
    )
    with pytest.raises(InputError, match="damaged"):
        load_analysis(altered({"domain_0.npy": header.getvalue()}))


def test_a_file_past_the_limits_is_refused(monkeypatch):
    monkeypatch.setattr(saved, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        load_analysis(VERSION_2)


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"mine\.dagscope: A newer dagscope .* format 3.* upgrade"):
        load_analysis(altered(version=3, settings="of another shape"))


@pytest.mark.parametrize(
    "changes",
    [
        {"format": "other"},
        {"rows": [10**10] * 3},
        {"rows": [12, 12, 11], "row_labels": None},
        {"variables": ["a", "a", "b"]},
        {"transform": "cube"},
        {"constants": [[9, "closed", 0]]},
        {"lambda": -1},
        {"left_out": ["a", "b", "c"]},
        {"positions": {"1": [None, 0]}},
        {"reference": {"from": ["1"]}},
        {"settings": None},
    ],
)
def test_parts_that_do_not_fit_together(changes):
    with pytest.raises(InputError, match="damaged"):
        load_analysis(altered(**changes))


@pytest.mark.parametrize("array", [np.full((12, 3), None), np.full((12, 3), np.nan)])
def test_only_finite_numbers_are_read(array):
    content = io.BytesIO()
    np.save(content, array)
    with pytest.raises(InputError, match="damaged"):
        load_analysis(altered({"domain_0.npy": content.getvalue()}))


def test_a_cut_or_corrupted_file_is_refused_or_unharmed():
    content = VERSION_1.read_bytes()
    for place in range(0, len(content), 7):
        with pytest.raises(InputError):
            load_analysis(("cut", content[:place]))
        try:
            opened = load_analysis(
                ("hit", content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
            )
        except InputError:
            continue
        assert_same(opened, full_analysis())
