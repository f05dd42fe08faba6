"""Filtered scans, missing codes, surveys and dead columns."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dagscope import InputError, read
from dagscope.base import Rank
from dagscope.data.checks import directions, require_distinct, require_full_rank
from users_files import answers, coded, dead_parcels, filtered, roles, signals, upload, warnings


class TestFilteredScans:
    @pytest.mark.parametrize("width", [20, 60])
    def test_they_pass_and_a_method_that_cannot_fit_them_names_the_cause(self, width):
        dataset = read([filtered(width=width, seed=k) for k in range(3)]).dataset
        require_distinct(dataset, "PIC")
        assert directions(dataset).tolist() == [12, 12, 12]
        with pytest.raises(InputError, match=r"band-pass filtering.*fewer than 12 variables"):
            require_full_rank(dataset, "IB")
        require_full_rank(dataset.select(variables=dataset.variables[:11]), "IB")

    def test_strong_causes_are_not_taken_for_a_filter(self):
        noise = np.random.default_rng(0).normal(size=(2, 300, 12))
        noise[..., -2:] += 1e4 * noise[..., :10] @ np.random.default_rng(1).normal(size=(10, 2))
        dataset = read(noise).dataset
        require_full_rank(dataset, "IB")
        assert directions(dataset).tolist() == [12, 12]

    @pytest.mark.parametrize("formula", ["-2 * r17", "r15 + r16", "0.3 * r1 + 2 * r18"])
    def test_a_copy_or_a_sum_among_them_is_still_found(self, formula):
        scans = [filtered(seed=k).eval(f"extra = {formula}") for k in range(3)]
        with pytest.raises(InputError, match="“extra” is a"):
            require_distinct(read(scans).dataset, "PIC")


class TestMissingCodes:
    @pytest.mark.parametrize(
        ("table", "codes"),
        [
            (answers(), [99]),
            (answers(), [9]),
            (answers(), [-1]),
            (answers(), [97, 98, 99, -9]),
            (answers(), [8, 9]),
            (answers(), [7, 9]),
            (answers(1, 7), [9]),
            (answers(0, 36), [-9, -8, -7, -2, -1]),
            (answers(0, 99), [-99]),
            (answers(18, 90), [-1]),
            (answers(0, 50) * 1000, [-1]),
            (answers(-2, 2), [-9]),
            (answers(0, 100), [9999]),
            (answers(0, 100), [-99]),
            (answers(0, 100), [888, 999]),
            (signals(120), [999.9]),
            (signals(120), [-1000]),
        ],
    )
    def test_a_code_is_missing(self, table, codes):
        reading = read(upload(coded(table, *codes)))
        assert_allclose(
            reading.dataset.blocks[0], coded(table.astype(float), *[np.nan] * len(codes)).dropna()
        )
        assert reading.plan.missing_codes == {table.columns[-1]: tuple(sorted(codes))}
        assert reading.findings[0].rank == Rank.WARNING

    @pytest.mark.parametrize(
        "table",
        [
            coded(answers(18, 65), 99),
            coded(answers(0, 20_000), 9999),
            coded(answers(0, 3), -1),
            coded(answers(), 437),
            coded(answers(0, 5), 7),
            coded(answers(0, 5), 6, 7, 9),
            answers(1, 5) * (2 * answers(0, 1, "abcd").iloc[:, 1:].to_numpy() - 1),
            answers(-9, 9),
            coded(answers(1, 20), -1),
            answers(0, 6).mask(np.eye(120, 3, -2) > 0, [9, 0, 0], axis=1),
            answers(0, 3).map(lambda step: 10**step),
        ],
    )
    def test_a_real_value_stays(self, table):
        assert_array_equal(read(upload(table)).dataset.blocks[0], table)


class TestSurveys:
    def test_one_code_beyond_a_rating_scale_is_enough(self):
        table = answers()
        table.loc[5, "b"] = 99
        assert_array_equal(read(upload(table)).dataset.blocks, [table.drop(index=5)])

    @pytest.mark.parametrize(
        "steps",
        [
            "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly Agree",
            "Strongly disagree|Somewhat disagree|Neutral|Somewhat agree|Strongly agree",
            "never|rarely|sometimes|often|always",
            "1. Poor|2. Fair|3. Good|4. Very good|5. Excellent",
            "1 - Calm|2|3|4|5 - Furious",
        ],
    )
    def test_ratings_in_words_have_one_number_in_every_column_and_file(self, steps):
        numbers = [answers().assign(b=answers(3, 5).b), answers(2, 4)]
        words = [table.replace(dict(enumerate(steps.split("|"), 1))) for table in numbers]
        words[0].loc[70, "a"] = "Don’t know"
        reading = read([upload(table, f"wave{k}.csv") for k, table in enumerate(words)])
        assert_array_equal(reading.dataset.blocks[0], numbers[0].drop(index=70))
        assert_array_equal(reading.dataset.blocks[1], numbers[1])
        assert any(note.startswith("The answers in “a”, “b” and “c”") for note in reading.notes)

    @pytest.mark.parametrize("step", ["now and then", "None"])
    def test_a_step_of_unknown_place_is_named(self, step):
        often = answers(0, 3).a.map(dict(enumerate([step, "rarely", "often", "always"])))
        reading = read(upload(answers().assign(rest=often)))
        assert reading.dataset.variables == (*"abc",) and f"“{step.lower()}”" in reading.notes[0]

    def test_a_table_sorted_by_its_first_column_keeps_it(self):
        incomes = np.sort(np.random.default_rng(0).choice(np.arange(20_000, 90_000), 120, replace=False))
        table = pd.DataFrame({"income": incomes}).join(signals(120))
        assert read(upload(table)).dataset.variables[0] == "income"

    def test_numbered_categories_are_no_rating_and_a_rating_can_give_the_domains(self):
        status = answers(1, 3).a.map({1: "1 Single", 2: "2 Married", 3: "3 Widowed"})
        file = upload(signals(120).assign(status=status, health=["good", "poor"] * 60))
        assert read(file).dataset.variables == ("ERC", "CA1", "Sub", "health")
        assert read(file, domain="health").dataset.domains == ("good", "poor")

    def test_stata_tells_its_kinds_of_missing_apart(self):
        table = coded(answers().astype(object), ".a", ".d")
        assert_array_equal(read(upload(table)).dataset.blocks, [answers().drop(index=[3, 4, 50, 51])])

    def test_a_qualtrics_export_gives_its_answers_and_is_no_call_log(self):
        seconds = answers(100, 900).a
        records = {
            "StartDate": pd.Timestamp("2024-03-01 09:00") + pd.to_timedelta(3 * seconds.cumsum(), "s"),
            "Progress": answers(60, 100).b,
            "Duration (in seconds)": seconds,
            "ResponseId": [f"R_{k}x" for k in range(120)],
            "DistributionChannel": ["email", "anonymous"] * 60,
        }
        table = pd.DataFrame(records).join(answers(names=["Q1", "Q2", "Q3", "Q4"]))
        above = [[f"What is {name}?", json.dumps({"ImportId": name})] for name in table]
        file = upload(pd.concat([pd.DataFrame(above, table.columns).T, table]))
        dataset = read(file).dataset
        assert dataset.variables == ("Q1", "Q2", "Q3", "Q4")
        assert_array_equal(dataset.blocks, [table.iloc[:, -4:]])
        assert read(upload(table.drop(columns="ResponseId"))).plan.layout == "wide"

    @pytest.mark.parametrize("name", ["participant", "idno", "SEQN"])
    def test_a_respondents_number_is_no_variable(self, name):
        numbers = np.random.default_rng(0).choice(9000, 120, replace=False)
        assert read(upload(answers().assign(**{name: numbers}))).dataset.variables == (*"abc",)

    def test_a_region_called_sub_may_be_in_whole_numbers(self):
        assert "Sub" in read(upload(answers(800, 900, ["ERC", "Sub"]))).dataset.variables

    def test_a_panels_domains_are_its_waves(self):
        table = answers().assign(subject=np.repeat(range(40), 3), wave=[1, 2, 3] * 40)
        assert_array_equal(read(upload(table)).dataset.blocks, [answers()[k::3] for k in range(3)])

    def test_a_diary_saved_by_a_spreadsheet_has_serial_times(self):
        table = signals().assign(sent=45_300 + signals().CA1.abs().cumsum())
        assert roles(read(upload(table)))["sent"] == "time"

    def test_quarters_do_not_cut_a_series_in_four(self):
        table = signals().assign(year=np.repeat(range(1990, 2000), 4), quarter=[1, 2, 3, 4] * 10)
        assert_allclose(read(upload(table)).dataset.blocks, [signals()])


class TestDeadColumns:
    def test_a_column_that_varied_only_in_dropped_rows_is_dead(self):
        scans = [signals(seed=k) for k in range(5)]
        scans[2].loc[1:, "CA1"], scans[2].loc[0, "Sub"] = 1.0, np.nan
        reading = read([upload(scan, f"s{k}.csv") for k, scan in enumerate(scans)])
        assert reading.dataset.domains == ("s0", "s1", "s3", "s4") and "“s2”" in warnings(reading)[0]

    def test_parcels_go_in_one_step_or_else_the_scans(self):
        reading = read(dead_parcels())
        assert (reading.dataset.variables, len(reading.dataset.domains)) == ((*"acefgh",), 5)
        [warning] = warnings(reading)
        assert "“b” and “d”: 25.0%" in warning
        other = read(dead_parcels(), **reading.findings[0].remedies[0].options).dataset
        assert (len(other.variables), other.domains) == (8, ("s0", "s2", "s4"))

    def test_a_silent_person_and_a_dead_parcel_each_cost_only_themselves(self):
        scans = [signals(names="abcdefgh", seed=k) for k in range(5)]
        scans[0][:], scans[1]["b"] = np.nan, np.nan
        table = pd.concat(scans).assign(subject=np.repeat(range(5), 40))
        dataset = read(upload(table)).dataset
        assert (dataset.variables, dataset.domains) == ((*"acdefgh",), (*"1234",))
