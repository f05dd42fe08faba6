"""Each column gets its role, and the user can change it."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dagscope import InputError, read
from dagscope.base import Rank
from dagscope.reading import corrected
from dagscope.reading.sequence import is_sequence
from users_files import answers, coded, diary, roles, signals, tidy, upload, warnings


class TestLongTables:
    FURTHER: ClassVar = {
        "constant": lambda t: t.assign(field_strength=7, site="A"),
        "of the person": lambda t: t.assign(age=t.subject.map({"s0": 20.5, "s1": 31, "s2": 44})),
        "of the region": lambda t: t.assign(
            network=t.roi.str[0] == "C", lobe=t.roi.str[0], size=t.roi.map(hash) % 97
        ),
        "of the time": lambda t: t.assign(fd=np.tile(signals(60, seed=1).ERC, 3)),
        "of the value": lambda t: t.assign(sd=signals(180, seed=2).ERC, flag=["ok", "ok", "ok", "low"] * 45),
        "row numbers": lambda t: t.assign(row=range(180)),
        "a slip": lambda t: t.assign(roi=["erc", *t.roi[1:]]),
        "a stray name": lambda t: pd.concat([t, t[:1].assign(roi="?ERC")]),
        "no time": lambda t: t.drop(columns="time"),
        "shuffled in time": lambda t: t.sample(frac=1, random_state=0).sort_values(
            ["subject"], kind="stable"
        ),
    }

    @pytest.mark.parametrize("kind", FURTHER)
    def test_further_columns_change_nothing(self, kind):
        file = upload(self.FURTHER[kind](tidy()))
        dataset = read(file).dataset
        assert (sorted(dataset.variables), dataset.domains) == (["CA1", "ERC", "Sub"], ("s0", "s1", "s2"))
        chosen = read(file, variables=["sub", "CA1"]).dataset
        assert_allclose(np.vstack(chosen.blocks), signals(60)[["Sub", "CA1"]])

    def test_its_variables_can_be_renamed_and_described(self):
        atlas = signals(3, "xyz").assign(name=["Sub", "ERC", "CA1"], network=["a", "b", "c"])
        dataset = read(tidy(), rename={"ERC": "EC", "value": "bold"}, atlas=atlas).dataset
        assert dataset.variable_facts["network"].to_dict() == {"EC": "b", "CA1": "c", "Sub": "a"}

    def test_with_one_row_of_answers_each_people_are_the_rows(self):
        table = answers().assign(subject=range(120)).melt("subject", var_name="item")
        assert_array_equal(read(upload(table)).dataset.blocks, [answers()])

    def test_the_user_can_say_which_columns_make_it_long(self):
        table = tidy().rename(columns={"roi": "what", "value": "raw"}).assign(smooth=signals(180).ERC)
        assert read(table).plan.layout == "wide"
        dataset = read(table, roles={"what": "names", "raw": "value"}).dataset
        assert_allclose(np.vstack(dataset.blocks), signals(60))


class TestColumns:
    def test_counters_are_no_variables_and_mark_where_rows_are_missing(self):
        table = diary().drop(index=2)
        reading = read(upload(table))
        assert reading.dataset.variables == ("tired", "joy", "calm")
        assert [roles(reading)[name] for name in ("subjno", "dayno", "beep")] == [
            "domain",
            "label",
            "counter",
        ]
        assert reading.dataset.unbroken(0)[:6].tolist() == [False, True, False, True, False, True]
        both = read(upload(table), domain="subjno,dayno").dataset
        assert both.people[5:7] == ("1", "2")

    @pytest.mark.parametrize("skipped", [13, 15, 16])
    def test_the_turn_of_a_year_is_no_gap_and_a_skipped_quarter_is(self, skipped):
        keys = pd.MultiIndex.from_product([range(2000, 2010), range(1, 5)], names=["year", "quarter"])
        table = signals().set_axis(keys).reset_index().drop(index=skipped)
        assert np.flatnonzero(~read(upload(table)).dataset.unbroken(0)).tolist() == [0, skipped]

    def test_the_winter_between_two_summers_is_a_gap(self):
        keys = pd.MultiIndex.from_product([range(2000, 2008), range(5, 10)], names=["year", "month"])
        dataset = read(upload(signals().set_axis(keys).reset_index())).dataset
        assert np.flatnonzero(~dataset.unbroken(0)).tolist() == list(range(0, 40, 5))

    def test_dropped_and_joined_rows_leave_a_jump(self):
        gappy = signals().mask(np.arange(40)[:, None] == [[7, 7, 7]])
        assert np.flatnonzero(~read(upload(gappy)).dataset.unbroken(0)).tolist() == [0, 7]
        assert len(read(upload(gappy), missing="interpolate").dataset.blocks[0]) == 40
        joined = read([signals(), signals(seed=1)], join=True).dataset
        assert np.flatnonzero(~joined.unbroken(0)).tolist() == [0, 40]

    @pytest.mark.parametrize("labels", [["x", "y", "z"] * 20, [4, 2, 7] * 20, np.repeat([4, 2, 7], 20)])
    def test_labels_in_the_last_column_under_any_name(self, labels):
        table = signals(60).assign(Proband=labels)
        dataset = read(upload(table)).dataset
        assert_allclose(dataset.blocks[1], signals(60)[table.Proband.astype(str) == dataset.domains[1]])
        assert dataset.row_numbers is None

    def test_yes_and_no_is_a_variable(self):
        smokes = np.array(["Yes", "no", "No", "yes ", "NA"] * 8)
        dataset = read(upload(signals().assign(smokes=smokes))).dataset
        assert dataset.blocks[0][:, 3].tolist() == [1, 0, 0, 1] * 8

    @pytest.mark.parametrize("index", [False, True])
    @pytest.mark.parametrize("ending", [".csv", ".tsv"])
    def test_a_checklist_of_nothing_but_yes_and_no_keeps_its_header(self, index, ending):
        ticked = answers(0, 1, ["smokes", "y", "cough"])
        reading = read(upload(ticked.replace({0: "No", 1: "Yes"}), f"t{ending}", index=index))
        assert reading.dataset.variables == ("smokes", "y", "cough")
        assert_array_equal(reading.dataset.blocks, [ticked])

    def test_a_table_of_words_is_refused_under_its_own_names(self):
        with pytest.raises(InputError, match=r"no column of numbers.*“a”"):
            read(upload(answers(0, 2).replace({0: "red", 1: "green", 2: "blue"}), index=True))

    @pytest.mark.parametrize(("years", "role"), [(4, "label"), (15, "domain")])
    def test_a_panels_units_are_no_variable_under_any_name(self, years, role):
        keys = pd.MultiIndex.from_product([[3, 8, 11, 40, 41], range(2000, 2000 + years)])
        table = signals(len(keys)).set_axis(keys.set_names(["firm", "year"])).reset_index()
        reading = read(upload(table, index=True))
        assert (reading.dataset.variables, roles(reading)["firm"]) == (("ERC", "CA1", "Sub"), role)

    @pytest.mark.parametrize("order", [["firm", "year"], ["year", "firm"]])
    @pytest.mark.parametrize("firms", [[3, 8, 11, 40, 41], [*"vwxyz"]])
    @pytest.mark.parametrize("first_years", [[1998], [2001, 2002, 2003], [2019, 2020, 2021]])
    def test_a_short_unit_does_not_pool_a_panel(self, order, firms, first_years):
        years = [first_years, *(range(2000 + k, 2020) for k in range(4))]
        keys = pd.DataFrame({"year": years, "firm": firms}).explode("year", ignore_index=True)
        table = keys.join(signals(len(keys))).sort_values(order)
        dataset = read(upload(table, index=True)).dataset
        assert dataset.variables == ("ERC", "CA1", "Sub")
        assert_allclose(dataset.blocks[dataset.domains.index(str(firms[-1]))], signals(len(keys))[-17:])

    @pytest.mark.parametrize(
        ("name", "labels", "domains"),
        [
            ("tumour", ["benign", "malignant"], 1),
            ("choice", ["bus", "car", "rail"], 1),
            ("sex", ["female", "male"], 2),
            ("reagent", ["pma", "akt", "ly"], 3),
        ],
    )
    def test_mingled_words_that_may_be_an_outcome_are_only_suggested(self, name, labels, domains):
        file = upload(signals(120).assign(**{name: np.random.default_rng(0).choice(labels, 120)}))
        reading = read(file)
        assert len(reading.dataset.domains) == domains
        assert any(f"“{name}”" in note and "the domains" in note for note in reading.notes)

    def test_a_surveys_region_does_not_make_it_long(self):
        table = signals(120, ["income"]).assign(region=["north"] * 80 + ["south", "east"] * 20)
        assert read(upload(table)).plan.layout == "wide"

    def test_a_surveys_year_is_no_interval(self):
        survey = answers(names=[f"Q{k}" for k in range(10)]).assign(YEAR=answers(1950, 2000).a)
        reading = read(upload(survey))
        assert (reading.plan.layout, roles(reading)["YEAR"]) == ("wide", "variable")

    def test_a_last_row_without_numbers_is_a_call_and_a_footnote_is_not(self):
        times = pd.Timestamp("2024-02-01 09:00") + pd.to_timedelta(np.arange(100) * 97, "s")
        log = pd.concat(
            pd.DataFrame({"at": times + pd.Timedelta(days=day, seconds=211 * day)}) for day in range(5)
        )
        log = pd.DataFrame(
            {"Call": [f"C{k}" for k in range(500)], "date": log["at"].dt.strftime("%y%m%d").to_numpy()}
            | {"Time": log["at"].dt.time.to_numpy(), "Wait": [*range(499), None]}
        )
        dated = log.assign(date="20" + log.date.str.replace(r"(..)(..)(..)", r"\1-\2-\3", regex=True))
        for table in (log, dated):
            name, content = upload(table, na_rep="")
            reading = read((name, content + b"Exported by the switchboard\n"))
            assert (reading.files[0].rows, reading.calls.days[0]) == (500, pd.Timestamp("2024-02-01"))

    @pytest.mark.parametrize("line", [3, 38])
    def test_a_comment_in_the_middle_is_a_comment(self, line):
        lines = signals().set_axis(["#1", "#2", "#3"], axis=1).to_csv(sep="\t", index=False).splitlines()
        lines.insert(line, "#\trun\t2\tbegins\there, at\t120 s")
        dataset = read(("t.1D", "\n".join(lines).encode())).dataset
        assert_allclose(dataset.blocks[0], signals())

    def test_frames_and_arrays_lose_nothing_on_a_guess_about_values(self):
        table = coded(signals(120), 9999).assign(dose=np.arange(120) * 2.5, arm=np.repeat([1, 2, 3], 40))
        censored, totalled = signals().mul(np.arange(40) != 9, axis=0), signals()
        totalled.iloc[-1] = totalled[:-1].sum()
        for frame in (table, censored, totalled):
            for source in (frame, frame.to_numpy()):
                assert_array_equal(read(source).dataset.blocks, [frame])
        assert "9999" in warnings(read(table))[0] and "censored" in warnings(read(censored))[0]

    def test_a_role_replaces_what_other_options_said(self):
        options = {"drop": ["joy"], "domain": "subjno"}
        options |= corrected(options, {"roles": {"joy": "variable", "subjno": "label", "dayno": "domain"}})
        options |= corrected(options, {"roles": {"calm": "nuisance"}})
        dataset = read(upload(diary()), **options).dataset
        assert (dataset.variables, len(dataset.domains)) == (("tired", "joy"), 6)

    def test_a_dropped_column_leaves_its_average(self):
        dataset = read(signals(), merge={"both": ["ERC", "CA1"]}, drop=["CA1"]).dataset
        assert_array_equal(dataset.blocks[0], signals()[["ERC", "Sub"]])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("flaw", [None, "gap", "quotes", "ragged"])
def test_a_wide_table_with_words_at_its_edges(separator, flaw):
    numbers = signals(names=[f"r{j}" for j in range(60)])
    if flaw == "gap":
        numbers.iloc[7, 30] = np.nan
    table = numbers.assign(subject=np.repeat(["007", "b"], 20))
    table.insert(0, "note", f"a{separator}b" if flaw == "quotes" else "a")
    name, content = upload(table, sep=separator)
    if flaw == "ragged":
        with pytest.raises(InputError, match="63 cells"):
            read((name, content + content.splitlines()[-1] + f"{separator}1\n".encode()))
        return
    dataset = read((name, content)).dataset
    assert dataset.domains == ("007", "b")
    assert_allclose(np.vstack(dataset.blocks), numbers.dropna())


def test_a_great_loss_comes_first_and_a_title_folds_away():
    name, content = upload(signals().mask((np.arange(40) % 3 == 1)[:, None] & [True, False, False]))
    ranks = [finding.rank for finding in read((name, b"Pilot study\n" + content)).findings]
    assert ranks == [Rank.WARNING, Rank.DETAIL]


def test_sequences_are_told_by_their_names_or_by_their_neighbours():
    noise = np.random.default_rng(0).normal(size=(80, 40))
    chain, factor = noise.cumsum(axis=1), noise + 3 * noise[:, :1]
    # An atlas lists each region beside its twin in the other hemisphere.
    twins = noise + 2 * noise[:, ::2].repeat(2, axis=1)
    for values, pattern, expected in [
        (noise, "{} nm", True),
        (noise, "10:{:02}", True),
        (chain, "X{}", True),
        (noise, "#{}", False),
        (factor, "Q{}", False),
        (twins, "#{}", False),
    ]:
        frame = pd.DataFrame(values, columns=[pattern.format(k + 1) for k in range(40)])
        assert is_sequence(read(frame).dataset) is expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("JAN FEB MAR APR", True),
        ("November December January", True),
        ("Sun Mon Tues Wed", True),
        ("Mar Jan Feb", False),
        ("j f m", False),
    ],
)
def test_months_and_weekdays_in_their_order_are_a_sequence(names, expected):
    assert is_sequence(read(signals(names=names.split())).dataset) is expected


def test_a_treatment_called_t_is_no_clock():
    rng = np.random.default_rng(0)
    trial = pd.DataFrame({"T": rng.integers(2, size=80), "X": rng.normal(size=80), "Y": rng.normal(size=80)})
    saved = ("trial.csv", trial.to_csv(index=False).encode())
    assert read(saved).dataset.variables == ("T", "X", "Y")
