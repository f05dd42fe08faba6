import pandas as pd
import pytest

from dagscope.base.findings import DataError, Log, Rank
from dagscope.reading.study.participants import people
from dagscope.reading.study.sheet import Sheet


def matched(domains, log=None, **columns):
    sheet = Sheet("people.tsv", pd.DataFrame(columns)) if columns else None
    return people(domains, [{}] * len(domains), sheet, log or Log())


@pytest.mark.parametrize(
    ("domains", "ids"),
    [
        (["sub-02_task-rest_run-1", "sub-01_task-rest_run-2"], ["sub-01", "sub-02"]),
        (["sub-02_run-1", "sub-01_run-2"], [1, 2]),
        (["Subject002_Session1", "Subject001_Session2"], ["1", "2"]),
        (["UM_1_0050952_rois_cc200", "NYU_0051159_rois_cc200"], [51159, 50952]),
        (["UM_1_0050952_rois_cc200", "NYU_0051159_rois_cc200"], ["NYU_0051159", "UM_1_0050952"]),
        (["p10_rest", "p1_rest"], ["P1", "P10"]),
        (["anne marie", "anne"], ["Anne", "Anne Marie"]),
    ],
)
def test_ids_are_found_however_they_are_written(domains, ids):
    assert matched(domains, participant_id=ids, age=["30", "40,5"])["age"].tolist() == [40.5, 30]


def test_runs_nest_in_people_without_a_table():
    facts = matched(["sub-01_task-a_run-1", "sub-01_task-a_run-2", "sub-02_task-a_run-1"])
    assert facts.to_dict("list") == {"run": ["1", "2", "1"], "person": ["sub-01", "sub-01", "sub-02"]}
    assert matched(["subset1", "monday"]) is None


@pytest.mark.parametrize("pattern", ["s{}_rest_1", "sub-{}_run-1"])
def test_what_does_not_match_is_named_and_kept(pattern):
    domains = [pattern.format(number) for number in (1, 2, 9)]
    facts = matched(domains, log := Log(), id=[1, 2, 3], group=["a", "b", "a"])
    assert facts["group"].isna().tolist() == [False, False, True]
    scans, ids = log.findings()
    assert scans.rank == Rank.WARNING and domains[2] in scans.text and "“3”" in ids.text


def test_a_table_may_have_a_row_for_each_session_or_scan():
    domains = ["sub-1_ses-post", "sub-1_ses-pre", "sub-2_ses-pre"]
    facts = matched(
        domains, subject=[1, 1, 2], session_id=["ses-pre", "ses-post", "ses-pre"], score=[5, 6, 7]
    )
    assert facts["score"].tolist() == [6, 5, 7]
    facts = matched(["b", "a", "c"], scan=["a", "b", "c"], subject=["x", "x", "y"], dose=[1, 2, 3])
    assert facts.to_dict("list") == {"person": ["x", "x", "y"], "dose": [2, 1, 3]}


def test_cells_are_read_as_people_write_them():
    facts = matched(
        ["a", "b", "c"],
        id=["a", "b", "c"],
        iq=["-9999", "n/a", "101"],
        group=["Control ", "control", "control"],
    )
    assert facts["iq"].isna().tolist() == [True, True, False] and set(facts["group"]) == {"control"}


def test_a_table_of_other_people_or_with_a_contradiction_is_refused():
    with pytest.raises(DataError, match=r"No id in people\.tsv matches.*“x” and “y”.*“a” and “b”"):
        matched(["a", "b"], id=["x", "y"])
    with pytest.raises(DataError, match="2 different rows for “a”"):
        matched(["a", "b"], id=["a", "a", "b"], age=[1, 2, 3])


@pytest.mark.parametrize(("numbers", "is_shifted"), [((0, 1, 2), True), ((1, 2, 9), False)])
def test_scans_from_0_beside_ids_from_1_get_a_warning(numbers, is_shifted):
    matched([f"subject{number:05}_run-0" for number in numbers], log := Log(), id=[1, 2, 3], age=[5, 6, 7])
    assert any("another person's row" in finding.text for finding in log.findings()) == is_shifted
